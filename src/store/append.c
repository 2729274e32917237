#include "store/append.h"

#include "base/buffer.h"
#include "base/json.h"
#include "store/backend.h"

typedef struct {
    const char *sql;
    int count;
} statement;

typedef struct th_recorder {
    th_db db;
    th_backend backend;
    size_t *size; /* that counts what is written, or NULL */
    GArray *statements, *values;
    GStringChunk *texts;
} th_recorder;

th_append *th_append_new(const th_backend *backend)
{
    th_append *append = g_new(th_append, 1);

    *append = (th_append){.pending = g_string_new(NULL),
                          .logs = {g_string_new(NULL), g_string_new(NULL)},
                          .backend = backend};
    return append;
}

static void free_recorder(th_recorder *r)
{
    g_array_unref(r->statements);
    g_array_unref(r->values);
    g_string_chunk_free(r->texts);
    g_free(r);
}

void th_append_reset(th_append *append, int64_t key)
{
    th_record_clear(&append->record);
    g_clear_pointer(&append->quotas, g_array_unref);
    g_clear_pointer(&append->recorder, free_recorder);
    *append = (th_append){key, .pending = append->pending,
                          .logs = {th_string_recycle(append->logs[TH_INPUTS]),
                                   th_string_recycle(append->logs[TH_EVENTS])},
                          .backend = append->backend};
}

bool th_append_is_empty(const th_append *append)
{
    return !append->record.id && !append->has_progress && !append->recorder && !append->is_deleted;
}

void th_append_line(th_append *append, th_log_kind kind, th_line line)
{
    size_t before = append->logs[kind]->len;

    th_line_write(append->logs[kind], line);
    append->size += append->logs[kind]->len - before;
}

void th_append_event(th_append *append, const th_event_header *header, const GArray *audience,
                     const char *body)
{
    size_t before = append->logs[TH_EVENTS]->len;

    th_line_write_event(append->logs[TH_EVENTS], header, audience, body);
    append->size += append->logs[TH_EVENTS]->len - before;
}

void th_append_free(th_append *append)
{
    th_append_reset(append, 0);
    g_string_free(append->pending, TRUE);
    for (th_log_kind kind = 0; kind < TH_LOG_KINDS; kind++)
        g_string_free(append->logs[kind], TRUE);
    g_free(append);
}

void th_append_input(th_append *append, th_page page)
{
    char digest[TH_INTEGER_BYTES];

    th_append_line(
        append, TH_INPUTS,
        (th_line){page.number, th_integer_text((int64_t)page.digest, digest), page.body});
}

void th_append_record(th_append *append, const th_record *record)
{
    th_record_clear(&append->record);
    append->record = th_record_copy(record);
}

void th_append_progress(th_append *append, const th_progress *progress, const void *pending,
                        size_t size)
{
    append->has_progress = true;
    append->record.progress = *progress;
    th_put_bytes(g_string_truncate(append->pending, 0), size ? pending : "", size);
}

void th_append_check_quota(th_append *append, int64_t player, int64_t most)
{
    if (!append->quotas)
        append->quotas = g_array_new(FALSE, FALSE, sizeof(th_quota));
    g_array_append_vals(append->quotas, &(th_quota){player, most}, 1);
}

static void record(th_db *db, const char *sql, const th_value *values, int count)
{
    th_recorder *r = (th_recorder *)db;

    g_array_append_vals(r->statements, &(statement){sql, count}, 1);
    for (int i = 0; i < count; i++) {
        th_value copy = values[i];

        if (copy.bytes)
            copy.bytes = g_string_chunk_insert_len(r->texts, copy.bytes, (gssize)copy.size);
        if (r->size)
            *r->size += copy.size;
        g_array_append_val(r->values, copy);
    }
}

th_db *th_append_db_uncounted(th_append *append)
{
    th_recorder *r = append->recorder;

    if (!r) {
        r = append->recorder = g_new(th_recorder, 1);
        *r = (th_recorder){{&r->backend},
                           {append->backend->dialect, append->backend->is_shared, .write = record},
                           .statements = g_array_new(FALSE, FALSE, sizeof(statement)),
                           g_array_new(FALSE, FALSE, sizeof(th_value)),
                           g_string_chunk_new(1024)};
        th_owner_take(&r->db.owner);
    }
    r->size = NULL;
    return &r->db;
}

th_db *th_append_db(th_append *append)
{
    th_db *db = th_append_db_uncounted(append);

    append->recorder->size = &append->size;
    return db;
}

void th_append_play_back(const th_append *append, th_db *db)
{
    const th_recorder *r = append->recorder;

    for (guint i = 0, first = 0; r && i < r->statements->len && !db->failed; i++) {
        statement s = g_array_index(r->statements, statement, i);

        db->backend->write(db, s.sql, s.count ? &g_array_index(r->values, th_value, first) : NULL,
                           s.count);
        first += (guint)s.count;
    }
    db->erases |= r && r->db.erases;
}
