/* A file's format, which is its user_version, and what changes in its rows from one to the next. */
#include "store/sql/schema.h"
#include "store/sqlite/connection.h"

#define APPLICATION_ID 1953854062 /* "turn" */
#define OLDEST_FORMAT 2

/* From format 3 on, a seat is "alive" only until its game is over, which is status 2. The waypoint
 * at 0 stands for all that was played before there were any, and each game is due its first. */
#define FROM_2                                                                                     \
    "UPDATE seats SET alive = 0 WHERE game IN (SELECT key FROM games WHERE status = 2)",           \
        "INSERT INTO waypoints SELECT key, 0, -1, 0, NULL FROM games",                             \
        "UPDATE games SET unmarked = 1000000000 WHERE status = 1"

#define FROM_3                                                                                     \
    "UPDATE games SET downtime = (SELECT value FROM numbers WHERE name = 'downtime ' || boot)",    \
        ("UPDATE numbers SET name = 'downtime' WHERE name = 'downtime ' || (SELECT value FROM "    \
         "numbers WHERE name = 'boot')"),                                                          \
        "DELETE FROM numbers WHERE name LIKE 'downtime %'"

static const char *const *const changes[] = {
    [0] = (const char *[]){NULL},
    [2] = (const char *[]){FROM_2, FROM_3, TH_FROM_FORMAT_OF_0_1, NULL},
    [3] = (const char *[]){FROM_3, TH_FROM_FORMAT_OF_0_1, NULL},
    [4] = (const char *[]){TH_FROM_FORMAT_OF_0_1, NULL},
};

static void run(th_db *db, const char *sql)
{
    th_rows_number(th_sqlite_scan(db, sql));
}

static const th_migrator migrator = {
    "SELECT name FROM pragma_table_info(?)",
    "SELECT name FROM sqlite_master WHERE type = 'index' AND tbl_name = ? AND sql NOTNULL", run};

/* A file can give pages back only if it was built to. One that has tables already is rebuilt, which
 * takes as much free space again; if that is not there, the next start tries again. */
static void allow_shrinking(th_db *db, bool has_tables)
{
    if (th_sql_number(db, "PRAGMA auto_vacuum") == 0)
        sqlite3_exec(th_sqlite_of(db)->handle,
                     has_tables ? "PRAGMA auto_vacuum = INCREMENTAL; VACUUM"
                                : "PRAGMA auto_vacuum = INCREMENTAL",
                     NULL, NULL, NULL);
}

static void migrate(th_db *db, int64_t format)
{
    g_autofree char *stamp = g_strdup_printf("PRAGMA user_version = %d", th_formats[TH_SQLITE]);

    th_sqlite_begin(db);
    th_schema_migrate(db, &migrator, changes[format]);
    if (!db->failed) {
        run(db, "PRAGMA application_id = " G_STRINGIFY(APPLICATION_ID));
        run(db, stamp);
    }
    th_sqlite_end(db);
}

bool th_sqlite_prepare_schema(th_db *db, bool may_migrate, th_error *error)
{
    int newest = th_formats[TH_SQLITE];
    int64_t application = th_sql_number(db, "PRAGMA application_id");
    int64_t format = th_sql_number(db, "PRAGMA user_version");
    bool has_tables = th_sql_number(db, "SELECT count(*) FROM sqlite_master");

    if (db->failed)
        return th_fail(error, TH_UNAVAILABLE, "%s", db->failure.message);
    if (has_tables ? application != APPLICATION_ID || format < OLDEST_FORMAT : format != 0)
        return th_fail(error, TH_UNAVAILABLE, "it is not a turnhost database");
    if (format > newest)
        return th_fail(error, TH_UNAVAILABLE,
                       "it is from a newer turnhost (format %d; this one reads up to %d); upgrade, "
                       "or restore a backup",
                       (int)format, newest);
    if (format < newest && !may_migrate)
        return th_fail(error, TH_UNAVAILABLE,
                       "it is from an older turnhost; start turnhostd once to bring it up to date");
    if (may_migrate)
        allow_shrinking(db, has_tables);
    if (format < newest)
        migrate(db, format);
    return !db->failed || th_fail(error, TH_UNAVAILABLE, "%s", db->failure.message);
}
