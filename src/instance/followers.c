/* Who follows an instance, and from which seat. A seat is online while anybody follows from it. */
#include "instance/internal.h"

static int seat_of(const th_instance *instance, int64_t player)
{
    const th_seat *seat =
        instance->game ? th_roster_find(th_game_roster(instance->game), player) : NULL;

    return seat ? seat->number : 0;
}

static void report_presence(th_instance *instance, int number)
{
    const th_seat *seat =
        instance->game ? th_roster_seat(th_game_roster(instance->game), number) : NULL;
    bool online = seat && instance->by_seat[number].length > 0;
    th_error unused;

    if (!seat || online == (bool)(seat->flags & TH_SEAT_ONLINE) ||
        instance->batch->context.stopping)
        return;
    if (!online && instance->now.steady_ms < instance->batch->tenure.settles_ms)
        instance->is_settling = true;
    else
        th_instance_apply(instance,
                          &(th_input){TH_INPUT_PRESENCE, th_instance_time_before_due(instance),
                                      number, .presence.on = online},
                          &unused);
}

void th_followers_reseat(th_instance *instance)
{
    instance->is_settling = false;
    for (GList *link = instance->subscriptions.head; link; link = link->next) {
        th_subscription *subscription = link->data;
        int seat = seat_of(instance, subscription->player);
        subscription->moved = seat != subscription->seat;
        th_subscription_move(instance, subscription, seat);
    }
    for (int seat = 1; instance->game && seat <= th_game_roster(instance->game)->player_seats;
         seat++)
        report_presence(instance, seat);
}

void th_followers_set(th_instance *instance, th_subscription *subscription, int64_t player)
{
    int before = subscription->seat;

    th_owner_check(&instance->owner);
    if (player == TH_NOBODY)
        th_dequeue(&instance->subscriptions, &subscription->in_instance);
    else
        th_enqueue(&instance->subscriptions, &subscription->in_instance, subscription);
    subscription->player = player;
    th_subscription_move(instance, subscription, seat_of(instance, player));
    report_presence(instance, before);
    report_presence(instance, subscription->seat);
}

void th_instance_follow(th_instance *instance, th_step *step, int64_t player)
{
    if (!step->subscription && player != TH_NOBODY)
        return;
    step->resubscribes = true;
    step->player = player;
    if (!step->subscription)
        return;
    step->subscription->wants = step->wants;
    th_shown_view_clear(&step->subscription->shown);
    instance->sends_actions |= step->wants.actions;
    instance->has_relays |= step->subscription->is_relayed;
    th_followers_set(instance, step->subscription, player);
}

void th_instance_watch(th_instance *instance, th_step *step, int64_t watcher)
{
    th_instance_follow(instance, step, 0);
    if (step->subscription)
        step->subscription->watcher = watcher;
}

bool th_instance_is_followed_by(const th_instance *instance, int64_t player)
{
    for (const GList *link = instance->subscriptions.head; player && link; link = link->next) {
        const th_subscription *subscription = link->data;
        if (subscription->player == player || subscription->watcher == player)
            return true;
    }
    return false;
}

void th_instance_evict(th_instance *instance, int64_t player)
{
    th_batch *batch = instance->batch;

    for (const GList *link = instance->subscriptions.head; player && link; link = link->next) {
        th_subscription *s = link->data;
        size_t begin = batch->text->len;

        if (s->player != player && s->watcher != player)
            continue;
        if (s->is_relayed)
            th_mark_write(batch->text, TH_MARK_ENDS, &(th_follow){instance->key});
        th_batch_tell(batch, s, th_batch_since(batch, begin));
        g_array_append_vals(batch->messages, &(th_message){TH_MESSAGE_END, .subscription = s}, 1);
    }
}

void th_subscription_free(th_subscription *subscription)
{
    th_shown_view_clear(&subscription->shown);
    g_free(subscription);
}
