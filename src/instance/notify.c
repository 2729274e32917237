/* Who is told what, and when. Text that several subscribers get is written once, and each is given
 * the same range of it. */
#include "base/buffer.h"
#include "base/hash.h"
#include "base/json.h"
#include "game/traits.h"
#include "instance/internal.h"
#include "protocol/notifications.h"
#include "protocol/state.h"

/* The least time between two game.seats of one game. */
#define SEATS_INTERVAL_MS 250

/* Tells everybody what has been written since the batch's text had this length. */
static void broadcast(const th_instance *instance, size_t begin)
{
    th_range range = th_batch_named_since(instance->batch, begin);

    for (const GList *link = instance->subscriptions.head; link && range.end > begin;
         link = link->next)
        th_batch_tell(instance->batch, link->data, range);
}

static int64_t viewer_of(const th_subscription *subscription)
{
    return subscription->player ? subscription->player : subscription->watcher;
}

/* Tells a range that has a list of seats, with the subscriber's own marked. */
static void tell_with_seats(const th_instance *instance, th_subscription *to, th_range range,
                            const th_seat_places *places)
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

void th_notify_value(th_instance *instance, const char *method, const char *key, json_t *value)
{
    GString *out = instance->batch->text;
    size_t begin = out->len;

    th_json_append(
        th_notification_key(th_notification_begin(out, method, instance->record.id), key), value);
    json_decref(value);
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
    th_write_game_host(instance->batch->text, &instance->record, instance->game);
    broadcast(instance, begin);
}

/* Sends each view that has changed, with no input behind it. */
static void notify_views(th_instance *instance)
{
    instance->views_stale = false;
    th_notify_events(instance,
                     &(th_outcome){.turn = th_game_turn(instance->game), .redraw = TH_REDRAW_ALL});
}

/* The subscriber's seat, if they are shown more of a secret turn than everybody is; or 0. */
static int insider(const th_instance *instance, const th_subscription *to)
{
    return instance->game && th_game_is_secret_turn(instance->game) &&
                   th_game_awaiting(instance->game, to->seat).awaited
               ? to->seat
               : 0;
}

static void tell_own_seats(th_instance *instance, th_subscription *to, const GArray *numbers)
{
    th_batch *batch = instance->batch;
    size_t begin = batch->text->len;
    g_auto(th_seat_places) places = {&batch->namer, begin, .viewer = to->seat};

    th_write_game_seats(batch->text, instance->record.id, instance->game, numbers, &places);
    tell_with_seats(instance, to, th_batch_since(batch, begin), &places);
}

/* Each is told when a secret turn begins, and when their own part in it changes. */
static void notify_secret_turn(th_instance *instance, const th_outcome *outcome)
{
    GString *text = instance->batch->text;

    for (const GList *link = instance->subscriptions.head; link; link = link->next) {
        th_subscription *to = link->data;
        bool is_pending = th_game_is_turn_of(instance->game, to->seat);
        size_t begin = text->len;

        if (outcome->started) {
            th_write_turn_started(text, instance->record.id, instance->game, instance->now,
                                  to->seat);
            th_batch_tell(instance->batch, to, th_batch_since(instance->batch, begin));
        }
        if (outcome->started ? is_pending : is_pending != to->was_pending)
            tell_own_seats(instance, to, &(GArray){(char *)&to->seat, 1});
        to->was_pending = is_pending;
    }
}

/* Returns their hash. out may be given a game.channels. */
static uint64_t write_channels(th_instance *instance, int seat, GString *out)
{
    json_auto_t *channels = th_game_channels(instance->game, seat);
    size_t begin = out->len;

    th_notification_begin(out, "game.channels", instance->record.id);
    th_json_append(th_notification_key(out, "channels"), channels);
    th_notification_end(out);
    return th_hash_text(TH_HASH_START, out->str + begin);
}

static bool has_channels(const th_instance *instance, const th_subscription *to)
{
    return to->seat && instance->game && th_game_traits(instance->game)->has_channels;
}

static void notify_channels(th_instance *instance)
{
    GString *text = instance->batch->text;

    for (const GList *link = instance->subscriptions.head; link; link = link->next) {
        th_subscription *to = link->data;
        size_t begin = text->len;
        uint64_t hash = has_channels(instance, to) ? write_channels(instance, to->seat, text) : 0;

        if (hash && hash != to->channels_hash)
            th_batch_tell(instance->batch, to, th_batch_since(instance->batch, begin));
        else
            g_string_truncate(text, begin);
        to->channels_hash = hash;
    }
}

/* For a subscriber who is sent the state, so that they are told only of changes to it. */
static void note_state(th_instance *instance, th_subscription *to)
{
    g_autoptr(GString) unsent = has_channels(instance, to) ? g_string_new(NULL) : NULL;

    to->channels_hash = unsent ? write_channels(instance, to->seat, unsent) : 0;
    to->was_pending = instance->game && th_game_is_turn_of(instance->game, to->seat);
}

static void notify_seats(th_instance *instance)
{
    th_batch *batch = instance->batch;
    size_t begin = batch->text->len;
    g_auto(th_seat_places) places = {&batch->namer, begin};
    const GArray *changed = th_game_roster(instance->game)->changed;

    if (changed->len == 0)
        return;
    th_write_game_seats(batch->text, instance->record.id, instance->game, changed, &places);

    th_range whole = th_batch_since(batch, begin);
    for (const GList *link = instance->subscriptions.head; link; link = link->next) {
        if (insider(instance, link->data))
            tell_own_seats(instance, link->data, changed);
        else
            tell_with_seats(instance, link->data, whole, &places);
    }
    th_game_forget_seat_changes(instance->game);
}

static void tell_actions(th_instance *instance, th_subscription *to, bool even_if_same)
{
    GString *text = instance->batch->text;
    size_t begin = text->len;

    th_write_turn_actions(text, instance->record.id, instance->game, to->seat);

    th_range range = th_batch_named_since(instance->batch, begin);
    uint64_t hash = th_hash_text(TH_HASH_START, text->str + begin);
    if (even_if_same || hash != to->actions_hash)
        th_batch_tell(instance->batch, to, range);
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
        if (to->wants.actions && to->seat)
            tell_actions(instance, to,
                         to->seat == outcome->seat && outcome->redraw != TH_REDRAW_NONE);
    }
}

static void follow_players(th_instance *instance)
{
    for (const GList *link = instance->subscriptions.head; link; link = link->next) {
        th_subscription *one = link->data;
        const th_seat *seat = th_roster_find(th_game_roster(instance->game), one->player);
        th_subscription_move(instance, one, seat ? seat->number : 0);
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
    if (outcome->reseated)
        follow_players(instance);
    if (outcome->ended)
        th_write_turn_ended(text, id, outcome, instance->now);
    broadcast(instance, begin);
    th_notify_events(instance, outcome);
    if (outcome->redraw >= TH_REDRAW_SOON)
        instance->views_stale = outcome->redraw == TH_REDRAW_SOON;
    if (outcome->reseated)
        th_notify_reset(instance);
    if (th_game_traits(instance->game)->has_channels && (outcome->redraw || outcome->started))
        notify_channels(instance);
    if (th_game_is_secret_turn(instance->game) && !outcome->ended && th_game_turn(instance->game))
        notify_secret_turn(instance, outcome);

    begin = text->len;
    if (outcome->started && !th_game_is_secret_turn(instance->game))
        th_write_turn_started(text, id, instance->game, instance->now, 0);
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
    if (outcome->over && th_game_has_spectators_chat(instance->game))
        th_notify_reset(instance);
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

static void describe(th_instance *instance, json_t *more, GString *out, th_seat_places *places)
{
    th_write_description(out, th_instance_record(instance), instance->game,
                         th_batch_now(instance->batch), more, places);
}

/* Returns whether anybody was sent one. */
static bool send_states(th_instance *instance, bool to_all)
{
    th_batch *batch = instance->batch;
    g_auto(th_views) views = {instance->game, &instance->batch->namer};
    th_range head = {batch->text->len};
    g_auto(th_seat_places) places = {&batch->namer, head.begin};

    for (const GList *link = instance->subscriptions.head; link; link = link->next) {
        th_subscription *to = link->data;
        if (!to_all && !to->moved)
            continue;
        if (head.end == 0 || places.viewer != insider(instance, to)) {
            th_seat_places_clear(&places);
            places.named = head.begin = batch->text->len;
            places.viewer = insider(instance, to);
            th_notification_begin(batch->text, "game.reset", instance->record.id);
            describe(instance, NULL, th_notification_key(batch->text, "state"), &places);
            head.end = th_batch_named_since(batch, head.begin).end - 1;
        }
        /* The description's last brace is each subscriber's own, since the rest replaces it. */
        size_t begin = batch->text->len;
        to->view_hash = th_write_seat_and_view(th_put(batch->text, "}"), &views, to->seat);
        th_write_options(batch->text, instance->game, to->seat, to->wants.actions);
        th_write_roles(batch->text, &instance->record, instance->game, to->seat, viewer_of(to));
        th_notification_end(batch->text);
        note_state(instance, to);

        th_range own = th_batch_named_since(batch, begin);
        tell_with_seats(instance, to, head, &places);
        th_batch_tell(batch, to, own);
        if (to->wants.patches)
            th_views_keep(&views, &to->shown);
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
    json_t *members = json_pack(
        "{sI}", "seq", (json_int_t)th_record_seq_for(&instance->record, instance->game, 0));

    json_object_update_new(members, more);
    describe(instance, members, out, NULL);
}

void th_instance_write_state(th_instance *instance, const th_step *step, int seat, int64_t viewer,
                             GString *out)
{
    g_auto(th_views) views = {instance->game, &instance->batch->namer};
    g_auto(th_seat_places) places = {&instance->batch->namer, out->len, .viewer = seat};

    describe(instance, NULL, out, &places);

    size_t place = th_seat_place_of(&places, instance->game, viewer);
    if (place)
        g_string_overwrite(out, place, TH_YOURS);
    th_write_roles(out, &instance->record, instance->game, seat, viewer);

    uint64_t hash = th_write_seat_and_view(out, &views, seat);
    th_write_options(out, instance->game, seat, step->wants.actions);
    th_subscription *own = step->subscription;
    if (!own || own->seat != seat)
        return;
    /* A client that has only asked for the state need not take its view as the base for a patch. */
    if (step->resubscribes && own->wants.patches)
        th_views_keep(&views, &own->shown);
    else if (hash != own->view_hash)
        th_shown_view_clear(&own->shown);
    own->view_hash = hash;
    if (step->resubscribes)
        note_state(instance, own);
}

void th_instance_reset_followers(th_instance *instance)
{
    if (instance->game)
        th_notify_reset(instance);
}
