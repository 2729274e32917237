/* Writing what games do, and freeing what deleted ones took. */
#include "store/sqlite/chunks.h"
#include "store/sqlite/functions.h"

/* Each row may be on a page of its own. */
#define PURGED_ROWS 200

static void put_record(th_db *db, const th_append *append)
{
    const th_record *r = &append->record;

    th_sql_write(
        db,
        append->is_new
            ? "INSERT INTO games (id, title, ruleset, password, status, creator, previous, "
              "fault, entry, key) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
            : "UPDATE games SET id = ?, title = ?, ruleset = ?, password = ?, status = ?, "
              "creator = ?, previous = ?, fault = ?, entry = ? WHERE key = ?",
        "ttttillttl", r->id, r->title, r->ruleset, r->password, r->status, r->creator, r->previous,
        r->fault, r->entry, append->key);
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
                 "unmarked = ? WHERE key = ?",
                 "lllliilllllbllill", p->turn, p->seq, p->inputs, p->boot, p->free, p->paused,
                 p->touched_ms, p->deadline.wall_ms, p->deadline.steady_ms, p->alarm.wall_ms,
                 p->alarm.steady_ms, append->pending->str, append->pending->len, heads[TH_INPUTS],
                 heads[TH_EVENTS], p->is_charging, p->unmarked, append->key);
}

static void put_waypoint(th_db *db, int64_t key, const th_edit *e)
{
    if (!e->page.body)
        th_sql_write(db, "UPDATE waypoints SET turn = NULL WHERE game = ? AND turn >= ?", "ll", key,
                     e->turn);
    th_sql_write(db, "INSERT OR IGNORE INTO waypoints VALUES (?, ?, ?, ?, ?)", "llllt", key,
                 e->page.number, e->turn, (int64_t)e->page.digest, e->page.body);
}

/* The ranges stay apart, and in order. */
static void put_undone(th_db *db, int64_t key, const th_edit *e)
{
    if (e->on)
        th_sql_write(db, "UPDATE waypoints SET turn = NULL WHERE game = ? AND turn NOTNULL", "l",
                     key);
    if (e->first > e->last)
        return;
    th_sql_write(db, "DELETE FROM undone WHERE game = ? AND first >= ?", "ll", key, e->first);
    th_sql_write(db,
                 "UPDATE undone SET last = ?2 - 1 WHERE game = ?1 AND last >= ?2 AND first = "
                 "(SELECT max(first) FROM undone WHERE game = ?1)",
                 "ll", key, e->first);
    th_sql_write(db, "INSERT INTO undone VALUES (?, ?, ?)", "lll", key, e->first, e->last);
}

static void apply_edit(th_db *db, int64_t key, const th_edit *e)
{
    switch (e->kind) {
    case TH_EDIT_SNAPSHOT:
        th_sql_write(db, "REPLACE INTO snapshots VALUES (?, ?, ?, ?)", "lllt", key, e->page.number,
                     (int64_t)e->page.digest, e->page.body);
        break;
    case TH_EDIT_WAYPOINT:
        put_waypoint(db, key, e);
        break;
    case TH_EDIT_UNDONE:
        put_undone(db, key, e);
        break;
    case TH_EDIT_RESULT:
        th_sqlite_put_result(db, key, e->body, e->name);
        break;
    case TH_EDIT_SCRIPT:
        th_sql_write(db, "INSERT OR IGNORE INTO scripts VALUES (?, ?)", "tt", e->name, e->body);
        th_sql_write(db, "INSERT OR IGNORE INTO script_uses VALUES (?, ?)", "lt", key, e->name);
        break;
    case TH_EDIT_SEAT:
        if (e->player)
            th_sql_write(db, "REPLACE INTO seats VALUES (?, ?, ?, ?, ?)", "lilit", key, e->seat,
                         e->player, e->on, e->name);
        else
            th_sql_write(db, "DELETE FROM seats WHERE game = ? AND seat = ?", "li", key, e->seat);
        break;
    case TH_EDIT_CLEAR_SEATS:
        th_sql_write(db, "DELETE FROM seats WHERE game = ?", "l", key);
        break;
    case TH_EDIT_SAVE:
        th_sql_write(db, "REPLACE INTO saves VALUES (?, ?, ?, ?, ?, ?)", "lttllt", e->save.owner,
                     e->save.name, e->save.game, e->save.turn, e->save.at_ms, e->body);
        break;
    case TH_EDIT_ENTRY:
        th_sql_write(db, "REPLACE INTO entries VALUES (?, ?, ?)", "tti", e->name, e->body, e->on);
        break;
    case TH_EDIT_DELIVERY:
        th_sql_write(db, "INSERT INTO posts (hook, at, body) VALUES (?, ?, ?)", "tlt", e->name,
                     e->at_ms, e->body);
        break;
    }
}

/* The game is gone at once, and its logs bit by bit. */
static void delete_game(th_db *db, int64_t key)
{
    th_chunks_detach(db, key);
    th_sql_write(db, "DELETE FROM games WHERE key = ?", "l", key);
    th_sql_write(db, "DELETE FROM snapshots WHERE game = ?", "l", key);
    th_sql_write(db, "DELETE FROM saves WHERE owner = ?", "l", -key);
    th_sql_write(db, "DELETE FROM undone WHERE game = ?", "l", key);
    th_sql_write(db, "DELETE FROM seats WHERE game = ?", "l", key);
    th_sql_write(
        db,
        "DELETE FROM scripts WHERE hash IN (SELECT hash FROM script_uses WHERE game = ?1) "
        "AND NOT EXISTS (SELECT 1 FROM script_uses WHERE hash = scripts.hash AND game != ?1)",
        "l", key);
    th_sql_write(db, "DELETE FROM script_uses WHERE game = ?", "l", key);
    th_sql_write(db, "REPLACE INTO deleted VALUES (?)", "l", key);
}

void th_sqlite_append(th_db *db, const th_append *append)
{
    if (append->record.id)
        put_record(db, append);
    if (append->has_progress)
        put_progress(db, append);
    for (guint i = 0; append->edits && i < append->edits->len; i++)
        apply_edit(db, append->key, &g_array_index(append->edits, th_edit, i));
    if (append->is_deleted)
        delete_game(db, append->key);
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

bool th_sqlite_purge(th_db *db)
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
