#include "store/sqlite/connection.h"

#include "store/sqlite/schema.h"

#define BUSY_WAIT_MS 1000

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

static bool execute(sqlite3 *handle, const char *sql, th_error *error)
{
    return sqlite3_exec(handle, sql, NULL, NULL, NULL) == SQLITE_OK ||
           th_fail(error, TH_UNAVAILABLE, "%s", sqlite3_errmsg(handle));
}

/* With temporary tables in memory, no statement needs a descriptor that may not be there.
 *
 * The writer also copies the write-ahead log into the database, as SQLite does by default. Before
 * 3.51.3, doing that on a second connection can corrupt the file. */
static bool configure(sqlite3 *handle, bool writer, th_error *error)
{
    sqlite3_busy_timeout(handle, BUSY_WAIT_MS);
    return execute(handle, writer ? "PRAGMA synchronous = FULL" : "PRAGMA query_only = 1", error) &&
           th_schema_prepare(handle, writer, error) &&
           execute(handle, "PRAGMA temp_store = MEMORY", error) &&
           (!writer ||
            execute(handle, "PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 16777216",
                    error));
}

th_db *th_sqlite_open(const char *path, th_db_role role, th_error *error)
{
    th_sqlite *s = g_new(th_sqlite, 1);
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_URI |
                (role == TH_DB_WRITER ? SQLITE_OPEN_CREATE : 0);
    th_error cause;

    /* Counting its memory would take a lock that all threads share. Only a first call counts. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    *s = (th_sqlite){{&th_sqlite_backend},
                     .role = role,
                     .statements = g_hash_table_new_full(NULL, NULL, NULL, finalize)};
    if (sqlite3_open_v2(path, &s->handle, flags, NULL) != SQLITE_OK)
        th_fail(&cause, TH_UNAVAILABLE, "%s", sqlite3_errmsg(s->handle));
    else if (configure(s->handle, role == TH_DB_WRITER, &cause))
        return &s->db;
    th_fail(error, TH_UNAVAILABLE, "cannot open %s: %s", path, cause.message);
    th_sqlite_close(&s->db);
    return NULL;
}

void th_sqlite_close(th_db *db)
{
    th_sqlite *s = th_sqlite_of(db);

    g_hash_table_unref(s->statements);
    sqlite3_close(s->handle);
    g_free(s->heads);
    g_free(s);
}

static void fail(th_db *db)
{
    sqlite3 *handle = th_sqlite_of(db)->handle;
    int code = sqlite3_errcode(handle);
    int cause = code == SQLITE_IOERR ? sqlite3_system_errno(handle) : 0;

    if (db->failed)
        return;
    db->failed = true;
    db->failure_is_local = code == SQLITE_CORRUPT || code == SQLITE_CONSTRAINT ||
                           code == SQLITE_TOOBIG || code == SQLITE_MISMATCH ||
                           sqlite3_extended_errcode(handle) == SQLITE_IOERR_READ;
    th_fail(&db->failure, TH_UNAVAILABLE, "%s%s%s", sqlite3_errmsg(handle), cause ? ": " : "",
            cause ? g_strerror(cause) : "");
}

void th_sqlite_begin(th_db *db)
{
    th_sql_number(db, th_sqlite_of(db)->role == TH_DB_WRITER ? "BEGIN IMMEDIATE" : "BEGIN", "");
}

/* The file shrinks only in a checkpoint. A reader that is in the way is not waited for. */
static void checkpoint(sqlite3 *handle, int mode)
{
    sqlite3_busy_timeout(handle, 0);
    sqlite3_wal_checkpoint_v2(handle, NULL, mode, NULL, NULL);
    sqlite3_busy_timeout(handle, BUSY_WAIT_MS);
}

bool th_sqlite_end(th_db *db)
{
    th_sqlite *s = th_sqlite_of(db);

    th_sql_number(db, "COMMIT", "");
    if (db->failed) {
        /* Some failures roll back by themselves, and then this fails harmlessly. */
        sqlite3_exec(s->handle, "ROLLBACK", NULL, NULL, NULL);
        g_clear_pointer(&s->heads, g_free);
    }
    /* On a full disk, emptying the log into the database lets its space be used again. */
    if (s->role == TH_DB_WRITER && (db->failed || s->shrunk))
        checkpoint(s->handle, db->failed ? SQLITE_CHECKPOINT_PASSIVE : SQLITE_CHECKPOINT_TRUNCATE);
    s->shrunk = false;
    return !db->failed;
}

static int bind_one(sqlite3_stmt *statement, int index, char type, va_list *args)
{
    if (type == 'i')
        return sqlite3_bind_int(statement, index, va_arg(*args, int));
    if (type == 'l')
        return sqlite3_bind_int64(statement, index, va_arg(*args, int64_t));

    const char *bytes = va_arg(*args, const char *);
    if (type == 't')
        return sqlite3_bind_text(statement, index, bytes, -1, SQLITE_STATIC);
    size_t size = va_arg(*args, size_t);
    return type == 's'
               ? sqlite3_bind_text64(statement, index, bytes, size, SQLITE_STATIC, SQLITE_UTF8)
               : sqlite3_bind_blob64(statement, index, bytes, size, SQLITE_STATIC);
}

static th_rows *prepare(th_db *db, const char *sql, const char *types, va_list *args)
{
    th_sqlite *s = th_sqlite_of(db);

    th_owner_check(&db->owner);
    if (db->failed)
        return NULL;
    sqlite3_stmt *statement = g_hash_table_lookup(s->statements, sql);
    if (!statement && sqlite3_prepare_v3(s->handle, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement,
                                         NULL) == SQLITE_OK)
        g_hash_table_insert(s->statements, (char *)sql, statement);
    for (int i = 0; statement && types[i]; i++) {
        if (bind_one(statement, i + 1, types[i], args) != SQLITE_OK)
            statement = NULL;
    }
    if (!statement)
        fail(db);
    return statement;
}

th_rows *th_sql_read(th_db *db, const char *sql, const char *types, ...)
{
    va_list args;

    va_start(args, types);
    th_rows *rows = prepare(db, sql, types, &args);
    va_end(args);
    return rows;
}

bool th_sql_next(th_db *db, th_rows *rows)
{
    int result = rows ? sqlite3_step(rows) : SQLITE_DONE;

    if (result != SQLITE_ROW && result != SQLITE_DONE)
        fail(db);
    return result == SQLITE_ROW;
}

int64_t th_sql_number(th_db *db, const char *sql, const char *types, ...)
{
    va_list args;

    va_start(args, types);
    g_autoptr(th_rows) rows = prepare(db, sql, types, &args);
    va_end(args);
    return th_sql_next(db, rows) ? sqlite3_column_int64(rows, 0) : 0;
}

int th_sql_write(th_db *db, const char *sql, const char *types, ...)
{
    va_list args;

    va_start(args, types);
    g_autoptr(th_rows) rows = prepare(db, sql, types, &args);
    va_end(args);
    while (th_sql_next(db, rows))
        continue;
    return db->failed ? 0 : sqlite3_changes(th_sqlite_of(db)->handle);
}

const char *th_sql_text(th_rows *rows, int column)
{
    return (const char *)sqlite3_column_text(rows, column);
}

const char *th_sql_string(th_rows *rows, int column)
{
    const char *text = th_sql_text(rows, column);

    return text ? text : "";
}
