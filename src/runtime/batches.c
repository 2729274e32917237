/* The loop's part in a batch's way: to a worker, to the commit, and to those who wait for it. */
#include "runtime/loop.h"

#define MAX_SPARE_BATCHES 256

/* A game whose last batch took this long goes to the background threads. */
#define SLOW_US 20000

/* A shorter piece of a notification is cheaper to copy than to share. */
#define MIN_SHARED_BYTES 1024

static bool writes(const th_batch *batch)
{
    const th_step *first = th_queue_first(&batch->steps);

    return batch->queue ? !th_append_is_empty(batch->appends->pdata[0]) : first->write && first->ok;
}

void th_batches_send(th_runtime *runtime, th_game_queue *queue, GQueue *steps, th_priority priority)
{
    GPtrArray *spares = runtime->spares;
    th_batch *batch =
        spares->len > 0 ? g_ptr_array_steal_index_fast(spares, spares->len - 1) : th_batch_new();
    th_step *first = th_queue_first(steps);

    runtime->batches++;
    batch->runtime = runtime;
    batch->job = (th_job){th_batch_run, priority};
    batch->context = runtime->context;
    batch->context.log_level = runtime->log.least ? *runtime->log.least : TH_DEBUG;
    th_config_ref(batch->context.config);
    th_queue_move(&batch->steps, steps);
    if (queue) {
        batch->queue = queue;
        batch->instance = queue->instance;
        batch->tenure = runtime->shards[th_shard_of(queue->key)].tenure;
        batch->reloads = queue->reloads;
        batch->is_thinking = queue->thinking != NULL;
        batch->rests_until_ms = queue->rests_until_ms;
        queue->reloads = false;
        queue->running = true;
        queue->undelivered++;
        th_enqueue(&queue->batches, &batch->in_queue, batch);
    }
    batch->failed = runtime->closed;
    if (runtime->closed || (!queue && !first->run))
        th_batches_receive(runtime, batch);
    else
        th_pool_submit(runtime->workers, &batch->job);
    runtime->flush_us = 0;
}

static void set_alarm(th_runtime *runtime, int64_t key, th_alarm alarm, bool loaded, bool slow)
{
    th_alarms_set(runtime->loaded_alarms, key, loaded ? alarm : TH_NO_ALARM, slow);
    th_alarms_set(runtime->stored_alarms, key, loaded ? TH_NO_ALARM : alarm, slow);
}

static void take_back_instance(th_runtime *runtime, th_batch *batch)
{
    th_game_queue *queue = batch->queue;

    queue->running = false;
    queue->holds_game = batch->holds_game;
    if (batch->holds_game)
        queue->slow = batch->job.cpu_us >= SLOW_US;
    if (batch->ends_turn)
        queue->slow_eot = batch->job.cpu_us >= SLOW_US;
    th_queue_move(&batch->unrun, &queue->steps);
    th_queue_move(&queue->steps, &batch->unrun);
    th_costs_charge(runtime, batch);
    if (batch->has_alarm)
        set_alarm(runtime, queue->key, batch->alarm, batch->holds_game, queue->slow_eot);
    th_queues_review(queue);
}

void th_batches_receive(th_runtime *runtime, th_batch *batch)
{
    if (batch->queue)
        take_back_instance(runtime, batch);
    for (const GList *link = batch->steps.head; link; link = link->next) {
        th_step *step = link->data;
        /* A step's own clock also runs while the system runs something else. */
        step->cpu_us = MIN(step->cpu_us, batch->job.cpu_us);
        if (step->ran && !step->misdirected)
            step->ran(step);
    }
    if (batch->thought)
        th_thinking_start(runtime, batch);
    if (batch->failed || th_batch_has_failed(batch) || !writes(batch))
        th_batches_conclude(runtime, batch, batch->failed || th_batch_has_failed(batch));
    else
        th_enqueue(
            &runtime
                 ->commits[runtime->is_shared && !batch->queue ? TH_WRITER_OTHER : TH_WRITER_GAMES]
                 .gathered,
            &batch->in_stage, batch);
}

typedef struct {
    th_step step;
    char *why;
} halting;

static bool halt(th_step *step, th_batch *batch)
{
    th_instance_halt(batch->instance, ((halting *)step)->why);
    return true;
}

static void on_halted(th_step *step)
{
    g_free(((halting *)step)->why);
    g_free(step);
}

/* A failure that lies with one game would happen again, so that game halts. If even that cannot be
 * written, it is left alone until somebody asks for it. */
static void answer_failure(th_runtime *runtime, const th_batch *batch)
{
    th_game_queue *queue = batch->queue;
    th_time now = runtime->context.time.now;
    bool local = batch->failure.detail == TH_FAULT_ROWS;

    if (!local || ((th_step *)th_queue_first(&batch->steps))->run == halt) {
        set_alarm(runtime, queue->key,
                  local ? TH_NO_ALARM : (th_alarm){TH_NEVER, now.steady_ms + TH_RETRY_MS}, true,
                  false);
        return;
    }
    halting *h = g_new(halting, 1);
    *h = (halting){
        {halt, .done = on_halted, .needs = TH_NEEDS_RECORD, .arrived = now, .link.data = h},
        g_strconcat("its part of the database is damaged, or cannot be written: ",
                    batch->failure.message, NULL)};
    g_queue_push_head_link(&queue->steps, &h->step.link);
}

void th_batches_conclude(th_runtime *runtime, th_batch *batch, bool failed)
{
    th_game_queue *queue = batch->queue;

    if (th_batch_has_failed(batch) && !batch->failed) {
        th_log(&runtime->log,
               batch->failure.detail == TH_FAULT_CLASH || runtime->context.down ? TH_DEBUG
                                                                                : TH_ERROR,
               "cannot use part of the database: %s", batch->failure.message);
        if (queue)
            answer_failure(runtime, batch);
    }
    batch->is_concluded = true;
    batch->failed |= failed;
    if (!queue) {
        th_enqueue(&runtime->deliverable, &batch->in_stage, batch);
        return;
    }
    for (const GList *later = &batch->in_queue; failed && later; later = later->next)
        ((th_batch *)later->data)->failed = true;
    queue->reloads |= failed;
    for (th_batch *first; (first = th_queue_first(&queue->batches)) && first->is_concluded;)
        th_enqueue(&runtime->deliverable, &first->in_stage, th_queue_pop(&queue->batches));
    th_queues_review(queue);
}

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
    step->has_clashed = th_batch_has_failed(batch) && batch->failure.detail == TH_FAULT_CLASH;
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
