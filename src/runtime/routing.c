/* How a step finds its game's queue. */
#include "runtime/internal.h"

/* This only saves the next step a look in the store. The worker checks the id. */
static void remember_id(th_game_queue *queue, const char *id)
{
    th_queues_forget_id(queue);
    th_queues_forget_id(g_hash_table_lookup(queue->runtime->by_id, id));
    queue->id = g_strdup(id);
    g_hash_table_insert(queue->runtime->by_id, queue->id, queue);
}

static void stamp(th_runtime *runtime, th_step *step)
{
    step->arrived = th_runtime_now(runtime);
    step->ok = true;
    step->is_queued = step->has_clashed = false;
    step->elsewhere = step->cpu_us = 0;
    step->stored_bytes = step->messages_end = 0;
    runtime->submitted++;
}

static void send_alone(th_runtime *runtime, th_step *step)
{
    GQueue alone = G_QUEUE_INIT;

    stamp(runtime, step);
    th_enqueue(&alone, &step->link, step);
    th_batches_send(runtime, NULL, &alone, step->priority);
}

typedef struct {
    th_step step;
    th_runtime *runtime;
    th_step *asker;
    int64_t wrong_key, key;
} lookup;

static bool look_up(th_step *step, th_batch *batch)
{
    lookup *l = (lookup *)step;
    th_db *db = th_batch_begin_read(batch);

    l->key = th_db_find_game(db, l->asker->id);
    th_batch_end_read(batch);
    return (l->key && l->key != l->wrong_key) ||
           th_fail(&step->error, TH_NOT_FOUND, "There is no game \"%.64s\".", l->asker->id);
}

static void refuse(th_step *asker)
{
    asker->ok = false;
    if (asker->ran)
        asker->ran(asker);
    asker->done(asker);
}

static void on_found_elsewhere(th_step *step)
{
    g_autofree lookup *l = (lookup *)step;

    l->asker->elsewhere = l->key;
    th_fail(&l->asker->error, TH_UNAVAILABLE,
            "That game cannot be reached just now; try again shortly.");
    refuse(l->asker);
}

/* A queue that is being emptied still takes the steps that end its subscriptions. */
static void route(th_runtime *runtime, th_step *step, int64_t key)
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
    send_alone(runtime, &l->step);
}

static void on_looked_up(th_step *step)
{
    g_autofree lookup *l = (lookup *)step;

    if (step->ok) {
        route(l->runtime, l->asker, l->key);
        return;
    }
    l->asker->error = step->error;
    l->asker->cpu_us = step->cpu_us;
    refuse(l->asker);
}

void th_queues_look_up(th_runtime *runtime, th_step *step, th_game_queue *wrong)
{
    if (wrong && g_strcmp0(wrong->id, step->id) == 0)
        th_queues_forget_id(wrong);

    th_game_queue *queue = g_hash_table_lookup(runtime->by_id, step->id);
    if (queue) {
        route(runtime, step, queue->key);
        return;
    }
    lookup *l = g_new(lookup, 1);
    *l = (lookup){{look_up, .done = on_looked_up, .priority = step->priority},
                  runtime,
                  step,
                  wrong ? wrong->key : 0};
    send_alone(runtime, &l->step);
}

void th_runtime_submit(th_runtime *runtime, th_step *step)
{
    if (!step->id && !step->creates && !step->key) {
        send_alone(runtime, step);
        return;
    }
    stamp(runtime, step);
    if (step->id)
        th_queues_look_up(runtime, step, NULL);
    else if (!step->creates)
        route(runtime, step, step->key);
    else if (runtime->shards[step->shard].is_held)
        route(runtime, step, th_claims_next_key(runtime->context.claims, step->shard));
    else
        route(runtime, step, TH_SHARDS + step->shard);
}
