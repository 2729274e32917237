/* The way of an input through an instance: applied, journalled, told and logged. */
#include "base/duration.h"
#include "base/hash.h"
#include "base/json.h"
#include "instance/internal.h"
#include "instance/journal.h"
#include "store/chat.h"
#include "store/profiles.h"

/* An input that has been applied. */
typedef struct {
    th_input input;
    th_outcome outcome;
    int64_t took_us;
} applied;

/* To monitors. */
static void report(th_instance *instance, const applied *a, int64_t late_us)
{
    instance->batch->ends_turn |= a->outcome.ended != NULL;
    if (a->outcome.ended)
        th_batch_measure(instance->batch, TH_MESSAGE_EOT, a->took_us);
    if (g_strcmp0(a->outcome.ended, "deadline") == 0 && !instance->batch->rests_until_ms)
        th_batch_measure(instance->batch, TH_MESSAGE_LATENESS, late_us);
    if (a->outcome.unsearched == 0)
        return;
    th_batch_measure(instance->batch, TH_MESSAGE_FALLBACK, a->outcome.unsearched);
    th_instance_log(instance, TH_WARNING,
                    "turn %" G_GINT64_FORMAT ": the plain bot moved, since %s", a->outcome.turn,
                    a->input.type == TH_INPUT_BOT ? "the search found no move"
                                                  : "the turn could not wait for the search");
}

/* The journal has the event without its text. The whole of it is stored apart, and is what is told.
 */
static void add_line(th_instance *instance, th_event *event)
{
    json_auto_t *whole = json_loads(event->json, 0, NULL);

    json_object_set_new(whole, "text", json_string(g_steal_pointer(&instance->line.text)));
    g_free(event->json);
    event->json = th_json_text(whole);
    /* Its author can export it, and is the first of its audience. */
    if (event->seqs)
        json_object_set_new(whole, "seq", json_integer(event->seqs[0]));

    g_autofree char *own = th_json_text(whole);
    th_db_put_chat(th_append_db(instance->append),
                   &(th_chat_line){instance->key, event->header.seq, instance->line.author, own});
}

static void journal(th_instance *instance, const applied *a, bool was_over)
{
    th_progress *progress = &instance->record.progress;
    int64_t lines = 1 + th_outcome_event_count(&a->outcome);

    th_journal_add_input(instance->append, ++progress->inputs, &a->input, &a->outcome);
    if (instance->line.text && a->outcome.events)
        add_line(instance, th_outcome_event(&a->outcome, 0));
    progress->turn = th_game_turn(instance->game);
    progress->seq = th_game_seq(instance->game);
    progress->spaced_seq = th_game_spaced_seq(instance->game);
    if (a->outcome.over || (!was_over && a->outcome.seat))
        progress->touched_ms = a->input.at.wall_ms;
    instance->changed = true;
    instance->unsaved += lines;
    progress->unmarked += lines;
    instance->needs_snapshot |= th_game_needs_snapshot(instance->game);
    instance->unsaved_us += a->took_us;
}

/* Applies and journals the input. False if it is refused, or the rules fail. */
static bool play(th_instance *instance, applied *a, th_error *error)
{
    const th_timebase *time = &instance->batch->context.time;
    th_game *game = th_instance_game(instance);
    th_clocks began = th_timebase_extrapolate(time);
    int64_t deadline_ms =
        a->input.type == TH_INPUT_TICK
            ? th_alarm_wall_ms(th_clock_deadline(th_game_clock(game)), a->input.at)
            : TH_NEVER;
    bool was_over = th_game_is_over(game);

    a->input.number = instance->record.progress.inputs + 1;

    bool accepted = th_game_apply(game, &a->input, &a->outcome, error);

    a->took_us = th_timebase_extrapolate(time).monotonic_us - began.monotonic_us;
    th_instance_log_trace(instance);
    if (accepted && !a->outcome.unchanged) {
        journal(instance, a, was_over);
        report(instance, a, deadline_ms == TH_NEVER ? 0 : began.wall_us - deadline_ms * 1000);
    }
    return accepted;
}

static void tell(th_instance *instance, const applied *a)
{
    th_succession succession = a->outcome.over ? th_succession_plan(instance) : (th_succession){0};

    th_outbox_add_outcome(instance, &a->outcome, succession.kept_as);
    th_notify_outcome(instance, &a->outcome, succession.kept_as);
    th_notify_host(instance);
    if (a->outcome.over && th_game_was_aborted(instance->game))
        th_progress_append_abort(instance);
    th_instance_log_outcome(instance, &a->input, &a->outcome, a->took_us);
    if (succession.entry)
        instance->owed.succession = succession;
}

/* An action that ends its turn is told with the EOT, so that the views are drawn only once. */
static void tell_with_eot(th_instance *instance, applied *action)
{
    applied eot = {0};
    th_error unused;

    if (action->input.type != TH_INPUT_ACT || action->outcome.redraw != TH_REDRAW_ALL ||
        action->outcome.deadline || action->outcome.proposals ||
        !th_game_due(instance->game, action->input.at, &eot.input)) {
        tell(instance, action);
    } else if (play(instance, &eot, &unused)) {
        th_outcome_precede(&eot.outcome, &action->outcome);
        tell(instance, &eot);
    } else {
        /* Rules that have failed can draw no view. */
        action->outcome.redraw = TH_REDRAW_NONE;
        tell(instance, action);
    }
    th_outcome_clear(&eot.outcome);
}

/* A calendar that has found its slot had its zone. */
static bool has_lost_its_zone(const th_game *game, const th_outcome *outcome, th_error *error)
{
    return (outcome->started || outcome->deadline) && th_game_clock(game)->ends != TH_ENDS_AT &&
           !th_journal_require_zone(game, error);
}

bool th_instance_apply(th_instance *instance, const th_input *input, th_error *error)
{
    applied a = {*input};
    th_error fault;

    if (input->by)
        a.input.capacity = instance->capacity;

    bool accepted = play(instance, &a, error);

    if (accepted && !a.outcome.unchanged)
        tell_with_eot(instance, &a);
    th_outcome_clear(&a.outcome);
    if (th_game_failure(instance->game))
        th_instance_halt(instance, th_game_failure(instance->game));
    else if (has_lost_its_zone(instance->game, &a.outcome, &fault))
        th_instance_halt(instance, fault.message);
    instance->owed.undo = a.outcome.undo ? a.outcome.undo : instance->owed.undo;
    instance->owed.rematch |= a.outcome.rematch;
    return accepted;
}

json_t *th_instance_read_profile(th_instance *instance, int64_t player)
{
    const char *preset = th_get_text(th_game_spec(instance->game)->entry, "name");
    TH_READ(db, instance->batch);
    g_autofree char *body = th_db_get_profile(db, player, preset);

    return body ? json_loads(body, JSON_DECODE_ANY, NULL) : NULL;
}

th_time th_instance_time_before_due(const th_instance *instance)
{
    th_input input;

    return th_game_due(instance->game, instance->now, &input) ? th_game_now(instance->game)
                                                              : instance->now;
}
