/* A database's format, which is in the table turnhost_format, and what changes in its rows from one
 * to the next. */
#include "store/sql/schema.h"
#include "store/postgres/connection.h"

#define OLDEST_SERVER 130000

static const char *const *const changes[] = {
    [0] =
        (const char *[]){
            "INSERT INTO turnhost_format VALUES (0)",
            ("INSERT INTO shards SELECT generate_series(0, " G_STRINGIFY(
                TH_SHARDS) " - 1), 0, 0, 0, 0, 0, false, 0"),
            ("CREATE FUNCTION clock_ms() RETURNS bigint LANGUAGE sql AS 'SELECT "
             "floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint'"),
            ("CREATE FUNCTION clash_unless(fine boolean) RETURNS void LANGUAGE plpgsql AS 'BEGIN "
             "IF NOT fine THEN RAISE serialization_failure; END IF; END'"),
            NULL},
    [1] = (const char *[]){TH_FROM_FORMAT_OF_0_1, NULL},
};

static void run(th_db *db, const char *sql)
{
    th_postgres_queue_once(th_postgres_of(db), sql);
}

static const th_migrator migrator = {
    "SELECT attname::text FROM pg_attribute WHERE attrelid = ?::regclass AND attnum > 0 AND NOT "
    "attisdropped",
    "SELECT relname::text FROM pg_index JOIN pg_class ON oid = indexrelid WHERE indrelid = "
    "?::regclass AND NOT EXISTS (SELECT 1 FROM pg_constraint WHERE conindid = indexrelid)",
    run};

static const char *find_fault(th_db *db, int64_t version, bool may_migrate)
{
    PGconn *handle = th_postgres_of(db)->handle;
    const char *encoding = PQparameterStatus(handle, "server_encoding");

    if (PQserverVersion(handle) < OLDEST_SERVER)
        return "it must be PostgreSQL 13 or later";
    if (g_strcmp0(encoding, "UTF8") != 0 && g_strcmp0(encoding, "SQL_ASCII") != 0)
        return "its encoding must be UTF8; make it with createdb --encoding UTF8";
    if (version > th_formats[TH_POSTGRES])
        return "it is from a newer turnhost; upgrade this one";
    if (version < th_formats[TH_POSTGRES] && !may_migrate)
        return version ? "it is from an older turnhost; start turnhostd once to bring it up to date"
                       : "no turnhostd has used it";
    return NULL;
}

/* A writer's first read takes a lock, so two nodes that start at once do not both migrate. */
void th_postgres_prepare_schema(th_db *db, bool may_migrate)
{
    bool exists = th_sql_number(db, "SELECT count(*) FROM pg_tables WHERE schemaname = "
                                    "current_schema() AND tablename = 'turnhost_format'");
    int64_t version = exists ? th_sql_number(db, "SELECT version FROM turnhost_format") : 0;
    const char *fault = db->failed ? NULL : find_fault(db, version, may_migrate);

    if (fault)
        th_db_fail(db, TH_FAULT_DATABASE, TH_NO_TAG, fault);
    if (db->failed || version == th_formats[TH_POSTGRES])
        return;
    th_schema_migrate(db, &migrator, changes[MAX(version, 0)]);
    th_sql_write(db, "UPDATE turnhost_format SET version = ?", th_formats[TH_POSTGRES]);
}
