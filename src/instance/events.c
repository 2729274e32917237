/* game.events, in which each subscriber gets the events that they may see, and their view. What
 * several of them get is written once, and each is given the same range of it. */
#include "base/buffer.h"
#include "base/json_patch.h"
#include "instance/internal.h"
#include "protocol/notifications.h"
#include "protocol/state.h"

/* One outcome's game.events, on its way to each subscriber. */
typedef struct {
    th_batch *batch;
    const th_outcome *outcome;
    th_range start;      /* the notification up to its last public event */
    size_t first_event;  /* where in that the events begin */
    GHashTable *secrets; /* seat -> GArray of secret; NULL if there are none */
    th_views views;

    /* What was last written for the common members of a view, and what it was made from. */
    th_range common_view; /* from the end of the events */
    const GString *viewed;
    th_range common_patch[TH_PATCH_PASSES];
    GBytes *patched_from;
    const GString *patched_to;
} events_notice;

typedef struct {
    size_t place; /* where in the batch's text the public events before it end */
    const char *json;
    int64_t seq; /* to show, or 0 for the one that it has */
} secret;

static void sort_event(events_notice *n, const th_event *event)
{
    GString *text = n->batch->text;
    secret own = {text->len, event->json};

    if (!event->audience) {
        th_put(th_put(text, text->len > n->first_event ? "," : ""), event->json);
        th_batch_named_since(n->batch, own.place);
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
        own.seq = event->seqs ? event->seqs[i] : 0;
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
        th_put(text, leads ? "" : ",");
        if (own->seq)
            th_event_write(text, own->json, own->seq);
        else
            th_put(text, own->json);
        th_put(text, leads && (next_leads || n->start.end > n->first_event) ? "," : "");
        th_batch_tell(n->batch, to, th_batch_named_since(n->batch, begin));
        told = own->place;
    }
    th_batch_tell(n->batch, to, (th_range){told, n->start.end});
}

static void tell_text(const events_notice *n, th_subscription *to, const char *text)
{
    size_t begin = n->batch->text->len;

    th_put(n->batch->text, text);
    th_batch_tell(n->batch, to, th_batch_since(n->batch, begin));
}

static void tell_view(events_notice *n, th_subscription *to)
{
    GString *text = n->batch->text;
    size_t begin = text->len;

    if (n->viewed != n->views.common) {
        n->viewed = n->views.common;
        th_put_bytes(th_put(text, "],\"view\":{"), n->views.common->str, n->views.common->len);
        n->common_view = th_batch_since(n->batch, begin);
        begin = text->len;
    }
    th_batch_tell(n->batch, to, n->common_view);
    th_views_write_own(&n->views, text);
    th_notification_end(text);
    th_batch_tell(n->batch, to, th_batch_since(n->batch, begin));
}

static th_range write_patch(th_batch *batch, GBytes *before, const GString *after,
                            th_patch_pass pass)
{
    size_t begin = batch->text->len;
    size_t size;
    const char *bytes = g_bytes_get_data(before, &size);

    th_json_patch_members(batch->text, bytes ? bytes : "", size, after->str, after->len, pass);
    return th_batch_since(batch, begin);
}

/* False if the view is no longer than the patch. All removals come first, since a key may have
 * moved between the common members and the seat's own. */
static bool tell_patch(events_notice *n, th_subscription *to)
{
    th_range parts[2 * TH_PATCH_PASSES];
    size_t length = 0;

    for (size_t pass = 0; pass < TH_PATCH_PASSES; pass++) {
        if (n->patched_from != to->shown.common || n->patched_to != n->views.common)
            n->common_patch[pass] = write_patch(n->batch, to->shown.common, n->views.common, pass);
        parts[2 * pass] = n->common_patch[pass];
        parts[2 * pass + 1] = write_patch(n->batch, to->shown.own, n->views.own, pass);
    }
    g_bytes_unref(n->patched_from);
    n->patched_from = g_bytes_ref(to->shown.common);
    n->patched_to = n->views.common;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        size_t size = parts[i].end - parts[i].begin;

        /* Each operation has a comma before it. */
        parts[i].begin += length == 0 && size > 0;
        length += size;
    }
    if (length >= n->views.common->len + n->views.own->len)
        return false;
    tell_text(n, to, "],\"patch\":[");
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        th_batch_tell(n->batch, to, parts[i]);
    tell_text(n, to, "]}}\n");
    return true;
}

static void tell_ending(events_notice *n, th_subscription *to, bool with_view)
{
    if (!with_view)
        tell_text(n, to, "]}}\n");
    else if (!to->shown.common || !tell_patch(n, to))
        tell_view(n, to);
    if (with_view && to->wants.patches)
        th_views_keep(&n->views, &to->shown);
}

static void tell_events(events_notice *n, th_subscription *to)
{
    const th_outcome *outcome = n->outcome;
    const GArray *secrets =
        n->secrets
            ? g_hash_table_lookup(n->secrets,
                                  GINT_TO_POINTER(th_hearer(n->views.game, to->seat, to->watcher)))
            : NULL;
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
    tell_ending(n, to, redraw && hash != to->view_hash);
    to->view_hash = hash;
}

void th_notify_events(th_instance *instance, const th_outcome *outcome)
{
    guint count = th_outcome_event_count(outcome);
    GString *text = instance->batch->text;
    events_notice n = {
        instance->batch, outcome, {text->len}, .views = {instance->game, &instance->batch->namer}};
    /* An order given in silence concerns one seat, however many follow the game. */
    const GQueue *concerned = count > 0 || outcome->redraw == TH_REDRAW_ALL
                                  ? &instance->subscriptions
                                  : &instance->by_seat[outcome->seat];

    if (count == 0 && outcome->redraw == TH_REDRAW_NONE)
        return;
    th_begin_game_events(text, instance->record.id, outcome->turn);
    n.first_event = text->len;
    for (guint i = 0; i < count; i++)
        sort_event(&n, th_outcome_event(outcome, i));
    n.start.end = text->len;
    for (const GList *link = concerned->head; link; link = link->next)
        tell_events(&n, link->data);
    th_views_clear(&n.views);
    g_bytes_unref(n.patched_from);
    g_clear_pointer(&n.secrets, g_hash_table_unref);
}

void th_subscription_move(th_instance *instance, th_subscription *subscription, int seat)
{
    if (subscription->seat)
        th_dequeue(&instance->by_seat[subscription->seat], &subscription->in_seat);
    subscription->seat = seat;
    if (seat)
        th_enqueue(&instance->by_seat[seat], &subscription->in_seat, subscription);
}
