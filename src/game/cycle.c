/* The turn cycle: the start, each turn's beginning and end, and the goes in between. */
#include "game/internal.h"

static void want(th_game *game, th_seat *seat, bool on)
{
    th_roster_set(&game->roster, seat, TH_SEAT_WANTED, on);
    if (game->revision > 1 && !game->roster.is_secret && th_seat_is_to_move(seat) &&
        !th_seat_is_bot_played(seat))
        th_roster_set(&game->roster, seat, TH_SEAT_HAD_GO, true);
}

static void want_if_awaited(th_game *game, th_seat *seat)
{
    const th_ruleset *rules = game->spec.ruleset;

    want(game, seat, !rules->awaits || rules->awaits(game->state, seat->number));
}

/* Takes the next entry. True if an actor is now up, and false if a round ended. */
static bool begin_go(th_game *game)
{
    const th_ruleset *rules = game->spec.ruleset;

    game->result.has_death = false;
    game->actors.up = th_plan_take_go(game);
    if (game->actors.up == TH_ROUND_END) {
        if (rules->end_round)
            rules->end_round(game->state);
        return false;
    }
    const th_role *role = th_role_find(game, game->actors.up);
    if (game->spec.mode == TH_SEQUENTIAL && !role->automatic)
        th_roster_set(&game->roster, &game->roster.seats[role->seat], TH_SEAT_WANTED, true);
    if (rules->begin_go)
        rules->begin_go(game->state, game->actors.up);
    return true;
}

static void end_go(th_game *game)
{
    th_seat *seat = th_roster_seat(&game->roster, th_game_active(game));

    if (seat && th_seat_is_bot_played(seat))
        th_bot_play(game, seat);
    if (game->actors.up && game->status == TH_RUNNING && game->spec.ruleset->go)
        game->spec.ruleset->go(game->state, game->actors.up);
    th_actors_stand_down(game);
}

static void let_bots_play(th_game *game)
{
    for (int number = 1; number <= game->roster.count; number++) {
        th_seat *seat = th_roster_seat(&game->roster, number);
        if (seat && th_seat_is_bot_played(seat) && !(seat->flags & TH_SEAT_FINISHED))
            th_bot_play(game, seat);
    }
}

static void run_round(th_game *game)
{
    let_bots_play(game);
    if (game->status == TH_RUNNING && game->spec.ruleset->begin_round)
        game->spec.ruleset->begin_round(game->state);
    for (int goes = 0; goes < MAX_GOES_PER_EOT && game->status == TH_RUNNING && begin_go(game);
         goes++)
        end_go(game);
}

static void close_extra_turn(th_game *game)
{
    let_bots_play(game);
    game->turn.is_extra = false;
    for (int number = 1; number <= game->roster.count; number++) {
        th_roster_set(&game->roster, &game->roster.seats[number],
                      TH_SEAT_WANTED | TH_SEAT_OF_A_TURN, false);
        game->roster.seats[number].orders = 0;
    }
    if (game->status == TH_RUNNING && game->spec.ruleset->answered)
        game->spec.ruleset->answered(game->state);
}

/* Whether the go that has just begun is played in a turn, rather than within this EOT. */
static bool needs_a_turn(const th_game *game)
{
    const th_seat *seat = th_roster_seat(&game->roster, th_game_active(game));

    return game->roster.awaited > game->roster.finished || (seat && game->turn.plan.hides) ||
           (seat && th_game_is_paced(game) && th_seat_is_bot_played(seat) &&
            th_seat_is_to_move(seat));
}

/* With no player to come up, it stops after a round, or as many goes if the rules choose each. */
static void run_until_a_turn(th_game *game)
{
    int rounds_left = th_game_is_paced(game) ? 2 : 1;

    for (int goes = 0;
         goes < MAX_GOES_PER_EOT && game->status == TH_RUNNING && !game->turn.plan.asks; goes++) {
        if (game->turn.plan.actor && (size_t)goes > th_game_actor_count(game) &&
            !th_actors_any_due(game))
            return;
        if (!begin_go(game)) {
            if (!th_actors_any_due(game) && --rounds_left == 0)
                return;
        } else if (needs_a_turn(game)) {
            return;
        } else {
            /* A timer that was meant for this seat's turn is not the next player's. */
            if (th_game_active(game) && !game->turn.plan.asks)
                game->turn.plan.timer[0] = '\0';
            th_absence_skip_go(game);
            end_go(game);
        }
    }
}

/* Among the seats that are taken, so that no new gap opens. */
static void shuffle_seats(th_game *game)
{
    g_autoptr(GPtrArray) taken = g_ptr_array_new();

    for (int number = 1; number <= game->roster.player_seats; number++) {
        if (th_roster_seat(&game->roster, number))
            g_ptr_array_add(taken, &game->roster.seats[number]);
    }
    for (guint left = taken->len; left > 1; left--)
        th_roster_swap(&game->roster, taken->pdata[left - 1],
                       taken->pdata[th_random_below(&game->random, left)], game->now.steady_ms);
    game->outcome->reseated = true;
}

void th_cycle_start(th_game *game, bool all_bots)
{
    const th_ruleset *rules = game->spec.ruleset;

    all_bots |= th_seat_team(game, 1) != 0;
    if (game->revision > 0 && game->spec.start == TH_START_FULL && (all_bots || rules->least_seats))
        th_roster_fill(&game->roster,
                       all_bots ? game->roster.count : rules->least_seats(game->state));
    if (th_entry_seating(game->spec.entry) == TH_SEATING_RANDOM)
        shuffle_seats(game);
    th_absence_restart(game);
    game->status = TH_RUNNING;
    game->turn.between = game->call.is_starting = true;
    for (int number = 1; rules->seat && number <= game->roster.count; number++) {
        if (th_roster_seat(&game->roster, number))
            rules->seat(game->state, number);
    }
    if (rules->start)
        rules->start(game->state);
    th_actors_add_first(game);
    if (game->spec.mode == TH_SEQUENTIAL &&
        (th_actors_any_due(game) || (th_game_is_paced(game) && th_game_free_seats(game) == 0)))
        run_until_a_turn(game);
    th_game_redraw(game, TH_REDRAW_ALL);
}

void th_cycle_seat_newcomer(th_game *game, th_seat *seat)
{
    if (game->spec.ruleset->seat)
        game->spec.ruleset->seat(game->state, seat->number);
    th_actors_add_default(game, seat->number);
    if (game->spec.mode == TH_SIMULTANEOUS && !game->turn.is_extra)
        want_if_awaited(game, seat);
    th_game_redraw(game, TH_REDRAW_SOON);
}

void th_cycle_end_turn(th_game *game, const char *reason)
{
    th_roster_admit_returns(&game->roster);
    if (!game->is_copy) {
        th_timing_close(game);
        th_absence_end_turn(game, g_str_equal(reason, "deadline"));
    }
    game->outcome->ended = reason;
    game->turn.between = true;
    game->turn.all_finished = game->turn.plan.ends_turn = false;
    if (game->turn.is_extra)
        close_extra_turn(game);
    else if (game->status == TH_RUNNING && game->spec.mode == TH_SIMULTANEOUS)
        run_round(game);
    else if (game->status == TH_RUNNING)
        end_go(game);
    if (game->spec.mode == TH_SEQUENTIAL)
        run_until_a_turn(game);
    th_game_redraw(game, TH_REDRAW_ALL);
}

static void choose_seats(th_game *game)
{
    th_roster *roster = &game->roster;
    bool is_together = th_game_is_together(game);

    if (th_game_active(game))
        want(game, &roster->seats[th_game_active(game)], true);
    for (int number = 1; (is_together || game->traits.has_anytime) && number <= roster->count;
         number++) {
        th_seat *seat = th_roster_seat(roster, number);
        if (seat)
            seat->orders = 0;
        if (!seat || !is_together)
            continue;
        th_roster_set(roster, seat, TH_SEAT_OF_A_TURN, false);
        if (game->turn.is_extra) {
            want(game, seat, seat->flags & TH_SEAT_ASKED);
            th_roster_set(roster, seat, TH_SEAT_ASKED, false);
        } else {
            want_if_awaited(game, seat);
        }
    }
}

void th_cycle_begin_turn(th_game *game)
{
    game->turn.number++;
    game->result.reason = TH_BY_RULES;
    g_clear_pointer(&game->timing.deadline_reason, g_free);
    game->turn.between = false;
    game->turn.is_extra = game->turn.plan.asks && !game->actors.up;
    game->turn.plan.asks &= !game->turn.is_extra;
    th_roster_set_secret(&game->roster, game->turn.plan.hides);
    game->turn.last_secret = game->turn.plan.hides ? game->turn.number : game->turn.last_secret;
    game->turn.plan.hides = false;
    choose_seats(game);
    if (game->is_copy)
        return;
    th_pace_begin_turn(game);
    th_timing_switch(game, game->turn.plan.timer);
    game->turn.plan.timer[0] = '\0';
    json_object_clear(game->timing.memory);
    th_clock_begin(&game->clock, game->now);
    game->outcome->started = true;
}

static void close_game(th_game *game)
{
    th_roster_admit_returns(&game->roster);
    th_attendance_close(game);
    if (game->revision > 1)
        th_result_close(game);
    if (game->revision > 0)
        game->timing.final_clocks = th_timing_seat_clocks(game, game->now);
    if (!game->turn.between)
        game->outcome->ended = game->result.reason == TH_BY_TIMEOUT ? "deadline"
                               : game->result.reason == TH_BY_ADMIN ? "admin"
                                                                    : "all_finished";
    /* The players can now read the spectators' lines, so each one's seq must be past those. */
    if (game->spectators_seq > th_seq_floor(game->spaced_seq))
        game->spaced_seq = th_seq_floor(game->spaced_seq) + TH_SEQ_STEP;
    th_actors_stand_down(game);
    for (int number = 1; number <= game->roster.count; number++)
        th_roster_set(&game->roster, &game->roster.seats[number], TH_SEAT_WANTED, false);
    game->turn.between = game->turn.all_finished = game->turn.began_idle = game->clock.paused =
        game->timing.is_held = false;
    th_roster_set_secret(&game->roster, false);
    game->turn.is_extra = false;
    game->turn.bot_turns = 0;
    game->clock.ends = TH_ENDS_NEVER;
    game->clock.asks = false;
    game->outcome->deadline = NULL;
    game->timing.paused_by = TH_PAUSED_BY_ANYBODY;
    g_clear_pointer(&game->timing.deadline_reason, g_free);
    th_game_redraw(game, TH_REDRAW_ALL);
}

void th_cycle_judge(th_game *game)
{
    if (game->status == TH_RUNNING && game->roster.joined > 0 && game->roster.living == 0 &&
        th_game_free_seats(game) == 0)
        th_game_end(game, NULL, 0);
    if (game->turn.between && game->turn.plan.hides)
        th_roster_set_secret(&game->roster, true);
    if (game->call.has_added_time)
        th_timing_take_added(game);
    th_proposals_review(game);
    th_pace_review(game);
    if (game->outcome->over)
        close_game(game);
    else if (game->status == TH_RUNNING && !game->turn.between)
        th_timing_ask(game);
}
