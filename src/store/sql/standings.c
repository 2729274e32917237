#include "store/standings.h"

#include "store/seasons.h"
#include "store/sql/sql.h"

/* The statements for a table take its preset and season as ?1 and ?2. */
#define FIELDS "SELECT preset, player, mu, sigma, rating, wins, draws, losses, idle, "
#define PRESENT "standings WHERE preset = ?1 AND ?2 = 0 AND "
#define OLD "old_standings WHERE preset = ?1 AND season = ?2 AND "
#define IN_TABLE(standing, before, after)                                                          \
    ((standing)->season ? before OLD after : before PRESENT after)
#define NOT_BANNED "NOT EXISTS (SELECT 1 FROM players WHERE id = player AND banned) "

#define PUT(table, key, more)                                                                      \
    "INSERT INTO " table                                                                           \
    " SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10 WHERE EXISTS (SELECT 1 FROM players WHERE "   \
    "id = ?2) OR EXISTS (SELECT 1 FROM departed WHERE id = ?2) ON CONFLICT (" key                  \
    ") DO UPDATE SET mu = ?3, sigma = ?4, rating = ?5, wins = ?6, draws = ?7, losses = ?8, idle "  \
    "= ?9" more

#define SCORES                                                                                     \
    "SELECT player, preset, number, rank, outcome, mu_before, sigma_before, mu, sigma, at, "       \
    "coalesce(season, 1) FROM scores WHERE "

static th_standing read_standing(th_rows *rows)
{
    return (th_standing){
        th_sql_string(rows, 0),
        th_sql_integer(rows, 1),
        th_sql_real(rows, 2),
        th_sql_real(rows, 3),
        th_sql_integer(rows, 4),
        {th_sql_integer(rows, 5), th_sql_integer(rows, 6), th_sql_integer(rows, 7)},
        th_sql_integer(rows, 8) != 0,
        (int)th_sql_integer(rows, 9)};
}

bool th_db_get_standing(th_db *db, th_standing *standing)
{
    g_autoptr(th_rows) rows = th_sql_read(db, IN_TABLE(standing, FIELDS "?2 FROM ", "player = ?3"),
                                          standing->preset, standing->season, standing->player);
    th_standing found;

    if (!th_sql_next(rows))
        return false;
    found = read_standing(rows);
    found.preset = standing->preset;
    *standing = found;
    return true;
}

void th_db_put_standing(th_db *db, const th_standing *s)
{
    th_sql_write(db,
                 s->season ? PUT("old_standings", "player, preset, season", "")
                           : PUT("standings", "player, preset", ", due = ?10"),
                 s->preset, s->player, th_sql_parts(s->mu), th_sql_parts(s->sigma), s->rating,
                 s->counts[TH_WON], s->counts[TH_DREW], s->counts[TH_LOST], s->is_idle,
                 s->season ? s->season : s->due_ms);
}

void th_db_delete_standing(th_db *db, const th_standing *s)
{
    th_sql_write(db, IN_TABLE(s, "DELETE FROM ", "player = ?3"), s->preset, s->season, s->player);
}

static void pass_standings(th_rows *rows, th_each_standing *each, void *context)
{
    while (th_sql_next(rows)) {
        th_standing standing = read_standing(rows);
        each(&standing, context);
    }
}

void th_db_list_standings(th_db *db, const th_standing *like, bool by_rating, int64_t skipped,
                          int limit, th_each_standing *each, void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(
        db,
        by_rating ? IN_TABLE(like, FIELDS "?2 FROM ",
                             NOT_BANNED "ORDER BY idle, rating DESC, player LIMIT ?3 OFFSET ?4")
                  : IN_TABLE(like, FIELDS "?2 FROM ",
                             NOT_BANNED
                             "ORDER BY wins DESC, draws DESC, losses, player LIMIT ?3 OFFSET ?4"),
        like->preset, like->season, limit, skipped);

    pass_standings(rows, each, context);
}

void th_db_list_standings_of(th_db *db, int64_t player, bool are_old, th_each_standing *each,
                             void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(
        db,
        are_old ? FIELDS "season FROM old_standings WHERE player = ? ORDER BY preset, season"
                : FIELDS "0 FROM standings WHERE player = ? ORDER BY preset LIMIT 1000",
        player);

    pass_standings(rows, each, context);
}

void th_db_list_due_standings(th_db *db, const char *preset, int64_t now_ms, int limit,
                              th_each_standing *each, void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(
        db,
        FIELDS
        "0 FROM standings WHERE due <= ?1 AND (?2 ISNULL OR preset = ?2) ORDER BY due LIMIT ?3",
        now_ms, preset, limit);

    pass_standings(rows, each, context);
}

int64_t th_db_count_better(th_db *db, const th_standing *s, bool by_rating)
{
    if (by_rating)
        return th_sql_number(
            db, IN_TABLE(s, "SELECT count(*) FROM ", NOT_BANNED "AND (idle, -rating) < (?3, ?4)"),
            s->preset, s->season, s->is_idle, -s->rating);
    return th_sql_number(
        db,
        IN_TABLE(s, "SELECT count(*) FROM ",
                 NOT_BANNED "AND wins >= ?3 AND (wins, draws, -losses) > (?3, ?4, ?5)"),
        s->preset, s->season, s->counts[TH_WON], s->counts[TH_DREW], -s->counts[TH_LOST]);
}

int64_t th_db_first_unscored(th_db *db, int64_t *id)
{
    g_autoptr(th_rows) rows =
        th_sql_read(db, "SELECT id, game FROM unscored ORDER BY number, id LIMIT 1");

    if (!th_sql_next(rows))
        return 0;
    *id = th_sql_integer(rows, 0);
    return th_sql_integer(rows, 1);
}

void th_db_end_unscored(th_db *db, int64_t id)
{
    th_sql_write(db, "DELETE FROM unscored WHERE id = ?", id);
}

static th_score read_score(th_rows *rows)
{
    return (th_score){th_sql_integer(rows, 0),
                      th_sql_string(rows, 1),
                      th_sql_integer(rows, 2),
                      (int)th_sql_integer(rows, 3),
                      (th_showing)CLAMP(th_sql_integer(rows, 4), TH_WON, TH_LOST),
                      .before = {th_sql_real(rows, 5), th_sql_real(rows, 6)},
                      .change = {th_sql_real(rows, 7), th_sql_real(rows, 8)},
                      th_sql_integer(rows, 9),
                      (int)th_sql_integer(rows, 10)};
}

static void pass_scores(th_rows *rows, th_each_score *each, void *context)
{
    while (th_sql_next(rows)) {
        th_score score = read_score(rows);
        each(&score, context);
    }
}

void th_db_list_scores(th_db *db, int64_t key, th_each_score *each, void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(db, SCORES "game = ? ORDER BY player", key);

    pass_scores(rows, each, context);
}

void th_db_list_scores_of(th_db *db, int64_t player, const char *preset, int limit,
                          th_each_score *each, void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(
        db, SCORES "player = ? AND preset = ? ORDER BY number DESC LIMIT ?", player, preset, limit);

    pass_scores(rows, each, context);
}

void th_db_put_score(th_db *db, int64_t key, const th_score *s)
{
    th_sql_write(db, "INSERT INTO scores VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", key,
                 s->player, s->preset, s->rank, s->showing, th_sql_parts(s->change.mu),
                 th_sql_parts(s->change.sigma), s->number, th_sql_parts(s->before.mu),
                 th_sql_parts(s->before.sigma), s->at_ms, s->season);
}

void th_db_delete_scores(th_db *db, int64_t key)
{
    th_sql_write(db, "DELETE FROM scores WHERE game = ?", key);
}

bool th_db_find_score_before(th_db *db, int64_t key, int season, th_score *score)
{
    const char *preset = score->preset;
    g_autoptr(th_rows) rows =
        th_sql_read(db,
                    SCORES "player = ? AND preset = ? AND number < ? AND game != ? AND "
                           "coalesce(season, 1) <= ? ORDER BY number DESC LIMIT 1",
                    score->player, preset, score->number, key, season);

    if (!th_sql_next(rows))
        return false;
    *score = read_score(rows);
    score->preset = preset;
    return true;
}

void th_db_unscore_next(th_db *db, const th_score *s)
{
    th_sql_write(db,
                 "INSERT INTO unscored (game, number) SELECT game, number FROM scores WHERE player "
                 "= ? AND preset = ? AND number > ? ORDER BY scores.number LIMIT 1",
                 s->player, s->preset, s->number);
}
