#include "store/journal.h"

#include "store/internal.h"

#include <string.h>

static void read_pages(th_store *store, th_rows *rows, th_each_page *each, void *context)
{
    for (bool more = true; more && th_sql_next(store, rows);)
        more = each(&(th_page){sqlite3_column_int64(rows, 0),
                               (uint64_t)sqlite3_column_int64(rows, 1), th_sql_string(rows, 2)},
                    context);
}

void th_store_add_input(th_store *store, int64_t game, th_page page)
{
    th_sql_write(store, "REPLACE INTO inputs VALUES (?, ?, ?, ?)", "gllt", game, page.number,
                 (int64_t)page.digest, page.body);
}

void th_store_read_inputs(th_store *store, int64_t game, int64_t after, th_each_page *each,
                          void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(
        store,
        "SELECT number, digest, body FROM inputs WHERE game = ? AND number > ? ORDER BY number",
        "gl", game, after);

    read_pages(store, rows, each, context);
}

void th_store_put_snapshot(th_store *store, int64_t game, th_page page)
{
    th_sql_write(store, "REPLACE INTO snapshots VALUES (?, ?, ?, ?)", "gllt", game, page.number,
                 (int64_t)page.digest, page.body);
}

void th_store_read_snapshot(th_store *store, int64_t game, th_each_page *each, void *context)
{
    g_autoptr(th_rows) rows =
        th_sql_read(store, "SELECT number, digest, body FROM snapshots WHERE game = ?", "g", game);

    read_pages(store, rows, each, context);
}

/* An audience is stored as ",1,4,", in which any seat is one search. */
void th_store_add_event(th_store *store, int64_t game, int64_t seq, const GArray *audience,
                        const char *body)
{
    g_autoptr(GString) seats = audience ? g_string_new(",") : NULL;

    for (guint i = 0; audience && i < audience->len; i++)
        g_string_append_printf(seats, "%d,", g_array_index(audience, int, i));
    th_sql_write(store, "REPLACE INTO events VALUES (?, ?, ?, ?)", "gltt", game, seq,
                 seats ? seats->str : NULL, body);
}

void th_store_read_events(th_store *store, int64_t game, int64_t after, int seat,
                          th_each_event *each, void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(
        store, "SELECT seq, body, audience FROM events WHERE game = ? AND seq > ? ORDER BY seq",
        "gl", game, after);
    g_autofree char *mark = g_strdup_printf(",%d,", seat);

    for (bool more = true; more && th_sql_next(store, rows);) {
        const char *audience = th_sql_text(rows, 2);
        more = each(sqlite3_column_int64(rows, 0), th_sql_string(rows, 1),
                    !audience || strstr(audience, mark), context);
    }
}

void th_store_put_save(th_store *store, const th_save *save, const char *body)
{
    th_sql_write(store, "REPLACE INTO saves VALUES (?, ?, ?, ?, ?, ?)", "lttllt", save->owner,
                 save->name, save->game, save->turn, save->at_ms, body);
}

char *th_store_get_save(th_store *store, int64_t owner, const char *name)
{
    g_autoptr(th_rows) rows = th_sql_read(
        store, "SELECT body FROM saves WHERE owner = ? AND name = ?", "lt", owner, name);

    return th_sql_next(store, rows) ? g_strdup(th_sql_string(rows, 0)) : NULL;
}

void th_store_list_saves(th_store *store, int64_t owner,
                         void (*each)(const th_save *save, void *context), void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(
        store, "SELECT name, game, turn, at FROM saves WHERE owner = ? ORDER BY name", "l", owner);

    while (th_sql_next(store, rows))
        each(&(th_save){owner, th_sql_string(rows, 0), th_sql_string(rows, 1),
                        sqlite3_column_int64(rows, 2), sqlite3_column_int64(rows, 3)},
             context);
}
