/* Results, which outlive their games. */
#include "store/sql/sql.h"
#include "store/standings.h"
#include "store/tournaments.h"

#define IS_VOID "EXISTS (SELECT 1 FROM voids WHERE voids.game = results.game)"
#define RESULTS(seat)                                                                              \
    "SELECT number, id, title, ruleset, turn, at, " seat ", body, entry, rated, " IS_VOID          \
    ", outcomes FROM "

static void unscore(th_db *db, int64_t key)
{
    th_sql_write(
        db, "INSERT INTO unscored (game, number) SELECT game, number FROM results WHERE game = ?",
        key);
}

/* A result that is stored again keeps its number, and so its place in the order of all results. */
void th_db_put_result(th_db *db, int64_t key, const th_stored_result *result, const char *summary)
{
    th_sql_write(
        db, "DELETE FROM result_seats WHERE result = (SELECT number FROM results WHERE game = ?)",
        key);
    th_sql_write(
        db, "DELETE FROM profiles WHERE result = (SELECT number FROM results WHERE game = ?)", key);
    th_sql_write(db, "UPDATE seats SET ended = nullif(?, false) WHERE game = ?", (bool)result, key);
    if (!result) {
        unscore(db, key);
        th_sql_write(db, "DELETE FROM results WHERE game = ?", key);
        th_sql_write(db, "DELETE FROM voids WHERE game = ?", key);
        return;
    }
    th_sql_write(
        db,
        "INSERT INTO results (game, id, title, ruleset, entry, unlisted, turn, at, body, "
        "summary, rated, outcomes) SELECT key, id, title, ruleset, entry, unlisted, ?1, ?2, "
        "?3, ?4, ?5, ?6 FROM games WHERE key = ?7 ON CONFLICT (game) DO UPDATE SET id = "
        "excluded.id, title = excluded.title, ruleset = excluded.ruleset, entry = "
        "excluded.entry, unlisted = excluded.unlisted, turn = ?1, at = ?2, body = ?3, "
        "summary = ?4, rated = ?5, outcomes = ?6",
        result->turn, result->at_ms, result->body, summary, result->is_rated, result->showings,
        key);
    th_sql_write(
        db,
        "INSERT INTO result_seats SELECT player, number, seat, CASE substr(?2, CAST(seat AS "
        "integer), 1) WHEN '0' THEN false WHEN '1' THEN true END FROM seats JOIN results "
        "USING (game) WHERE game = ?1 AND seat > 0 ON CONFLICT DO NOTHING",
        key, result->stays);
    unscore(db, key);
}

static void pass_results(th_rows *rows, th_each_result *each, void *context)
{
    while (th_sql_next(rows) &&
           each(&(th_stored_result){th_sql_integer(rows, 0), th_sql_string(rows, 1),
                                    th_sql_string(rows, 2), th_sql_string(rows, 3),
                                    th_sql_integer(rows, 4), th_sql_integer(rows, 5),
                                    (int)th_sql_integer(rows, 6), th_sql_string(rows, 7),
                                    th_sql_text(rows, 8), th_sql_integer(rows, 9) != 0,
                                    th_sql_integer(rows, 10) != 0, th_sql_text(rows, 11)},
                context))
        continue;
}

void th_db_list_results(th_db *db, int64_t player, bool hides_unlisted, int64_t before,
                        th_each_result *each, void *context)
{
    g_autoptr(th_rows) rows =
        th_sql_read(db,
                    RESULTS("seat") "result_seats JOIN results ON number = result WHERE player = ? "
                                    "AND result < ? AND NOT (? AND "
                                    "coalesce(unlisted, false) AND NOT coalesce(rated, false)) "
                                    "ORDER BY result DESC LIMIT ?",
                    player, before, hides_unlisted, TH_MAX_LISTED_RESULTS);

    pass_results(rows, each, context);
}

void th_db_list_results_of_preset(th_db *db, const char *preset, int64_t player, int64_t before,
                                  th_each_result *each, void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(
        db,
        RESULTS("seat") "results LEFT JOIN result_seats ON player = ? AND result = number WHERE "
                        "entry = ? AND number < ? AND (seat NOTNULL OR coalesce(rated, false) OR "
                        "NOT coalesce(unlisted, false)) ORDER BY number DESC LIMIT ?",
        player, preset, before, TH_MAX_LISTED_RESULTS);

    pass_results(rows, each, context);
}

void th_db_read_result(th_db *db, int64_t key, th_each_result *each, void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(db, RESULTS("0") "results WHERE game = ?", key);

    pass_results(rows, each, context);
}

void th_db_list_results_by_id(th_db *db, const char *id, th_each_result *each, void *context)
{
    g_autoptr(th_rows) rows =
        th_sql_read(db, RESULTS("0") "results WHERE id = ? ORDER BY number DESC LIMIT ?", id,
                    TH_MAX_LISTED_RESULTS - 1);

    pass_results(rows, each, context);
}

void th_db_list_result_seats(th_db *db, int64_t key, th_each_seated *each, void *context)
{
    g_autoptr(th_rows) rows =
        th_sql_read(db,
                    "SELECT seat, player FROM result_seats WHERE result = (SELECT number FROM "
                    "results WHERE game = ?) ORDER BY player",
                    key);

    while (th_sql_next(rows))
        each((int)th_sql_integer(rows, 0), th_sql_integer(rows, 1), context);
}

int64_t th_db_void_result(th_db *db, const char *id, int64_t number)
{
    int64_t key =
        th_sql_number(db,
                      "SELECT game FROM results WHERE id = ?1 AND ?2 IN (0, number) ORDER "
                      "BY " IS_VOID ", number DESC LIMIT 1",
                      id, number);

    if (!key)
        return 0;
    th_sql_write(db, "INSERT INTO voids VALUES (?) ON CONFLICT DO NOTHING", key);
    unscore(db, key);
    th_db_add_review_of_game(db, key);
    return th_sql_number(db, "SELECT number FROM results WHERE game = ?", key);
}

int th_db_count_stays(th_db *db, int64_t player, int64_t since_ms, int limit, int *stayed)
{
    g_autoptr(th_rows) rows = th_sql_read(
        db,
        "SELECT stayed, at FROM result_seats JOIN results ON number = result WHERE player = ? AND "
        "stayed NOTNULL AND NOT " IS_VOID " ORDER BY result DESC LIMIT ?",
        player, limit);
    int count = 0;

    for (*stayed = 0; th_sql_next(rows) && th_sql_integer(rows, 1) >= since_ms; count++)
        *stayed += th_sql_integer(rows, 0) != 0;
    return count;
}
