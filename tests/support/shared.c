#include "shared.h"

#include "store/sqlite/connection.h"

static const char tables[] =
    "CREATE TABLE IF NOT EXISTS nodes (epoch INTEGER PRIMARY KEY, process, name, renewed, expires, "
    "gone, about);"
    "CREATE UNIQUE INDEX IF NOT EXISTS names ON nodes (name) WHERE NOT gone;"
    "CREATE TABLE IF NOT EXISTS writers (epoch, writer, committed NOT NULL, open, PRIMARY KEY "
    "(epoch, writer));"
    "CREATE TABLE IF NOT EXISTS shards (shard INTEGER PRIMARY KEY, node, boot, up_since, downtime, "
    "alive, handed_over, last_key);"
    "WITH n(i) AS (SELECT 0 UNION SELECT i + 1 FROM n WHERE i < 255) INSERT OR IGNORE INTO shards "
    "SELECT i, 0, 0, 0, 0, 0, 0, 0 FROM n;"
    "CREATE TABLE IF NOT EXISTS receipts (process, number, result, PRIMARY KEY (process, number));"
    "CREATE TABLE IF NOT EXISTS notices (id INTEGER PRIMARY KEY, process, at, body)";

static th_backend backend;
static shared_access *opening;

typedef struct {
    th_sqlite sqlite;
    shared_access *access;
    int spared; /* transactions that are not to be lost */
} connection;

static void clock_ms(sqlite3_context *call, int count G_GNUC_UNUSED,
                     sqlite3_value **values G_GNUC_UNUSED)
{
    sqlite3_result_int64(call, *((shared_access *)sqlite3_user_data(call))->wall_us / 1000);
}

static th_db *open_db(const char *path, th_db_role role, bool prepare, th_error *error)
{
    th_db *plain = th_sqlite_open(path, role, prepare, error);
    connection *c = g_realloc(plain, sizeof *c);

    c->access = opening;
    c->spared = 0;
    c->sqlite.db.backend = &backend;
    sqlite3_create_function(c->sqlite.handle, "clock_ms", 0, SQLITE_UTF8, opening, clock_ms, NULL,
                            NULL);
    if (prepare && sqlite3_exec(c->sqlite.handle, tables, NULL, NULL, NULL) != SQLITE_OK)
        g_error("%s", sqlite3_errmsg(c->sqlite.handle));
    return &c->sqlite.db;
}

/* Other connections write too, so what this one remembers of the logs is of no use. */
static void begin(th_db *db)
{
    g_clear_pointer(&th_sqlite_of(db)->heads, g_free);
    if (((connection *)db)->access->is_cut)
        th_db_fail(db, TH_FAULT_DATABASE, TH_NO_TAG, "it is cut off");
    th_sqlite_begin(db);
}

static bool end(th_db *db)
{
    shared_access *access = ((connection *)db)->access;
    bool is_lost = ((connection *)db)->spared-- <= 0 && !db->failed &&
                   th_sqlite_of(db)->role == TH_DB_WRITER && access->doubt &&
                   g_rand_int_range(access->chance, 0, 100) < access->doubt;

    if (!is_lost)
        return th_sqlite_end(db);
    db->failed = g_rand_boolean(access->chance);
    th_sqlite_end(db);
    db->failed = false;
    th_db_fail(db, TH_FAULT_DATABASE, TH_NO_TAG, "the connection was lost");
    db->is_in_doubt = true;
    access->doubts++;
    /* The store sleeps between its tries to find out, so the first one is to succeed. */
    ((connection *)db)->spared = 2;
    return false;
}

th_store *shared_open(const char *path, shared_access *access)
{
    th_error error;

    backend = th_sqlite_backend;
    backend.is_shared = true;
    backend.open = open_db;
    backend.begin = begin;
    backend.end = end;
    opening = access;
    return th_store_open_backend(&backend, path, TH_DB_WRITER, &error);
}
