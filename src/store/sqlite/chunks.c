#include "store/sqlite/chunks.h"

#include <string.h>

/* The numbers in a span. It is part of the format. */
#define SPAN 128

/* A chunk is read whole, so it takes no more lines once it is this long. */
#define FULL_CHUNK_BYTES 16384

#define CACHED_GAMES 16384

typedef struct {
    int64_t chunk; /* 0 for none */
    int64_t span;
} head;

/* The writer has an array of these, in which a game's place follows from its key. */
typedef struct th_heads {
    int64_t game;
    head of[TH_LOG_KINDS];
} heads;

static head read_head(th_db *db, int64_t game, th_log_kind kind)
{
    g_autoptr(th_rows) rows =
        th_sql_read(db,
                    "SELECT id, last FROM leaves WHERE game = ?1 AND id = (SELECT CASE ?2 WHEN 0 "
                    "THEN input_leaf ELSE event_leaf END FROM games WHERE key = ?1)",
                    game, kind);

    if (!th_sql_next(rows))
        return (head){0};
    return (head){th_sql_integer(rows, 0), th_sql_integer(rows, 1) / SPAN};
}

static heads *find_heads(th_db *db, int64_t game)
{
    th_sqlite *s = th_sqlite_of(db);

    if (!s->heads)
        s->heads = g_new0(heads, CACHED_GAMES);
    heads *found = &s->heads[(uint64_t)game % CACHED_GAMES];
    if (found->game != game)
        *found = (heads){game, {read_head(db, game, TH_INPUTS), read_head(db, game, TH_EVENTS)}};
    return found;
}

static void put_span(th_db *db, int64_t game, th_log_kind kind, head h)
{
    if (h.chunk)
        th_sql_write(db, "REPLACE INTO spans VALUES (?, ?, ?, ?)", game, kind, h.span, h.chunk);
}

/* The length of the first chunk of some lines; and the number of its last line. */
static size_t measure_chunk(const char *lines, int64_t *last)
{
    const char *end = lines;

    *last = g_ascii_strtoll(lines, NULL, 10);
    while (*(end = strchr(end, '\n') + 1) && end - lines < FULL_CHUNK_BYTES) {
        int64_t next = g_ascii_strtoll(end, NULL, 10);
        if (next / SPAN != *last / SPAN)
            break;
        *last = next;
    }
    return (size_t)(end - lines);
}

static void add_lines(th_db *db, int64_t game, th_log_kind kind, head *h, const char *lines)
{
    for (size_t length; *lines; lines += length) {
        int64_t last;
        length = measure_chunk(lines, &last);
        if (!h->chunk || h->span != last / SPAN) {
            put_span(db, game, kind, *h);
            /* A game from format 2 has no head until it is next written to. */
            *h = (head){th_sql_number(
                            db, "SELECT leaf FROM spans WHERE game = ? AND strand = ? AND span = ?",
                            game, kind, last / SPAN),
                        last / SPAN};
        }
        th_sql_write(db, "INSERT INTO leaves (game, previous, last, lines) VALUES (?, ?, ?, ?)",
                     game, h->chunk, last,
                     ((th_value){TH_SQL_TEXT, .bytes = lines, .size = length}));
        h->chunk = sqlite3_last_insert_rowid(th_sqlite_of(db)->handle);
    }
}

void th_chunks_add(th_db *db, const th_append *append, int64_t newest[TH_LOG_KINDS])
{
    heads *found = find_heads(db, append->key);

    for (th_log_kind kind = 0; kind < TH_LOG_KINDS; kind++) {
        add_lines(db, append->key, kind, &found->of[kind], append->logs[kind]->str);
        newest[kind] = found->of[kind].chunk;
    }
}

/* The ids of a span's chunks that reach past a number, from the newest back. Damage can cut the
 * list short, but not lead it in a circle or into another game. */
static GArray *list_chunks(th_db *db, int64_t game, int64_t newest, int64_t after)
{
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(int64_t));

    for (int64_t id = newest; id > 0;) {
        g_autoptr(th_rows) rows =
            th_sql_read(db, "SELECT previous FROM leaves WHERE game = ? AND id = ? AND last > ?",
                        game, id, after);
        if (!th_sql_next(rows))
            break;
        g_array_append_val(ids, id);
        id = th_sql_integer(rows, 0) < id ? th_sql_integer(rows, 0) : 0;
    }
    return ids;
}

typedef struct {
    int64_t game, after;
    th_each_line *each;
    void *context;
} reading;

static bool read_chunk(th_db *db, int64_t id, const reading *r)
{
    g_autoptr(th_rows) rows =
        th_sql_read(db, "SELECT lines FROM leaves WHERE game = ? AND id = ?", r->game, id);

    return !th_sql_next(rows) ||
           th_lines_read(th_sql_string(rows, 0), r->after, r->each, r->context);
}

static bool read_span(th_db *db, int64_t newest, const reading *r)
{
    g_autoptr(GArray) ids = list_chunks(db, r->game, newest, r->after);

    for (guint i = ids->len; i-- > 0;) {
        if (!read_chunk(db, g_array_index(ids, int64_t, i), r))
            return false;
    }
    return true;
}

void th_chunks_read(th_db *db, int64_t game, th_log_kind kind, int64_t after, th_each_line *each,
                    void *context)
{
    const reading r = {game, after, each, context};
    head h = read_head(db, game, kind);
    g_autoptr(th_rows) spans = th_sql_read(db,
                                           "SELECT leaf FROM spans WHERE game = ? AND strand = ? "
                                           "AND span >= ? AND span < ? ORDER BY span",
                                           game, kind, after / SPAN, h.chunk ? h.span : INT64_MAX);

    while (th_sql_next(spans)) {
        if (!read_span(db, th_sql_integer(spans, 0), &r))
            return;
    }
    read_span(db, h.chunk, &r);
}

void th_chunks_detach(th_db *db, int64_t game)
{
    for (th_log_kind kind = 0; kind < TH_LOG_KINDS; kind++)
        put_span(db, game, kind, find_heads(db, game)->of[kind]);
}

int th_chunks_purge(th_db *db, int64_t game)
{
    int64_t newest = th_sql_number(
        db, "SELECT leaf FROM spans WHERE game = ? ORDER BY strand, span LIMIT 1", game);
    g_autoptr(GArray) ids = list_chunks(db, game, newest, 0);

    for (guint i = 0; i < ids->len; i++)
        th_sql_write(db, "DELETE FROM leaves WHERE id = ?", g_array_index(ids, int64_t, i));
    th_sql_write(db,
                 "DELETE FROM spans WHERE game = ?1 AND (strand, span) = (SELECT strand, span "
                 "FROM spans WHERE game = ?1 ORDER BY strand, span LIMIT 1)",
                 game);
    return db->failed ? 0 : (int)ids->len + sqlite3_changes(th_sqlite_of(db)->handle);
}

void th_chunks_clear(th_db *db, int64_t game)
{
    th_chunks_detach(db, game);
    while (th_chunks_purge(db, game) > 0)
        continue;
    th_sql_write(db, "UPDATE games SET input_leaf = 0, event_leaf = 0 WHERE key = ?", game);
    *find_heads(db, game) = (heads){game};
}
