/* What subscribers are told, and when. */
#include "base/json.h"
#include "host/note.h"

#define MAX_ROOMS_TOLD_AT_ONCE 512

static int64_t deadline_ms(const th_room *room)
{
    return th_alarm_wall_ms(th_clock_deadline(th_game_clock(room->game)), room->host->now);
}

void th_notify_deadline(th_room *room, const char *reason)
{
    GString *text = th_note_begin(room, "turn.deadline");

    th_note_number(text, "turn", th_game_turn(room->game));
    th_note_number(text, "deadline", deadline_ms(room));
    th_note_number(text, "left",
                   MAX(th_clock_left_ms(th_game_clock(room->game), room->host->now), 0));
    th_note_word(text, "reason", reason);
    th_note_broadcast(room, text);
}

static void notify_started(th_room *room)
{
    GString *text = th_note_begin(room, "turn.started");
    int active = th_game_active(room->game);

    th_note_number(text, "turn", th_game_turn(room->game));
    th_note_number(text, "began", th_game_clock(room->game)->began.wall_ms);
    th_note_number(text, "deadline", deadline_ms(room));
    th_note_number(text, "awaited", th_game_roster(room->game)->awaited);
    th_note_number(text, "active", active ? active : TH_NEVER);
    json_auto_t *clocks = th_game_seat_clocks(room->game, room->host->now);
    if (clocks)
        th_json_append(th_note_key(text, "clocks"), clocks);
    th_note_broadcast(room, text);
}

/* One outcome's events, sorted by who may see them. */
typedef struct {
    const th_outcome *outcome;
    GString *head;       /* the notification, up to its first event */
    GString *common;     /* the public events, each followed by a comma */
    GHashTable *secrets; /* seat -> GArray of secret; NULL if there are none */
    th_views *views;
    th_passage events, view; /* the public events without the last comma, and the common view */
} delivery;

typedef struct {
    size_t place; /* where it falls in the public events */
    const char *json;
} secret;

static void sort_event(delivery *d, const th_event *event)
{
    secret own = {d->common->len, event->json};

    if (!event->audience) {
        g_string_append_c(g_string_append(d->common, event->json), ',');
        return;
    }
    if (!d->secrets)
        d->secrets = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    for (guint i = 0; i < event->audience->len; i++) {
        void *seat = GINT_TO_POINTER(g_array_index(event->audience, int, i));
        GArray *list = g_hash_table_lookup(d->secrets, seat);
        if (!list) {
            list = g_array_new(FALSE, FALSE, sizeof(secret));
            g_hash_table_insert(d->secrets, seat, list);
        }
        g_array_append_val(list, own);
    }
}

static void write_with_secrets(const delivery *d, const GArray *secrets, GString *out)
{
    size_t written = 0;

    for (guint i = 0; i < secrets->len; i++) {
        const secret *own = &g_array_index(secrets, secret, i);
        g_string_append_len(out, d->common->str + written, (gssize)(own->place - written));
        g_string_append_c(g_string_append(out, own->json), ',');
        written = own->place;
    }
    g_string_append_len(out, d->common->str + written, (gssize)(d->common->len - written));
    g_string_truncate(out, out->len - 1);
}

static void deliver(delivery *d, th_subscription *subscription)
{
    const th_outcome *outcome = d->outcome;
    const GArray *secrets =
        d->secrets ? g_hash_table_lookup(d->secrets, GINT_TO_POINTER(subscription->seat)) : NULL;
    bool has_events = secrets || d->common->len > 0;
    bool involved = has_events || (subscription->seat && subscription->seat == outcome->seat);
    bool redraw =
        outcome->redraw == TH_REDRAW_ALL || (outcome->redraw != TH_REDRAW_NONE && involved);
    uint64_t hash = redraw ? th_views_draw(d->views, subscription->seat) : subscription->view_hash;

    if (!has_events && !outcome->ended && hash == subscription->view_hash)
        return;
    GString *out = th_note_outbox(subscription);
    g_string_append_len(out, d->head->str, (gssize)d->head->len);
    if (secrets)
        write_with_secrets(d, secrets, out);
    else
        th_note_passage(subscription, out, &d->events);
    g_string_append_c(out, ']');
    if (hash != subscription->view_hash) {
        d->view = (th_passage){d->views->common->str, d->views->common->len, d->view.bytes};
        th_note_passage(subscription, g_string_append_c(th_note_key(out, "view"), '{'), &d->view);
        th_views_end(d->views, out);
    }
    g_string_append(out, "}}\n");
    subscription->view_hash = hash;
}

static void notify_events(th_room *room, const th_outcome *outcome, th_views *views)
{
    if (outcome->events->len == 0 && outcome->redraw == TH_REDRAW_NONE)
        return;
    delivery d = {outcome, th_note_begin(room, "game.events"), g_string_new(NULL), NULL, views};
    /* An order given in silence concerns one seat, however many follow the game. */
    bool concerns_all = outcome->events->len > 0 || outcome->redraw == TH_REDRAW_ALL;
    const GQueue *concerned = concerns_all ? &room->subscriptions : &room->by_seat[outcome->seat];

    th_note_number(d.head, "turn", outcome->turn);
    g_string_append(d.head, ",\"events\":[");
    for (guint i = 0; i < outcome->events->len; i++)
        sort_event(&d, &g_array_index(outcome->events, th_event, i));
    d.events = (th_passage){d.common->str, d.common->len - (d.common->len > 0)};
    for (const GList *link = concerned->head; link; link = link->next)
        deliver(&d, link->data);
    g_bytes_unref(d.events.bytes);
    g_bytes_unref(d.view.bytes);
    g_string_free(d.head, TRUE);
    g_string_free(d.common, TRUE);
    g_clear_pointer(&d.secrets, g_hash_table_unref);
}

static bool has_untold(const th_room *room)
{
    return room->views_stale || th_game_roster(room->game)->changed->len > 0;
}

static void tell_seats(th_room *room)
{
    const th_roster *roster = th_game_roster(room->game);

    if (roster->changed->len == 0)
        return;

    GString *text = th_note_begin(room, "game.seats");
    th_note_number(text, "turn", th_game_turn(room->game));
    th_note_number(text, "finished", roster->finished);
    th_note_number(text, "awaited", roster->awaited);
    th_game_take_seat_changes(room->game, th_note_key(text, "seats"));
    th_note_broadcast(room, text);
}

/* Every view drawn afresh, with no input behind it. */
typedef struct {
    th_task task;
    th_views views;
    th_outcome outcome;
} redrawing;

static void draw_views(th_task *task)
{
    th_views_draw_ahead(&((redrawing *)task)->views, &((redrawing *)task)->outcome);
}

static void clear_redrawing(th_task *task)
{
    th_views_clear(&((redrawing *)task)->views);
    th_outcome_clear(&((redrawing *)task)->outcome);
}

static void redraw(th_room *room, void (*tell)(th_task *task))
{
    redrawing r = {{draw_views, tell, clear_redrawing, room},
                   {.game = room->game},
                   {.turn = th_game_turn(room->game),
                    .events = g_array_new(FALSE, FALSE, sizeof(th_event)),
                    .redraw = TH_REDRAW_ALL}};
    th_error unused;

    room->views_stale = false;
    if (room->subscriptions.length > 0 && th_room_is_heavy(room) && !room->host->stopped) {
        th_views_expect(&r.views, room);
        th_task_start(room, g_memdup2(&r, sizeof r), &unused);
    } else {
        tell(&r.task);
        clear_redrawing(&r.task);
    }
}

static void tell_views(th_task *task)
{
    notify_events(task->room, &((redrawing *)task)->outcome, &((redrawing *)task)->views);
    th_room_log_trace(task->room);
}

void th_notify_soon(th_room *room)
{
    if (has_untold(room) && !room->in_hushed.data)
        th_enqueue(&room->host->untold, &room->in_untold, room);
}

void th_notify_outcome(th_room *room, const th_outcome *outcome, th_views *views,
                       const char *kept_as)
{
    if (room->subscriptions.length == 0) {
        th_game_take_seat_changes(room->game, NULL);
        return;
    }
    if (outcome->ended) {
        GString *text = th_note_begin(room, "turn.ended");
        th_note_number(text, "turn", outcome->turn);
        th_note_number(text, "at", room->host->now.wall_ms);
        th_note_word(text, "reason", outcome->ended);
        th_note_broadcast(room, text);
    }
    notify_events(room, outcome, views);
    if (outcome->started)
        notify_started(room);
    if (outcome->deadline)
        th_notify_deadline(room, outcome->deadline);
    if (outcome->redraw >= TH_REDRAW_SOON)
        room->views_stale = outcome->redraw == TH_REDRAW_SOON;
    if (outcome->over) {
        GString *text = th_note_begin(room, "game.over");
        th_json_append(th_note_key(text, "winners"), th_game_winners(room->game));
        if (kept_as)
            th_note_word(text, "kept_as", kept_as);
        th_note_broadcast(room, text);
        /* Now, while the game still has the id that its players know. */
        tell_seats(room);
    }
    th_notify_soon(room);
}

void th_notify_coalesced(th_host *host)
{
    int64_t now_ms = host->now.steady_ms;

    while (host->hushed.head &&
           ((th_room *)host->hushed.head->data)->told_ms + COALESCE_MS <= now_ms) {
        th_room *room = host->hushed.head->data;
        th_dequeue(&host->hushed, &room->in_hushed);
        if (!room->task)
            th_notify_soon(room);
    }
    for (int told = 0; host->untold.head && told < MAX_ROOMS_TOLD_AT_ONCE; told++) {
        th_room *room = host->untold.head->data;
        th_dequeue(&host->untold, &room->in_untold);
        if (room->task)
            continue;
        tell_seats(room);
        if (room->views_stale)
            redraw(room, tell_views);
        room->told_ms = now_ms;
        th_enqueue(&host->hushed, &room->in_hushed, room);
    }
}

int64_t th_notify_next_ms(const th_host *host)
{
    if (host->untold.head)
        return host->now.steady_ms;
    return host->hushed.head ? ((th_room *)host->hushed.head->data)->told_ms + COALESCE_MS
                             : TH_NEVER;
}

void th_notify_cancel(th_room *room)
{
    th_dequeue(&room->host->untold, &room->in_untold);
    th_dequeue(&room->host->hushed, &room->in_hushed);
    room->views_stale = false;
}

void th_notify_halted(th_room *room)
{
    th_note_broadcast(room, th_note_begin(room, "game.halted"));
}

void th_notify_deleted(th_room *room)
{
    th_note_broadcast(room, th_note_begin(room, "game.deleted"));
}

static void send_states(th_task *task, bool to_all)
{
    th_room *room = task->room;

    g_autoptr(GString) head = th_note_key(th_note_begin(room, "game.reset"), "state");

    if (room->subscriptions.length > 0)
        th_room_describe(room, NULL, head);
    for (const GList *link = room->subscriptions.head; link; link = link->next) {
        th_subscription *subscription = link->data;
        if (!to_all && !subscription->moved)
            continue;
        GString *out = g_string_append(th_note_outbox(subscription), head->str);
        subscription->view_hash =
            th_views_end_state(&((redrawing *)task)->views, subscription->seat, out);
        g_string_append(out, "}}\n");
    }
}

static void tell_reset(th_task *task)
{
    send_states(task, true);
}

static void tell_moved(th_task *task)
{
    send_states(task, false);
    tell_views(task);
}

void th_notify_moved(th_room *room)
{
    bool any = false;

    for (const GList *link = room->subscriptions.head; link; link = link->next)
        any |= ((const th_subscription *)link->data)->moved;
    if (any)
        redraw(room, tell_moved);
}

void th_notify_reset(th_room *room)
{
    redraw(room, tell_reset);
}
