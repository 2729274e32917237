/* Results, which outlive their games. */
#include "store/sql/sql.h"

void th_sql_put_result(th_db *db, const th_append *append, const th_edit *edit)
{
    const th_progress *progress = &append->record.progress;
    int64_t key = append->key;

    th_sql_write(
        db, "DELETE FROM result_seats WHERE result = (SELECT number FROM results WHERE game = ?)",
        "l", key);
    th_sql_write(db, "DELETE FROM results WHERE game = ?", "l", key);
    th_sql_write(db, "INSERT INTO unscored (game) VALUES (?)", "l", key);
    if (!edit->body) {
        th_sql_write(db, "DELETE FROM voids WHERE game = ?", "l", key);
        return;
    }
    th_sql_write(db,
                 "INSERT INTO results (game, id, title, ruleset, entry, unlisted, turn, at, body, "
                 "summary, rated) SELECT key, id, title, ruleset, entry, unlisted, ?, ?, ?, ?, ? "
                 "FROM games WHERE key = ?",
                 "llttfl", progress->turn, progress->touched_ms, edit->body, edit->name, edit->on,
                 key);
    th_sql_write(db,
                 "INSERT INTO result_seats SELECT player, number, seat FROM seats JOIN results "
                 "USING (game) WHERE game = ? AND seat > 0 ON CONFLICT DO NOTHING",
                 "l", key);
}

void th_db_list_results(th_db *db, int64_t player, bool hides_unlisted, int64_t before,
                        th_each_result *each, void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(
        db,
        "SELECT number, id, title, ruleset, turn, at, seat, body, entry, rated, EXISTS "
        "(SELECT 1 FROM voids WHERE voids.game = results.game) FROM result_seats JOIN "
        "results ON number = result WHERE player = ? AND result < ? AND NOT (? AND "
        "coalesce(unlisted, false) AND NOT coalesce(rated, false)) ORDER BY result DESC LIMIT ?",
        "llfi", player, before, hides_unlisted, TH_MAX_LISTED_RESULTS);

    while (th_sql_next(rows) &&
           each(&(th_stored_result){th_sql_integer(rows, 0), th_sql_string(rows, 1),
                                    th_sql_string(rows, 2), th_sql_string(rows, 3),
                                    th_sql_integer(rows, 4), th_sql_integer(rows, 5),
                                    (int)th_sql_integer(rows, 6), th_sql_string(rows, 7),
                                    th_sql_text(rows, 8), th_sql_integer(rows, 9) != 0,
                                    th_sql_integer(rows, 10) != 0},
                context))
        continue;
}
