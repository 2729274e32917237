/* A game's logs and progress, on PostgreSQL. The lines that a game adds in one go are a row of
 * "logs", under the number of the last. A statement costs the server more than a row does, so all
 * games' lines go in one statement, as arrays, and all their progress in another. */
#include "base/buffer.h"
#include "store/postgres/connection.h"
#include "store/sql/tables.h"

/* A row is read whole, so it takes no more lines once it is this long. */
#define FULL_ROW_BYTES 16384
#define ROWS_AT_ONCE 256
#define FULL_BULK_BYTES (4 << 20)

/* The arguments of one statement: an array for each column. */
typedef struct {
    GString *columns[TH_MAX_VALUES];
    th_sql_type types[TH_MAX_VALUES]; /* of their elements */
    int count;
    uint32_t rows;
} arrays;

typedef struct th_bulk {
    arrays lines, progress;
} bulk;

/* In PostgreSQL's binary form, an array begins with its dimensions, flags, element type, length
 * and first index. Each element has its size before it. */
enum { HEADER_WORDS = 5, BOOL_OID = 16, BYTEA_OID = 17, INT8_OID = 20 };

/* A game can be in a commit twice, and then its last row counts. */
static const char *update_progress(void)
{
    static const char *sql;

    return th_row_sql(&sql,
                      "UPDATE games SET {* = p.*}, pending = p.pending FROM (SELECT DISTINCT ON "
                      "(key) * FROM unnest({?}, ?, ?) WITH ORDINALITY AS p ({*}, key, pending, "
                      "place) ORDER BY key, place DESC) AS p WHERE games.key = p.key",
                      th_game_columns, TH_PROGRESS_COLUMNS);
}

static bulk *bulk_of(th_postgres *p)
{
    if (!p->bulk)
        p->bulk = g_new0(bulk, 1);
    return p->bulk;
}

void th_postgres_free_bulk(th_postgres *p)
{
    for (int i = 0; p->bulk && i < TH_MAX_VALUES; i++) {
        th_string_clear(&p->bulk->lines.columns[i]);
        th_string_clear(&p->bulk->progress.columns[i]);
    }
    g_clear_pointer(&p->bulk, g_free);
}

static void add_row(arrays *a, const th_value *values, int count)
{
    for (int i = 0; i < count; i++) {
        th_sql_type type = a->types[i] = values[i].type;
        int64_t number = GINT64_TO_BE(values[i].number);
        size_t size = type == TH_SQL_BLOB   ? values[i].size
                      : type == TH_SQL_FLAG ? 1
                                            : sizeof number;
        uint32_t length = GUINT32_TO_BE((uint32_t)size);

        if (!a->columns[i])
            a->columns[i] = g_string_set_size(g_string_new(NULL), HEADER_WORDS * sizeof(uint32_t));
        th_put_bytes(a->columns[i], (char *)&length, sizeof length);
        th_put_bytes(a->columns[i],
                     type == TH_SQL_BLOB ? values[i].bytes : (char *)&number + sizeof number - size,
                     size);
    }
    a->count = count;
    a->rows++;
}

static void queue_arrays(th_postgres *p, const char *sql, arrays *a)
{
    static const struct {
        uint32_t element;
        th_sql_type array;
    } types[] = {[TH_SQL_NUMBER] = {INT8_OID, TH_SQL_NUMBERS},
                 [TH_SQL_FLAG] = {BOOL_OID, TH_SQL_FLAGS},
                 [TH_SQL_BLOB] = {BYTEA_OID, TH_SQL_BLOBS}};
    th_value values[TH_MAX_VALUES];

    for (int i = 0; i < a->count; i++) {
        GString *column = a->columns[i];
        uint32_t header[HEADER_WORDS] = {g_htonl(1), 0, g_htonl(types[a->types[i]].element),
                                         g_htonl(a->rows), g_htonl(1)};

        memcpy(column->str, header, sizeof header);
        values[i] = (th_value){types[a->types[i]].array, .bytes = column->str, .size = column->len};
    }
    if (a->rows > 0 && !p->db.failed)
        p->db.backend->write(&p->db, sql, values, a->count);
}

void th_postgres_flush_bulk(th_postgres *p)
{
    int tag = p->db.tag;

    if (!p->bulk)
        return;
    p->db.tag = p->is_one_by_one ? tag : TH_SEVERAL_TAGS;
    queue_arrays(p, "INSERT INTO logs SELECT * FROM unnest(?, ?, ?, ?)", &p->bulk->lines);
    queue_arrays(p, update_progress(), &p->bulk->progress);
    p->db.tag = tag;
    th_postgres_free_bulk(p);
}

static void add_lines(bulk *b, const th_append *append)
{
    for (th_log_kind kind = 0; kind < TH_LOG_KINDS; kind++) {
        const char *end = append->logs[kind]->str;
        for (const char *first = end, *last; *first; first = end) {
            do {
                last = end;
                end = strchr(last, '\n') + 1;
            } while (*end && end - first < FULL_ROW_BYTES);
            add_row(&b->lines,
                    (th_value[]){TH_VALUE(append->key),
                                 TH_VALUE(kind),
                                 th_number_value(g_ascii_strtoll(last, NULL, 10)),
                                 {TH_SQL_BLOB, .bytes = first, .size = (size_t)(end - first)}},
                    4);
        }
    }
}

void th_postgres_put_lines(th_db *db, const th_append *append)
{
    th_postgres *p = th_postgres_of(db);

    const arrays *lines = &bulk_of(p)->lines;

    add_lines(p->bulk, append);
    if (p->is_one_by_one ||
        (lines->rows > 0 && lines->columns[lines->count - 1]->len >= FULL_BULK_BYTES))
        th_postgres_flush_bulk(p);
}

void th_postgres_put_progress(th_db *db, const th_append *append)
{
    th_value values[TH_MAX_VALUES];
    int count = th_row_values(th_game_columns, TH_PROGRESS_COLUMNS, &append->record, values);

    values[count++] = th_number_value(append->key);
    values[count++] =
        (th_value){TH_SQL_BLOB, .bytes = append->pending->str, .size = append->pending->len};
    add_row(&bulk_of(th_postgres_of(db))->progress, values, count);
    th_postgres_put_lines(db, append);
}

void th_postgres_read_lines(th_db *db, int64_t key, th_log_kind kind, int64_t after,
                            th_each_line *each, void *context)
{
    for (int count = ROWS_AT_ONCE; count == ROWS_AT_ONCE;) {
        g_autoptr(th_rows) rows = th_sql_read(db,
                                              "SELECT last, lines FROM logs WHERE game = ? AND "
                                              "kind = ? AND last > ? ORDER BY last LIMIT ?",
                                              key, kind, after, ROWS_AT_ONCE);
        for (count = 0; th_sql_next(rows); count++) {
            if (!th_lines_read(th_sql_string(rows, 1), after, each, context))
                return;
            after = th_sql_integer(rows, 0);
        }
    }
}

void th_postgres_clear_lines(th_db *db, int64_t key)
{
    th_sql_write(db, "DELETE FROM logs WHERE game = ?", key);
}

#define FIRST_DELETED "(SELECT game FROM deleted ORDER BY game LIMIT 200)"
#define PURGE(table, most)                                                                         \
    "DELETE FROM " table " WHERE ctid = ANY (ARRAY(SELECT ctid FROM " table                        \
    " WHERE game IN " FIRST_DELETED " LIMIT " most "))"

bool th_postgres_purge(th_db *db)
{
    if (!th_sql_number(db, "SELECT 1 FROM deleted LIMIT 1"))
        return false;
    th_sql_write(db, PURGE("logs", "2000"));
    th_sql_write(db, PURGE("waypoints", "200"));
    th_sql_write(db, PURGE("chat", "2000"));
    th_sql_write(db,
                 "DELETE FROM deleted WHERE game IN " FIRST_DELETED
                 " AND NOT EXISTS (SELECT 1 FROM logs WHERE game = deleted.game) AND NOT EXISTS "
                 "(SELECT 1 FROM waypoints WHERE game = deleted.game) AND NOT EXISTS (SELECT 1 "
                 "FROM chat WHERE game = deleted.game)");
    return true;
}
