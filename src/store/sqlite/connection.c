#include "store/sqlite/connection.h"

typedef struct {
    th_rows rows;
    sqlite3_stmt *handle;
    bool is_kept; /* among the connection's statements */
} statement;

static void finalize(void *data)
{
    sqlite3_finalize(((statement *)data)->handle);
    g_free(data);
}

static bool execute(sqlite3 *handle, const char *sql, th_error *error)
{
    return sqlite3_exec(handle, sql, NULL, NULL, NULL) == SQLITE_OK ||
           th_fail(error, TH_UNAVAILABLE, "%s", sqlite3_errmsg(handle));
}

/* As on PostgreSQL, so that a commit can check something without reading. */
static void clash_unless(sqlite3_context *call, int count G_GNUC_UNUSED, sqlite3_value **values)
{
    if (!sqlite3_value_int(values[0]))
        sqlite3_result_error_code(call, SQLITE_CONSTRAINT_FUNCTION);
}

/* With temporary tables in memory, no statement needs a descriptor that may not be there. For the
 * same reason the writer ends with a read, which opens the log.
 *
 * The writer also copies the write-ahead log into the database, as SQLite does by default. Before
 * 3.51.3, doing that on a second connection can corrupt the file. */
static bool configure(th_db *db, bool writer, th_error *error)
{
    sqlite3 *handle = th_sqlite_of(db)->handle;

    sqlite3_create_function(handle, "clash_unless", 1, SQLITE_UTF8, NULL, clash_unless, NULL, NULL);
    sqlite3_busy_timeout(handle, BUSY_WAIT_MS);
    return execute(handle,
                   writer ? "PRAGMA synchronous = FULL; PRAGMA secure_delete = ON"
                          : "PRAGMA query_only = 1",
                   error) &&
           th_sqlite_prepare_schema(db, writer, error) &&
           execute(handle, "PRAGMA temp_store = MEMORY", error) &&
           (!writer || execute(handle,
                               "PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 16777216; "
                               "PRAGMA user_version",
                               error));
}

th_db *th_sqlite_open(const char *path, th_db_role role, bool prepare G_GNUC_UNUSED,
                      th_error *error)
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
    th_owner_take(&s->db.owner);
    bool is_ready = sqlite3_open_v2(path, &s->handle, flags, NULL) == SQLITE_OK
                        ? configure(&s->db, role == TH_DB_WRITER, &cause)
                        : th_fail(&cause, TH_UNAVAILABLE, "%s", sqlite3_errmsg(s->handle));
    th_owner_release(&s->db.owner);
    if (is_ready)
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
    bool is_local = code == SQLITE_CORRUPT || code == SQLITE_CONSTRAINT || code == SQLITE_TOOBIG ||
                    code == SQLITE_MISMATCH ||
                    sqlite3_extended_errcode(handle) == SQLITE_IOERR_READ;
    g_autofree char *why = g_strconcat(sqlite3_errmsg(handle), cause ? ": " : "",
                                       cause ? g_strerror(cause) : "", NULL);

    if (sqlite3_extended_errcode(handle) == SQLITE_CONSTRAINT_FUNCTION)
        th_db_fail(db, TH_FAULT_CLASH, db->tag, "a row that it needs has gone");
    th_db_fail(db, is_local ? TH_FAULT_ROWS : TH_FAULT_DATABASE, db->tag, why);
}

void th_sqlite_begin(th_db *db)
{
    th_sql_number(db, th_sqlite_of(db)->role == TH_DB_WRITER ? "BEGIN IMMEDIATE" : "BEGIN");
}

/* The file shrinks only in a checkpoint. A reader that is in the way is not waited for. */
static bool checkpoint(sqlite3 *handle, int mode)
{
    sqlite3_busy_timeout(handle, 0);
    int result = sqlite3_wal_checkpoint_v2(handle, NULL, mode, NULL, NULL);
    sqlite3_busy_timeout(handle, BUSY_WAIT_MS);
    return result == SQLITE_OK;
}

/* It takes as much free space again, and does nothing if that is not there. */
static void rebuild(sqlite3 *handle)
{
    sqlite3_exec(handle, "PRAGMA temp_store = FILE; VACUUM", NULL, NULL, NULL);
    sqlite3_exec(handle, "PRAGMA temp_store = MEMORY", NULL, NULL, NULL);
}

bool th_sqlite_end(th_db *db)
{
    th_sqlite *s = th_sqlite_of(db);

    th_sql_number(db, "COMMIT");
    if (db->failed) {
        /* Some failures roll back by themselves, and then this fails harmlessly. */
        sqlite3_exec(s->handle, "ROLLBACK", NULL, NULL, NULL);
        g_clear_pointer(&s->heads, g_free);
    }
    if (db->rebuilds && !db->failed)
        rebuild(s->handle);
    db->rebuilds = false;
    /* On a full disk, emptying the log into the database lets its space be used again. */
    if (s->role == TH_DB_WRITER && db->failed)
        checkpoint(s->handle, SQLITE_CHECKPOINT_PASSIVE);
    else if ((s->shrunk || db->erases) && checkpoint(s->handle, SQLITE_CHECKPOINT_TRUNCATE))
        db->erases = false;
    s->shrunk = false;
    return !db->failed;
}

static int bind_one(sqlite3_stmt *handle, int index, const th_value *value)
{
    if (value->is_null)
        return sqlite3_bind_null(handle, index);
    if (value->type == TH_SQL_BLOB)
        return sqlite3_bind_blob64(handle, index, value->bytes, value->size, SQLITE_STATIC);
    return value->bytes ? sqlite3_bind_text64(handle, index, value->bytes, value->size,
                                              SQLITE_STATIC, SQLITE_UTF8)
                        : sqlite3_bind_int64(handle, index, value->number);
}

static statement *compile(th_db *db, const char *sql, bool is_kept)
{
    sqlite3_stmt *handle;

    if (sqlite3_prepare_v3(th_sqlite_of(db)->handle, sql, -1,
                           is_kept ? SQLITE_PREPARE_PERSISTENT : 0, &handle, NULL) == SQLITE_OK)
        return g_memdup2(&(statement){{db}, handle, is_kept}, sizeof(statement));
    fail(db);
    return NULL;
}

th_rows *th_sqlite_read(th_db *db, const char *sql, const th_value *values, int count)
{
    GHashTable *statements = th_sqlite_of(db)->statements;
    statement *found = g_hash_table_lookup(statements, sql);

    if (!found && (found = compile(db, sql, true)))
        g_hash_table_insert(statements, (char *)sql, found);
    for (int i = 0; found && i < count; i++) {
        if (bind_one(found->handle, i + 1, &values[i]) != SQLITE_OK) {
            fail(db);
            return NULL;
        }
    }
    return (th_rows *)found;
}

th_rows *th_sqlite_scan(th_db *db, const char *sql)
{
    return (th_rows *)compile(db, sql, false);
}

bool th_sqlite_next(th_rows *rows)
{
    int result = sqlite3_step(((statement *)rows)->handle);

    if (result != SQLITE_ROW && result != SQLITE_DONE)
        fail(rows->db);
    return result == SQLITE_ROW;
}

void th_sqlite_release(th_rows *rows)
{
    if (((statement *)rows)->is_kept)
        sqlite3_reset(((statement *)rows)->handle);
    else
        finalize(rows);
}

void th_sqlite_write(th_db *db, const char *sql, const th_value *values, int count)
{
    g_autoptr(th_rows) rows = th_sqlite_read(db, sql, values, count);

    while (th_sql_next(rows))
        continue;
}

th_value th_sqlite_column(th_rows *rows, int column, th_sql_type type)
{
    sqlite3_stmt *handle = ((statement *)rows)->handle;
    th_value value = {type, sqlite3_column_type(handle, column) == SQLITE_NULL};

    if (value.is_null)
        return value;
    if (type == TH_SQL_TEXT || type == TH_SQL_BLOB) {
        value.bytes = type == TH_SQL_TEXT ? (const char *)sqlite3_column_text(handle, column)
                                          : sqlite3_column_blob(handle, column);
        value.bytes = value.bytes ? value.bytes : "";
        value.size = (size_t)sqlite3_column_bytes(handle, column);
    } else {
        value.number = sqlite3_column_int64(handle, column);
    }
    return value;
}
