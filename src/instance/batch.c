#include "instance/batch.h"

#include "base/buffer.h"

#define MAX_RECYCLED_MESSAGES 128

th_batch *th_batch_new(const th_store *store)
{
    th_batch *batch = g_new0(th_batch, 1);

    batch->appends = g_ptr_array_new_with_free_func((GDestroyNotify)th_append_free);
    batch->claimed = g_ptr_array_new_with_free_func(g_free);
    batch->text = g_string_new(NULL);
    batch->messages = g_array_new(FALSE, FALSE, sizeof(th_message));
    g_ptr_array_add(batch->appends, th_append_new(th_store_backend(store)));
    th_batch_reset(batch);
    return batch;
}

static void add_log_line(void *context, th_level level, const char *line)
{
    th_batch *batch = context;
    size_t begin = batch->text->len;

    th_put_bytes(batch->text, line, strlen(line) + 1);
    g_array_append_vals(batch->messages,
                        &(th_message){TH_MESSAGE_LOG, th_batch_since(batch, begin), .value = level},
                        1);
}

void th_batch_reset(th_batch *batch)
{
    for (guint i = 0; i < batch->claimed->len; i++)
        th_claims_remove(batch->context.claims, batch->claimed->pdata[i]);
    g_ptr_array_set_size(batch->claimed, 0);
    g_ptr_array_set_size(batch->appends, 1);
    th_append_reset(batch->appends->pdata[0], 0);
    if (batch->messages->len > MAX_RECYCLED_MESSAGES)
        g_free(g_array_steal(batch->messages, NULL));
    g_clear_pointer(&batch->context.config, th_config_unref);
    *batch = (th_batch){.log = {add_log_line, batch, &batch->log_level},
                        .appends = batch->appends,
                        .claimed = batch->claimed,
                        .text = th_string_recycle(batch->text),
                        .messages = g_array_set_size(batch->messages, 0)};
}

void th_batch_free(th_batch *batch)
{
    th_batch_reset(batch);
    g_ptr_array_unref(batch->appends);
    g_ptr_array_unref(batch->claimed);
    g_string_free(batch->text, TRUE);
    g_array_unref(batch->messages);
    g_free(batch);
}

bool th_fail_unwritable(th_error *error)
{
    return th_fail(error, TH_UNAVAILABLE,
                   "The server cannot write to its disk or database just now; try again shortly.");
}

bool th_context_is_up(const th_context *context, th_error *error)
{
    if (context->stopping)
        return th_fail(error, TH_UNAVAILABLE, "The server is shutting down.");
    return !context->down || th_fail_unwritable(error);
}

th_time th_batch_now(const th_batch *batch)
{
    return th_timebase_convert(&batch->context.time, th_timebase_extrapolate(&batch->context.time));
}

th_db *th_batch_begin_read(th_batch *batch)
{
    if (batch->reads++ == 0)
        batch->namer.db = th_store_begin_read(batch->context.store);
    return batch->namer.db;
}

bool th_batch_end_read(th_batch *batch)
{
    if (--batch->reads > 0)
        return !batch->namer.db->failed;
    return th_store_end(batch->context.store, g_steal_pointer(&batch->namer.db),
                        &batch->namer.failure);
}

bool th_batch_has_failed(const th_batch *batch)
{
    return batch->namer.failure.reason != TH_OK;
}

/* The claim comes first: one that was released before it has been committed before the read. */
bool th_batch_claim(th_batch *batch, const char *id)
{
    if (!th_claims_add(batch->context.claims, id))
        return false;
    g_ptr_array_add(batch->claimed, g_strdup(id));

    th_db *db = th_batch_begin_read(batch);
    bool taken = th_db_find_game(db, id);
    th_batch_end_read(batch);
    return !taken;
}

th_range th_batch_since(const th_batch *batch, size_t begin)
{
    return (th_range){begin, batch->text->len};
}

th_range th_batch_named_since(th_batch *batch, size_t begin)
{
    th_names_fill(&batch->namer, batch->text, begin, TH_JSON_TEXT);
    return th_batch_since(batch, begin);
}

void th_batch_tell(th_batch *batch, th_subscription *subscription, th_range range)
{
    if (range.end > range.begin)
        g_array_append_vals(batch->messages, &(th_message){TH_MESSAGE_TEXT, range, subscription},
                            1);
}

void th_batch_measure(th_batch *batch, th_message_kind histogram, int64_t us)
{
    g_array_append_vals(batch->messages, &(th_message){histogram, .value = us}, 1);
}
