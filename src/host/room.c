/* The way of an input through a room: applied, journalled, told and logged. */
#include "base/duration.h"
#include "base/hash.h"
#include "base/json.h"
#include "host/internal.h"
#include "host/journal.h"

#define MAX_EVENTS_TOLD_AT_ONCE 500

static void log_input(const th_room *room, const th_input *input, const th_outcome *outcome)
{
    const char *name = th_seat_name(room->game, outcome->seat);

    if (input->type == TH_INPUT_JOIN)
        th_room_log(room, TH_INFO, "%s joined, in seat %d", name, outcome->seat);
    else if (input->type == TH_INPUT_LEAVE)
        th_room_log(room, TH_INFO, "seat %d is free again", outcome->seat);
    else if (input->type == TH_INPUT_RESIGN)
        th_room_log(room, TH_INFO, "%s resigned", name);
    else if (input->type >= TH_INPUT_END_TURN && input->text && outcome->events->len > 0)
        th_room_log(room, TH_INFO, "%s", g_array_index(outcome->events, th_event, 0).json);
    else if (input->type == TH_INPUT_AUTOPILOT)
        th_room_log(room, TH_INFO, "%s turned autopilot %s", name, input->on ? "on" : "off");
}

static void log_outcome(const th_room *room, const th_outcome *outcome, int64_t took_us)
{
    const th_game *game = room->game;

    if (outcome->ended)
        th_room_log(room, TH_INFO, "turn %" G_GINT64_FORMAT " ended (%s); its EOT took %.2f ms",
                    outcome->turn, outcome->ended, (double)took_us / 1000);
    if (outcome->started && outcome->turn == 0)
        th_room_log(room, TH_INFO, "began, with %d of %d seats taken", th_game_roster(game)->joined,
                    th_game_spec(game)->seats);
    if (outcome->deadline) {
        int64_t left_ms = th_clock_left_ms(th_game_clock(game), room->host->now);
        g_autofree char *left =
            left_ms == TH_NEVER ? g_strdup("no limit") : th_duration_format(MAX(left_ms, 0));
        th_room_log(room, TH_INFO, "turn %" G_GINT64_FORMAT ": %s; time left: %s",
                    th_game_turn(game), outcome->deadline, left);
    }
    if (outcome->over) {
        g_autofree char *winners = th_json_text(th_game_winners(game));
        th_room_log(room, TH_INFO, "over; the winning seats: %s", winners);
    }
}

void th_room_log_trace(th_room *room)
{
    g_autofree char *trace = room->game ? th_game_take_trace(room->game) : NULL;

    /* A player can ask a question that fails as often as they like. */
    if (!trace || th_hash_text(TH_HASH_START, trace) == room->trace_hash)
        return;
    room->trace_hash = th_hash_text(TH_HASH_START, trace);
    g_auto(GStrv) lines = g_strsplit(trace, "\n", -1);
    for (char **line = lines; *line; line++)
        th_room_log(room, g_str_has_prefix(*line, "error: ") ? TH_WARNING : TH_INFO, "rules: %s",
                    *line);
}

/* One input on its way. Its first half needs only the game. */
typedef struct {
    th_task task;
    th_input input;
    th_outcome outcome;
    th_views views;
    GString *snapshot;
    int64_t took_us, late_us;
    bool was_over;
} step;

static void clear_step(th_task *task)
{
    step *s = (step *)task;

    th_outcome_clear(&s->outcome);
    th_views_clear(&s->views);
    if (s->snapshot)
        g_string_free(s->snapshot, TRUE);
    g_free((char *)s->input.text);
    json_decref((json_t *)s->input.data);
}

static void play(th_task *task)
{
    step *s = (step *)task;
    const th_world *world = &task->room->host->world;
    th_clocks began = world->read_clocks(world->context);
    th_input input = s->input;
    int64_t deadline_ms =
        input.type == TH_INPUT_TICK
            ? th_alarm_wall_ms(th_clock_deadline(th_game_clock(task->room->game)), input.at)
            : TH_NEVER;

    s->late_us = deadline_ms == TH_NEVER ? 0 : began.wall_us - deadline_ms * 1000;
    s->was_over = th_game_is_over(task->room->game);
    task->answer.ok = th_game_apply(task->room->game, &input, &s->outcome, &task->answer.error);
    s->took_us = world->read_clocks(world->context).monotonic_us - began.monotonic_us;
}

static void play_and_draw(th_task *task)
{
    step *s = (step *)task;

    play(task);
    if (!task->answer.ok || s->outcome.unchanged)
        return;
    th_views_draw_ahead(&s->views, &s->outcome);
    if (th_room_needs_snapshot(task->room, 1 + s->outcome.events->len, s->took_us))
        s->snapshot = th_journal_draw_snapshot(task->room->game);
}

static void rest(th_task *task G_GNUC_UNUSED)
{
    /* Its trip through the workers is what lets the loop breathe. */
}

static void tell(th_task *task)
{
    step *s = (step *)task;
    th_room *room = task->room;
    g_autofree char *retired_id = s->outcome.over ? th_entries_retired_id(room) : NULL;

    th_notify_outcome(room, &s->outcome, &s->views, retired_id);
    log_input(room, &s->input, &s->outcome);
    log_outcome(room, &s->outcome, s->took_us);
    if (retired_id)
        th_entries_repeat(room, retired_id);
}

/* Journalling a large outcome is enough for one pass. */
static void tell_later(step *s)
{
    step *later = g_memdup2(s, sizeof *s);
    th_error unused;

    later->task = (th_task){rest, tell, s->task.clear};
    *s = (step){s->task};
    th_task_start(s->task.room, &later->task, &unused);
}

/* To monitors and webhooks. */
static void report(const step *s)
{
    th_room *room = s->task.room;

    if (s->outcome.ended)
        th_histogram_add(&room->host->timings.eot, s->took_us);
    if (g_strcmp0(s->outcome.ended, "deadline") == 0)
        th_histogram_add(&room->host->timings.lateness, s->late_us);
    if (s->outcome.started || s->outcome.over)
        th_room_post(room, s->outcome.over ? "game_over" : "turn_started");
    else if (g_strcmp0(s->outcome.deadline, "warning") == 0)
        th_room_post(room, "warning");
}

/* False if there is nothing to tell. */
static bool record(step *s)
{
    th_room *room = s->task.room;
    const th_outcome *outcome = &s->outcome;

    th_room_weigh(room, s->took_us);
    th_room_log_trace(room);
    if (th_game_failure(room->game))
        th_room_halt(room, th_game_failure(room->game));
    if (!s->task.answer.ok || outcome->unchanged)
        return false;
    th_journal_add_input(room->host->world.store, room->record.key, ++room->record.progress.inputs,
                         &s->input, outcome);
    room->unsnapped += 1 + outcome->events->len;
    room->unsnapped_us += s->took_us;
    if (s->snapshot)
        th_room_put_snapshot(room, s->snapshot);
    if (outcome->over || (!s->was_over && outcome->seat))
        room->record.progress.touched_ms = s->input.at.wall_ms;
    th_enqueue(&room->host->dirty, &room->in_dirty, room);
    report(s);
    return true;
}

static void record_and_tell(th_task *task)
{
    step *s = (step *)task;

    if (!record(s))
        return;
    if (s->outcome.events->len > MAX_EVENTS_TOLD_AT_ONCE && !s->outcome.over)
        tell_later(s);
    else
        tell(task);
}

/* An action that ends its turn is told with the EOT, so that the views are drawn only once. */
static void tell_with_eot(step *action)
{
    th_room *room = action->task.room;
    step eot = {{.room = room}, .views = {.game = room->game}};

    if (action->input.type != TH_INPUT_ACT || action->outcome.redraw != TH_REDRAW_ALL ||
        action->outcome.deadline || th_room_is_heavy(room) ||
        !th_game_due(room->game, action->input.at, &eot.input)) {
        tell(&action->task);
        return;
    }
    play(&eot.task);
    if (record(&eot)) {
        th_outcome_precede(&eot.outcome, &action->outcome);
        tell(&eot.task);
    }
    clear_step(&eot.task);
}

bool th_room_apply(th_room *room, const th_input *input, th_error *error)
{
    step s = {
        {play_and_draw, record_and_tell, clear_step, room}, *input, .views = {.game = room->game}};

    if (th_input_needs_rules(room->game, input) && th_room_is_heavy(room)) {
        s.input.text = g_strdup(input->text);
        s.input.data = json_deep_copy(input->data);
        th_views_expect(&s.views, room);
        return th_task_start(room, g_memdup2(&s, sizeof s), error);
    }
    play(&s.task);
    if (record(&s))
        tell_with_eot(&s);
    th_outcome_clear(&s.outcome);
    th_views_clear(&s.views);
    if (!s.task.answer.ok)
        *error = s.task.answer.error;
    return s.task.answer.ok;
}

/* Stops once a turn has begun: however short it is, whoever asked is in time for it. */
static bool catch_up(th_room *room, th_time *now, th_error *error)
{
    th_input input = {0};

    *now = room->serving ? room->as_of : th_host_now(room->host);
    if (room->task || (room->waiters.head && !room->serving))
        return th_room_defer(room, TH_BUSY, error);
    if (room->game && now->steady_ms < th_game_now(room->game).steady_ms)
        *now = th_game_now(room->game);
    while (room->game && input.type != TH_INPUT_BEGIN && th_game_due(room->game, *now, &input)) {
        if (input.type == TH_INPUT_BEGIN)
            input.at = *now = th_host_now(room->host);
        th_room_apply(room, &input, error);
        if (room->task)
            return th_room_defer(room, TH_BUSY, error);
    }
    return true;
}

bool th_room_catch_up(th_room *room, th_error *error)
{
    th_time now;

    return catch_up(room, &now, error);
}

bool th_room_submit(th_room *room, th_input input, th_error *error)
{
    if (!catch_up(room, &input.at, error))
        return false;
    if (!room->game)
        return th_fail(error, TH_CONFLICT, "This game is halted until an admin resumes it.");
    input.max_orders = room->host->world.config->limits.orders_per_turn;
    if (!th_room_apply(room, &input, error))
        return false;
    if (input.type == TH_INPUT_LEAVE || input.type == TH_INPUT_HAND_OVER ||
        input.type == TH_INPUT_STAND_IN) {
        th_room_reseat(room);
        th_notify_moved(room);
    }
    return true;
}

void th_room_tidy(th_room *room)
{
    th_error unused;

    if (room->host->down || !th_room_catch_up(room, &unused) || !room->game)
        return;
    if (room->unseated)
        th_room_reseat(room);
    th_notify_soon(room);
    th_alarms_set(room->host->alarms, room->record.key, th_game_alarm(room->game));
}
