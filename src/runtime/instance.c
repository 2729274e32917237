/* The way of an input through an instance: applied, journalled, told and logged. */
#include "base/duration.h"
#include "base/hash.h"
#include "base/json.h"
#include "runtime/journal.h"
#include "runtime/worker.h"

th_game *th_instance_game(const th_instance *instance)
{
    th_owner_check(&instance->owner);
    return instance->game;
}

const th_record *th_instance_record(const th_instance *instance)
{
    th_owner_check(&instance->owner);
    return &instance->record;
}

static void log_input(const th_instance *instance, const th_input *input, const th_outcome *outcome)
{
    const char *name = th_seat_name(instance->game, outcome->seat);

    if (input->type == TH_INPUT_JOIN)
        th_instance_log(instance, TH_INFO, "%s joined, in seat %d", name, outcome->seat);
    else if (input->type == TH_INPUT_LEAVE)
        th_instance_log(instance, TH_INFO, "seat %d is free again", outcome->seat);
    else if (input->type == TH_INPUT_RESIGN)
        th_instance_log(instance, TH_INFO, "%s resigned", name);
    else if (input->type >= TH_INPUT_END_TURN && input->text && outcome->events &&
             outcome->events->len > 0)
        th_instance_log(instance, TH_INFO, "%s", g_array_index(outcome->events, th_event, 0).json);
    else if (input->type == TH_INPUT_AUTOPILOT)
        th_instance_log(instance, TH_INFO, "%s turned autopilot %s", name,
                        input->on ? "on" : "off");
}

static void log_forfeits(const th_instance *instance, const th_outcome *outcome)
{
    for (guint i = 0; outcome->events && i < outcome->events->len; i++) {
        const char *event = g_array_index(outcome->events, th_event, i).json;
        json_auto_t *resigned =
            g_str_has_prefix(event, "{\"type\":\"resigned\"") ? json_loads(event, 0, NULL) : NULL;
        if (th_get_text(resigned, "reason"))
            th_instance_log(instance, TH_INFO, "%s is out, for lack of time",
                            th_get_text(resigned, "name"));
    }
}

static void log_outcome(const th_instance *instance, const th_outcome *outcome, int64_t took_us)
{
    const th_game *game = instance->game;

    if (outcome->ended)
        th_instance_log(
            instance, TH_INFO, "turn %" G_GINT64_FORMAT " ended (%s); its EOT took %d.%02d ms",
            outcome->turn, outcome->ended, (int)(took_us / 1000), (int)(took_us % 1000 / 10));
    if (outcome->started && outcome->turn == 0)
        th_instance_log(instance, TH_INFO, "began, with %d of %d seats taken",
                        th_game_roster(game)->joined, th_game_spec(game)->seats);
    if (outcome->deadline) {
        int64_t left_ms = th_clock_left_ms(th_game_clock(game), instance->now);
        g_autofree char *left =
            left_ms == TH_NEVER ? g_strdup("no limit") : th_duration_format(MAX(left_ms, 0));
        th_instance_log(instance, TH_INFO, "turn %" G_GINT64_FORMAT ": %s; time left: %s",
                        th_game_turn(game), outcome->deadline, left);
    }
    if (outcome->over) {
        g_autofree char *winners = th_json_text(th_game_winners(game));
        json_auto_t *result = th_game_result(game, 0);
        th_instance_log(instance, TH_INFO, "over; the winning seats: %s; the reason: %s", winners,
                        th_get_text(result, "reason"));
    }
}

void th_instance_log_trace(th_instance *instance)
{
    g_autofree char *trace = instance->game ? th_game_take_trace(instance->game) : NULL;

    /* A player can ask a question that fails as often as they like. */
    if (!trace || th_hash_text(TH_HASH_START, trace) == instance->trace_hash)
        return;
    instance->trace_hash = th_hash_text(TH_HASH_START, trace);
    g_auto(GStrv) lines = g_strsplit(trace, "\n", -1);
    for (char **line = lines; *line; line++)
        th_instance_log(instance, g_str_has_prefix(*line, "error: ") ? TH_WARNING : TH_INFO,
                        "rules: %s", *line);
}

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

static void journal(th_instance *instance, const applied *a, bool was_over)
{
    th_progress *progress = &instance->record.progress;
    int64_t lines = 1 + th_outcome_event_count(&a->outcome);

    th_journal_add_input(instance->append, ++progress->inputs, &a->input, &a->outcome);
    progress->turn = th_game_turn(instance->game);
    progress->seq = th_game_seq(instance->game);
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
    log_input(instance, &a->input, &a->outcome);
    log_forfeits(instance, &a->outcome);
    log_outcome(instance, &a->outcome, a->took_us);
    th_succession_carry_out(instance, succession);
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

    if (input->type >= TH_INPUT_END_TURN && input->type <= TH_INPUT_END && input->text)
        a.input.capacity = instance->capacity;

    bool accepted = play(instance, &a, error);

    if (accepted && !a.outcome.unchanged)
        tell_with_eot(instance, &a);
    th_outcome_clear(&a.outcome);
    if (th_game_failure(instance->game))
        th_instance_halt(instance, th_game_failure(instance->game));
    else if (has_lost_its_zone(instance->game, &a.outcome, &fault))
        th_instance_halt(instance, fault.message);
    else if (a.outcome.undo)
        th_rewind_undo(instance, a.outcome.undo);
    else if (a.outcome.rematch)
        th_succession_rematch(instance);
    return accepted;
}

/* Stops once a turn has begun: however short it is, whoever asked is in time for it. A turn begins
 * at the true time, so that a slow EOT takes nothing from it. */
void th_instance_catch_up(th_instance *instance)
{
    th_input input = {0};
    th_error unused;

    while (th_instance_game(instance) && input.type != TH_INPUT_BEGIN &&
           th_game_due(instance->game, instance->now, &input)) {
        if (input.type == TH_INPUT_BEGIN)
            input.at = instance->now = th_time_later(instance->now, th_batch_now(instance->batch));
        th_instance_apply(instance, &input, &unused);
    }
    if (instance->game && th_game_is_thinking(instance->game) && !instance->batch->is_thinking) {
        instance->batch->thought = th_thought_new(instance->game);
        instance->batch->is_thinking = true;
    }
}

th_time th_instance_time_before_due(const th_instance *instance)
{
    th_input input;

    return th_game_due(instance->game, instance->now, &input) ? th_game_now(instance->game)
                                                              : instance->now;
}

bool th_instance_submit(th_instance *instance, th_input input, th_error *error)
{
    if (!th_instance_game(instance))
        return th_fail(error, TH_CONFLICT, "This game is halted until an admin resumes it.");
    input.at = instance->now;
    input.max_orders = instance->batch->context.config->limits.orders_per_turn;
    if (!th_instance_apply(instance, &input, error))
        return false;
    if (instance->game && (input.type == TH_INPUT_LEAVE || input.type == TH_INPUT_HAND_OVER ||
                           input.type == TH_INPUT_STAND_IN)) {
        th_followers_reseat(instance);
        th_notify_moved(instance);
    }
    return true;
}
