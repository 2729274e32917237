/* Writing what games do. Nothing here reads, so a commit can be sent in one piece. */
#include "store/moderation.h"
#include "store/nodes.h"
#include "store/sql/sql.h"

static void put_record(th_db *db, const th_append *append)
{
    const th_record *r = &append->record;

    th_sql_write(
        db,
        append->is_new
            ? "INSERT INTO games (id, title, ruleset, password, status, creator, previous, fault, "
              "entry, unlisted, invitations, key) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
            : "UPDATE games SET id = ?, title = ?, ruleset = ?, password = ?, status = ?, creator "
              "= ?, previous = ?, fault = ?, entry = ?, unlisted = ?, invitations = ? WHERE key = "
              "?",
        "ttttillttftl", r->id, r->title, r->ruleset, r->password, r->status, r->creator,
        r->previous, r->fault, r->entry, r->is_unlisted, r->invitations, append->key);
    if (append->is_new && db->backend->is_shared)
        th_sql_write(db, "UPDATE shards SET last_key = ?1 WHERE shard = ?2 AND last_key < ?1", "li",
                     append->key, th_shard_of(append->key));
}

static void put_waypoint(th_db *db, int64_t key, const th_edit *e)
{
    if (!e->page.body)
        th_sql_write(db, "UPDATE waypoints SET turn = NULL WHERE game = ? AND turn >= ?", "ll", key,
                     e->turn);
    th_sql_write(db, "INSERT INTO waypoints VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING", "llllt",
                 key, e->page.number, e->turn, (int64_t)e->page.digest, e->page.body);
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

static void put_seat(th_db *db, int64_t key, const th_edit *e)
{
    if (e->player)
        th_sql_write(db,
                     "INSERT INTO seats (game, seat, player, alive, name) VALUES (?1, ?2, ?3, ?4, "
                     "?5) ON CONFLICT (game, seat) DO "
                     "UPDATE SET player = ?3, alive = ?4, name = ?5",
                     "lilft", key, e->seat, e->player, e->on, e->name);
    else
        th_sql_write(db, "DELETE FROM seats WHERE game = ? AND seat = ?", "li", key, e->seat);
}

/* What a game does to those who have to do with it. */
static void apply_players_edit(th_db *db, int64_t key, const th_edit *e)
{
    if (e->kind == TH_EDIT_INVITATION)
        th_sql_write(db,
                     e->on ? "INSERT INTO invitations VALUES (?, ?) ON CONFLICT DO NOTHING"
                           : "DELETE FROM invitations WHERE player = ? AND game = ?",
                     "ll", e->player, key);
    else if (e->kind == TH_EDIT_MENTION)
        th_sql_write(db, "INSERT INTO mentions VALUES (?, ?, ?) ON CONFLICT DO NOTHING", "llt",
                     e->player, key, e->name);
    else if (e->kind == TH_EDIT_MATCHED)
        th_sql_take_seek(db, e->player, e->at_ms);
    else if (e->kind == TH_EDIT_ABORTED)
        th_sql_put_abort(db, e->player, e->on, e->at_ms);
    else if (e->kind == TH_EDIT_MAIL)
        th_sql_put_news(db, key, e);
    else if (e->kind == TH_EDIT_LINE)
        db->backend->replace_line(db, key, (th_log_kind)e->first, e->last, e->name, e->body);
    else if (e->kind == TH_EDIT_WAYPOINT_BODY)
        th_sql_write(db, "UPDATE waypoints SET digest = ?, body = ? WHERE game = ? AND number = ?",
                     "ltll", (int64_t)e->page.digest, e->page.body, key, e->page.number);
    else if (e->kind == TH_EDIT_EDITED)
        th_sql_write(db, "UPDATE games SET edited = ? WHERE key = ?", "ll", e->last, key);
    else if (e->kind == TH_EDIT_UPDATED)
        th_db_finish_update(db, (th_update){e->player, key, (th_update_kind)e->first});
    else if (e->kind == TH_EDIT_REDACTED)
        th_db_close_reports(db, key, e->last);
    else if (e->kind == TH_EDIT_CREATE_KEY)
        th_sql_write(db, "UPDATE games SET create_key = ? WHERE key = ?", "tl", e->name, key);
    else if (e->kind == TH_EDIT_AUTHOR)
        th_sql_write(db, "INSERT INTO authors VALUES (?, ?, ?)", "lll", key, e->last, e->player);
}

static void apply_edit(th_db *db, const th_append *append, const th_edit *e)
{
    int64_t key = append->key;

    switch (e->kind) {
    case TH_EDIT_SNAPSHOT:
        th_sql_write(db,
                     "INSERT INTO snapshots VALUES (?1, ?2, ?3, ?4) ON CONFLICT (game) DO UPDATE "
                     "SET number = ?2, digest = ?3, body = ?4",
                     "lllt", key, e->page.number, (int64_t)e->page.digest, e->page.body);
        break;
    case TH_EDIT_WAYPOINT:
        put_waypoint(db, key, e);
        break;
    case TH_EDIT_UNDONE:
        put_undone(db, key, e);
        break;
    case TH_EDIT_RESULT:
        th_sql_put_result(db, append, e);
        break;
    case TH_EDIT_SCRIPT:
        th_sql_write(db, "INSERT INTO scripts VALUES (?, ?) ON CONFLICT DO NOTHING", "tt", e->name,
                     e->body);
        th_sql_write(db, "INSERT INTO script_uses VALUES (?, ?) ON CONFLICT DO NOTHING", "lt", key,
                     e->name);
        break;
    case TH_EDIT_SEAT:
        put_seat(db, key, e);
        break;
    case TH_EDIT_CLEAR_SEATS:
        th_sql_write(db, "DELETE FROM seats WHERE game = ?", "l", key);
        break;
    case TH_EDIT_SAVE:
        th_db_put_save(db, &e->save, e->body);
        break;
    case TH_EDIT_ENTRY:
        th_sql_write(db,
                     "INSERT INTO entries VALUES (?1, ?2, ?3) ON CONFLICT (name) DO UPDATE SET "
                     "body = ?2, applied = ?3",
                     "ttf", e->name, e->body, e->on);
        break;
    case TH_EDIT_DELIVERY:
        th_sql_write(db, "INSERT INTO posts (hook, at, body) VALUES (?, ?, ?)", "tlt", e->name,
                     e->at_ms, e->body);
        break;
    case TH_EDIT_RECEIPT:
        th_db_put_receipt(db, e->first, e->last, e->body);
        break;
    default:
        apply_players_edit(db, key, e);
    }
}

/* The game is gone at once, and its logs bit by bit. */
static void delete_game(th_db *db, int64_t key)
{
    if (db->backend->forget_game)
        db->backend->forget_game(db, key);
    th_sql_write(db, "DELETE FROM games WHERE key = ?", "l", key);
    th_sql_write(db, "DELETE FROM snapshots WHERE game = ?", "l", key);
    th_sql_write(db, "DELETE FROM saves WHERE owner = ?", "l", -key);
    th_sql_write(db, "DELETE FROM undone WHERE game = ?", "l", key);
    th_sql_write(db, "DELETE FROM seats WHERE game = ?", "l", key);
    th_sql_write(db, "DELETE FROM invitations WHERE game = ?", "l", key);
    th_sql_write(db, "DELETE FROM mentions WHERE game = ?", "l", key);
    th_sql_write(db, "DELETE FROM authors WHERE game = ?", "l", key);
    th_sql_write(db, "DELETE FROM script_uses WHERE game = ?", "l", key);
    th_sql_write(db, "INSERT INTO deleted VALUES (?) ON CONFLICT DO NOTHING", "l", key);
}

void th_db_append(th_db *db, const th_append *append)
{
    if (append->record.id)
        put_record(db, append);
    if (append->has_progress)
        db->backend->put_progress(db, append);
    for (guint i = 0; append->edits && i < append->edits->len; i++)
        apply_edit(db, append, &g_array_index(append->edits, th_edit, i));
    for (guint i = 0; append->edits && i < append->edits->len; i++) {
        const th_edit *e = &g_array_index(append->edits, th_edit, i);
        if (e->kind == TH_EDIT_QUOTA)
            th_sql_check_quota(db, e->player, e->last);
    }
    if (append->is_deleted)
        delete_game(db, append->key);
}

bool th_db_purge(th_db *db)
{
    return db->backend->purge(db);
}
