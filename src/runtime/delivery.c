/* The end of a batch's way: its steps are done, and its messages are passed on. */
#include "runtime/internal.h"

#define MAX_SPARE_BATCHES 256

/* A shorter piece of a notification is cheaper to copy than to share. */
#define MIN_SHARED_BYTES 1024

/* text is a copy of the batch's, made when first needed. */
static void tell(const th_batch *batch, const th_message *message, GBytes **text)
{
    th_subscriber *subscriber = message->subscription->subscriber;
    size_t length = message->range.end - message->range.begin;

    if (!subscriber)
        return;
    if (length >= MIN_SHARED_BYTES && !*text)
        *text = g_bytes_new(batch->text->str, batch->text->len);

    g_autoptr(GBytes) shared = length >= MIN_SHARED_BYTES
                                   ? g_bytes_new_from_bytes(*text, message->range.begin, length)
                                   : NULL;
    subscriber->tell(subscriber, batch->text->str + message->range.begin, length, shared);
}

static void pass_on(th_runtime *runtime, const th_batch *batch, const th_message *message,
                    const th_logger *log, GBytes **text)
{
    if (message->kind == TH_MESSAGE_TEXT)
        tell(batch, message, text);
    else if (message->kind == TH_MESSAGE_END && message->subscription->subscriber)
        th_subscriptions_end(message->subscription);
    else if (message->kind == TH_MESSAGE_END)
        return;
    else if (message->kind == TH_MESSAGE_LOG)
        th_log_line(log, (th_level)message->value, batch->text->str + message->range.begin);
    else if (message->kind == TH_MESSAGE_FALLBACK)
        runtime->timings.fallbacks += message->value;
    else
        th_histogram_add(message->kind == TH_MESSAGE_EOT ? &runtime->timings.eot
                                                         : &runtime->timings.lateness,
                         message->value);
}

static void finish_step(th_runtime *runtime, const th_batch *batch, th_step *step)
{
    bool misdirected = step->misdirected;

    step->misdirected = false;
    step->is_queued = false;
    if (batch->failed)
        step->ok = th_fail_unwritable(&step->error);
    step->has_clashed = th_batch_has_failed(batch) && batch->namer.failure.detail == TH_FAULT_CLASH;
    if (step->waits_for_disk)
        batch->queue->waiting_for_disk--;
    th_subscriptions_confirm(step);
    if (misdirected && !batch->failed) {
        th_queues_look_up(runtime, step, batch->queue);
        return;
    }
    if (misdirected && step->ran)
        step->ran(step);
    step->done(step);
}

static void apply_appends(th_runtime *runtime, const th_batch *batch)
{
    runtime->outbox_count += batch->fills_outbox;
    runtime->has_reviews |= batch->lists_review;
    if (batch->has_alarm)
        batch->queue->told = batch->position;
    if (((const th_append *)batch->appends->pdata[0])->record.progress.is_charging)
        th_heartbeat_soon(runtime);
    for (guint i = 1; i < batch->appends->len; i++) {
        const th_append *successor = batch->appends->pdata[i];
        th_alarms_set(runtime->stored_alarms, successor->key, successor->record.progress.alarm,
                      false);
    }
    if (((const th_append *)batch->appends->pdata[0])->is_deleted) {
        th_subscriptions_end_all(batch->queue);
        th_sweep_purge(runtime->sweep);
    }
}

void th_batches_deliver(th_runtime *runtime)
{
    th_batch *batch = th_queue_pop(&runtime->deliverable);
    g_autoptr(GBytes) text = NULL;
    guint next = 0;

    for (th_step *step; (step = th_queue_pop(&batch->steps));) {
        const th_logger *log = step->log ? step->log : &runtime->log;
        guint end = batch->failed ? 0 : step->messages_end;
        finish_step(runtime, batch, step);
        for (; next < end; next++)
            pass_on(runtime, batch, &g_array_index(batch->messages, th_message, next), log, &text);
    }
    if (!batch->failed)
        apply_appends(runtime, batch);
    if (batch->queue) {
        batch->queue->undelivered--;
        th_queues_review(batch->queue);
    }
    runtime->batches--;
    th_batch_reset(batch);
    if (runtime->spares->len < MAX_SPARE_BATCHES)
        g_ptr_array_add(runtime->spares, batch);
    else
        th_batch_free(batch);
}
