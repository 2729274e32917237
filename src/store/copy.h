/* Moving a whole server between SQLite and PostgreSQL. */
#pragma once

#include "store/db.h"

/* Is told now and then how many rows, or for the journals how many games, have been dealt with. */
typedef struct th_copy_watcher {
    void (*tell)(void *context, const char *deed, const char *table, int64_t count, bool is_last);
    void *context;
} th_copy_watcher;

/* Copies the server in a SQLite file, which is left as it is, to a shared database that no daemon
 * has stored anything in. That is one transaction, and is read back and compared before it commits.
 */
bool th_store_migrate(const char *path, const char *uri, th_copy_watcher watcher, th_error *error);
