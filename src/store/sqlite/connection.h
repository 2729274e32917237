/* One connection to a SQLite file. */
#pragma once

#include "store/sql/sql.h"

#include <sqlite3.h>

#define BUSY_WAIT_MS 1000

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
th_db *th_sqlite_open(const char *path, th_db_role role, bool prepare, th_error *error);
void th_sqlite_close(th_db *db);
void th_sqlite_begin(th_db *db);
bool th_sqlite_end(th_db *db);
th_rows *th_sqlite_read(th_db *db, const char *sql, const th_value *values, int count);
th_rows *th_sqlite_scan(th_db *db, const char *sql);
void th_sqlite_write(th_db *db, const char *sql, const th_value *values, int count);
bool th_sqlite_next(th_rows *rows);
th_value th_sqlite_column(th_rows *rows, int column, th_sql_type type);
void th_sqlite_release(th_rows *rows);

/* schema.c: checks that the file is ours, and has the newest format or may be brought to it. */
bool th_sqlite_prepare_schema(th_db *db, bool may_migrate, th_error *error);
