/* A game's past. */
#include "store/sql/sql.h"

typedef struct {
    th_each_page *each;
    void *context;
} input_reader;

static bool take_input(const th_line *line, void *reader)
{
    const input_reader *r = reader;

    return r->each(
        &(th_page){line->number, (uint64_t)g_ascii_strtoll(line->tag, NULL, 10), line->body},
        r->context);
}

void th_db_read_inputs(th_db *db, int64_t key, int64_t after, th_each_page *each, void *context)
{
    db->backend->read_lines(db, key, TH_INPUTS, after, take_input, &(input_reader){each, context});
}

void th_db_read_snapshot(th_db *db, int64_t key, th_each_page *each, void *context)
{
    g_autoptr(th_rows) rows =
        th_sql_read(db, "SELECT number, digest, body FROM snapshots WHERE game = ?", key);

    if (th_sql_next(rows))
        each(&(th_page){th_sql_integer(rows, 0), (uint64_t)th_sql_integer(rows, 1),
                        th_sql_string(rows, 2)},
             context);
}

void th_db_put_snapshot(th_db *db, int64_t key, th_page page)
{
    th_sql_write(db,
                 "INSERT INTO snapshots VALUES (?1, ?2, ?3, ?4) ON CONFLICT (game) DO UPDATE SET "
                 "number = ?2, digest = ?3, body = ?4",
                 key, page.number, (int64_t)page.digest, page.body);
}

void th_db_put_waypoint(th_db *db, int64_t key, int64_t turn, th_page page)
{
    th_sql_write(db, "INSERT INTO waypoints VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING", key,
                 page.number, turn, (int64_t)page.digest, page.body);
}

void th_db_put_origin(th_db *db, int64_t key, int64_t turn, int64_t number)
{
    th_sql_write(db, "DELETE FROM snapshots WHERE game = ?", key);
    th_sql_write(db, "UPDATE waypoints SET turn = NULL WHERE game = ? AND turn >= ?", key, turn);
    th_db_put_waypoint(db, key, turn, (th_page){number});
}

int64_t th_db_last_origin(th_db *db, int64_t key)
{
    return th_sql_number(
        db,
        "SELECT number FROM waypoints WHERE game = ? AND body ISNULL ORDER BY number DESC LIMIT 1",
        key);
}

void th_db_forget_turns(th_db *db, int64_t key)
{
    th_sql_write(db, "UPDATE waypoints SET turn = NULL WHERE game = ? AND turn NOTNULL", key);
}

/* The ranges stay apart, and in order. */
void th_db_put_undone(th_db *db, int64_t key, int64_t first, int64_t last)
{
    if (first > last)
        return;
    th_sql_write(db, "DELETE FROM undone WHERE game = ? AND first >= ?", key, first);
    th_sql_write(db,
                 "UPDATE undone SET last = ?2 - 1 WHERE game = ?1 AND last >= ?2 AND first = "
                 "(SELECT max(first) FROM undone WHERE game = ?1)",
                 key, first);
    th_sql_write(db, "INSERT INTO undone VALUES (?, ?, ?)", key, first, last);
}

void th_db_read_undone(th_db *db, int64_t key, int64_t after, th_each_range *each, void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(
        db, "SELECT first, last FROM undone WHERE game = ? AND last > ? ORDER BY first LIMIT 5000",
        key, after);

    while (th_sql_next(rows))
        each(th_sql_integer(rows, 0), th_sql_integer(rows, 1), context);
}

#define WAYPOINT                                                                                   \
    "SELECT number, digest, body, (SELECT min(number) FROM waypoints WHERE game = ?1 AND number "  \
    "> w.number) FROM waypoints w WHERE game = ?1 AND "

char *th_db_find_waypoint(th_db *db, int64_t key, th_waypoint_query query, th_page *page,
                          int64_t *next)
{
    g_autoptr(th_rows) rows =
        th_sql_read(db,
                    query.turn ? WAYPOINT "turn < ?2 ORDER BY turn DESC, number DESC LIMIT 1"
                               : WAYPOINT "number <= ?2 ORDER BY number DESC LIMIT 1",
                    key, query.turn ? query.turn : query.number);

    if (!th_sql_next(rows))
        return NULL;
    *page = (th_page){th_sql_integer(rows, 0), (uint64_t)th_sql_integer(rows, 1)};
    *next = th_sql_integer(rows, 3);
    return g_strdup(th_sql_text(rows, 2));
}

void th_db_read_lines(th_db *db, int64_t key, th_log_kind kind, int64_t after, th_each_line *each,
                      void *context)
{
    db->backend->read_lines(db, key, kind, after, each, context);
}

void th_db_put_script(th_db *db, int64_t key, const char *hash, const char *body)
{
    th_sql_write(db, "INSERT INTO scripts VALUES (?, ?) ON CONFLICT DO NOTHING", hash, body);
    th_sql_write(db, "INSERT INTO script_uses VALUES (?, ?) ON CONFLICT DO NOTHING", key, hash);
}

void th_db_read_scripts(th_db *db, int64_t key, th_each_text *each, void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(
        db, "SELECT hash, body FROM script_uses JOIN scripts USING (hash) WHERE game = ?", key);

    while (th_sql_next(rows))
        each(th_sql_string(rows, 0), th_sql_string(rows, 1), context);
}

char *th_db_get_save(th_db *db, int64_t owner, const char *name)
{
    return th_sql_copy(db, "SELECT body FROM saves WHERE owner = ? AND name = ?", owner, name);
}

void th_db_put_save(th_db *db, const th_save *save, const char *body)
{
    th_sql_write(db,
                 "INSERT INTO saves VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT (owner, name) DO "
                 "UPDATE SET game = ?3, turn = ?4, at = ?5, body = ?6",
                 save->owner, save->name, save->game, save->turn, save->at_ms, body);
}

void th_db_delete_save(th_db *db, int64_t owner, const char *name)
{
    th_sql_write(db, "DELETE FROM saves WHERE owner = ? AND name = ?", owner, name);
}

void th_db_list_saves(th_db *db, int64_t owner, th_each_save *each, void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(
        db, "SELECT name, game, turn, at FROM saves WHERE owner = ? ORDER BY name", owner);

    while (th_sql_next(rows))
        each(&(th_save){owner, th_sql_string(rows, 0), th_sql_string(rows, 1),
                        th_sql_integer(rows, 2), th_sql_integer(rows, 3)},
             context);
}
