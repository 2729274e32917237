/* Each loaded game's queue, and how a step finds it. */
#include "runtime/loop.h"

th_game_queue *th_queues_find(th_runtime *runtime, int64_t key)
{
    th_game_queue *queue = g_hash_table_lookup(runtime->by_key, &key);

    if (!queue) {
        queue = g_new(th_game_queue, 1);
        *queue = (th_game_queue){runtime, key, .instance = th_instance_new(key)};
        g_hash_table_insert(runtime->by_key, &queue->key, queue);
        th_enqueue(&runtime->shards[th_shard_of(key)].queues, &queue->in_shard, queue);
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
    if (queue->steps.head && !queue->running &&
        !((queue->reloads || queue->waiting_for_disk > 0) && queue->batches.head))
        th_enqueue(&runtime->ready, &queue->in_ready, queue);
    else
        th_dequeue(&runtime->ready, &queue->in_ready);
    if (queue->steps.head || queue->undelivered > 0)
        return;
    if (!th_queue_is_held(queue))
        th_subscriptions_orphan_all(queue);
    if (queue->subscriptions.head)
        return;
    if (queue->holds_game && !runtime->closed && th_queue_is_held(queue)) {
        queue->used_ms = runtime->context.time.now.steady_ms;
        th_enqueue(&runtime->idle, &queue->in_idle, queue);
        return;
    }
    forget_id(queue);
    th_dequeue(&runtime->shards[th_shard_of(queue->key)].queues, &queue->in_shard);
    g_hash_table_remove(runtime->by_key, &queue->key);
    th_instance_free(queue->instance);
    g_free(queue);
}

void th_queues_add(th_game_queue *queue, th_step *step)
{
    step->is_queued = true;
    queue->waiting_for_disk += step->waits_for_disk;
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

    l->key = th_db_find_game(db, l->seeker->id);
    th_batch_end_read(batch, db);
    return (l->key && l->key != l->wrong_key) ||
           th_fail(&step->error, TH_NOT_FOUND, "There is no game \"%.64s\".", l->seeker->id);
}

static void refuse(th_step *seeker)
{
    seeker->ok = false;
    if (seeker->ran)
        seeker->ran(seeker);
    seeker->done(seeker);
}

static void on_found_elsewhere(th_step *step)
{
    g_autofree lookup *l = (lookup *)step;

    l->seeker->elsewhere = l->key;
    th_fail(&l->seeker->error, TH_UNAVAILABLE,
            "That game cannot be reached just now; try again shortly.");
    refuse(l->seeker);
}

/* A queue that is being emptied still takes the steps that end its subscriptions. */
void th_queues_route(th_runtime *runtime, th_step *step, int64_t key)
{
    if (runtime->shards[th_shard_of(key)].is_held ||
        (step->needs == TH_NEEDS_NOTHING && !step->id &&
         g_hash_table_contains(runtime->by_key, &key))) {
        th_game_queue *queue = th_queues_find(runtime, key);
        if (step->id && g_strcmp0(queue->id, step->id) != 0)
            remember_id(queue, step->id);
        th_queues_add(queue, step);
        return;
    }
    lookup *l = g_new(lookup, 1);
    *l = (lookup){{.done = on_found_elsewhere}, runtime, step, .key = key};
    th_runtime_submit(runtime, &l->step);
}

static void on_looked_up(th_step *step)
{
    g_autofree lookup *l = (lookup *)step;

    if (step->ok) {
        th_queues_route(l->runtime, l->seeker, l->key);
        return;
    }
    l->seeker->error = step->error;
    l->seeker->cpu_us = step->cpu_us;
    refuse(l->seeker);
}

void th_queues_look_up(th_runtime *runtime, th_step *step, th_game_queue *wrong)
{
    if (wrong && g_strcmp0(wrong->id, step->id) == 0)
        forget_id(wrong);

    th_game_queue *queue = g_hash_table_lookup(runtime->by_id, step->id);
    if (queue) {
        th_queues_route(runtime, step, queue->key);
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
