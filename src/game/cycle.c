/* The turn cycle: the start, each turn's beginning and end, and the goes in between. */
#include "game/internal.h"

static void want_if_awaited(th_game *game, th_seat *seat)
{
    const th_ruleset *rules = game->spec.ruleset;

    th_roster_set(&game->roster, seat, TH_SEAT_WANTED,
                  !rules->awaits || rules->awaits(game->state, seat->number));
}

/* Takes the next entry. True if an actor is now up, and false if a round ended. */
static bool begin_go(th_game *game)
{
    const th_ruleset *rules = game->spec.ruleset;

    game->has_death = false;
    game->up = th_sched_next(game->sched).actor;
    if (game->up == TH_ROUND_END) {
        if (rules->end_round)
            rules->end_round(game->state);
        return false;
    }
    const th_role *role = th_role_find(game, game->up);
    if (game->spec.mode == TH_SEQUENTIAL && !role->automatic)
        th_roster_set(&game->roster, &game->roster.seats[role->seat], TH_SEAT_WANTED, true);
    if (rules->begin_go)
        rules->begin_go(game->state, game->up);
    return true;
}

static void end_go(th_game *game)
{
    th_seat *seat = th_roster_seat(&game->roster, th_game_active(game));

    if (seat && th_seat_is_bot_played(seat))
        th_bot_play(game, seat);
    if (game->up && game->status == TH_RUNNING && game->spec.ruleset->go)
        game->spec.ruleset->go(game->state, game->up);
    th_actors_stand_down(game);
}

static void run_round(th_game *game)
{
    for (int number = 1; number <= game->roster.count; number++) {
        th_seat *seat = th_roster_seat(&game->roster, number);
        if (seat && th_seat_is_bot_played(seat) && !(seat->flags & TH_SEAT_FINISHED))
            th_bot_play(game, seat);
    }
    if (game->status == TH_RUNNING && game->spec.ruleset->begin_round)
        game->spec.ruleset->begin_round(game->state);
    for (int goes = 0; goes < MAX_GOES_PER_EOT && game->status == TH_RUNNING && begin_go(game);
         goes++)
        end_go(game);
}

static void run_until_a_player_is_up(th_game *game)
{
    end_go(game);
    for (int goes = 0; goes < MAX_GOES_PER_EOT && game->status == TH_RUNNING; goes++) {
        if (!begin_go(game)) {
            if (!th_actors_any_due(game))
                return;
        } else if (game->roster.awaited > game->roster.finished) {
            return;
        } else {
            end_go(game);
        }
    }
}

void th_cycle_start(th_game *game, bool all_bots)
{
    const th_ruleset *rules = game->spec.ruleset;

    if (game->revision > 0 && game->spec.start == TH_START_FULL && (all_bots || rules->least_seats))
        th_roster_fill(&game->roster,
                       all_bots ? game->roster.count : rules->least_seats(game->state));
    th_absence_restart(game);
    game->status = TH_RUNNING;
    game->between = true;
    for (int number = 1; rules->seat && number <= game->roster.count; number++) {
        if (th_roster_seat(&game->roster, number))
            rules->seat(game->state, number);
    }
    if (rules->start)
        rules->start(game->state);
    for (int number = 1; number <= game->roster.count; number++)
        th_actors_add_default(game, number);
    if (game->spec.mode == TH_SEQUENTIAL && th_actors_any_due(game))
        run_until_a_player_is_up(game);
    th_game_redraw(game, TH_REDRAW_ALL);
}

void th_cycle_seat_newcomer(th_game *game, th_seat *seat)
{
    if (game->spec.ruleset->seat)
        game->spec.ruleset->seat(game->state, seat->number);
    th_actors_add_default(game, seat->number);
    if (game->spec.mode == TH_SIMULTANEOUS)
        want_if_awaited(game, seat);
    th_game_redraw(game, TH_REDRAW_SOON);
}

void th_cycle_end_turn(th_game *game, const char *reason)
{
    th_timing_close(game);
    th_absence_count_missed(game);
    game->outcome->ended = reason;
    game->between = true;
    game->all_finished = false;
    if (game->status == TH_RUNNING && game->spec.mode == TH_SIMULTANEOUS)
        run_round(game);
    else if (game->status == TH_RUNNING)
        run_until_a_player_is_up(game);
    th_game_redraw(game, TH_REDRAW_ALL);
}

void th_cycle_begin_turn(th_game *game)
{
    th_roster *roster = &game->roster;

    game->turn++;
    game->end_reason = TH_BY_RULES;
    g_clear_pointer(&game->deadline_reason, g_free);
    game->between = false;
    for (int number = 1; game->spec.mode == TH_SIMULTANEOUS && number <= roster->count; number++) {
        th_seat *seat = th_roster_seat(roster, number);
        if (seat) {
            seat->orders = 0;
            th_roster_set(roster, seat, TH_SEAT_FINISHED | TH_SEAT_SPENT | TH_SEAT_ACTED, false);
            want_if_awaited(game, seat);
        }
    }
    game->began_idle = roster->playing > 0 && roster->awaited == 0;
    game->began_up = game->spec.mode == TH_SEQUENTIAL && roster->awaited > 0;
    th_game_set_timer(game, json_object_get(game->spec.entry, "timer"));
    json_object_clear(game->timer_memory);
    th_clock_begin(&game->clock, game->now);
    game->outcome->started = true;
}

static void close_game(th_game *game)
{
    if (game->revision > 0)
        game->final_clocks = th_timing_seat_clocks(game, game->now);
    if (!game->between)
        game->outcome->ended = game->end_reason == TH_BY_TIMEOUT ? "deadline"
                               : game->end_reason == TH_BY_ADMIN ? "admin"
                                                                 : "all_finished";
    th_actors_stand_down(game);
    for (int number = 1; number <= game->roster.count; number++)
        th_roster_set(&game->roster, &game->roster.seats[number], TH_SEAT_WANTED, false);
    game->between = game->all_finished = game->began_idle = game->clock.paused = game->is_held =
        false;
    game->clock.ends = TH_ENDS_NEVER;
    game->clock.asks = false;
    game->outcome->deadline = NULL;
    game->paused_by = TH_PAUSED_BY_ANYBODY;
    g_clear_pointer(&game->deadline_reason, g_free);
    th_game_redraw(game, TH_REDRAW_ALL);
}

void th_cycle_judge(th_game *game)
{
    if (game->status == TH_RUNNING && game->roster.joined > 0 && game->roster.living == 0 &&
        th_game_free_seats(game) == 0)
        th_game_end(game, NULL, 0);
    th_proposals_review(game);
    if (game->outcome->over)
        close_game(game);
    else if (game->status == TH_RUNNING && !game->between)
        th_timing_ask(game);
}
