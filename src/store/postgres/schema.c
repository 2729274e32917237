/* The schema, as the steps that build it; the table turnhost_format counts those that it has had. A
 * released step never changes. A table that SQLite also has must have the same columns, in the same
 * order, for the statements of sql/. Each statement ends with ";\n". */
#include "store/postgres/connection.h"

#define OLDEST_SERVER 130000

/* Sorted by their bytes, as SQLite does. */
#define KEY_TEXT "text COLLATE \"C\""

static const char games_1[] =
    "CREATE TABLE turnhost_format (version bigint NOT NULL);\n"
    "INSERT INTO turnhost_format VALUES (0);\n"
    "CREATE TABLE numbers (name " KEY_TEXT " PRIMARY KEY, value bigint NOT NULL);\n"

    /* Half of each page is left free, so that a move's update touches no index. */
    "CREATE TABLE games (key bigint PRIMARY KEY, id " KEY_TEXT " NOT NULL UNIQUE, title text,\n"
    "  ruleset text, password text, status bigint, creator bigint, previous bigint, turn bigint,\n"
    "  seq bigint, inputs bigint, boot bigint, free bigint, paused boolean, touched bigint,\n"
    "  deadline_wall bigint, deadline_steady bigint, alarm_wall bigint, alarm_steady bigint,\n"
    "  pending bytea, fault text, entry text, charging boolean, unmarked bigint, downtime bigint)\n"
    "  WITH (fillfactor = 50);\n"
    "CREATE INDEX ON games (status, id);\n"
    "CREATE INDEX ON games (creator, status);\n"
    "CREATE INDEX ON games ((key % " G_STRINGIFY(
        TH_SHARDS) "));\n"
                   "CREATE TABLE seats (game bigint, seat bigint, player bigint NOT NULL, alive "
                   "boolean NOT NULL,\n"
                   "  name text, PRIMARY KEY (game, seat));\n"
                   "CREATE INDEX ON seats (player, game);\n"
                   "CREATE INDEX ON seats (player) WHERE alive;\n"
                   "CREATE TABLE entries (name " KEY_TEXT
                   " PRIMARY KEY, body text NOT NULL, applied boolean);\n"

                   "CREATE TABLE logs (game bigint, kind bigint, last bigint, lines bytea NOT "
                   "NULL,\n"
                   "  PRIMARY KEY (game, kind, last));\n"
                   "CREATE TABLE snapshots (game bigint PRIMARY KEY, number bigint NOT NULL,\n"
                   "  digest bigint NOT NULL, body text NOT NULL);\n"
                   "CREATE TABLE waypoints (game bigint, number bigint, turn bigint, digest "
                   "bigint, body text,\n"
                   "  PRIMARY KEY (game, number));\n"
                   "CREATE INDEX ON waypoints (game, turn, number);\n"
                   "CREATE TABLE undone (game bigint, first bigint, last bigint NOT NULL,\n"
                   "  PRIMARY KEY (game, first));\n"
                   "CREATE TABLE deleted (game bigint PRIMARY KEY);\n"
                   "CREATE TABLE saves (owner bigint, name " KEY_TEXT ", game text NOT NULL,\n"
                   "  turn bigint NOT NULL, at bigint NOT NULL, body text NOT NULL, PRIMARY KEY "
                   "(owner, name));\n"

                   /* A script is never deleted here, since another node may be about to use it. */
                   "CREATE TABLE scripts (hash " KEY_TEXT " PRIMARY KEY, body text NOT NULL);\n"
                   "CREATE TABLE script_uses (game bigint, hash " KEY_TEXT
                   ", PRIMARY KEY (game, hash));\n"

                   "CREATE SEQUENCE results_counter;\n"
                   "CREATE TABLE results (number bigint PRIMARY KEY DEFAULT "
                   "nextval('results_counter'),\n"
                   "  game bigint NOT NULL UNIQUE, id text, title text, ruleset text, entry text, "
                   "turn bigint,\n"
                   "  at bigint, summary text, body text NOT NULL);\n"
                   "CREATE TABLE result_seats (player bigint, result bigint, seat bigint NOT "
                   "NULL,\n"
                   "  PRIMARY KEY (player, result));\n"
                   "CREATE INDEX ON result_seats (result);\n"

                   "CREATE SEQUENCE posts_counter;\n"
                   "CREATE TABLE posts (id bigint PRIMARY KEY DEFAULT nextval('posts_counter'),\n"
                   "  hook " KEY_TEXT " NOT NULL, at bigint NOT NULL, body text NOT NULL);\n"
                   "CREATE INDEX ON posts (hook, id);\n";

static const char players_1[] =
    "CREATE TABLE players (id bigint PRIMARY KEY, name text NOT NULL,\n"
    "  name_key " KEY_TEXT " NOT NULL UNIQUE, password text, admin boolean, banned boolean);\n"
    "CREATE TABLE tokens (hash " KEY_TEXT " PRIMARY KEY, player bigint NOT NULL,\n"
    "  expires bigint NOT NULL);\n"
    "CREATE INDEX ON tokens (player, expires);\n"
    "CREATE INDEX ON tokens (expires);\n";

static const char nodes_1[] =
    "CREATE TABLE nodes (epoch bigint PRIMARY KEY, process bigint NOT NULL, name text NOT NULL,\n"
    "  renewed bigint NOT NULL, expires bigint NOT NULL, gone boolean NOT NULL,\n"
    "  about text NOT NULL);\n"
    "CREATE UNIQUE INDEX ON nodes (name) WHERE NOT gone;\n"
    "CREATE TABLE writers (epoch bigint, writer bigint, committed bigint NOT NULL,\n"
    "  open boolean NOT NULL, PRIMARY KEY (epoch, writer));\n"
    "CREATE TABLE shards (shard bigint PRIMARY KEY, node bigint NOT NULL, boot bigint NOT NULL,\n"
    "  up_since bigint NOT NULL, downtime bigint NOT NULL, alive bigint NOT NULL,\n"
    "  handed_over boolean NOT NULL, last_key bigint NOT NULL);\n"
    "INSERT INTO shards SELECT generate_series(0, " G_STRINGIFY(
        TH_SHARDS) " - 1),\n"
                   "  0, 0, 0, 0, 0, false, 0;\n"
                   "CREATE TABLE receipts (process bigint, number bigint, result text NOT NULL,\n"
                   "  PRIMARY KEY (process, number));\n"
                   "CREATE TABLE notices (id bigint PRIMARY KEY, process bigint NOT NULL, at "
                   "bigint NOT NULL,\n"
                   "  body text NOT NULL);\n"

                   "CREATE FUNCTION clock_ms() RETURNS bigint LANGUAGE sql\n"
                   "  AS 'SELECT floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint';\n"
                   "CREATE FUNCTION clash_unless(fine boolean) RETURNS void LANGUAGE plpgsql\n"
                   "  AS 'BEGIN IF NOT fine THEN RAISE serialization_failure; END IF; END';\n";

/* A step is in parts, since a C string can be only so long. */
static const char *const steps[][4] = {{games_1, players_1, nodes_1}};

static void run_part(th_db *db, const char *part)
{
    g_auto(GStrv) statements = g_strsplit(part, ";\n", -1);

    for (char **sql = statements; **sql; sql++)
        th_postgres_queue_once(th_postgres_of(db), *sql);
}

static const char *find_fault(th_db *db, int64_t version, bool may_migrate)
{
    PGconn *handle = th_postgres_of(db)->handle;
    const char *encoding = PQparameterStatus(handle, "server_encoding");

    if (PQserverVersion(handle) < OLDEST_SERVER)
        return "it must be PostgreSQL 13 or later";
    if (g_strcmp0(encoding, "UTF8") != 0 && g_strcmp0(encoding, "SQL_ASCII") != 0)
        return "its encoding must be UTF8; make it with createdb --encoding UTF8";
    if (version > (int64_t)G_N_ELEMENTS(steps))
        return "it is from a newer turnhost; upgrade this one";
    if (version < (int64_t)G_N_ELEMENTS(steps) && !may_migrate)
        return version ? "it is from an older turnhost; start turnhostd once to bring it up to date"
                       : "no turnhostd has used it";
    return NULL;
}

/* A writer's first read takes a lock, so two nodes that start at once do not both migrate. */
void th_postgres_prepare_schema(th_db *db, bool may_migrate)
{
    bool exists = th_sql_number(db,
                                "SELECT count(*) FROM pg_tables WHERE schemaname = "
                                "current_schema() AND tablename = 'turnhost_format'",
                                "");
    int64_t version = exists ? th_sql_number(db, "SELECT version FROM turnhost_format", "") : 0;
    const char *fault = db->failed ? NULL : find_fault(db, version, may_migrate);

    if (fault)
        th_db_fail(db, TH_FAULT_DATABASE, TH_NO_TAG, fault);
    for (; !db->failed && version < (int64_t)G_N_ELEMENTS(steps); version++) {
        for (const char *const *part = steps[version]; *part; part++)
            run_part(db, *part);
        th_sql_write(db, "UPDATE turnhost_format SET version = ?", "l", version + 1);
    }
}
