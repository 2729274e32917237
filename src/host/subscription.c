/* Who follows a room, and from which seat. A seat is online while anybody follows from it. */
#include "host/internal.h"

static void move_to(th_subscription *subscription, int seat)
{
    th_room *room = subscription->room;

    if (subscription->seat)
        th_dequeue(&room->by_seat[subscription->seat], &subscription->in_seat);
    subscription->seat = seat;
    if (seat)
        th_enqueue(&room->by_seat[seat], &subscription->in_seat, subscription);
}

static int seat_of(const th_room *room, int64_t player)
{
    const th_seat *seat =
        room->game && !room->task ? th_roster_find(th_game_roster(room->game), player) : NULL;

    return seat ? seat->number : 0;
}

/* Presence never has to wait, since it is no order: if something is due, it comes just before. */
static void report_presence(th_room *room, int number)
{
    room->unseated |= room->task != NULL;
    if (!room->game || room->task || room->host->stopped)
        return;

    const th_seat *seat = th_roster_seat(th_game_roster(room->game), number);
    bool online = seat && room->by_seat[number].length > 0;
    th_input input;
    th_error error;
    if (!seat || online == (bool)(seat->flags & TH_SEAT_ONLINE))
        return;
    th_time now = room->serving ? room->as_of : th_host_now(room->host);
    if (now.steady_ms < th_game_now(room->game).steady_ms || th_game_due(room->game, now, &input))
        now = th_game_now(room->game);
    th_room_apply(room, &(th_input){TH_INPUT_PRESENCE, now, number, .on = online}, &error);
}

void th_room_reseat(th_room *room)
{
    room->unseated = false;
    for (GList *link = room->subscriptions.head; link; link = link->next) {
        th_subscription *subscription = link->data;
        int seat = seat_of(room, subscription->player);
        subscription->moved = seat != subscription->seat;
        move_to(subscription, seat);
    }
    for (int seat = 1; seat <= th_game_roster(room->game)->player_seats; seat++)
        report_presence(room, seat);
}

void th_subscription_set_player(th_subscription *subscription, int64_t player)
{
    th_room *room = subscription->room;
    int before = subscription->seat;

    subscription->player = player;
    move_to(subscription, seat_of(room, player));
    report_presence(room, before);
    report_presence(room, subscription->seat);
}

th_subscription *th_subscribe(th_host *host, int64_t key, th_subscriber subscriber, int64_t player)
{
    th_subscription *subscription = g_new0(th_subscription, 1);
    th_room *room = th_room_shell(host, key);

    subscription->room = room;
    subscription->subscriber = subscriber;
    th_enqueue(&room->subscriptions, &subscription->in_room, subscription);
    th_room_touch(room);
    th_subscription_set_player(subscription, player);
    return subscription;
}

void th_subscription_end(th_subscription *subscription)
{
    th_room *room = subscription->room;

    th_dequeue(&room->subscriptions, &subscription->in_room);
    th_subscription_set_player(subscription, 0);
    th_room_touch(room);
    g_free(subscription);
}

int64_t th_subscription_player(const th_subscription *subscription)
{
    return subscription->player;
}

void th_subscription_saw(th_subscription *subscription, int seat, uint64_t view_hash)
{
    if (subscription->seat == seat)
        subscription->view_hash = view_hash;
}
