/* What differs between databases: how a statement is run, and how a game's logs are kept. All else
 * is in sql/, in the SQL that both understand. */
#pragma once

#include "store/append.h"
#include "store/db.h"

typedef enum th_sql_type {
    TH_SQL_NUMBER,
    TH_SQL_FLAG,
    TH_SQL_TEXT,
    TH_SQL_BLOB,
    TH_SQL_NUMBERS, /* these three are arrays in PostgreSQL's binary form */
    TH_SQL_FLAGS,
    TH_SQL_BLOBS,
} th_sql_type;

/* A statement's argument, or a column of a row. */
typedef struct th_value {
    th_sql_type type;
    bool is_null;
    int64_t number;
    const char *bytes;
    size_t size;
} th_value;

/* A statement that is being read; the first member of the back end's own struct. */
typedef struct th_rows {
    th_db *db;
} th_rows;

typedef enum th_dialect { TH_SQLITE, TH_POSTGRES } th_dialect;

typedef struct th_backend {
    th_dialect dialect;
    bool is_shared; /* several daemons can use it at once, each by a lease */

    /* With prepare, it makes sure of the format, and a writer creates or migrates the tables.
     * Without, it need not connect until it is used. */
    th_db *(*open)(const char *location, th_db_role role, bool prepare, th_error *error);
    /* Lets a connection use what its store's first one learns of the database; may be NULL. */
    void (*share)(th_db *db, th_db *first);
    void (*close)(th_db *db);
    void (*begin)(th_db *db);
    bool (*end)(th_db *db); /* for a writer, true once all is on disk */

    /* sql is a constant, with ? or ?1 for an argument. NULL is a failure. */
    th_rows *(*read)(th_db *db, const char *sql, const th_value *values, int count);
    /* As read, for more rows than fit the memory. The text need not last. */
    th_rows *(*scan)(th_db *db, const char *sql);
    void (*write)(th_db *db, const char *sql, const th_value *values, int count);
    bool (*next)(th_rows *rows);
    th_value (*column)(th_rows *rows, int column, th_sql_type type); /* a text ends with a NUL */
    void (*release)(th_rows *rows);

    /* The first adds an append's lines, and the second also stores its progress. */
    void (*put_lines)(th_db *db, const th_append *append);
    void (*put_progress)(th_db *db, const th_append *append);
    /* The lines after a number, in order. */
    void (*read_lines)(th_db *db, int64_t key, th_log_kind kind, int64_t after, th_each_line *each,
                       void *context);
    /* Deletes both logs of a game at once. */
    void (*clear_lines)(th_db *db, int64_t key);

    /* Called before a game's row is deleted; may be NULL. */
    void (*forget_game)(th_db *db, int64_t key);
    bool (*purge)(th_db *db);

    /* The highest number that a table has ever given a row. */
    int64_t (*get_counter)(th_db *db, const char *table);
    void (*set_counter)(th_db *db, const char *table, int64_t value);
} th_backend;

/* Keeps a failure, unless there has been one. */
void th_db_fail(th_db *db, th_fault fault, int culprit, const char *why);

/* Its location is a file's path. */
extern const th_backend th_sqlite_backend;

/* Copies the database, as of one moment, into an empty file, on which the descriptor is open. NULL,
 * or what went wrong. */
const char *th_sqlite_copy(th_db *db, const char *path, int file);

/* The same from a file of any format, which is left as it is. */
const char *th_sqlite_copy_file(const char *from, const char *path, int file);

/* Its location is a URI. */
extern const th_backend th_postgres_backend;
bool th_postgres_reads_uri(const char *uri);
