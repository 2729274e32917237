/* The loop's half of a subscription. The instance's half changes only by a step, so it changes in
 * order with the game; and a subscription is freed by a step, after all that it was to be told. */
#include "runtime/loop.h"

/* Brings the instance's half into line with the loop's. */
typedef struct {
    th_step step;
    th_subscription *subscription;
    int64_t player;
} alignment;

static bool align(th_step *step, th_batch *batch)
{
    const alignment *a = (alignment *)step;

    th_followers_set(batch->instance, a->subscription, a->player);
    return true;
}

static void on_aligned(th_step *step)
{
    alignment *a = (alignment *)step;

    if (a->player == TH_NOBODY)
        g_free(a->subscription);
    g_free(a);
}

static void queue_alignment(th_subscription *subscription, int64_t player)
{
    alignment *a = g_new(alignment, 1);

    *a = (alignment){
        {align, .done = on_aligned, .key = subscription->queue->key, .needs = TH_NEEDS_NOTHING},
        subscription,
        player};
    th_runtime_submit(subscription->queue->runtime, &a->step);
}

static th_subscriber *detach(th_subscription *subscription)
{
    th_subscriber *subscriber = g_steal_pointer(&subscription->subscriber);

    g_tree_remove(subscriber->subscriptions, &subscription->queue->key);
    if (g_tree_nnodes(subscriber->subscriptions) == 0)
        g_clear_pointer(&subscriber->subscriptions, g_tree_unref);
    th_dequeue(&subscription->queue->subscriptions, &subscription->in_queue);
    return subscriber;
}

static void end(th_subscription *subscription)
{
    detach(subscription);
    queue_alignment(subscription, TH_NOBODY);
}

static int by_key(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

void th_subscriptions_bind(th_game_queue *queue, th_step *step)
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

void th_subscriptions_confirm(th_step *step)
{
    th_subscription *subscription = g_steal_pointer(&step->subscription);

    if (!subscription || !subscription->subscriber)
        return;
    if (step->resubscribes && step->ok)
        subscription->confirmed = step->player;
    if (subscription->confirmed == TH_NOBODY)
        end(subscription);
    else if (step->resubscribes && !step->ok)
        queue_alignment(subscription, subscription->confirmed);
}

void th_subscriptions_end_all(th_game_queue *queue)
{
    while (queue->subscriptions.head)
        end(queue->subscriptions.head->data);
}

void th_subscriptions_orphan_all(th_game_queue *queue)
{
    for (th_subscription *s; (s = th_queue_first(&queue->subscriptions)); g_free(s)) {
        th_subscriber *subscriber = detach(s);
        subscriber->orphan(subscriber, &(th_follow){queue->key, s->confirmed, s->watcher,
                                                    s->wants_actions, queue->told});
    }
}

int th_subscriber_count(const th_subscriber *subscriber)
{
    return subscriber->subscriptions ? g_tree_nnodes(subscriber->subscriptions) : 0;
}

bool th_subscriber_follows(const th_subscriber *subscriber, int64_t key)
{
    return subscriber->subscriptions && g_tree_lookup(subscriber->subscriptions, &key);
}

void th_subscriber_clear(th_subscriber *subscriber)
{
    while (subscriber->subscriptions)
        end(g_tree_node_value(g_tree_node_first(subscriber->subscriptions)));
}
