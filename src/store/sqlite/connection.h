/* One connection to a SQLite file, and how to run SQL on it. */
#pragma once

#include "store/backend.h"

#include <sqlite3.h>

typedef struct th_sqlite {
    th_db db;
    sqlite3 *handle;
    th_db_role role;
    GHashTable *statements; /* by the address of their text */
    struct th_heads *heads; /* the writer's cache, for chunks.c; emptied when a write is undone */
    bool shrunk;            /* this transaction has given back the last free page */
} th_sqlite;

static inline th_sqlite *th_sqlite_of(th_db *db)
{
    return (th_sqlite *)db;
}

/* As in th_backend. */
th_db *th_sqlite_open(const char *path, th_db_role role, th_error *error);
void th_sqlite_close(th_db *db);
void th_sqlite_begin(th_db *db);
bool th_sqlite_end(th_db *db);

/* A statement that is being read; it is reset on leaving scope. NULL has no rows. */
typedef sqlite3_stmt th_rows;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(th_rows, sqlite3_reset)

/* sql is a constant. types has a letter for each argument: i for an int, l for an int64_t, t for a
 * text or NULL, and s for a text's or b for a blob's address and size_t. */
th_rows *th_sql_read(th_db *db, const char *sql, const char *types, ...);
bool th_sql_next(th_db *db, th_rows *rows);

/* The first column of the first row, or 0. */
int64_t th_sql_number(th_db *db, const char *sql, const char *types, ...);

/* Returns the number of rows changed. */
int th_sql_write(th_db *db, const char *sql, const char *types, ...);

/* Each lives until the next row. Only th_sql_text gives NULL. */
const char *th_sql_text(th_rows *rows, int column);
const char *th_sql_string(th_rows *rows, int column);
