/* A game's life, and the inputs that come from the server itself. */
#include "game/internal.h"

const char *const th_status_names[] = {"waiting", "running", "over", "halted", NULL};

th_game *th_game_frame(const th_catalog *catalog, json_t *entry)
{
    th_game *game = g_new0(th_game, 1);

    game->catalog = catalog;
    th_spec_read(catalog, entry, &game->spec);
    th_roster_init(&game->roster, game->spec.seats, game->spec.bots);
    th_actors_init(game);
    game->timer_memory = json_object();
    game->timer_lasting = json_object();

    const th_ruleset *rules = game->spec.ruleset;
    th_game_set_traits(game,
                       (th_traits){rules->choose, rules->timeout, rules->anytime, rules->resample,
                                   rules->evaluate, rules->perfect_information, rules->may_finish},
                       NULL);
    return game;
}

/* A time that has passed already means nothing, so a game that repeats starts as any other. */
static void read_start(th_game *game)
{
    const char *text = th_get_text(game->spec.entry, "start_at");
    g_autoptr(GDateTime) time = text ? g_date_time_new_from_iso8601(text, NULL) : NULL;
    int64_t ms = time ? g_date_time_to_unix(time) * TH_SECOND_MS : 0;

    game->start_ms = ms > game->now.wall_ms || ms == game->start_ms ? ms : 0;
}

static json_t *without_password(json_t *entry)
{
    if (!json_object_get(entry, "password"))
        return json_incref(entry);
    json_t *copy = json_copy(entry);
    json_object_del(copy, "password");
    return copy;
}

th_game *th_game_new(const th_catalog *catalog, const json_t *entry, const char *seed, th_time now)
{
    json_auto_t *whole = th_entry_with_defaults(entry);
    json_t *own = without_password(whole);
    th_game *game = th_game_frame(catalog, own);

    game->now = now;
    th_game_set_origin(game, 0, false);
    th_random_init(&game->random, th_get_text(own, "seed") ? th_get_text(own, "seed") : seed, 0);
    read_start(game);
    /* The coin is no secret, so it gets a draw from the stream and never the seed itself. */
    game->sched =
        th_sched_new(&game->spec.scheduler, (int64_t)th_random_below(&game->random, TH_MAX_EXACT));
    th_game_set_timer(game, json_object_get(own, "timer"));
    game->state = game->spec.ruleset->create(game, json_object_get(own, "options"));
    return game;
}

void th_game_free(th_game *game)
{
    if (game->state)
        game->spec.ruleset->destroy(game->state);
    for (int seat = 0; seat <= game->roster.count; seat++)
        g_clear_pointer(&game->seat_actors[seat], g_array_unref);
    g_free(game->seat_actors);
    g_tree_destroy(game->roles);
    g_clear_pointer(&game->sched, th_sched_free);
    th_timing_clear(game);
    th_roster_clear(&game->roster);
    json_decref(game->winners);
    json_decref(game->final_clocks);
    th_proposals_clear(game);
    g_free(game->rematch);
    g_free(game->extension_key);
    g_free(game->deadline_reason);
    json_decref(game->timer_settings);
    json_decref(game->timer_memory);
    json_decref(game->timer_lasting);
    json_decref(game->idle_timers);
    json_decref(game->moves);
    g_free(game->bots);
    g_clear_pointer(&game->clock.quiet, th_quiet_free);
    json_decref(game->spec.entry);
    if (game->trace)
        g_string_free(game->trace, TRUE);
    g_free(game->failure);
    g_free(game);
}

void th_game_redraw(th_game *game, th_redraw redraw)
{
    game->outcome->redraw = MAX(game->outcome->redraw, redraw);
}

void th_game_move_deadline(th_game *game, const char *reason)
{
    game->outcome->deadline = reason;
    g_free(game->deadline_reason);
    game->deadline_reason = game->revision > 0 ? g_strdup(reason) : NULL;
}

int64_t th_game_start_ms(const th_game *game)
{
    return game->status == TH_WAITING && game->start_ms ? game->start_ms : TH_NEVER;
}

/* A set time that finds nobody there waits for the first who comes. */
static bool is_ready_to_start(const th_game *game)
{
    bool enough = game->start_ms ? game->roster.joined >= MAX(game->min_players, 1) : false;

    return game->status == TH_WAITING && game->now.wall_ms >= game->start_ms &&
           (enough || game->spec.start == TH_START_NOW || game->roster.joined == game->spec.seats);
}

th_alarm th_game_alarm(const th_game *game)
{
    th_alarm alarm = {TH_NEVER, th_proposals_next_ms(game)};
    int64_t proposal_ms = alarm.steady_ms;

    if (game->status == TH_OVER)
        return alarm;
    if (game->between || is_ready_to_start(game) || (game->all_finished && !game->clock.paused))
        return (th_alarm){TH_NEVER, game->now.steady_ms};
    if (game->status == TH_RUNNING)
        alarm = th_clock_alarm(&game->clock, game->timer_settings);
    if (game->status == TH_WAITING && game->start_ms > game->now.wall_ms)
        alarm.wall_ms = game->start_ms;
    alarm.steady_ms = MIN(alarm.steady_ms, th_pace_next_ms(game));
    alarm.steady_ms = MIN(alarm.steady_ms, MIN(proposal_ms, th_absence_next_ms(game)));
    return alarm;
}

bool th_game_due(const th_game *game, th_time now, th_input *input)
{
    th_alarm alarm = th_game_alarm(game);

    *input = (th_input){.type = game->between ? TH_INPUT_BEGIN : TH_INPUT_TICK, .at = now};
    return alarm.steady_ms <= now.steady_ms || alarm.wall_ms <= now.wall_ms;
}

static void tick(th_game *game)
{
    th_clock *clock = &game->clock;

    if (game->status != TH_OVER)
        th_absence_tick(game);
    th_pace_tick(game);
    if (is_ready_to_start(game))
        th_cycle_start(game, false);
    else if (game->status != TH_RUNNING || game->between || clock->paused)
        return;
    else if (game->all_finished)
        th_cycle_end_turn(game, "all_finished");
    else if (th_clock_left_ms(clock, game->now) <= 0)
        th_cycle_end_turn(game, "deadline");
    else if (th_clock_take_warning(clock, game->timer_settings, game->now))
        game->outcome->deadline = "warning";
}

void th_game_configure(th_game *game, const json_t *given)
{
    json_auto_t *entry = th_game_complete_entry(game, given);
    json_auto_t *old = game->spec.entry;
    json_t *own = json_copy(old);

    for (const char *const *key = th_live_keys; *key; key++) {
        if (json_object_set_new(own, *key, json_deep_copy(json_object_get(entry, *key))) != 0)
            json_object_del(own, *key);
    }
    /* The game may have another script than the entry, and keeps the timers that it uses. */
    if (json_object_update_missing(json_object_get(own, "timers"),
                                   json_object_get(old, "timers")) != 0)
        json_object_set(own, "timers", json_object_get(old, "timers"));
    th_spec_read(game->catalog, own, &game->spec);
    game->roster.standings++;
    read_start(game);
    for (int number = 1; game->spec.away_after_ms == 0 && number <= game->roster.count; number++) {
        if (game->roster.seats[number].flags & TH_SEAT_AWAY)
            th_roster_see(&game->roster, &game->roster.seats[number], game->now.steady_ms);
    }
}

/* Nobody could connect while the server was down, so nobody's absence counts from before. */
static void restart(th_game *game, const th_input *input)
{
    int64_t up_ms = game->now.steady_ms - input->ago_ms;

    if (game->revision > 0) {
        game->attended_ms =
            game->roster.online > 0 ? up_ms : MIN(game->attended_ms + input->down_ms, up_ms);
        game->grace_ms = up_ms + input->ms;
        game->is_thinking = false;
    }
    for (int number = 1; number <= game->roster.player_seats; number++) {
        th_seat *seat = th_roster_seat(&game->roster, number);
        if (seat && !(seat->flags & TH_SEAT_AWAY)) {
            th_roster_set(&game->roster, seat, TH_SEAT_ONLINE, false);
            th_roster_see(&game->roster, seat, up_ms);
        }
    }
    if (game->revision > 0 && th_game_charges_seats(game)) {
        th_clock_excuse(&game->clock, input->down_ms, input->ago_ms, input->ms, game->now);
        th_game_move_deadline(game, "restart");
    } else if (game->status == TH_RUNNING && !game->between &&
               th_clock_restart(&game->clock, input->ago_ms, input->ms, game->now)) {
        th_game_move_deadline(game, "restart");
    }
}

static bool dispatch(th_game *game, const th_input *input, th_error *error)
{
    switch (input->type) {
    case TH_INPUT_TICK:
        tick(game);
        return true;
    case TH_INPUT_BEGIN:
        if (!game->between)
            return th_fail(error, TH_CONFLICT, "No turn is waiting to begin.");
        th_cycle_begin_turn(game);
        return true;
    case TH_INPUT_CONFIGURE:
        th_game_configure(game, input->data);
        return true;
    case TH_INPUT_RESTART:
        restart(game, input);
        return true;
    case TH_INPUT_UPGRADE:
        th_game_upgrade(game, (int)CLAMP(input->turn, 1, TH_REVISION));
        th_host_set_origin(game, input->player, input->on);
        return true;
    case TH_INPUT_BOT:
        return th_bot_apply(game, input, error);
    case TH_INPUT_REMATCH:
        g_free(game->rematch);
        game->rematch = g_strdup(input->text);
        return true;
    case TH_INPUT_RENAME:
        th_game_rename(game, input);
        return true;
    case TH_INPUT_END:
    case TH_INPUT_END_TURN:
    case TH_INPUT_PAUSE:
    case TH_INPUT_EXTEND:
    case TH_INPUT_OPEN:
    case TH_INPUT_HAND_OVER:
    case TH_INPUT_RELIEVE:
    case TH_INPUT_NOTE:
        return th_apply_from_admin(game, input, error);
    default:
        return th_apply_from_player(game, input, error);
    }
}

bool th_game_apply(th_game *game, const th_input *input, th_outcome *outcome, th_error *error)
{
    th_time before = game->now;

    *outcome = (th_outcome){.seat = input->seat,
                            .turn = game->turn,
                            .events = g_array_new(FALSE, FALSE, sizeof(th_event))};
    g_array_set_clear_func(outcome->events, th_event_clear);
    game->outcome = outcome;
    game->now = input->at;
    game->epoch++;
    game->has_death = game->is_inexact = false;
    game->is_replaying = input->is_replayed;
    bool accepted = !game->failure && dispatch(game, input, error);
    if (game->failure)
        accepted =
            th_fail(error, TH_CONFLICT,
                    "This game's rules have failed, so it is halted until an admin resumes it.");
    if (accepted && !outcome->unchanged) {
        th_clock_count(&game->clock, game->now);
        if (game->revision > 0 && outcome->seat)
            game->attended_ms = game->now.steady_ms;
        th_cycle_judge(game);
    } else {
        game->now = before;
    }
    game->outcome = NULL;
    return accepted;
}
