/* Results, which outlive their games. */
#include "store/sqlite/functions.h"

void th_sqlite_put_result(th_db *db, int64_t key, const char *body, const char *summary)
{
    th_sql_write(
        db, "DELETE FROM result_seats WHERE result = (SELECT number FROM results WHERE game = ?)",
        "l", key);
    th_sql_write(db, "DELETE FROM results WHERE game = ?", "l", key);
    if (!body)
        return;
    th_sql_write(
        db,
        "INSERT INTO results (game, id, title, ruleset, entry, turn, at, body, summary) "
        "SELECT key, id, title, ruleset, entry, turn, touched, ?, ? FROM games WHERE key = ?",
        "ttl", body, summary, key);
    th_sql_write(db,
                 "INSERT OR IGNORE INTO result_seats SELECT player, number, seat FROM seats JOIN "
                 "results USING (game) WHERE game = ? AND seat > 0",
                 "l", key);
}

void th_sqlite_list_results(th_db *db, int64_t player, int64_t before, th_each_result *each,
                            void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(
        db,
        "SELECT number, id, title, ruleset, turn, at, seat, body FROM result_seats JOIN results "
        "ON number = result WHERE player = ? AND result < ? ORDER BY result DESC",
        "ll", player, before);

    while (th_sql_next(db, rows) &&
           each(&(th_stored_result){sqlite3_column_int64(rows, 0), th_sql_string(rows, 1),
                                    th_sql_string(rows, 2), th_sql_string(rows, 3),
                                    sqlite3_column_int64(rows, 4), sqlite3_column_int64(rows, 5),
                                    sqlite3_column_int(rows, 6), th_sql_string(rows, 7)},
                context))
        continue;
}
