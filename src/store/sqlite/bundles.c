#include "store/sqlite/bundles.h"

#include "base/compress.h"

#define MAX_BYTES 16384

static int64_t id_of(int64_t game, th_log_kind kind)
{
    return game * TH_LOG_KINDS + kind;
}

static bool read_bundle(th_db *db, int64_t id, int64_t after, th_each_line *each, void *context)
{
    g_autoptr(th_rows) rows = th_sql_read(db, "SELECT size, lines FROM bundles WHERE id = ?", id);

    if (!th_sql_next(rows))
        return true;
    th_value packed = th_sql_blob(rows, 1);
    g_autofree char *lines = th_inflate(packed.bytes, packed.size, (size_t)th_sql_integer(rows, 0));
    return !lines || th_lines_read(lines, after, each, context);
}

void th_bundles_read_lines(th_db *db, int64_t game, th_log_kind kind, int64_t after,
                           th_each_line *each, void *context)
{
    if (read_bundle(db, id_of(game, kind), after, each, context))
        th_chunks_read(db, game, kind, after, each, context);
}

void th_bundles_delete(th_db *db, int64_t game)
{
    th_sql_write(db, "DELETE FROM bundles WHERE id BETWEEN ? AND ?", id_of(game, TH_INPUTS),
                 id_of(game, TH_EVENTS));
}

void th_bundles_clear_lines(th_db *db, int64_t game)
{
    th_bundles_delete(db, game);
    th_chunks_clear(db, game);
}

static bool add_line(const th_line *line, void *log)
{
    th_line_write(log, *line);
    return ((GString *)log)->len <= MAX_BYTES;
}

static void put_bundle(th_db *db, int64_t id, const GString *log)
{
    size_t size;
    g_autofree char *packed = th_deflate(log, &size);

    th_sql_write(db, "INSERT INTO bundles VALUES (?, ?, ?)", id, (int64_t)log->len,
                 ((th_value){TH_SQL_BLOB, .bytes = packed, .size = size}));
}

void th_bundles_make(th_db *db, int64_t game)
{
    g_autoptr(GString) inputs = g_string_new(NULL);
    g_autoptr(GString) events = g_string_new(NULL);

    th_bundles_read_lines(db, game, TH_INPUTS, 0, add_line, inputs);
    if (inputs->len <= MAX_BYTES)
        th_bundles_read_lines(db, game, TH_EVENTS, 0, add_line, events);
    if (MAX(inputs->len, events->len) > MAX_BYTES)
        return;
    th_bundles_clear_lines(db, game);
    put_bundle(db, id_of(game, TH_INPUTS), inputs);
    put_bundle(db, id_of(game, TH_EVENTS), events);
}
