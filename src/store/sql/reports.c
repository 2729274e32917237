/* Players' reports of lines of chat. */
#include "store/moderation.h"
#include "store/sql/sql.h"

#define KEEP_CLOSED_MS (30 * TH_DAY_MS)

/* A game that repeats has another id once it is over. */
#define GAME_NOW "(SELECT games.id FROM games WHERE key = game)"
#define SELECT_REPORT(game)                                                                        \
    "SELECT id, game, " game ", seq, reporter, author, at, reason, line, "                         \
    "(SELECT name FROM players WHERE players.id = reporter), "                                     \
    "(SELECT name FROM players WHERE players.id = author) FROM reports "

bool th_db_add_report(th_db *db, const th_report *r)
{
    if (th_sql_number(db, "SELECT 1 FROM reports WHERE game = ? AND seq = ? AND reporter = ?",
                      r->key, r->seq, r->reporter))
        return false;
    th_sql_write(db,
                 "INSERT INTO reports (game, game_id, seq, reporter, author, at, reason, line) "
                 "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                 r->key, r->game, r->seq, r->reporter, r->author, r->at_ms, r->reason, r->line);
    return true;
}

bool th_db_is_reported(th_db *db, int64_t key, int64_t seq)
{
    return th_sql_number(db, "SELECT 1 FROM reports WHERE game = ? AND seq = ? LIMIT 1", key, seq);
}

int64_t th_db_count_reports_by(th_db *db, int64_t reporter)
{
    return th_sql_number(db, "SELECT count(*) FROM reports WHERE reporter = ? AND line NOTNULL",
                         reporter);
}

static void give_reports(th_rows *rows, th_each_report *each, void *context)
{
    while (th_sql_next(rows))
        each(&(th_report){th_sql_integer(rows, 0), th_sql_integer(rows, 1), th_sql_text(rows, 2),
                          th_sql_integer(rows, 3), th_sql_integer(rows, 4), th_sql_integer(rows, 5),
                          th_sql_integer(rows, 6), th_sql_text(rows, 7), th_sql_string(rows, 8),
                          th_sql_text(rows, 9), th_sql_text(rows, 10)},
             context);
}

void th_db_list_reports(th_db *db, int64_t after, int limit, th_each_report *each, void *context)
{
    static const char sql[] = SELECT_REPORT(
        "coalesce(" GAME_NOW ", game_id)") "WHERE line NOTNULL AND id > ? ORDER BY id LIMIT ?";
    g_autoptr(th_rows) rows = th_sql_read(db, sql, after, limit);

    give_reports(rows, each, context);
}

void th_db_get_report(th_db *db, int64_t id, th_each_report *each, void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(db, SELECT_REPORT(GAME_NOW) "WHERE id = ?", id);

    give_reports(rows, each, context);
}

int64_t th_db_find_orphaned_report(th_db *db, const char *game, int64_t seq)
{
    return th_sql_number(db,
                         "SELECT min(id) FROM reports WHERE line NOTNULL AND game_id = ? AND seq = "
                         "? AND " GAME_NOW " ISNULL",
                         game, seq);
}

void th_db_close_reports(th_db *db, int64_t key, int64_t seq)
{
    th_sql_write(db, "UPDATE reports SET line = NULL, reason = NULL WHERE game = ? AND seq = ?",
                 key, seq);
}

bool th_db_dismiss_report(th_db *db, int64_t id)
{
    int64_t key = th_sql_number(db, "SELECT game FROM reports WHERE id = ? AND line NOTNULL", id);

    if (!key)
        return false;
    th_db_close_reports(db, key, th_sql_number(db, "SELECT seq FROM reports WHERE id = ?", id));
    db->erases = true;
    return true;
}

void th_db_prune_reports(th_db *db, int64_t now_ms)
{
    th_sql_write(db, "DELETE FROM reports WHERE line ISNULL AND at < ? AND " GAME_NOW " ISNULL",
                 now_ms - KEEP_CLOSED_MS);
}
