/* A game's logs and progress, on PostgreSQL. The lines that a game adds in one go are a row of
 * "logs", under the number of the last. A statement costs the server more than a row does, so all
 * games' lines go in one statement, as arrays, and all their progress in another. */
#include "base/buffer.h"
#include "store/postgres/connection.h"

/* A row is read whole, so it takes no more lines once it is this long. */
#define FULL_ROW_BYTES 16384
#define ROWS_AT_ONCE 256
#define FULL_BULK_BYTES (4 << 20)

#define LINE_TYPES "LLLB"
#define PROGRESS_TYPES "LLLLLLLLLLLLLLLB"

/* The arguments of one statement: an array for each column. */
typedef struct {
    const char *sql, *types;
    GString *columns[TH_MAX_VALUES];
    uint32_t rows;
} arrays;

typedef struct th_bulk {
    arrays lines, progress;
} bulk;

/* In PostgreSQL's binary form, an array begins with its dimensions, flags, element type, length
 * and first index. Each element has its size before it. */
enum { HEADER_WORDS = 5, BYTEA_OID = 17, INT8_OID = 20 };

static const char insert_lines[] = "INSERT INTO logs SELECT * FROM unnest(?, ?, ?, ?)";

/* A game can be in a commit twice, and then its last row counts. */
static const char update_progress[] =
    "UPDATE games SET turn = p.turn, seq = p.seq, inputs = p.inputs, boot = p.boot, free = p.free, "
    "paused = p.paused != 0, touched = p.touched, deadline_wall = p.deadline_wall, deadline_steady "
    "= p.deadline_steady, alarm_wall = p.alarm_wall, alarm_steady = p.alarm_steady, charging = "
    "p.charging != 0, unmarked = p.unmarked, downtime = p.downtime, pending = p.pending FROM "
    "(SELECT DISTINCT ON (key) * FROM unnest(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) WITH "
    "ORDINALITY AS p (key, turn, seq, inputs, boot, free, paused, touched, deadline_wall, "
    "deadline_steady, alarm_wall, alarm_steady, charging, unmarked, downtime, pending, place) "
    "ORDER BY key, place DESC) AS p WHERE games.key = p.key";

static void init_arrays(arrays *a, const char *sql, const char *types)
{
    *a = (arrays){sql, types};
    for (int i = 0; types[i]; i++)
        a->columns[i] = g_string_set_size(g_string_new(NULL), HEADER_WORDS * sizeof(uint32_t));
}

static void clear_arrays(arrays *a)
{
    for (int i = 0; a->types[i]; i++)
        g_string_free(a->columns[i], TRUE);
}

static bulk *bulk_of(th_postgres *p)
{
    if (!p->bulk) {
        p->bulk = g_new(bulk, 1);
        init_arrays(&p->bulk->lines, insert_lines, LINE_TYPES);
        init_arrays(&p->bulk->progress, update_progress, PROGRESS_TYPES);
    }
    return p->bulk;
}

void th_postgres_free_bulk(th_postgres *p)
{
    if (!p->bulk)
        return;
    clear_arrays(&p->bulk->lines);
    clear_arrays(&p->bulk->progress);
    g_clear_pointer(&p->bulk, g_free);
}

static void add_element(GString *column, const void *bytes, size_t size)
{
    uint32_t length = GUINT32_TO_BE((uint32_t)size);

    th_put_bytes(th_put_bytes(column, (char *)&length, sizeof length), bytes, size);
}

/* The blob is the last column. */
static void add_row(arrays *a, const int64_t *numbers, size_t count, const char *blob, size_t size)
{
    for (size_t i = 0; i < count; i++)
        add_element(a->columns[i], &(int64_t){GINT64_TO_BE(numbers[i])}, sizeof(int64_t));
    add_element(a->columns[count], blob, size);
    a->rows++;
}

static void queue_arrays(th_postgres *p, arrays *a)
{
    th_value values[TH_MAX_VALUES];
    int count = 0;

    for (; a->types[count]; count++) {
        GString *column = a->columns[count];
        uint32_t header[HEADER_WORDS] = {g_htonl(1), 0,
                                         g_htonl(a->types[count] == 'L' ? INT8_OID : BYTEA_OID),
                                         g_htonl(a->rows), g_htonl(1)};
        memcpy(column->str, header, sizeof header);
        values[count] = (th_value){a->types[count], .bytes = column->str, .size = column->len};
    }
    if (a->rows > 0 && !p->db.failed)
        p->db.backend->write(&p->db, a->sql, values, count);
}

void th_postgres_flush_bulk(th_postgres *p)
{
    int tag = p->db.tag;

    if (!p->bulk)
        return;
    p->db.tag = p->is_one_by_one ? tag : TH_SEVERAL_TAGS;
    queue_arrays(p, &p->bulk->lines);
    queue_arrays(p, &p->bulk->progress);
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
            int64_t numbers[] = {append->key, kind, g_ascii_strtoll(last, NULL, 10)};
            add_row(&b->lines, numbers, G_N_ELEMENTS(numbers), first, (size_t)(end - first));
        }
    }
}

void th_postgres_put_lines(th_db *db, const th_append *append)
{
    th_postgres *p = th_postgres_of(db);

    add_lines(bulk_of(p), append);
    if (p->is_one_by_one || p->bulk->lines.columns[strlen(LINE_TYPES) - 1]->len >= FULL_BULK_BYTES)
        th_postgres_flush_bulk(p);
}

void th_postgres_put_progress(th_db *db, const th_append *append)
{
    const th_progress *p = &append->record.progress;
    int64_t numbers[] = {append->key,
                         p->turn,
                         p->seq,
                         p->inputs,
                         p->boot,
                         p->free,
                         p->paused,
                         p->touched_ms,
                         p->deadline.wall_ms,
                         p->deadline.steady_ms,
                         p->alarm.wall_ms,
                         p->alarm.steady_ms,
                         p->is_charging,
                         p->unmarked,
                         p->downtime_ms};

    add_row(&bulk_of(th_postgres_of(db))->progress, numbers, G_N_ELEMENTS(numbers),
            append->pending->str, append->pending->len);
    th_postgres_put_lines(db, append);
}

void th_postgres_read_lines(th_db *db, int64_t key, th_log_kind kind, int64_t after,
                            th_each_line *each, void *context)
{
    for (int count = ROWS_AT_ONCE; count == ROWS_AT_ONCE;) {
        g_autoptr(th_rows) rows = th_sql_read(db,
                                              "SELECT last, lines FROM logs WHERE game = ? AND "
                                              "kind = ? AND last > ? ORDER BY last LIMIT ?",
                                              "lili", key, kind, after, ROWS_AT_ONCE);
        for (count = 0; th_sql_next(rows); count++) {
            if (!th_lines_read(th_sql_string(rows, 1), after, each, context))
                return;
            after = th_sql_integer(rows, 0);
        }
    }
}

void th_postgres_replace_line(th_db *db, int64_t key, th_log_kind kind, int64_t number,
                              const char *old, const char *new)
{
    th_sql_write(
        db,
        "UPDATE logs SET lines = convert_to(substr(replace(chr(10) || convert_from(lines, 'UTF8'), "
        "chr(10) || ?4, chr(10) || ?5), 2), 'UTF8') WHERE game = ?1 AND kind = ?2 AND last = "
        "(SELECT min(last) FROM logs WHERE game = ?1 AND kind = ?2 AND last >= ?3)",
        "liltt", key, kind, number, old, new);
}

#define FIRST_DELETED "(SELECT game FROM deleted ORDER BY game LIMIT 200)"
#define PURGE(table, most)                                                                         \
    "DELETE FROM " table " WHERE ctid = ANY (ARRAY(SELECT ctid FROM " table                        \
    " WHERE game IN " FIRST_DELETED " LIMIT " most "))"

bool th_postgres_purge(th_db *db)
{
    if (!th_sql_number(db, "SELECT 1 FROM deleted LIMIT 1", ""))
        return false;
    th_sql_write(db, PURGE("logs", "2000"), "");
    th_sql_write(db, PURGE("waypoints", "200"), "");
    th_sql_write(db,
                 "DELETE FROM deleted WHERE game IN " FIRST_DELETED
                 " AND NOT EXISTS (SELECT 1 FROM logs WHERE game = deleted.game) AND NOT EXISTS "
                 "(SELECT 1 FROM waypoints WHERE game = deleted.game)",
                 "");
    return true;
}
