/* Running SQL, for the files of this folder. */
#pragma once

#include "store/strands.h"

#include <sqlite3.h>

struct th_store {
    sqlite3 *db;
    GHashTable *statements; /* by the address of their text */
    bool writing, spoiled;
    th_error fault;
    th_leaf leaves[TH_STRANDS];
    sqlite3 *second; /* the checkpointer's */
    GThreadPool *checkpointer;
    int checkpointing, checkpointed; /* whether it is at work, and how long the log was then */
    int64_t game;                    /* whose rows the current statement touches, or 0 */
};

/* A statement that is being read; it is reset on leaving scope. NULL has no rows. */
typedef sqlite3_stmt th_rows;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(th_rows, sqlite3_reset)

/* sql is a constant. types has a letter for each argument: i for an int, l for an int64_t, g for a
 * game's key (also an int64_t), t for a text or NULL, and b for a blob's address and size_t. */
th_rows *th_sql_read(th_store *store, const char *sql, const char *types, ...);
bool th_sql_next(th_store *store, th_rows *rows);

/* The first column of the first row, or 0. */
int64_t th_sql_number(th_store *store, const char *sql, const char *types, ...);

/* Returns the number of rows changed. */
int th_sql_write(th_store *store, const char *sql, const char *types, ...);

/* Each lives until the next row. Only th_sql_text gives NULL. */
const char *th_sql_text(th_rows *rows, int column);
const char *th_sql_string(th_rows *rows, int column);

bool th_schema_prepare(sqlite3 *db, bool may_migrate, th_error *error);
