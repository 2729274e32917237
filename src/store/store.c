#include "store/internal.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#define BUSY_WAIT_MS 1000

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

static bool execute(th_store *store, const char *sql, th_error *error)
{
    return sqlite3_exec(store->db, sql, NULL, NULL, NULL) == SQLITE_OK ||
           th_fail(error, TH_UNAVAILABLE, "%s", sqlite3_errmsg(store->db));
}

static bool configure(th_store *store, bool writer, th_error *error)
{
    sqlite3_busy_timeout(store->db, BUSY_WAIT_MS);
    if (!writer)
        return execute(store, "PRAGMA query_only = 1; BEGIN", error) &&
               th_schema_prepare(store->db, false, error);
    /* With temporary tables in memory, no statement needs a descriptor that may not be there. */
    return execute(store, "PRAGMA synchronous = FULL; PRAGMA temp_store = MEMORY", error) &&

           th_schema_prepare(store->db, true, error) &&
           execute(store, "PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 16777216", error);
}

static th_store *open_store(const char *path, bool writer, th_error *error)
{
    g_autoptr(th_store) store = g_new0(th_store, 1);
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (writer ? SQLITE_OPEN_CREATE : 0);
    th_error cause;

    store->statements = g_hash_table_new_full(NULL, NULL, NULL, finalize);
    if (sqlite3_open_v2(path, &store->db, flags, NULL) != SQLITE_OK)
        th_fail(&cause, TH_UNAVAILABLE, "%s", sqlite3_errmsg(store->db));
    else if (configure(store, writer, &cause))
        return g_steal_pointer(&store);
    th_fail(error, TH_UNAVAILABLE, "cannot open %s: %s", path, cause.message);
    return NULL;
}

th_store *th_store_open(const char *path, th_error *error)
{
    return open_store(path, true, error);
}

th_store *th_store_open_reader(const char *path, th_error *error)
{
    return open_store(path, false, error);
}

void th_store_close(th_store *store)
{
    if (store->checkpointer)
        g_thread_pool_free(store->checkpointer, TRUE, TRUE);
    sqlite3_close(store->second);
    for (th_strand strand = 0; strand < TH_STRANDS; strand++) {
        if (store->leaves[strand].lines)
            g_string_free(store->leaves[strand].lines, TRUE);
    }
    g_hash_table_unref(store->statements);
    sqlite3_close(store->db);
    g_free(store);
}

static void spoil(th_store *store)
{
    int code = sqlite3_errcode(store->db);
    int cause = code == SQLITE_IOERR ? sqlite3_system_errno(store->db) : 0;

    if (store->spoiled)
        return;
    store->spoiled = true;
    th_fail(&store->fault, TH_UNAVAILABLE, "%s%s%s", sqlite3_errmsg(store->db), cause ? ": " : "",
            cause ? g_strerror(cause) : "");
    store->fault.detail = code == SQLITE_CORRUPT ? store->game : 0;
}

static int bind_one(th_store *store, sqlite3_stmt *statement, int index, char type, va_list *args)
{
    const void *blob;

    switch (type) {
    case 'i':
        return sqlite3_bind_int(statement, index, va_arg(*args, int));
    case 'l':
        return sqlite3_bind_int64(statement, index, va_arg(*args, int64_t));
    case 'g':
        store->game = va_arg(*args, int64_t);
        return sqlite3_bind_int64(statement, index, store->game);
    case 't':
        return sqlite3_bind_text(statement, index, va_arg(*args, const char *), -1, SQLITE_STATIC);
    default:
        blob = va_arg(*args, const void *);
        return sqlite3_bind_blob64(statement, index, blob, va_arg(*args, size_t), SQLITE_STATIC);
    }
}

static th_rows *prepare(th_store *store, const char *sql, const char *types, va_list *args)
{
    sqlite3_stmt *statement = g_hash_table_lookup(store->statements, sql);

    if (store->spoiled)
        return NULL;
    store->game = 0;
    if (!statement && sqlite3_prepare_v3(store->db, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement,
                                         NULL) == SQLITE_OK)
        g_hash_table_insert(store->statements, (char *)sql, statement);
    for (int i = 0; statement && types[i]; i++) {
        if (bind_one(store, statement, i + 1, types[i], args) != SQLITE_OK)
            statement = NULL;
    }
    if (!statement)
        spoil(store);
    return statement;
}

th_rows *th_sql_read(th_store *store, const char *sql, const char *types, ...)
{
    va_list args;

    va_start(args, types);
    th_rows *rows = prepare(store, sql, types, &args);
    va_end(args);
    return rows;
}

bool th_sql_next(th_store *store, th_rows *rows)
{
    int result = rows ? sqlite3_step(rows) : SQLITE_DONE;

    if (result != SQLITE_ROW && result != SQLITE_DONE)
        spoil(store);
    return result == SQLITE_ROW;
}

int64_t th_sql_number(th_store *store, const char *sql, const char *types, ...)
{
    va_list args;

    va_start(args, types);
    g_autoptr(th_rows) rows = prepare(store, sql, types, &args);
    va_end(args);
    return th_sql_next(store, rows) ? sqlite3_column_int64(rows, 0) : 0;
}

int th_sql_write(th_store *store, const char *sql, const char *types, ...)
{
    va_list args;

    if (!store->writing)
        th_sql_number(store, "BEGIN IMMEDIATE", "");
    store->writing = true;
    va_start(args, types);
    g_autoptr(th_rows) rows = prepare(store, sql, types, &args);
    va_end(args);
    th_sql_next(store, rows);
    return store->spoiled ? 0 : sqlite3_changes(store->db);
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

bool th_store_commit(th_store *store, th_error *error)
{
    th_strands_close(store);
    if (store->writing)
        th_sql_number(store, "COMMIT", "");
    store->writing = false;
    if (!store->spoiled)
        return true;
    /* Some faults roll back by themselves, and then this fails harmlessly. */
    sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
    /* On a full disk, emptying the log into the database lets its space be used again. */
    sqlite3_wal_checkpoint_v2(store->db, NULL, SQLITE_CHECKPOINT_PASSIVE, NULL, NULL);
    store->spoiled = false;
    *error = store->fault;
    return false;
}

bool th_store_is_spoiled(const th_store *store)
{
    return store->spoiled;
}

bool th_store_is_pending(const th_store *store)
{
    return store->writing || store->spoiled || store->leaves[TH_INPUTS].lines ||
           store->leaves[TH_EVENTS].lines;
}

/* NULL, or what went wrong. */
static const char *copy_to(th_store *store, const char *path)
{
    sqlite3 *copy;
    int result = sqlite3_open_v2(path, &copy, SQLITE_OPEN_READWRITE, NULL);
    sqlite3_backup *backup =
        result == SQLITE_OK ? sqlite3_backup_init(copy, "main", store->db, "main") : NULL;

    result = backup ? sqlite3_backup_step(backup, -1) : sqlite3_errcode(copy);
    sqlite3_backup_finish(backup);
    sqlite3_close(copy);
    return result == SQLITE_DONE ? NULL : sqlite3_errstr(result);
}

bool th_store_backup(th_store *store, const char *path, th_error *error)
{
    /* It gets its name only when it is whole. */
    g_autofree char *partial = g_strconcat(path, ".partial-XXXXXX", NULL);
    const char *problem;

    if (access(path, F_OK) == 0)
        return th_fail(error, TH_CONFLICT, "%s exists already; choose another name", path);
    int file = g_mkstemp(partial);
    if (file < 0) {
        problem = g_strerror(errno);
    } else {
        close(file);
        problem = copy_to(store, partial);
        if (!problem && rename(partial, path) != 0)
            problem = g_strerror(errno);
        unlink(partial);
    }
    return !problem || th_fail(error, TH_UNAVAILABLE, "cannot write %s: %s", path, problem);
}

int64_t th_store_get_number(th_store *store, const char *name)
{
    return th_sql_number(store, "SELECT value FROM numbers WHERE name = ?", "t", name);
}

void th_store_set_number(th_store *store, const char *name, int64_t value)
{
    th_sql_write(store, "REPLACE INTO numbers VALUES (?, ?)", "tl", name, value);
}
