/* Results, which outlive their games. */
#include "store/sql/sql.h"

void th_sql_put_result(th_db *db, const th_append *append, const char *body, const char *summary)
{
    const th_progress *progress = &append->record.progress;
    int64_t key = append->key;

    th_sql_write(
        db, "DELETE FROM result_seats WHERE result = (SELECT number FROM results WHERE game = ?)",
        "l", key);
    th_sql_write(db, "DELETE FROM results WHERE game = ?", "l", key);
    if (!body)
        return;
    th_sql_write(db,
                 "INSERT INTO results (game, id, title, ruleset, entry, turn, at, body, summary) "
                 "SELECT key, id, title, ruleset, entry, ?, ?, ?, ? FROM games WHERE key = ?",
                 "llttl", progress->turn, progress->touched_ms, body, summary, key);
    th_sql_write(db,
                 "INSERT INTO result_seats SELECT player, number, seat FROM seats JOIN "
                 "results USING (game) WHERE game = ? AND seat > 0 ON CONFLICT DO NOTHING",
                 "l", key);
}

void th_db_list_results(th_db *db, int64_t player, int64_t before, th_each_result *each,
                        void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(
        db,
        "SELECT number, id, title, ruleset, turn, at, seat, body FROM result_seats JOIN results "
        "ON number = result WHERE player = ? AND result < ? ORDER BY result DESC LIMIT ?",
        "lli", player, before, TH_MAX_LISTED_RESULTS);

    while (th_sql_next(rows) &&
           each(&(th_stored_result){th_sql_integer(rows, 0), th_sql_string(rows, 1),
                                    th_sql_string(rows, 2), th_sql_string(rows, 3),
                                    th_sql_integer(rows, 4), th_sql_integer(rows, 5),
                                    (int)th_sql_integer(rows, 6), th_sql_string(rows, 7)},
                context))
        continue;
}
