#include "store/lobby.h"

#include "store/sql/sql.h"

#include <math.h>

/* A real is stored as a whole number of these parts, so that adding one can be undone exactly. */
#define PARTS 1e9

#define STANDINGS                                                                                  \
    "SELECT preset, name, player, mu, sigma, rating, wins, draws, losses FROM standings WHERE "

static int64_t stored(double real)
{
    return llround(real * PARTS);
}

static double real_at(th_rows *rows, int column)
{
    return (double)th_sql_integer(rows, column) / PARTS;
}

void th_db_put_seek(th_db *db, const th_seek *seek)
{
    th_sql_write(db,
                 "INSERT INTO seeks VALUES (?1, ?2, ?3, ?4) ON CONFLICT (player) DO UPDATE SET "
                 "preset = ?2, since = ?3, mu = ?4 WHERE seeks.preset != ?2",
                 "ltll", seek->player, seek->preset, seek->since_ms, stored(seek->mu));
}

char *th_db_sought_preset(th_db *db, int64_t player)
{
    g_autoptr(th_rows) rows =
        th_sql_read(db, "SELECT preset FROM seeks WHERE player = ?", "l", player);

    return th_sql_next(rows) ? g_strdup(th_sql_string(rows, 0)) : NULL;
}

/* On PostgreSQL the row is locked first, since a game's commit may be taking it. */
bool th_db_end_seek(th_db *db, int64_t player, int64_t latest_ms)
{
    bool exists = th_sql_number(
        db,
        TH_BY_DIALECT(db, "SELECT 1 FROM seeks WHERE player = ? AND since <= ?",
                      "SELECT 1 FROM seeks WHERE player = ? AND since <= ? FOR UPDATE"),
        "ll", player, latest_ms);

    if (exists)
        th_sql_write(db, "DELETE FROM seeks WHERE player = ?", "l", player);
    return exists;
}

void th_sql_take_seek(th_db *db, int64_t player, int64_t since_ms)
{
    if (db->backend->dialect == TH_POSTGRES)
        th_sql_write(db,
                     "WITH taken AS (DELETE FROM seeks WHERE player = ? AND since <= ? RETURNING "
                     "1) SELECT clash_unless(count(*) = 1) FROM taken",
                     "ll", player, since_ms);
    else if (!th_db_end_seek(db, player, since_ms))
        th_db_fail(db, TH_FAULT_CLASH, db->tag, "a seek has ended");
}

void th_db_list_seeks(th_db *db, th_each_seek *each, void *context)
{
    g_autoptr(th_rows) rows =
        th_sql_read(db,
                    "SELECT player, name, preset, since, mu, password ISNULL FROM seeks LEFT JOIN "
                    "players ON id = player ORDER BY since, player",
                    "");

    while (th_sql_next(rows))
        each(&(th_seek){th_sql_integer(rows, 0), th_sql_string(rows, 1), th_sql_string(rows, 2),
                        th_sql_integer(rows, 3), real_at(rows, 4), th_sql_integer(rows, 5) != 0},
             context);
}

void th_db_list_blocks_of_seekers(th_db *db, th_each_block *each, void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(
        db,
        "SELECT blocks.player, blocked FROM seeks CROSS JOIN blocks WHERE blocks.player = "
        "seeks.player AND EXISTS (SELECT 1 FROM seeks other WHERE other.player = blocked)",
        "");

    while (th_sql_next(rows))
        each(th_sql_integer(rows, 0), th_sql_integer(rows, 1), context);
}

void th_db_set_block(th_db *db, int64_t player, int64_t blocked, bool on)
{
    th_sql_write(db,
                 on ? "INSERT INTO blocks VALUES (?, ?) ON CONFLICT DO NOTHING"
                    : "DELETE FROM blocks WHERE player = ? AND blocked = ?",
                 "ll", player, blocked);
}

bool th_db_has_blocked(th_db *db, int64_t player, int64_t blocked)
{
    return th_sql_number(db, "SELECT 1 FROM blocks WHERE player = ? AND blocked = ?", "ll", player,
                         blocked);
}

void th_db_list_blocked(th_db *db, int64_t player, th_each_text *each, void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(
        db,
        "SELECT name FROM blocks JOIN players ON id = blocked WHERE player = ? ORDER BY name_key",
        "l", player);

    while (th_sql_next(rows))
        each(th_sql_string(rows, 0), NULL, context);
}

static th_standing read_standing(th_rows *rows)
{
    return (th_standing){
        th_sql_string(rows, 0),
        th_sql_string(rows, 1),
        th_sql_integer(rows, 2),
        real_at(rows, 3),
        real_at(rows, 4),
        th_sql_integer(rows, 5),
        {th_sql_integer(rows, 6), th_sql_integer(rows, 7), th_sql_integer(rows, 8)}};
}

bool th_db_get_standing(th_db *db, th_standing *standing)
{
    g_autoptr(th_rows) rows = th_sql_read(db, STANDINGS "player = ? AND preset = ?", "lt",
                                          standing->player, standing->preset);
    th_standing found;

    if (!th_sql_next(rows))
        return false;
    found = read_standing(rows);
    found.preset = standing->preset;
    found.name = standing->name;
    *standing = found;
    return true;
}

void th_db_put_standing(th_db *db, const th_standing *s)
{
    if (s->counts[TH_WON] + s->counts[TH_DREW] + s->counts[TH_LOST] <= 0)
        th_sql_write(db, "DELETE FROM standings WHERE player = ? AND preset = ?", "lt", s->player,
                     s->preset);
    else
        th_sql_write(
            db,
            "INSERT INTO standings VALUES (?1, ?2, coalesce((SELECT name FROM players WHERE id = "
            "?2), ?3), ?4, ?5, ?6, ?7, ?8, ?9) ON CONFLICT (player, preset) DO UPDATE SET mu = ?4, "
            "sigma = ?5, rating = ?6, wins = ?7, draws = ?8, losses = ?9",
            "tltllllll", s->preset, s->player, s->name, stored(s->mu), stored(s->sigma), s->rating,
            s->counts[TH_WON], s->counts[TH_DREW], s->counts[TH_LOST]);
}

static void pass_standings(th_rows *rows, th_each_standing *each, void *context)
{
    while (th_sql_next(rows)) {
        th_standing standing = read_standing(rows);
        each(&standing, context);
    }
}

void th_db_list_standings(th_db *db, const char *preset, bool by_rating, int64_t skipped, int limit,
                          th_each_standing *each, void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(
        db,
        by_rating ? STANDINGS "preset = ? ORDER BY rating DESC, player LIMIT ? OFFSET ?"
                  : STANDINGS
            "preset = ? ORDER BY wins DESC, draws DESC, losses, player LIMIT ? OFFSET ?",
        "til", preset, limit, skipped);

    pass_standings(rows, each, context);
}

void th_db_list_standings_of(th_db *db, int64_t player, th_each_standing *each, void *context)
{
    g_autoptr(th_rows) rows =
        th_sql_read(db, STANDINGS "player = ? ORDER BY preset LIMIT 1000", "l", player);

    pass_standings(rows, each, context);
}

int64_t th_db_first_unscored(th_db *db, int64_t *id)
{
    g_autoptr(th_rows) rows =
        th_sql_read(db, "SELECT id, game FROM unscored ORDER BY id LIMIT 1", "");

    if (!th_sql_next(rows))
        return 0;
    *id = th_sql_integer(rows, 0);
    return th_sql_integer(rows, 1);
}

void th_db_end_unscored(th_db *db, int64_t id)
{
    th_sql_write(db, "DELETE FROM unscored WHERE id = ?", "l", id);
}

char *th_db_get_result(th_db *db, int64_t key, char **entry, bool *is_rated)
{
    g_autoptr(th_rows) rows = th_sql_read(db,
                                          "SELECT body, entry, rated FROM results WHERE game = ?1 "
                                          "AND NOT EXISTS (SELECT 1 FROM voids WHERE game = ?1)",
                                          "l", key);

    if (!th_sql_next(rows))
        return NULL;
    *entry = g_strdup(th_sql_text(rows, 1));
    *is_rated = th_sql_integer(rows, 2);
    return g_strdup(th_sql_string(rows, 0));
}

void th_db_list_result_seats(th_db *db, int64_t key, th_each_seated *each, void *context)
{
    g_autoptr(th_rows) rows =
        th_sql_read(db,
                    "SELECT seat, player FROM result_seats WHERE result = (SELECT number FROM "
                    "results WHERE game = ?) ORDER BY player",
                    "l", key);

    while (th_sql_next(rows))
        each((int)th_sql_integer(rows, 0), th_sql_integer(rows, 1), context);
}

bool th_db_void_result(th_db *db, const char *id)
{
    int64_t key = th_sql_number(
        db, "SELECT game FROM results WHERE id = ? ORDER BY number DESC LIMIT 1", "t", id);

    if (key) {
        th_sql_write(db, "INSERT INTO voids VALUES (?) ON CONFLICT DO NOTHING", "l", key);
        th_sql_write(db, "INSERT INTO unscored (game) VALUES (?)", "l", key);
    }
    return key != 0;
}

void th_db_list_scores(th_db *db, int64_t key, th_each_score *each, void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(db,
                                          "SELECT player, preset, rank, outcome, mu, sigma FROM "
                                          "scores WHERE game = ? ORDER BY player",
                                          "l", key);

    while (th_sql_next(rows))
        each(&(th_score){th_sql_integer(rows, 0), th_sql_string(rows, 1),
                         (int)th_sql_integer(rows, 2),
                         (th_showing)CLAMP(th_sql_integer(rows, 3), TH_WON, TH_LOST),
                         real_at(rows, 4), real_at(rows, 5)},
             context);
}

void th_db_put_score(th_db *db, int64_t key, const th_score *s)
{
    th_sql_write(db, "INSERT INTO scores VALUES (?, ?, ?, ?, ?, ?, ?)", "lltiill", key, s->player,
                 s->preset, s->rank, s->showing, stored(s->mu), stored(s->sigma));
}

void th_db_delete_scores(th_db *db, int64_t key)
{
    th_sql_write(db, "DELETE FROM scores WHERE game = ?", "l", key);
}
