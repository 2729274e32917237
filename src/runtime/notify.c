/* Who is told what, and when. Text that several subscribers get is written once, and each is given
 * the same range of it. */
#include "base/buffer.h"
#include "base/hash.h"
#include "base/json.h"
#include "protocol/notifications.h"
#include "protocol/seats.h"
#include "protocol/state.h"
#include "runtime/worker.h"

/* The least time between two game.seats of one game. */
#define SEATS_INTERVAL_MS 250

/* Tells everybody what has been written since the batch's text had this length. */
static void broadcast(const th_instance *instance, size_t begin)
{
    if (instance->batch->text->len == begin)
        return;
    for (const GList *link = instance->subscriptions.head; link; link = link->next)
        th_batch_tell(instance->batch, link->data, th_batch_since(instance->batch, begin));
}

static int64_t viewer_of(const th_subscription *subscription)
{
    return subscription->player ? subscription->player : subscription->watcher;
}

/* Tells a range that has a list of seats, with the subscriber's own marked. */
static void tell_with_seats(const th_instance *instance, th_subscription *to, th_range range,
                            const GArray *places)
{
    th_batch *batch = instance->batch;
    size_t place = th_seat_place_of(places, instance->game, viewer_of(to));
    size_t begin = batch->text->len;

    if (place) {
        th_batch_tell(batch, to, (th_range){range.begin, place});
        th_put(batch->text, TH_YOURS);
        th_batch_tell(batch, to, th_batch_since(batch, begin));
        range.begin = place + strlen(TH_YOURS);
    }
    th_batch_tell(batch, to, range);
}

void th_notify_deadline(th_instance *instance, const char *reason)
{
    GString *text = instance->batch->text;
    size_t begin = text->len;

    th_write_turn_deadline(text, instance->record.id, instance->game, instance->now, reason);
    broadcast(instance, begin);
}

void th_notify_plain(th_instance *instance, const char *method)
{
    GString *text = instance->batch->text;
    size_t begin = text->len;

    th_notification_end(th_notification_begin(text, method, instance->record.id));
    broadcast(instance, begin);
}

void th_notify_text(th_instance *instance, const char *method, const char *key, const char *text)
{
    GString *out = instance->batch->text;
    size_t begin = out->len;

    th_json_append_text(
        th_notification_key(th_notification_begin(out, method, instance->record.id), key), text);
    th_notification_end(out);
    broadcast(instance, begin);
}

void th_notify_host(th_instance *instance)
{
    int64_t standings = th_game_roster(instance->game)->standings;
    int64_t before = instance->host;

    if (standings == instance->standings)
        return;
    instance->standings = standings;
    instance->host = th_game_host(instance->game);
    if (instance->host == before || th_game_is_over(instance->game))
        return;

    size_t begin = instance->batch->text->len;
    th_write_game_host(instance->batch->text, instance->record.id, instance->game,
                       th_host_name(&instance->record, instance->game));
    broadcast(instance, begin);
}

/* One outcome's game.events, on its way to each subscriber. */
typedef struct {
    th_batch *batch;
    const th_outcome *outcome;
    th_range start;      /* the notification up to its last public event */
    size_t first_event;  /* where in that the events begin */
    GHashTable *secrets; /* seat -> GArray of secret; NULL if there are none */
    th_views views;
    th_range common_view; /* from the end of the events to that of the common members; or empty */
} events_notice;

typedef struct {
    size_t place; /* where in the batch's text the public events before it end */
    const char *json;
} secret;

static void sort_event(events_notice *n, const th_event *event)
{
    GString *text = n->batch->text;
    secret own = {text->len, event->json};

    if (!event->audience) {
        th_put(th_put(text, text->len > n->first_event ? "," : ""), event->json);
        return;
    }
    if (!n->secrets)
        n->secrets = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    for (guint i = 0; i < event->audience->len; i++) {
        void *seat = GINT_TO_POINTER(g_array_index(event->audience, int, i));
        GArray *list = g_hash_table_lookup(n->secrets, seat);
        if (!list) {
            list = g_array_new(FALSE, FALSE, sizeof(secret));
            g_hash_table_insert(n->secrets, seat, list);
        }
        g_array_append_val(list, own);
    }
}

/* The start, with a seat's secrets put in among the public events. */
static void tell_with_secrets(const events_notice *n, th_subscription *to, const GArray *secrets)
{
    GString *text = n->batch->text;
    size_t told = n->start.begin;

    for (guint i = 0; i < secrets->len; i++) {
        const secret *own = &g_array_index(secrets, secret, i);
        bool leads = own->place == n->first_event;
        bool next_leads = i + 1 < secrets->len && own[1].place == n->first_event;
        size_t begin = text->len;
        th_batch_tell(n->batch, to, (th_range){told, own->place});
        th_put(th_put(text, leads ? "" : ","), own->json);
        th_put(text, leads && (next_leads || n->start.end > n->first_event) ? "," : "");
        th_batch_tell(n->batch, to, th_batch_since(n->batch, begin));
        told = own->place;
    }
    th_batch_tell(n->batch, to, (th_range){told, n->start.end});
}

static void tell_ending(events_notice *n, th_subscription *to, bool with_view)
{
    GString *text = n->batch->text;
    size_t begin = text->len;

    if (with_view && n->common_view.end == 0) {
        th_put_bytes(th_put(text, "],\"view\":{"), n->views.common->str, n->views.common->len);
        n->common_view = th_batch_since(n->batch, begin);
        begin = text->len;
    }
    if (with_view) {
        th_batch_tell(n->batch, to, n->common_view);
        th_views_write_own(&n->views, text);
    } else {
        g_string_append_c(text, ']');
    }
    th_notification_end(text);
    th_batch_tell(n->batch, to, th_batch_since(n->batch, begin));
}

static void tell_events(events_notice *n, th_subscription *to)
{
    const th_outcome *outcome = n->outcome;
    const GArray *secrets =
        n->secrets ? g_hash_table_lookup(n->secrets, GINT_TO_POINTER(to->seat)) : NULL;
    bool has_events = secrets || n->start.end > n->first_event;
    bool involved = has_events || (to->seat && to->seat == outcome->seat);
    bool redraw =
        outcome->redraw == TH_REDRAW_ALL || (outcome->redraw != TH_REDRAW_NONE && involved);
    uint64_t hash = redraw ? th_views_draw(&n->views, to->seat) : to->view_hash;

    if (!has_events && !outcome->ended && hash == to->view_hash)
        return;
    if (secrets)
        tell_with_secrets(n, to, secrets);
    else
        th_batch_tell(n->batch, to, n->start);
    tell_ending(n, to, hash != to->view_hash);
    to->view_hash = hash;
}

static void notify_events(th_instance *instance, const th_outcome *outcome)
{
    guint count = th_outcome_event_count(outcome);
    GString *text = instance->batch->text;
    events_notice n = {instance->batch, outcome, {text->len}, .views = {instance->game}};
    /* An order given in silence concerns one seat, however many follow the game. */
    const GQueue *concerned = count > 0 || outcome->redraw == TH_REDRAW_ALL
                                  ? &instance->subscriptions
                                  : &instance->by_seat[outcome->seat];

    if (count == 0 && outcome->redraw == TH_REDRAW_NONE)
        return;
    th_begin_game_events(text, instance->record.id, outcome->turn);
    n.first_event = text->len;
    for (guint i = 0; i < count; i++)
        sort_event(&n, &g_array_index(outcome->events, th_event, i));
    n.start.end = text->len;
    for (const GList *link = concerned->head; link; link = link->next)
        tell_events(&n, link->data);
    th_views_clear(&n.views);
    g_clear_pointer(&n.secrets, g_hash_table_unref);
}

/* Sends each view that has changed, with no input behind it. */
static void notify_views(th_instance *instance)
{
    instance->views_stale = false;
    notify_events(instance,
                  &(th_outcome){.turn = th_game_turn(instance->game), .redraw = TH_REDRAW_ALL});
}

static void notify_seats(th_instance *instance)
{
    size_t begin = instance->batch->text->len;

    if (th_game_roster(instance->game)->changed->len == 0)
        return;

    g_autoptr(GArray) places = th_seat_places_new();
    th_write_game_seats(instance->batch->text, instance->record.id, instance->game, places);

    th_range whole = th_batch_since(instance->batch, begin);
    for (const GList *link = instance->subscriptions.head; link; link = link->next)
        tell_with_seats(instance, link->data, whole, places);
}

static void tell_actions(th_instance *instance, th_subscription *to, bool even_if_same)
{
    GString *text = instance->batch->text;
    size_t begin = text->len;

    th_write_turn_actions(text, instance->record.id, instance->game, to->seat);

    uint64_t hash = th_hash_text(TH_HASH_START, text->str + begin);
    if (even_if_same || hash != to->actions_hash)
        th_batch_tell(instance->batch, to, th_batch_since(instance->batch, begin));
    to->actions_hash = hash;
}

static void notify_actions(th_instance *instance, const th_outcome *outcome)
{
    bool concerns_all = outcome->started || outcome->redraw == TH_REDRAW_ALL;
    const GQueue *concerned =
        concerns_all ? &instance->subscriptions : &instance->by_seat[outcome->seat];

    if (!instance->sends_actions || outcome->ended ||
        th_game_status(instance->game) != TH_RUNNING || th_game_turn(instance->game) == 0)
        return;
    for (const GList *link = concerned->head; link; link = link->next) {
        th_subscription *to = link->data;
        if (to->wants_actions && to->seat)
            tell_actions(instance, to,
                         to->seat == outcome->seat && outcome->redraw != TH_REDRAW_NONE);
    }
}

void th_notify_outcome(th_instance *instance, const th_outcome *outcome, const char *kept_as)
{
    GString *text = instance->batch->text;
    const char *id = instance->record.id;
    size_t begin = text->len;

    if (instance->subscriptions.length == 0) {
        th_game_forget_seat_changes(instance->game);
        return;
    }
    if (outcome->ended)
        th_write_turn_ended(text, id, outcome, instance->now);
    broadcast(instance, begin);
    notify_events(instance, outcome);
    if (outcome->redraw >= TH_REDRAW_SOON)
        instance->views_stale = outcome->redraw == TH_REDRAW_SOON;

    begin = text->len;
    if (outcome->started)
        th_write_turn_started(text, id, instance->game, instance->now);
    if (outcome->deadline)
        th_write_turn_deadline(text, id, instance->game, instance->now, outcome->deadline);
    if (outcome->proposals)
        th_write_game_proposals(text, id, instance->game, instance->now);
    if (outcome->over)
        th_write_game_over(text, id, instance->game, kept_as);
    broadcast(instance, begin);
    notify_actions(instance, outcome);
    /* Now, while the game still has the id that its players know. */
    if (outcome->over)
        notify_seats(instance);
}

int64_t th_notify_gathered(th_instance *instance)
{
    if (!instance->game || instance->subscriptions.length == 0 ||
        (!instance->views_stale && th_game_roster(instance->game)->changed->len == 0))
        return TH_NEVER;
    if (instance->now.steady_ms < instance->next_seats_ms)
        return instance->next_seats_ms;
    notify_seats(instance);
    if (instance->views_stale)
        notify_views(instance);
    instance->next_seats_ms = instance->now.steady_ms + SEATS_INTERVAL_MS;
    return TH_NEVER;
}

static void describe(th_instance *instance, json_t *more, GString *out, GArray *places)
{
    th_write_description(out, th_instance_record(instance), instance->game,
                         th_batch_now(instance->batch), more, places);
}

/* Returns whether anybody was sent one. */
static bool send_states(th_instance *instance, bool to_all)
{
    th_batch *batch = instance->batch;
    g_auto(th_views) views = {instance->game};
    g_autoptr(GArray) places = th_seat_places_new();
    th_range head = {batch->text->len};

    for (const GList *link = instance->subscriptions.head; link; link = link->next) {
        th_subscription *to = link->data;
        if (!to_all && !to->moved)
            continue;
        if (head.end == 0) {
            th_notification_begin(batch->text, "game.reset", instance->record.id);
            describe(instance, NULL, th_notification_key(batch->text, "state"), places);
            head.end = batch->text->len - 1;
        }
        /* The description's last brace is each subscriber's own, since the rest replaces it. */
        size_t begin = batch->text->len;
        to->view_hash = th_write_seat_and_view(th_put(batch->text, "}"), &views, to->seat);
        th_write_options(batch->text, instance->game, to->seat, to->wants_actions);
        th_write_roles(batch->text, th_instance_record(instance), instance->game, viewer_of(to));
        th_notification_end(batch->text);

        th_range own = th_batch_since(batch, begin);
        tell_with_seats(instance, to, head, places);
        th_batch_tell(batch, to, own);
    }
    return head.end > 0;
}

void th_notify_reset(th_instance *instance)
{
    instance->views_stale = false;
    send_states(instance, true);
}

void th_notify_moved(th_instance *instance)
{
    if (send_states(instance, false))
        notify_views(instance);
}

void th_instance_describe(th_instance *instance, json_t *more, GString *out)
{
    describe(instance, more, out, NULL);
}

void th_instance_write_state(th_instance *instance, const th_step *step, int seat, int64_t viewer,
                             GString *out)
{
    g_auto(th_views) views = {instance->game};
    g_autoptr(GArray) places = th_seat_places_new();

    describe(instance, NULL, out, places);

    size_t place = th_seat_place_of(places, instance->game, viewer);
    if (place)
        g_string_overwrite(out, place, TH_YOURS);
    th_write_roles(out, th_instance_record(instance), instance->game, viewer);

    uint64_t hash = th_write_seat_and_view(out, &views, seat);
    th_write_options(out, instance->game, seat, step->wants_actions);
    if (step->subscription && step->subscription->seat == seat)
        step->subscription->view_hash = hash;
}
