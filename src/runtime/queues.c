/* Each loaded game's queue, with its steps and its subscriptions. */
#include "runtime/internal.h"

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

void th_queues_forget_id(th_game_queue *queue)
{
    if (queue && queue->id) {
        g_hash_table_remove(queue->runtime->by_id, queue->id);
        g_clear_pointer(&queue->id, g_free);
    }
}

th_subscriber *th_subscriptions_detach(th_subscription *subscription)
{
    th_subscriber *subscriber = g_steal_pointer(&subscription->subscriber);

    g_tree_remove(subscriber->subscriptions, &subscription->queue->key);
    if (g_tree_nnodes(subscriber->subscriptions) == 0)
        g_clear_pointer(&subscriber->subscriptions, g_tree_unref);
    th_dequeue(&subscription->queue->subscriptions, &subscription->in_queue);
    return subscriber;
}

static int by_key(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

/* Finds or prepares the subscription that a step may use in a queue. */
static void bind_subscription(th_game_queue *queue, th_step *step)
{
    th_subscriber *subscriber = step->subscriber;

    step->subscription = subscriber && subscriber->subscriptions
                             ? g_tree_lookup(subscriber->subscriptions, &queue->key)
                             : NULL;
    step->is_following = step->subscription;
    step->resubscribes = false;
    if (!subscriber || step->subscription || !step->may_subscribe)
        return;
    step->subscription = g_new(th_subscription, 1);
    *step->subscription =
        (th_subscription){queue, subscriber, TH_NOBODY, .is_relayed = subscriber->is_relay};
    if (!subscriber->subscriptions)
        subscriber->subscriptions = g_tree_new(by_key);
    g_tree_insert(subscriber->subscriptions, &queue->key, step->subscription);
    th_enqueue(&queue->subscriptions, &step->subscription->in_queue, step->subscription);
}

/* For a queue that has no step or batch left, in a shard that is not held. */
static void orphan_all(th_game_queue *queue)
{
    for (th_subscription *s; (s = th_queue_first(&queue->subscriptions)); th_subscription_free(s)) {
        th_subscriber *subscriber = th_subscriptions_detach(s);
        subscriber->orphan(
            subscriber, &(th_follow){queue->key, s->confirmed, s->watcher, s->wants, queue->told});
    }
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
        orphan_all(queue);
    if (queue->subscriptions.head)
        return;
    if (queue->holds_game && !runtime->closed && th_queue_is_held(queue)) {
        queue->used_ms = runtime->context.time.now.steady_ms;
        th_enqueue(&runtime->idle, &queue->in_idle, queue);
        return;
    }
    th_queues_forget_id(queue);
    th_dequeue(&runtime->shards[th_shard_of(queue->key)].queues, &queue->in_shard);
    g_hash_table_remove(runtime->by_key, &queue->key);
    th_instance_free(queue->instance);
    g_free(queue);
}

void th_queues_add(th_game_queue *queue, th_step *step)
{
    step->is_queued = true;
    queue->waiting_for_disk += step->waits_for_disk;
    bind_subscription(queue, step);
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
