/* The schema, as the steps that build it; the table turnhost_format counts those that it has had. A
 * released step never changes. A table that SQLite also has must have the same columns, in the same
 * order, for the statements of sql/. Each statement ends with ";\n". */
#include "store/postgres/connection.h"
#include "store/sql/migrations.h"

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
    "  pending bytea, fault text, entry text, charging boolean, unmarked bigint, downtime bigint,\n"
    "  unlisted boolean, invitations text, edited bigint) WITH (fillfactor = 50);\n"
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
                   "  at bigint, summary text, body text NOT NULL, rated boolean, unlisted "
                   "boolean);\n"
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
    "  name_key " KEY_TEXT " NOT NULL UNIQUE, password text, admin boolean, banned boolean,\n"
    "  moderator boolean, muted bigint, skeleton text, folded_skeleton text, email text,\n"
    "  mail bigint, mailed bigint, unsubscribe text);\n"
    "CREATE TABLE tokens (hash " KEY_TEXT " PRIMARY KEY, player bigint NOT NULL,\n"
    "  expires bigint NOT NULL);\n"
    "CREATE INDEX ON tokens (player, expires);\n"
    "CREATE INDEX ON tokens (expires);\n";

static const char public_1[] =
    "CREATE INDEX results_by_id ON results (id);\n"
    "CREATE INDEX players_by_skeleton ON players (skeleton);\n"
    "CREATE INDEX players_by_folded_skeleton ON players (folded_skeleton);\n"
    "CREATE INDEX players_by_email ON players (lower(email)) WHERE email NOTNULL;\n"
    "CREATE INDEX players_by_unsubscribe ON players (unsubscribe) WHERE unsubscribe\n"
    "  NOTNULL;\n"
    "CREATE TABLE sign_ins (player bigint, address text COLLATE \"C\", way text COLLATE \"C\",\n"
    "  first bigint, last bigint, count bigint, PRIMARY KEY (player, address, way));\n"
    "CREATE INDEX sign_ins_by_time ON sign_ins (last);\n"
    "CREATE TABLE address_bans (network text COLLATE \"C\" PRIMARY KEY, first text COLLATE\n"
    "  \"C\", last text COLLATE \"C\", at bigint);\n"
    "CREATE TABLE blocks (player bigint, blocked bigint, PRIMARY KEY (player, blocked));\n"
    "CREATE INDEX blocks_by_blocked ON blocks (blocked);\n"
    "CREATE TABLE mentions (player bigint, game bigint, name text COLLATE \"C\", PRIMARY KEY\n"
    "  (player, game, name));\n"
    "CREATE INDEX mentions_by_game ON mentions (game);\n"
    "CREATE TABLE updates (player bigint, game bigint, kind bigint, PRIMARY KEY (player,\n"
    "  game, kind));\n"
    "CREATE SEQUENCE reports_counter;\n"
    "CREATE TABLE reports (id bigint PRIMARY KEY DEFAULT nextval('reports_counter'), game\n"
    "  bigint, game_id text, seq bigint, reporter bigint, author bigint, at bigint, reason\n"
    "  text, line text, UNIQUE (game, seq, reporter));\n"
    "CREATE INDEX reports_by_reporter ON reports (reporter);\n"
    "CREATE TABLE invitations (player bigint, game bigint, PRIMARY KEY (player, game));\n"
    "CREATE INDEX invitations_by_game ON invitations (game);\n"
    "CREATE TABLE seeks (player bigint PRIMARY KEY, preset text, since bigint, mu bigint);\n"
    "CREATE SEQUENCE unscored_counter;\n"
    "CREATE TABLE unscored (id bigint PRIMARY KEY DEFAULT nextval('unscored_counter'), game\n"
    "  bigint);\n"
    "CREATE TABLE voids (game bigint PRIMARY KEY);\n"
    "CREATE TABLE scores (game bigint, player bigint, preset text, rank bigint, outcome\n"
    "  bigint, mu bigint, sigma bigint, PRIMARY KEY (game, player));\n"
    "CREATE TABLE standings (preset text COLLATE \"C\", player bigint, name text, mu bigint,\n"
    "  sigma bigint, rating bigint, wins bigint, draws bigint, losses bigint, PRIMARY KEY\n"
    "  (player, preset));\n"
    "CREATE INDEX standings_by_rating ON standings (preset, rating DESC, player);\n"
    "CREATE INDEX standings_by_wins ON standings (preset, wins DESC, draws DESC, losses,\n"
    "  player);\n"
    "CREATE SEQUENCE mails_counter;\n"
    "CREATE TABLE mails (id bigint PRIMARY KEY DEFAULT nextval('mails_counter'), player\n"
    "  bigint, game bigint, kind bigint, address text, at bigint, due bigint, body text);\n"
    "CREATE INDEX mails_by_player ON mails (player, game, kind);\n"
    "CREATE INDEX mails_by_due ON mails (due);\n"
    "CREATE TABLE codes (hash text COLLATE \"C\" PRIMARY KEY, player bigint, kind bigint,\n"
    "  address text, expires bigint);\n"
    "CREATE INDEX codes_by_player ON codes (player);\n"
    "CREATE TABLE allowances (name text COLLATE \"C\" PRIMARY KEY, full_at bigint);\n";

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

static const char standings_2[] =
    "ALTER TABLE results ADD COLUMN outcomes text;\n"
    "ALTER TABLE scores ADD COLUMN number bigint, ADD COLUMN mu_before bigint,\n"
    "  ADD COLUMN sigma_before bigint;\n"
    "ALTER TABLE unscored ADD COLUMN number bigint;\n"
    "CREATE TABLE aborts (player bigint PRIMARY KEY, at bigint, wait bigint, owed boolean);\n"
    "CREATE TABLE listed (name text COLLATE \"C\" PRIMARY KEY, player bigint);\n" TH_RESCORE_ALL;

static const char public_2[] =
    "ALTER TABLE mails ADD COLUMN unanswered bigint;\n"
    "ALTER TABLE players ADD COLUMN capitals_skeleton text;\n"
    "ALTER TABLE players ADD COLUMN skeleton_version bigint NOT NULL DEFAULT 0;\n"
    "CREATE INDEX players_by_capitals_skeleton ON players (capitals_skeleton);\n"
    "CREATE INDEX players_by_skeleton_version ON players (skeleton_version);\n"
    "CREATE TABLE authors (game bigint, seq bigint, player bigint NOT NULL,\n"
    "  PRIMARY KEY (game, seq));\n"
    "CREATE INDEX reports_open ON reports (id) WHERE line NOTNULL;\n" TH_ADD_CREATE_KEYS
        TH_ADD_ENDED_SEATS TH_INDEX_RESULTS;

/* A step is in parts, since a C string can be only so long. */
static const char *const steps[][5] = {{games_1, players_1, public_1, nodes_1},
                                       {standings_2, public_2}};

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
