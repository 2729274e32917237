/* The loop's half of a subscription. The instance's half changes only by a step, so it changes in
 * order with the game; and a subscription is freed by a step, after all that it was to be told. */
#include "runtime/internal.h"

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
        th_subscription_free(a->subscription);
    g_free(a);
}

static void queue_alignment(th_subscription *subscription, int64_t player)
{
    alignment *a = g_new(alignment, 1);

    *a = (alignment){{align, .done = on_aligned, .needs = TH_NEEDS_NOTHING,
                      .arrived = th_runtime_now(subscription->queue->runtime)},
                     subscription,
                     player};
    th_queues_add(subscription->queue, &a->step);
}

void th_subscriptions_end(th_subscription *subscription)
{
    th_subscriptions_detach(subscription);
    queue_alignment(subscription, TH_NOBODY);
}

void th_subscriptions_confirm(th_step *step)
{
    th_subscription *subscription = g_steal_pointer(&step->subscription);

    if (!subscription || !subscription->subscriber)
        return;
    if (step->resubscribes && step->ok)
        subscription->confirmed = step->player;
    if (subscription->confirmed == TH_NOBODY)
        th_subscriptions_end(subscription);
    else if (step->resubscribes && !step->ok)
        queue_alignment(subscription, subscription->confirmed);
}

void th_subscriptions_end_all(th_game_queue *queue)
{
    while (queue->subscriptions.head)
        th_subscriptions_end(queue->subscriptions.head->data);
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
        th_subscriptions_end(g_tree_node_value(g_tree_node_first(subscriber->subscriptions)));
}
