#include "store/journal.h"

#include "base/json.h"
#include "store/internal.h"

#include <string.h>

/* An event's tag. Any other is its audience, as ",1,4,", in which any seat is one search. */
#define EVERYBODY "*"

/* An input's tag is its digest, as a signed number. */
void th_store_add_input(th_store *store, int64_t game, th_page page)
{
    char digest[TH_INTEGER_BYTES];

    th_strand_add(store, game, TH_INPUTS,
                  (th_line){page.number, th_integer_text((int64_t)page.digest, digest), page.body});
}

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

void th_store_read_inputs(th_store *store, int64_t game, int64_t after, th_each_page *each,
                          void *context)
{
    th_strand_read(store, game, TH_INPUTS, after, take_input, &(input_reader){each, context});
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

    if (th_sql_next(store, rows))
        each(&(th_page){sqlite3_column_int64(rows, 0), (uint64_t)sqlite3_column_int64(rows, 1),
                        th_sql_string(rows, 2)},
             context);
}

void th_store_add_event(th_store *store, int64_t game, int64_t seq, const GArray *audience,
                        const char *body)
{
    g_autoptr(GString) seats = audience ? g_string_new(",") : NULL;

    for (guint i = 0; audience && i < audience->len; i++)
        g_string_append_printf(seats, "%d,", g_array_index(audience, int, i));
    th_strand_add(store, game, TH_EVENTS, (th_line){seq, seats ? seats->str : EVERYBODY, body});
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
                   strcmp(line->tag, EVERYBODY) == 0 || strstr(line->tag, r->mark), r->context);
}

void th_store_read_events(th_store *store, int64_t game, int64_t after, int seat,
                          th_each_event *each, void *context)
{
    g_autofree char *mark = g_strdup_printf(",%d,", seat);

    th_strand_read(store, game, TH_EVENTS, after, take_event, &(event_reader){mark, each, context});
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
