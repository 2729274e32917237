/* Reading a game's past. */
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
        th_sql_read(db, "SELECT number, digest, body FROM snapshots WHERE game = ?", "l", key);

    if (th_sql_next(rows))
        each(&(th_page){th_sql_integer(rows, 0), (uint64_t)th_sql_integer(rows, 1),
                        th_sql_string(rows, 2)},
             context);
}

void th_db_read_events(th_db *db, int64_t key, int64_t after, int seat, th_each_event *each,
                       void *context)
{
    th_event_reader reader = th_event_reader_for(seat, each, context);

    db->backend->read_lines(db, key, TH_EVENTS, after, th_event_reader_take, &reader);
}

void th_db_read_undone(th_db *db, int64_t key, int64_t after, th_each_range *each, void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(
        db, "SELECT first, last FROM undone WHERE game = ? AND last > ? ORDER BY first LIMIT 5000",
        "ll", key, after);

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
                    "ll", key, query.turn ? query.turn : query.number);

    if (!th_sql_next(rows))
        return NULL;
    *page = (th_page){th_sql_integer(rows, 0), (uint64_t)th_sql_integer(rows, 1)};
    *next = th_sql_integer(rows, 3);
    return g_strdup(th_sql_text(rows, 2));
}

void th_db_read_waypoints(th_db *db, int64_t key, th_each_page *each, void *context)
{
    for (int64_t after = -1;;) {
        g_autoptr(th_rows) rows =
            th_sql_read(db,
                        "SELECT number, digest, body FROM waypoints WHERE game = ? AND number > ? "
                        "AND body NOTNULL ORDER BY number LIMIT 1",
                        "ll", key, after);
        if (!th_sql_next(rows))
            return;
        after = th_sql_integer(rows, 0);
        if (!each(&(th_page){after, (uint64_t)th_sql_integer(rows, 1), th_sql_string(rows, 2)},
                  context))
            return;
    }
}

void th_db_read_lines(th_db *db, int64_t key, th_log_kind kind, th_each_line *each, void *context)
{
    db->backend->read_lines(db, key, kind, 0, each, context);
}

int64_t th_db_get_edited(th_db *db, int64_t key)
{
    return th_sql_number(db, "SELECT edited FROM games WHERE key = ?", "l", key);
}

void th_db_read_scripts(th_db *db, int64_t key, th_each_text *each, void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(
        db, "SELECT hash, body FROM script_uses JOIN scripts USING (hash) WHERE game = ?", "l",
        key);

    while (th_sql_next(rows))
        each(th_sql_string(rows, 0), th_sql_string(rows, 1), context);
}

char *th_db_get_save(th_db *db, int64_t owner, const char *name)
{
    return th_sql_copy(db, "SELECT body FROM saves WHERE owner = ? AND name = ?", "lt", owner,
                       name);
}

void th_db_put_save(th_db *db, const th_save *save, const char *body)
{
    th_sql_write(db,
                 "INSERT INTO saves VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT (owner, name) DO "
                 "UPDATE SET game = ?3, turn = ?4, at = ?5, body = ?6",
                 "lttllt", save->owner, save->name, save->game, save->turn, save->at_ms, body);
}

void th_db_delete_save(th_db *db, int64_t owner, const char *name)
{
    th_sql_write(db, "DELETE FROM saves WHERE owner = ? AND name = ?", "lt", owner, name);
}

void th_db_list_saves(th_db *db, int64_t owner, th_each_save *each, void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(
        db, "SELECT name, game, turn, at FROM saves WHERE owner = ? ORDER BY name", "l", owner);

    while (th_sql_next(rows))
        each(&(th_save){owner, th_sql_string(rows, 0), th_sql_string(rows, 1),
                        th_sql_integer(rows, 2), th_sql_integer(rows, 3)},
             context);
}
