/* An empty database for a test of the store: a file, or with TURNHOST_POSTGRES a schema of its own
 * in the database at that URI. */
#pragma once

#include "store/store.h"
#include "support.h"

typedef struct database {
    char *folder, *location;
    th_store *store;
} database;

database *database_new(void);
void database_free(database *d);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(database, database_free)

/* Another process's opening of it. */
th_store *database_open(const database *d);

/* Ends a transaction, which must succeed. */
void database_end(th_store *store, th_db *db);
