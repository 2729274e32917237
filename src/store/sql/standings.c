#include "store/standings.h"

#include "store/sql/sql.h"

#define STANDINGS                                                                                  \
    "SELECT preset, player, mu, sigma, rating, wins, draws, losses FROM standings WHERE "
#define TABLE "preset = ?1 AND NOT EXISTS (SELECT 1 FROM players WHERE id = player AND banned) "

static th_standing read_standing(th_rows *rows)
{
    return (th_standing){
        th_sql_string(rows, 0),
        th_sql_integer(rows, 1),
        th_sql_real(rows, 2),
        th_sql_real(rows, 3),
        th_sql_integer(rows, 4),
        {th_sql_integer(rows, 5), th_sql_integer(rows, 6), th_sql_integer(rows, 7)}};
}

bool th_db_get_standing(th_db *db, th_standing *standing)
{
    g_autoptr(th_rows) rows =
        th_sql_read(db, STANDINGS "player = ? AND preset = ?", standing->player, standing->preset);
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
    if (s->counts[TH_WON] + s->counts[TH_DREW] + s->counts[TH_LOST] <= 0)
        th_sql_write(db, "DELETE FROM standings WHERE player = ? AND preset = ?", s->player,
                     s->preset);
    else
        th_sql_write(db,
                     "INSERT INTO standings SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8 WHERE EXISTS "
                     "(SELECT 1 FROM players WHERE id = ?2) OR EXISTS (SELECT 1 FROM departed "
                     "WHERE id = ?2) ON CONFLICT (player, preset) DO UPDATE SET mu = ?3, sigma = "
                     "?4, rating = ?5, wins = ?6, draws = ?7, losses = ?8",
                     s->preset, s->player, th_sql_parts(s->mu), th_sql_parts(s->sigma), s->rating,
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
    g_autoptr(th_rows) rows =
        th_sql_read(db,
                    by_rating ? STANDINGS TABLE "ORDER BY rating DESC, player LIMIT ?2 OFFSET ?3"
                              : STANDINGS TABLE
                        "ORDER BY wins DESC, draws DESC, losses, player LIMIT ?2 OFFSET ?3",
                    preset, limit, skipped);

    pass_standings(rows, each, context);
}

void th_db_list_standings_of(th_db *db, int64_t player, th_each_standing *each, void *context)
{
    g_autoptr(th_rows) rows =
        th_sql_read(db, STANDINGS "player = ? ORDER BY preset LIMIT 1000", player);

    pass_standings(rows, each, context);
}

int64_t th_db_count_better(th_db *db, const th_standing *s, bool by_rating)
{
    if (by_rating)
        return th_sql_number(db, "SELECT count(*) FROM standings WHERE " TABLE "AND rating > ?2",
                             s->preset, s->rating);
    return th_sql_number(db,
                         "SELECT count(*) FROM standings WHERE " TABLE
                         "AND wins >= ?2 AND (wins, draws, -losses) > (?2, ?3, ?4)",
                         s->preset, s->counts[TH_WON], s->counts[TH_DREW], -s->counts[TH_LOST]);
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

void th_db_list_scores(th_db *db, int64_t key, th_each_score *each, void *context)
{
    g_autoptr(th_rows) rows =
        th_sql_read(db,
                    "SELECT player, preset, number, rank, outcome, mu_before, "
                    "sigma_before, mu, sigma FROM scores WHERE game = ? ORDER BY player",
                    key);

    while (th_sql_next(rows))
        each(&(th_score){th_sql_integer(rows, 0), th_sql_string(rows, 1), th_sql_integer(rows, 2),
                         (int)th_sql_integer(rows, 3),
                         (th_showing)CLAMP(th_sql_integer(rows, 4), TH_WON, TH_LOST),
                         .before = {th_sql_real(rows, 5), th_sql_real(rows, 6)},
                         .change = {th_sql_real(rows, 7), th_sql_real(rows, 8)}},
             context);
}

void th_db_put_score(th_db *db, int64_t key, const th_score *s)
{
    th_sql_write(db, "INSERT INTO scores VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", key, s->player,
                 s->preset, s->rank, s->showing, th_sql_parts(s->change.mu),
                 th_sql_parts(s->change.sigma), s->number, th_sql_parts(s->before.mu),
                 th_sql_parts(s->before.sigma));
}

void th_db_delete_scores(th_db *db, int64_t key)
{
    th_sql_write(db, "DELETE FROM scores WHERE game = ?", key);
}

void th_db_find_skill_before(th_db *db, int64_t key, th_score *s)
{
    g_autoptr(th_rows) rows =
        th_sql_read(db,
                    "SELECT mu_before + mu, sigma_before + sigma FROM scores WHERE player = ? AND "
                    "preset = ? AND number < ? AND game != ? ORDER BY number DESC LIMIT 1",
                    s->player, s->preset, s->number, key);

    if (th_sql_next(rows))
        s->before = (th_skill){th_sql_real(rows, 0), th_sql_real(rows, 1)};
}

void th_db_unscore_next(th_db *db, const th_score *s)
{
    th_sql_write(db,
                 "INSERT INTO unscored (game, number) SELECT game, number FROM scores WHERE player "
                 "= ? AND preset = ? AND number > ? ORDER BY scores.number LIMIT 1",
                 s->player, s->preset, s->number);
}
