/* Each loaded game's queue, and how a step finds it. */
#include "runtime/loop.h"

th_game_queue *th_queues_find(th_runtime *runtime, int64_t key)
{
    th_game_queue *queue = g_hash_table_lookup(runtime->by_key, &key);

    if (!queue) {
        queue = g_new(th_game_queue, 1);
        *queue = (th_game_queue){runtime, key, .instance = th_instance_new(key)};
        g_hash_table_insert(runtime->by_key, &queue->key, queue);
    }
    return queue;
}

static void forget_id(th_game_queue *queue)
{
    if (queue && queue->id) {
        g_hash_table_remove(queue->runtime->by_id, queue->id);
        g_clear_pointer(&queue->id, g_free);
    }
}

/* This only saves the next step a look in the store. The worker checks the id. */
static void remember_id(th_game_queue *queue, const char *id)
{
    forget_id(queue);
    forget_id(g_hash_table_lookup(queue->runtime->by_id, id));
    queue->id = g_strdup(id);
    g_hash_table_insert(queue->runtime->by_id, queue->id, queue);
}

void th_queues_review(th_game_queue *queue)
{
    th_runtime *runtime = queue->runtime;

    th_dequeue(&runtime->idle, &queue->in_idle);
    /* A reload reads the store, so it waits for the batches that are on their way there. */
    if (queue->steps.head && !queue->running && !(queue->reloads && queue->batches.head))
        th_enqueue(&runtime->ready, &queue->in_ready, queue);
    else
        th_dequeue(&runtime->ready, &queue->in_ready);
    if (queue->steps.head || queue->undelivered > 0 || queue->subscriptions.head)
        return;
    if (queue->holds_game && !runtime->closed) {
        queue->used_ms = runtime->context.time.now.steady_ms;
        th_enqueue(&runtime->idle, &queue->in_idle, queue);
        return;
    }
    forget_id(queue);
    g_hash_table_remove(runtime->by_key, &queue->key);
    th_instance_free(queue->instance);
    g_free(queue);
}

void th_queues_add(th_game_queue *queue, th_step *step)
{
    step->is_queued = true;
    th_subscriptions_bind(queue, step);
    th_enqueue(&queue->steps, &step->link, step);
    th_queues_review(queue);
}

void th_queues_add_own(th_game_queue *queue, th_needs needs, th_priority priority,
                       bool (*run)(th_step *step, th_batch *batch))
{
    th_step *step = g_new(th_step, 1);

    *step = (th_step){run, .done = th_step_free, .needs = needs, .priority = priority,
                      .arrived = queue->runtime->context.time.now};
    th_queues_add(queue, step);
}

typedef struct {
    th_step step;
    th_runtime *runtime;
    th_step *seeker;
    int64_t wrong_key, key;
} lookup;

static bool look_up(th_step *step, th_batch *batch)
{
    lookup *l = (lookup *)step;
    th_db *db = th_batch_begin_read(batch);

    l->key = db->backend->find_game(db, l->seeker->id);
    th_batch_end_read(batch, db);
    return (l->key && l->key != l->wrong_key) ||
           th_fail(&step->error, TH_NOT_FOUND, "There is no game \"%.64s\".", l->seeker->id);
}

static void on_looked_up(th_step *step)
{
    g_autofree lookup *l = (lookup *)step;
    th_step *seeker = l->seeker;

    if (step->ok) {
        th_game_queue *queue = th_queues_find(l->runtime, l->key);
        remember_id(queue, seeker->id);
        th_queues_add(queue, seeker);
        return;
    }
    seeker->ok = false;
    seeker->error = step->error;
    seeker->cpu_us = step->cpu_us;
    if (seeker->ran)
        seeker->ran(seeker);
    seeker->done(seeker);
}

void th_queues_look_up(th_runtime *runtime, th_step *step, th_game_queue *wrong)
{
    if (wrong && g_strcmp0(wrong->id, step->id) == 0)
        forget_id(wrong);

    th_game_queue *queue = g_hash_table_lookup(runtime->by_id, step->id);
    if (queue) {
        th_queues_add(queue, step);
        return;
    }
    lookup *l = g_new(lookup, 1);
    *l = (lookup){{look_up, .done = on_looked_up, .priority = step->priority},
                  runtime,
                  step,
                  wrong ? wrong->key : 0};
    th_runtime_submit(runtime, &l->step);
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
