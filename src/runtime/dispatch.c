/* The loop's part in a batch's way: to a worker, and on to the commit. */
#include "runtime/internal.h"

/* A game whose last batch took this long goes to the background threads. */
#define SLOW_US 20000

static bool writes(const th_batch *batch)
{
    const th_step *first = th_queue_first(&batch->steps);

    return batch->queue ? !th_append_is_empty(batch->appends->pdata[0]) : first->write && first->ok;
}

void th_batches_send(th_runtime *runtime, th_game_queue *queue, GQueue *steps, th_priority priority)
{
    GPtrArray *spares = runtime->spares;
    th_batch *batch = spares->len > 0 ? g_ptr_array_steal_index_fast(spares, spares->len - 1)
                                      : th_batch_new(runtime->context.store);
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

/* Charges what a batch has stored unasked, and puts its alarm off if the game must rest. */
static void charge(th_runtime *runtime, th_batch *batch)
{
    th_game_queue *queue = batch->queue;
    th_time now = runtime->context.time.now;

    if (batch->unasked_bytes > 0 && batch->payer) {
        int64_t wait_ms =
            runtime->hooks.charge(runtime->hooks.context, batch->payer, batch->unasked_bytes);
        queue->rests_until_ms = wait_ms > 0 ? now.steady_ms + wait_ms : 0;
    }

    int64_t rest_ms = queue->rests_until_ms - now.steady_ms;
    if (batch->is_unattended && rest_ms > 0 &&
        th_alarm_wall_ms(batch->alarm, now) < now.wall_ms + rest_ms)
        batch->alarm = (th_alarm){TH_NEVER, queue->rests_until_ms};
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
    charge(runtime, batch);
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
    bool local = batch->namer.failure.detail == TH_FAULT_ROWS;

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
                    batch->namer.failure.message, NULL)};
    g_queue_push_head_link(&queue->steps, &h->step.link);
}

void th_batches_conclude(th_runtime *runtime, th_batch *batch, bool failed)
{
    th_game_queue *queue = batch->queue;

    if (th_batch_has_failed(batch) && !batch->failed) {
        th_log(&runtime->log,
               batch->namer.failure.detail == TH_FAULT_CLASH || runtime->context.down ? TH_DEBUG
                                                                                      : TH_ERROR,
               "cannot use part of the database: %s", batch->namer.failure.message);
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

/* That of its most pressing step, unless the game is slow. */
static th_priority priority_of(const th_game_queue *queue)
{
    th_priority priority = TH_BACKGROUND;

    for (const GList *link = queue->steps.head; link && !queue->slow; link = link->next) {
        const th_step *step = link->data;
        if (step->priority == TH_URGENT && !queue->slow_eot)
            return TH_URGENT;
        priority = MIN(priority, step->priority);
    }
    return priority;
}

void th_queues_dispatch(th_runtime *runtime)
{
    for (th_game_queue *queue; (queue = th_queue_pop(&runtime->ready));)
        th_batches_send(runtime, queue, &queue->steps, priority_of(queue));
}
