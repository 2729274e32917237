/* Transactions and rows, on PostgreSQL. */
#include "store/postgres/connection.h"

#include <string.h>

/* The two-part key of the lock that serializes writers. A one-part key is a player's. */
#define WRITERS_LOCK "1953854062, 1"

#define FETCH "FETCH 100 FROM scan"

typedef struct {
    th_rows rows;
    PGresult *result;
    int row;
    bool is_scan;
} result_rows;

static void begin(th_db *db)
{
    th_postgres *p = th_postgres_of(db);

    p->has_written = p->has_lock = false;
    th_postgres_connect(p);
    th_postgres_queue(p,
                      p->role == TH_DB_WRITER ? "BEGIN ISOLATION LEVEL READ COMMITTED"
                                              : "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
                      NULL, 0);
}

static bool end(th_db *db)
{
    th_postgres *p = th_postgres_of(db);

    th_postgres_flush_bulk(p);
    if (!db->failed) {
        th_postgres_queue(p, "COMMIT", NULL, 0);
        if (p->has_written || p->has_lock)
            PQclear(th_postgres_wait(p));
        else
            th_postgres_send(p);
        db->is_in_doubt = p->has_written && db->failed && !p->handle;
    }
    if (db->failed) {
        th_postgres_queue_once(p, "ROLLBACK");
        PQclear(th_postgres_wait(p));
    }
    /* The next connection may reach another host, such as the one that takes writes. */
    if (db->failed && db->failure.detail == TH_FAULT_DATABASE)
        th_postgres_disconnect(p);
    p->is_one_by_one = db->failed && (p->is_one_by_one || db->culprit == TH_SEVERAL_TAGS);
    return !db->failed;
}

static void close_db(th_db *db)
{
    th_postgres *p = th_postgres_of(db);

    th_postgres_disconnect(p);
    th_postgres_free_bulk(p);
    g_free(p->uri);
    g_free(p);
}

static th_db *open_db(const char *uri, th_db_role role, bool prepare, th_error *error)
{
    th_postgres *p = g_new(th_postgres, 1);

    *p = (th_postgres){{&th_postgres_backend, .tag = TH_NO_TAG, .serializes = role == TH_DB_WRITER},
                       role,
                       g_strdup(uri),
                       .last_host = &p->own_last_host};
    if (prepare) {
        th_owner_take(&p->db.owner);
        begin(&p->db);
        th_postgres_prepare_schema(&p->db, role == TH_DB_WRITER);
        end(&p->db);
        th_owner_release(&p->db.owner);
        /* It connects again under its store's name. */
        th_postgres_disconnect(p);
    }
    if (!p->db.failed)
        return &p->db;
    th_fail(error, TH_UNAVAILABLE, "cannot open the PostgreSQL database: %s",
            p->db.failure.message);
    close_db(&p->db);
    return NULL;
}

static void share(th_db *db, th_db *first)
{
    th_postgres_of(db)->last_host = th_postgres_of(first)->last_host;
}

static void prepare_to_read(th_postgres *p)
{
    th_postgres_flush_bulk(p);
    if (p->db.serializes && !p->has_lock)
        th_postgres_queue(p, "SELECT pg_advisory_xact_lock(" WRITERS_LOCK ")", NULL, 0);
    p->has_lock = p->db.serializes;
}

static th_rows *await_rows(th_db *db, bool is_scan)
{
    PGresult *result = th_postgres_wait(th_postgres_of(db));

    return result ? g_memdup2(&(result_rows){{db}, result, -1, is_scan}, sizeof(result_rows))
                  : NULL;
}

static th_rows *read_rows(th_db *db, const char *sql, const th_value *values, int count)
{
    prepare_to_read(th_postgres_of(db));
    th_postgres_queue(th_postgres_of(db), sql, values, count);
    return await_rows(db, false);
}

static th_rows *scan(th_db *db, const char *sql)
{
    g_autofree char *declaration = g_strconcat("DECLARE scan NO SCROLL CURSOR FOR ", sql, NULL);

    prepare_to_read(th_postgres_of(db));
    th_postgres_queue_once(th_postgres_of(db), declaration);
    th_postgres_queue_once(th_postgres_of(db), FETCH);
    return await_rows(db, true);
}

static void write_rows(th_db *db, const char *sql, const th_value *values, int count)
{
    th_postgres_of(db)->has_written = true;
    th_postgres_queue(th_postgres_of(db), sql, values, count);
}

static bool next(th_rows *rows)
{
    result_rows *r = (result_rows *)rows;

    if (++r->row == PQntuples(r->result) && r->row > 0 && r->is_scan) {
        PQclear(r->result);
        th_postgres_queue_once(th_postgres_of(rows->db), FETCH);
        r->result = th_postgres_wait(th_postgres_of(rows->db));
        r->row = 0;
    }
    return r->row < PQntuples(r->result);
}

/* A number comes as 1, 4 or 8 bytes, the highest first. */
static th_value column(th_rows *rows, int index, th_sql_type type)
{
    const result_rows *r = (result_rows *)rows;
    const char *bytes = PQgetvalue(r->result, r->row, index);
    size_t size = (size_t)PQgetlength(r->result, r->row, index);

    if (PQgetisnull(r->result, r->row, index))
        return (th_value){type, true};
    if (type == TH_SQL_TEXT || type == TH_SQL_BLOB)
        return (th_value){type, .bytes = bytes, .size = size};

    uint64_t number = bytes[0] & 0x80 ? UINT64_MAX : 0;
    for (size_t i = 0; i < size; i++)
        number = number << 8 | (unsigned char)bytes[i];
    return (th_value){type, .number = (int64_t)number};
}

static void release(th_rows *rows)
{
    result_rows *r = (result_rows *)rows;

    if (r->is_scan && !rows->db->failed)
        th_postgres_queue_once(th_postgres_of(rows->db), "CLOSE scan");
    PQclear(r->result);
    g_free(r);
}

static int64_t get_counter(th_db *db, const char *table)
{
    if (strcmp(table, "games") == 0)
        return th_sql_number(db, "SELECT max(last_key) FROM shards");
    return th_sql_number(db,
                         "SELECT last_value FROM pg_sequences WHERE schemaname = current_schema() "
                         "AND sequencename = ? || '_counter'",
                         table);
}

static void set_counter(th_db *db, const char *table, int64_t value)
{
    if (strcmp(table, "games") == 0)
        th_sql_write(db, "UPDATE shards SET last_key = ?", value);
    else if (value > 0)
        th_sql_write(db, "SELECT setval(? || '_counter', ?)", table, value);
}

const th_backend th_postgres_backend = {
    .dialect = TH_POSTGRES,
    .is_shared = true,
    .open = open_db,
    .share = share,
    .close = close_db,
    .begin = begin,
    .end = end,
    .read = read_rows,
    .scan = scan,
    .write = write_rows,
    .next = next,
    .column = column,
    .release = release,
    .put_lines = th_postgres_put_lines,
    .put_progress = th_postgres_put_progress,
    .read_lines = th_postgres_read_lines,
    .clear_lines = th_postgres_clear_lines,
    .purge = th_postgres_purge,
    .get_counter = get_counter,
    .set_counter = set_counter,
};
