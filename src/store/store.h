/* All that outlives the process: a connection that writes, and a few that read.
 *
 * Every use of one may wait for a disk, so none is for the event loop. A read sees all that was
 * committed before it began, and never waits for a commit.
 *
 * A database that nodes share has two more writers, so that neither a sign-in that waits for
 * another node's nor a long commit can hold up the games or the lease. */
#pragma once

#include "store/append.h"
#include "store/db.h"

#define TH_DATABASE_NAME "turnhost.db"

typedef struct th_store th_store;

/* Unless the store is shared, all are one connection. The first two numbers are stored. */
typedef enum th_writer {
    TH_WRITER_GAMES,  /* must not read, if it is shared */
    TH_WRITER_OTHER,  /* from its first read, no other node's runs */
    TH_WRITER_LEASES, /* needs no epoch */
    TH_WRITERS
} th_writer;

/* location is a SQLite file's path or a PostgreSQL URI. As a reader, the store cannot write, and
 * suits a database that a daemon is writing to. */
th_store *th_store_open(const char *location, th_db_role role, th_error *error);
th_store *th_store_open_backend(const struct th_backend *backend, const char *location,
                                th_db_role role, th_error *error);
void th_store_close(th_store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(th_store, th_store_close)

/* Whether a URI is well formed. The error repeats nothing of it, since it may have a password. */
bool th_store_check_uri(const char *uri, th_error *error);

bool th_store_is_shared(const th_store *store);
const struct th_backend *th_store_backend(const th_store *store);

/* A random number for this opening of it. */
int64_t th_store_process(const th_store *store);

/* From any thread. It waits for a free connection, so a thread must not hold two. */
th_db *th_store_begin_read(th_store *store);

/* Each writer from one thread at a time. */
th_db *th_store_begin_write(th_store *store, th_writer writer);

/* Ends either; true once a write is on disk. Otherwise all of it is undone, what was read is not to
 * be trusted, and error says why, with a th_fault as its detail. If the connection is lost during a
 * node's commit, this waits until the database can say what became of it. */
bool th_store_end(th_store *store, th_db *db, th_error *error);

/* From now on, commits succeed only while this node has not been evicted. None may be under way. */
void th_store_set_epoch(th_store *store, int64_t epoch);

/* Before any other thread reads: a read fails once a shared database has been silent so long. */
void th_store_set_read_patience(th_store *store, int64_t ms);

/* From any thread: fails whatever is waiting for a shared database. The second also gives up on
 * the commits that are in doubt, so nobody may be told that those have failed. */
void th_store_interrupt(th_store *store);
void th_store_abandon(th_store *store);
