/* Reading a game's past. */
#include "store/sqlite/chunks.h"
#include "store/sqlite/functions.h"

#include <string.h>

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

void th_sqlite_read_inputs(th_db *db, int64_t key, int64_t after, th_each_page *each, void *context)
{
    th_chunks_read(db, key, TH_INPUTS, after, take_input, &(input_reader){each, context});
}

void th_sqlite_read_snapshot(th_db *db, int64_t key, th_each_page *each, void *context)
{
    g_autoptr(th_rows) rows =
        th_sql_read(db, "SELECT number, digest, body FROM snapshots WHERE game = ?", "l", key);

    if (th_sql_next(db, rows))
        each(&(th_page){sqlite3_column_int64(rows, 0), (uint64_t)sqlite3_column_int64(rows, 1),
                        th_sql_string(rows, 2)},
             context);
}

typedef struct {
    const char *mark;
    th_each_event *each;
    void *context;
} event_reader;

static bool take_event(const th_line *line, void *reader)
{
    const event_reader *r = reader;

    return r->each(line->number, line->body,
                   strcmp(line->tag, TH_TAG_EVERYBODY) == 0 || strstr(line->tag, r->mark),
                   r->context);
}

void th_sqlite_read_events(th_db *db, int64_t key, int64_t after, int seat, th_each_event *each,
                           void *context)
{
    g_autofree char *mark = g_strdup_printf(",%d,", seat);

    th_chunks_read(db, key, TH_EVENTS, after, take_event, &(event_reader){mark, each, context});
}

void th_sqlite_read_undone(th_db *db, int64_t key, int64_t after, th_each_range *each,
                           void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(
        db, "SELECT first, last FROM undone WHERE game = ? AND last > ? ORDER BY first LIMIT 5000",
        "ll", key, after);

    while (th_sql_next(db, rows))
        each(sqlite3_column_int64(rows, 0), sqlite3_column_int64(rows, 1), context);
}

#define WAYPOINT                                                                                   \
    "SELECT number, digest, body, (SELECT min(number) FROM waypoints WHERE game = ?1 AND number "  \
    "> w.number) FROM waypoints w WHERE game = ?1 AND "

char *th_sqlite_find_waypoint(th_db *db, int64_t key, th_waypoint_query query, th_page *page,
                              int64_t *next)
{
    g_autoptr(th_rows) rows =
        th_sql_read(db,
                    query.turn ? WAYPOINT "turn < ?2 ORDER BY turn DESC, number DESC LIMIT 1"
                               : WAYPOINT "number <= ?2 ORDER BY number DESC LIMIT 1",
                    "ll", key, query.turn ? query.turn : query.number);

    if (!th_sql_next(db, rows))
        return NULL;
    *page = (th_page){sqlite3_column_int64(rows, 0), (uint64_t)sqlite3_column_int64(rows, 1)};
    *next = sqlite3_column_int64(rows, 3);
    return g_strdup(th_sql_text(rows, 2));
}

void th_sqlite_read_scripts(th_db *db, int64_t key, th_each_text *each, void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(
        db, "SELECT hash, body FROM script_uses JOIN scripts USING (hash) WHERE game = ?", "l",
        key);

    while (th_sql_next(db, rows))
        each(th_sql_string(rows, 0), th_sql_string(rows, 1), context);
}

char *th_sqlite_get_save(th_db *db, int64_t owner, const char *name)
{
    g_autoptr(th_rows) rows =
        th_sql_read(db, "SELECT body FROM saves WHERE owner = ? AND name = ?", "lt", owner, name);

    return th_sql_next(db, rows) ? g_strdup(th_sql_string(rows, 0)) : NULL;
}

void th_sqlite_delete_save(th_db *db, int64_t owner, const char *name)
{
    th_sql_write(db, "DELETE FROM saves WHERE owner = ? AND name = ?", "lt", owner, name);
}

void th_sqlite_list_saves(th_db *db, int64_t owner, th_each_save *each, void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(
        db, "SELECT name, game, turn, at FROM saves WHERE owner = ? ORDER BY name", "l", owner);

    while (th_sql_next(db, rows))
        each(&(th_save){owner, th_sql_string(rows, 0), th_sql_string(rows, 1),
                        sqlite3_column_int64(rows, 2), sqlite3_column_int64(rows, 3)},
             context);
}
