/* All that outlives the process: one connection that writes, and a few that read.
 *
 * Every use of one may wait for a disk, so none is for the event loop. A read sees all that was
 * committed before it began, and never waits for a commit. */
#pragma once

#include "store/backend.h"

#define TH_DATABASE_NAME "turnhost.db"

typedef struct th_store th_store;

/* As a reader, it cannot write, and suits a database that a daemon is writing to. */
th_store *th_store_open(const char *path, th_db_role role, th_error *error);
void th_store_close(th_store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(th_store, th_store_close)

/* From any thread. It waits for a free connection, so a thread must not hold two. */
th_db *th_store_begin_read(th_store *store);

/* From one thread at a time. */
th_db *th_store_begin_write(th_store *store);

/* Ends either; true once a write is on disk. Otherwise all of it is undone, what was read is not to
 * be trusted, and error says why. Its detail is 1 if the failure is local: see th_db. */
bool th_store_end(th_store *store, th_db *db, th_error *error);
