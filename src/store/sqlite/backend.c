/* SQLite's own part in writing what games do, and in freeing what deleted ones took. */
#include "store/sqlite/chunks.h"

/* Each row may be on a page of its own. */
#define PURGED_ROWS 200

static void put_lines(th_db *db, const th_append *append)
{
    int64_t heads[TH_LOG_KINDS];

    th_chunks_add(db, append, heads);
    th_sql_write(db, "UPDATE games SET input_leaf = ?, event_leaf = ? WHERE key = ?", "lll",
                 heads[TH_INPUTS], heads[TH_EVENTS], append->key);
}

static void put_progress(th_db *db, const th_append *append)
{
    const th_progress *p = &append->record.progress;
    int64_t heads[TH_LOG_KINDS];

    th_chunks_add(db, append, heads);
    th_sql_write(db,
                 "UPDATE games SET turn = ?, seq = ?, inputs = ?, boot = ?, free = ?, paused = ?, "
                 "touched = ?, deadline_wall = ?, deadline_steady = ?, alarm_wall = ?, "
                 "alarm_steady = ?, pending = ?, input_leaf = ?, event_leaf = ?, charging = ?, "
                 "unmarked = ?, downtime = ? WHERE key = ?",
                 "lllliflllllbllflll", p->turn, p->seq, p->inputs, p->boot, p->free, p->paused,
                 p->touched_ms, p->deadline.wall_ms, p->deadline.steady_ms, p->alarm.wall_ms,
                 p->alarm.steady_ms, append->pending->str, append->pending->len, heads[TH_INPUTS],
                 heads[TH_EVENTS], p->is_charging, p->unmarked, p->downtime_ms, append->key);
}

static void forget_game(th_db *db, int64_t key)
{
    th_chunks_detach(db, key);
    th_sql_write(
        db,
        "DELETE FROM scripts WHERE hash IN (SELECT hash FROM script_uses WHERE game = ?1) "
        "AND NOT EXISTS (SELECT 1 FROM script_uses WHERE hash = scripts.hash AND game != ?1)",
        "l", key);
}

/* True if there are more to give back. */
static bool give_back_pages(th_db *db)
{
    int64_t before = th_sql_number(db, "PRAGMA freelist_count", "");

    if (before == 0)
        return false;
    th_sql_write(db, "PRAGMA incremental_vacuum(" G_STRINGIFY(PURGED_ROWS) ")", "");

    int64_t left = th_sql_number(db, "PRAGMA freelist_count", "");
    th_sqlite_of(db)->shrunk = left == 0;
    return left > 0 && left < before;
}

static bool purge(th_db *db)
{
    for (int rows = 0; rows < PURGED_ROWS; rows++) {
        int64_t key = th_sql_number(db, "SELECT game FROM deleted LIMIT 1", "");
        if (!key)
            return give_back_pages(db);
        int64_t waypoint =
            th_sql_number(db, "SELECT rowid FROM waypoints WHERE game = ? LIMIT 1", "l", key);
        int freed = waypoint ? 1 : th_chunks_purge(db, key);
        if (waypoint)
            th_sql_write(db, "DELETE FROM waypoints WHERE rowid = ?", "l", waypoint);
        if (freed == 0)
            th_sql_write(db, "DELETE FROM deleted WHERE game = ?", "l", key);
        rows += freed;
    }
    return true;
}

static int64_t get_counter(th_db *db, const char *table)
{
    return th_sql_number(db, "SELECT seq FROM sqlite_sequence WHERE name = ?", "t", table);
}

static void set_counter(th_db *db, const char *table, int64_t value)
{
    th_sql_write(db, "DELETE FROM sqlite_sequence WHERE name = ?", "t", table);
    th_sql_write(db, "INSERT INTO sqlite_sequence VALUES (?, ?)", "tl", table, value);
}

const th_backend th_sqlite_backend = {
    .dialect = TH_SQLITE,
    .open = th_sqlite_open,
    .close = th_sqlite_close,
    .begin = th_sqlite_begin,
    .end = th_sqlite_end,
    .read = th_sqlite_read,
    .scan = th_sqlite_scan,
    .write = th_sqlite_write,
    .next = th_sqlite_next,
    .column = th_sqlite_column,
    .release = th_sqlite_release,
    .put_lines = put_lines,
    .put_progress = put_progress,
    .read_lines = th_chunks_read,
    .replace_line = th_chunks_replace,
    .forget_game = forget_game,
    .purge = purge,
    .get_counter = get_counter,
    .set_counter = set_counter,
};
