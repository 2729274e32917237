/* Followers whose game has moved: the marks that say how far they have been told, and what they are
 * told when they find the game again. */
#include "base/buffer.h"
#include "base/json.h"
#include "instance/history.h"
#include "instance/internal.h"
#include "protocol/notifications.h"
#include "protocol/state.h"

th_position th_instance_position(const th_instance *instance)
{
    const th_progress *progress = &instance->record.progress;
    th_position position = {progress->seq, progress->turn, progress->inputs,
                            th_alarm_wall_ms(progress->deadline, instance->now),
                            instance->record.status};

    g_strlcpy(position.id, instance->record.id ? instance->record.id : "", sizeof position.id);
    return position;
}

static th_range write_mark(const th_instance *instance, th_mark mark, th_follow follow)
{
    size_t begin = instance->batch->text->len;

    follow.key = instance->key;
    follow.told = th_instance_position(instance);
    th_mark_write(instance->batch->text, mark, &follow);
    return th_batch_since(instance->batch, begin);
}

/* The inputs are left out: a silent order is no reason to write to every follower. */
static bool has_moved(const th_position *a, const th_position *b)
{
    return a->seq != b->seq || a->turn != b->turn || a->deadline_ms != b->deadline_ms ||
           a->status != b->status || strcmp(a->id, b->id) != 0;
}

void th_rejoin_mark(th_instance *instance, const th_step *step)
{
    th_subscription *own = step->subscription;

    if (!instance->has_relays || !instance->has_record)
        return;
    if (own && own->is_relayed && step->resubscribes && step->ok && step->player != TH_NOBODY)
        th_batch_tell(instance->batch, own,
                      write_mark(instance, TH_MARK_FOLLOWS,
                                 (th_follow){0, step->player, own->watcher, own->wants}));

    th_position now = th_instance_position(instance);
    if (!has_moved(&now, &instance->marked))
        return;
    instance->marked = now;

    th_range mark =
        write_mark(instance, instance->record.id ? TH_MARK_MOVES : TH_MARK_ENDS, (th_follow){0});
    for (const GList *link = instance->subscriptions.head; link; link = link->next) {
        if (((th_subscription *)link->data)->is_relayed)
            th_batch_tell(instance->batch, link->data, mark);
    }
}

/* The missed events, as one game.events for each turn. The last has the view. */
static void write_events(th_instance *instance, const th_position *told, int seat, int hearer,
                         GString *out)
{
    g_auto(th_views) views = {instance->game, &instance->batch->namer};
    int64_t turn = -1;
    g_autoptr(GArray) events = th_history_since(instance, told->seq, hearer);

    for (guint i = 0; i < events->len; i++) {
        const th_past_event *event = &g_array_index(events, th_past_event, i);

        if (turn >= 0)
            th_put(out, turn == event->header.turn ? "," : "]}}\n");
        if (turn != event->header.turn)
            th_begin_game_events(out, told->id, turn = event->header.turn);
        th_put(out, event->body);
    }
    if (turn < 0)
        return;
    th_views_draw(&views, seat);
    th_views_write_own(&views, th_put(th_put(out, "],\"view\":{"), views.common->str));
    th_notification_end(out);
}

static void write_turn(th_instance *instance, const th_follow *follow, int seat, GString *out)
{
    const th_position *told = &follow->told;
    th_position now = th_instance_position(instance);
    bool is_new = now.turn > told->turn;

    if (now.status == TH_OVER && told->status != TH_OVER)
        th_write_game_over(out, told->id, instance->game,
                           strcmp(now.id, told->id) != 0 ? now.id : NULL);
    if (now.status != TH_RUNNING)
        return;
    if (is_new)
        th_write_turn_started(out, now.id, instance->game, instance->now, seat);
    else if (now.deadline_ms != told->deadline_ms)
        th_write_turn_deadline(out, now.id, instance->game, instance->now, "restart");
    if (is_new && seat && follow->wants.actions)
        th_write_turn_actions(out, now.id, instance->game, seat);
}

static void write_missed(th_instance *instance, const th_follow *follow, GString *out)
{
    const th_seat *found = th_roster_find(th_game_roster(instance->game), follow->player);
    int seat = found ? found->number : 0;

    write_events(instance, &follow->told, seat, th_hearer(instance->game, seat, follow->watcher),
                 out);
    write_turn(instance, follow, seat, out);
    th_notification_key(th_notification_begin(out, "game.reset", instance->record.id), "state");
    th_instance_write_state(instance, &(th_step){.wants = follow->wants}, seat,
                            follow->player ? follow->player : follow->watcher, out);
    th_notification_end(out);
}

void th_instance_rejoin(th_instance *instance, th_step *step, const th_follow *follow)
{
    GString *text = instance->batch->text;
    g_autoptr(GString) missed = g_string_new(NULL);
    th_subscription *own = step->subscription;

    if (!own)
        return;
    th_progress_append(instance);
    if (!step->is_following && instance->game &&
        instance->record.progress.inputs != follow->told.inputs)
        write_missed(instance, follow, missed);
    if (!instance->game && follow->told.status != TH_HALTED)
        th_notification_end(th_notification_begin(missed, "game.halted", instance->record.id));

    size_t begin = text->len;
    th_put_bytes(text, missed->str, missed->len);
    th_batch_tell(instance->batch, own, th_batch_named_since(instance->batch, begin));
    step->wants = follow->wants;
    th_instance_follow(instance, step, follow->player);
    own->watcher = follow->watcher;
}
