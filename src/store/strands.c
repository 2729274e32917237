#include "base/json.h"
#include "store/internal.h"

#include <string.h>

/* The numbers in a span. It is part of the format. */
#define SPAN 128

/* A leaf is read whole, so it takes no more lines once it is this long. */
#define FULL_LEAF_BYTES 16384

static void close_leaf(th_store *store, th_strand strand)
{
    th_leaf *leaf = &store->leaves[strand];
    g_autoptr(GString) lines = g_steal_pointer(&leaf->lines);

    if (!lines)
        return;
    th_sql_write(store,
                 "INSERT INTO leaves (game, previous, last, lines) VALUES (?1, (SELECT leaf FROM "
                 "spans WHERE game = ?1 AND strand = ?2 AND span = ?3), ?4, ?5)",
                 "gillt", leaf->game, strand, leaf->last / SPAN, leaf->last, lines->str);
    th_sql_write(store,
                 "INSERT INTO spans VALUES (?1, ?2, ?3, ?4) "
                 "ON CONFLICT (game, strand, span) DO UPDATE SET leaf = ?4",
                 "gill", leaf->game, strand, leaf->last / SPAN,
                 (int64_t)sqlite3_last_insert_rowid(store->db));
}

void th_strands_close(th_store *store)
{
    for (th_strand strand = 0; strand < TH_STRANDS; strand++)
        close_leaf(store, strand);
}

void th_strand_add(th_store *store, int64_t game, th_strand strand, th_line line)
{
    th_leaf *leaf = &store->leaves[strand];

    if (leaf->lines && (leaf->game != game || leaf->last / SPAN != line.number / SPAN ||
                        leaf->lines->len >= FULL_LEAF_BYTES))
        close_leaf(store, strand);
    *leaf = (th_leaf){game, line.number, leaf->lines ? leaf->lines : g_string_sized_new(500)};
    th_json_append_integer(leaf->lines, line.number);
    g_string_append(g_string_append_c(leaf->lines, ' '), line.tag);
    g_string_append(g_string_append_c(leaf->lines, ' '), line.body);
    g_string_append_c(leaf->lines, '\n');
}

/* The ids of a span's leaves that reach past a number, from the newest back. Damage can cut the
 * list short, but not lead it in a circle or into another game. */
static GArray *list_leaves(th_store *store, int64_t game, int64_t newest, int64_t after)
{
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(int64_t));

    for (int64_t id = newest; id > 0;) {
        g_autoptr(th_rows) rows =
            th_sql_read(store, "SELECT previous FROM leaves WHERE game = ? AND id = ? AND last > ?",
                        "gll", game, id, after);
        if (!th_sql_next(store, rows))
            break;
        g_array_append_val(ids, id);
        id = sqlite3_column_int64(rows, 0) < id ? sqlite3_column_int64(rows, 0) : 0;
    }
    return ids;
}

typedef struct {
    int64_t game, after;
    th_each_line *each;
    void *context;
} reading;

/* Ends text at its first separator, and returns what follows that. */
static char *cut(char *text, char separator)
{
    char *end = strchr(text, separator);

    if (!end)
        return text + strlen(text);
    *end = '\0';
    return end + 1;
}

static bool read_leaf(th_store *store, int64_t id, const reading *r)
{
    g_autoptr(th_rows) rows =
        th_sql_read(store, "SELECT lines FROM leaves WHERE game = ? AND id = ?", "gl", r->game, id);
    g_autofree char *lines = g_strdup(th_sql_next(store, rows) ? th_sql_string(rows, 0) : "");

    for (char *text = lines, *rest; *text; text = rest) {
        rest = cut(text, '\n');
        char *tag = cut(text, ' ');
        th_line line = {g_ascii_strtoll(text, NULL, 10), tag, cut(tag, ' ')};
        if (line.number > r->after && !r->each(&line, r->context))
            return false;
    }
    return true;
}

void th_strand_read(th_store *store, int64_t game, th_strand strand, int64_t after,
                    th_each_line *each, void *context)
{
    const reading r = {game, after, each, context};

    close_leaf(store, strand);
    g_autoptr(th_rows) spans = th_sql_read(
        store, "SELECT leaf FROM spans WHERE game = ? AND strand = ? AND span >= ? ORDER BY span",
        "gil", game, strand, after / SPAN);
    for (bool more = true; more && th_sql_next(store, spans);) {
        g_autoptr(GArray) ids = list_leaves(store, game, sqlite3_column_int64(spans, 0), after);
        for (guint i = ids->len; more && i-- > 0;)
            more = read_leaf(store, g_array_index(ids, int64_t, i), &r);
    }
}

int th_strands_shorten(th_store *store, int64_t game)
{
    th_strands_close(store);

    int64_t newest = th_sql_number(
        store, "SELECT leaf FROM spans WHERE game = ? ORDER BY strand, span LIMIT 1", "g", game);
    g_autoptr(GArray) ids = list_leaves(store, game, newest, 0);
    for (guint i = 0; i < ids->len; i++)
        th_sql_write(store, "DELETE FROM leaves WHERE id = ?", "l", g_array_index(ids, int64_t, i));
    return (int)ids->len +
           th_sql_write(
               store,
               "DELETE FROM spans WHERE game = ?1 AND (strand, span) = (SELECT strand, span "
               "FROM spans WHERE game = ?1 ORDER BY strand, span LIMIT 1)",
               "g", game);
}
