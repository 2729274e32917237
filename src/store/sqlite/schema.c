/* The schema, as the steps that build it. A database's user_version counts the steps it has had.
 * A released step never changes: a new version is a new step, and a fixture in tests/fixtures. */
#include "store/sqlite/schema.h"

#include "store/sql/migrations.h"

#include <glib.h>

#define APPLICATION_ID 0x7475726e /* "turn" */

static const char version_1[] =
    "CREATE TABLE numbers (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;\n"

    "CREATE TABLE players (id INTEGER PRIMARY KEY, name TEXT NOT NULL,\n"
    "  name_key TEXT NOT NULL UNIQUE, password TEXT, admin INTEGER, banned INTEGER);\n"
    "CREATE TABLE tokens (hash TEXT PRIMARY KEY, player INTEGER NOT NULL,\n"
    "  expires INTEGER NOT NULL) WITHOUT ROWID;\n"
    "CREATE INDEX tokens_by_player ON tokens (player, expires);\n"
    "CREATE INDEX tokens_by_expiry ON tokens (expires);\n"

    "CREATE TABLE games (key INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE,\n"
    "  title TEXT, ruleset TEXT, password TEXT, status INTEGER, creator INTEGER,\n"
    "  previous INTEGER, turn INTEGER, seq INTEGER, inputs INTEGER, boot INTEGER,\n"
    "  free INTEGER, paused INTEGER, touched INTEGER, deadline_wall INTEGER,\n"
    "  deadline_steady INTEGER, alarm_wall INTEGER, alarm_steady INTEGER, pending BLOB);\n"
    "CREATE INDEX games_by_status ON games (status, id);\n"
    "CREATE INDEX games_by_creator ON games (creator);\n"
    "CREATE TABLE seats (game INTEGER, seat INTEGER, player INTEGER NOT NULL,\n"
    "  alive INTEGER NOT NULL, PRIMARY KEY (game, seat)) WITHOUT ROWID;\n"
    "CREATE INDEX seats_by_player ON seats (player, game);\n"
    "CREATE TABLE entries (name TEXT PRIMARY KEY, body TEXT NOT NULL, applied INTEGER);\n"

    "CREATE TABLE inputs (game INTEGER, number INTEGER, digest INTEGER NOT NULL,\n"
    "  body TEXT NOT NULL, PRIMARY KEY (game, number)) WITHOUT ROWID;\n"
    "CREATE TABLE events (game INTEGER, seq INTEGER, audience TEXT, body TEXT NOT NULL,\n"
    "  PRIMARY KEY (game, seq)) WITHOUT ROWID;\n"
    "CREATE TABLE snapshots (game INTEGER PRIMARY KEY, number INTEGER NOT NULL,\n"
    "  digest INTEGER NOT NULL, body TEXT NOT NULL);\n"
    "CREATE TABLE deleted (game INTEGER PRIMARY KEY);\n"

    "CREATE TABLE saves (owner INTEGER NOT NULL, name TEXT NOT NULL, game TEXT NOT NULL,\n"
    "  turn INTEGER NOT NULL, at INTEGER NOT NULL, body TEXT NOT NULL, UNIQUE (owner, name));\n";

/* A chunk for each row of a table. */
#define MAKE_LOG(strand, table, number, tag)                                                       \
    "INSERT INTO leaves SELECT top + row_number() OVER whole, game,\n"                             \
    "  top + row_number() OVER whole - nullif(row_number() OVER span > 1, 0), " number ",\n"       \
    "  " number " || ' ' || " tag " || ' ' || body || char(10)\n"                                  \
    "  FROM " table ", (SELECT count(*) AS top FROM leaves)\n"                                     \
    "  WINDOW whole AS (ORDER BY game, " number "),\n"                                             \
    "  span AS (PARTITION BY game, " number " / 128 ORDER BY " number ");\n"                       \
    "INSERT INTO spans SELECT game, " #strand ", last / 128, max(id) FROM leaves\n"                \
    "  WHERE id > (SELECT coalesce(max(leaf), 0) FROM spans) GROUP BY game, last / 128;\n"         \
    "DROP TABLE " table ";\n"

static const char version_2[] =
    "ALTER TABLE games ADD COLUMN fault TEXT;\n"
    "ALTER TABLE games ADD COLUMN entry TEXT;\n"
    "CREATE TABLE posts (id INTEGER PRIMARY KEY AUTOINCREMENT, hook TEXT NOT NULL,\n"
    "  at INTEGER NOT NULL, body TEXT NOT NULL);\n"
    "CREATE INDEX posts_by_hook ON posts (hook, id);\n"

    "CREATE TABLE leaves (id INTEGER PRIMARY KEY, game INTEGER NOT NULL, previous INTEGER,\n"
    "  last INTEGER NOT NULL, lines TEXT NOT NULL);\n"
    "CREATE TABLE spans (game INTEGER, strand INTEGER, span INTEGER, leaf INTEGER NOT NULL,\n"
    "  PRIMARY KEY (game, strand, span)) WITHOUT ROWID;\n" MAKE_LOG(0, "inputs", "number", "digest")
        MAKE_LOG(1, "events", "seq", "coalesce(audience, '*')");

/* From here on, a seat is "alive" only until its game is over, which is status 2. */
static const char version_3[] =
    "ALTER TABLE games ADD COLUMN input_leaf INTEGER;\n"
    "ALTER TABLE games ADD COLUMN event_leaf INTEGER;\n"
    "CREATE INDEX games_unfinished ON games (creator) WHERE status < 2;\n"
    "UPDATE seats SET alive = 0 WHERE game IN (SELECT key FROM games WHERE status = 2);\n"
    "CREATE INDEX seats_alive ON seats (player) WHERE alive;\n"

    "CREATE TABLE scripts (hash TEXT PRIMARY KEY, body TEXT NOT NULL);\n"
    "CREATE TABLE script_uses (game INTEGER, hash TEXT, PRIMARY KEY (game, hash)) WITHOUT ROWID;\n"
    "CREATE INDEX script_uses_by_hash ON script_uses (hash);\n"

    "ALTER TABLE games ADD COLUMN charging INTEGER;\n"
    "CREATE INDEX games_charging ON games (key) WHERE charging;\n"
    "ALTER TABLE seats ADD COLUMN name TEXT;\n"
    "UPDATE seats SET name = (SELECT name FROM players WHERE id = player);\n"

    /* A turn of NULL has been taken back. The waypoint at 0 stands for all that was played before
       there were any, and each game is due its first. */
    "CREATE TABLE waypoints (game INTEGER, number INTEGER, turn INTEGER, digest INTEGER,\n"
    "  body TEXT, UNIQUE (game, number));\n"
    "CREATE INDEX waypoints_by_turn ON waypoints (game, turn, number);\n"
    "INSERT INTO waypoints SELECT key, 0, -1, 0, NULL FROM games;\n"
    "ALTER TABLE games ADD COLUMN unmarked INTEGER;\n"
    "UPDATE games SET unmarked = 1000000000 WHERE status = 1;\n"
    "CREATE TABLE undone (game INTEGER, first INTEGER, last INTEGER NOT NULL,\n"
    "  PRIMARY KEY (game, first)) WITHOUT ROWID;\n"

    /* A game that is over gets its result when it is next loaded, which its alarm sees to. */
    "CREATE TABLE results (number INTEGER PRIMARY KEY AUTOINCREMENT,\n"
    "  game INTEGER NOT NULL UNIQUE, id TEXT, title TEXT, ruleset TEXT, entry TEXT, turn INTEGER,\n"
    "  at INTEGER, summary TEXT, body TEXT NOT NULL);\n"
    "CREATE TABLE result_seats (player INTEGER, result INTEGER, seat INTEGER NOT NULL,\n"
    "  PRIMARY KEY (player, result)) WITHOUT ROWID;\n"
    "CREATE INDEX result_seats_by_result ON result_seats (result);\n"
    "UPDATE games SET alarm_steady = 0 WHERE status = 2;\n";

static const char version_4[] =
    "ALTER TABLE games ADD COLUMN downtime INTEGER;\n"
    "UPDATE games SET downtime = (SELECT value FROM numbers WHERE name = 'downtime ' || boot);\n"
    "UPDATE numbers SET name = 'downtime'\n"
    "  WHERE name = 'downtime ' || (SELECT value FROM numbers WHERE name = 'boot');\n"
    "DELETE FROM numbers WHERE name LIKE 'downtime %';\n"

    "ALTER TABLE games ADD COLUMN unlisted INTEGER;\n"
    "ALTER TABLE games ADD COLUMN invitations TEXT;\n"
    "ALTER TABLE games ADD COLUMN edited INTEGER;\n"
    "ALTER TABLE results ADD COLUMN rated INTEGER;\n"
    "ALTER TABLE results ADD COLUMN unlisted INTEGER;\n"
    "ALTER TABLE players ADD COLUMN moderator INTEGER;\n"
    "ALTER TABLE players ADD COLUMN muted INTEGER;\n"
    "ALTER TABLE players ADD COLUMN skeleton TEXT;\n"
    "ALTER TABLE players ADD COLUMN folded_skeleton TEXT;\n"
    "ALTER TABLE players ADD COLUMN email TEXT;\n"
    "ALTER TABLE players ADD COLUMN mail INTEGER;\n"
    "ALTER TABLE players ADD COLUMN mailed INTEGER;\n"
    "ALTER TABLE players ADD COLUMN unsubscribe TEXT;\n"
    "CREATE INDEX results_by_id ON results (id);\n"
    "CREATE INDEX players_by_skeleton ON players (skeleton);\n"
    "CREATE INDEX players_by_folded_skeleton ON players (folded_skeleton);\n"
    "CREATE INDEX players_by_email ON players (lower(email)) WHERE email NOTNULL;\n"
    "CREATE INDEX players_by_unsubscribe ON players (unsubscribe) WHERE unsubscribe\n"
    "  NOTNULL;\n"
    "CREATE TABLE sign_ins (player INTEGER, address TEXT, way TEXT, first INTEGER, last\n"
    "  INTEGER, count INTEGER, PRIMARY KEY (player, address, way));\n"
    "CREATE INDEX sign_ins_by_time ON sign_ins (last);\n"
    "CREATE TABLE address_bans (network TEXT PRIMARY KEY, first TEXT, last TEXT, at\n"
    "  INTEGER);\n"
    "CREATE TABLE blocks (player INTEGER, blocked INTEGER, PRIMARY KEY (player, blocked));\n"
    "CREATE INDEX blocks_by_blocked ON blocks (blocked);\n"
    "CREATE TABLE mentions (player INTEGER, game INTEGER, name TEXT, PRIMARY KEY (player,\n"
    "  game, name));\n"
    "CREATE INDEX mentions_by_game ON mentions (game);\n"
    "CREATE TABLE updates (player INTEGER, game INTEGER, kind INTEGER, PRIMARY KEY (player,\n"
    "  game, kind));\n"
    "CREATE TABLE reports (id INTEGER PRIMARY KEY AUTOINCREMENT, game INTEGER, game_id\n"
    "  TEXT, seq INTEGER, reporter INTEGER, author INTEGER, at INTEGER, reason TEXT, line\n"
    "  TEXT, UNIQUE (game, seq, reporter));\n"
    "CREATE INDEX reports_by_reporter ON reports (reporter);\n"
    "CREATE TABLE invitations (player INTEGER, game INTEGER, PRIMARY KEY (player, game));\n"
    "CREATE INDEX invitations_by_game ON invitations (game);\n"
    "CREATE TABLE seeks (player INTEGER PRIMARY KEY, preset TEXT, since INTEGER, mu\n"
    "  INTEGER);\n"
    "CREATE TABLE unscored (id INTEGER PRIMARY KEY AUTOINCREMENT, game INTEGER);\n"
    "CREATE TABLE voids (game INTEGER PRIMARY KEY);\n"
    "CREATE TABLE scores (game INTEGER, player INTEGER, preset TEXT, rank INTEGER, outcome\n"
    "  INTEGER, mu INTEGER, sigma INTEGER, PRIMARY KEY (game, player));\n"
    "CREATE TABLE standings (preset TEXT, player INTEGER, name TEXT, mu INTEGER, sigma\n"
    "  INTEGER, rating INTEGER, wins INTEGER, draws INTEGER, losses INTEGER, PRIMARY KEY\n"
    "  (player, preset));\n"
    "CREATE INDEX standings_by_rating ON standings (preset, rating DESC, player);\n"
    "CREATE INDEX standings_by_wins ON standings (preset, wins DESC, draws DESC, losses,\n"
    "  player);\n"
    "CREATE TABLE mails (id INTEGER PRIMARY KEY AUTOINCREMENT, player INTEGER, game\n"
    "  INTEGER, kind INTEGER, address TEXT, at INTEGER, due INTEGER, body TEXT);\n"
    "CREATE INDEX mails_by_player ON mails (player, game, kind);\n"
    "CREATE INDEX mails_by_due ON mails (due);\n"
    "CREATE TABLE codes (hash TEXT PRIMARY KEY, player INTEGER, kind INTEGER, address TEXT,\n"
    "  expires INTEGER);\n"
    "CREATE INDEX codes_by_player ON codes (player);\n"
    "CREATE TABLE allowances (name TEXT PRIMARY KEY, full_at INTEGER);\n"
    "INSERT OR IGNORE INTO mentions SELECT player, game, players.name FROM seats JOIN\n"
    "  players ON id = player;\n"
    "INSERT OR IGNORE INTO mentions SELECT creator, key, name FROM games JOIN players ON\n"
    "  players.id = creator;\n"
    "INSERT INTO unscored (game) SELECT game FROM results ORDER BY number;\n";

static const char version_5[] =
    "ALTER TABLE mails ADD COLUMN unanswered INTEGER;\n"
    "ALTER TABLE players ADD COLUMN capitals_skeleton TEXT;\n"
    "ALTER TABLE players ADD COLUMN skeleton_version INTEGER NOT NULL DEFAULT 0;\n"
    "CREATE INDEX players_by_capitals_skeleton ON players (capitals_skeleton);\n"
    "CREATE INDEX players_by_skeleton_version ON players (skeleton_version);\n"
    "CREATE TABLE authors (game INTEGER, seq INTEGER, player INTEGER NOT NULL,\n"
    "  PRIMARY KEY (game, seq)) WITHOUT ROWID;\n"
    "CREATE INDEX reports_open ON reports (id) WHERE line NOTNULL;\n"

    "ALTER TABLE results ADD COLUMN outcomes TEXT;\n"
    "ALTER TABLE scores ADD COLUMN number INTEGER;\n"
    "ALTER TABLE scores ADD COLUMN mu_before INTEGER;\n"
    "ALTER TABLE scores ADD COLUMN sigma_before INTEGER;\n"
    "ALTER TABLE unscored ADD COLUMN number INTEGER;\n"
    "CREATE TABLE aborts (player INTEGER PRIMARY KEY, at INTEGER, wait INTEGER, owed INTEGER);\n"
    "CREATE TABLE listed (name TEXT PRIMARY KEY, player INTEGER);\n" TH_RESCORE_ALL
        TH_ADD_CREATE_KEYS TH_ADD_ENDED_SEATS TH_INDEX_RESULTS;

static const char *const steps[] = {version_1, version_2, version_3, version_4, version_5};

static bool read_number(sqlite3 *db, const char *sql, int *value)
{
    sqlite3_stmt *statement = NULL;
    bool found = sqlite3_prepare_v2(db, sql, -1, &statement, NULL) == SQLITE_OK &&
                 sqlite3_step(statement) == SQLITE_ROW;

    *value = found ? sqlite3_column_int(statement, 0) : 0;
    sqlite3_finalize(statement);
    return found;
}

/* A file can give pages back only if it was built to. One that has tables already is rebuilt, which
 * takes as much free space again; if that is not there, the next start tries again. */
static void allow_shrinking(sqlite3 *db, bool has_tables)
{
    int mode;

    if (read_number(db, "PRAGMA auto_vacuum", &mode) && mode == 0)
        sqlite3_exec(db,
                     has_tables ? "PRAGMA auto_vacuum = INCREMENTAL; VACUUM"
                                : "PRAGMA auto_vacuum = INCREMENTAL",
                     NULL, NULL, NULL);
}

bool th_schema_prepare(sqlite3 *db, bool may_migrate, th_error *error)
{
    const int newest = G_N_ELEMENTS(steps);
    int application;
    int version;
    int objects;

    if (!read_number(db, "PRAGMA application_id", &application) ||
        !read_number(db, "PRAGMA user_version", &version) ||
        !read_number(db, "SELECT count(*) FROM sqlite_master", &objects))
        return th_fail(error, TH_UNAVAILABLE, "%s", sqlite3_errmsg(db));
    if ((objects > 0 && application != APPLICATION_ID) || version < 0)
        return th_fail(error, TH_UNAVAILABLE, "it is not a turnhost database");
    if (version > newest)
        return th_fail(error, TH_UNAVAILABLE,
                       "it is from a newer turnhost (format %d; this one reads up to %d); upgrade, "
                       "or restore a backup",
                       version, newest);
    if (version < newest && !may_migrate)
        return th_fail(error, TH_UNAVAILABLE,
                       "it is from an older turnhost; start turnhostd once to bring it up to date");

    if (may_migrate)
        allow_shrinking(db, objects > 0);
    for (; version < newest; version++) {
        g_autofree char *sql = g_strdup_printf(
            "BEGIN IMMEDIATE; %s PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT",
            steps[version], APPLICATION_ID, version + 1);
        if (sqlite3_exec(db, sql, NULL, NULL, NULL) != SQLITE_OK)
            return th_fail(error, TH_UNAVAILABLE, "%s", sqlite3_errmsg(db));
    }
    return true;
}
