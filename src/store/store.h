/* All that outlives the process. Writes gather in one transaction until th_store_commit, and
 * reads see them. No write reports failure: the first fault spoils the transaction, later calls
 * do nothing and find nothing, and the commit says so. */
#pragma once

#include "base/error.h"

#include <glib.h>

#define TH_DATABASE_NAME "turnhost.db"

typedef struct th_store th_store;

/* Creates or migrates the database as needed. */
th_store *th_store_open(const char *path, th_error *error);

/* One unchanging view of a database that a daemon may be writing to. */
th_store *th_store_open_reader(const char *path, th_error *error);

/* Moves the upkeep of the write-ahead log from the commits to a thread. */
bool th_store_checkpoint_aside(th_store *store, th_error *error);

void th_store_close(th_store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(th_store, th_store_close)

/* True once every write since the last commit is on disk. Otherwise they are all undone, error
 * says why, and its detail is the key of the game whose rows are damaged, or 0. */
bool th_store_commit(th_store *store, th_error *error);

bool th_store_is_spoiled(const th_store *store);

/* Whether there is anything for a commit to do or to report. */
bool th_store_is_pending(const th_store *store);

/* Copies a reader's view to a new file that only its owner can read. */
bool th_store_backup(th_store *store, const char *path, th_error *error);

/* The host's own few numbers; 0 until set. */
int64_t th_store_get_number(th_store *store, const char *name);
void th_store_set_number(th_store *store, const char *name, int64_t value);
