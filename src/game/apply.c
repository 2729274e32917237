/* What is done for every input, before and after its kind's own function. */
#include "game/internal.h"

#define FUNCTION(constant, name, source) th_apply_##name,
static th_input_function *const functions[] = {TH_INPUT_KINDS(FUNCTION)};

/* Whether a seat that is on the clock, other than this one, has yet to come back. */
static bool is_another_missing(const th_game *game, const th_seat *seat)
{
    for (int number = 1; number <= game->roster.player_seats; number++) {
        const th_seat *other = &game->roster.seats[number];
        if (other != seat && th_seat_is_pending(other) && !(other->flags & TH_SEAT_ONLINE))
            return true;
    }
    return false;
}

static void note_activity(th_game *game, th_seat *seat, th_input_type type, bool was_pending)
{
    if ((game->spec.abort_unplayed || game->revision > 1) &&
        (type == TH_INPUT_ACT || type == TH_INPUT_FINISH || type == TH_INPUT_AUTOPILOT))
        th_roster_set(&game->roster, seat, TH_SEAT_MOVED, true);
    if (game->spec.is_in_tournament)
        th_roster_set(&game->roster, seat, TH_SEAT_CAME, true);
    th_roster_see(&game->roster, seat, game->now.steady_ms);
    /* After a restart, the clocks wait only until all who are on them are back. */
    if (was_pending && game->clock.held_until_ms && !is_another_missing(game, seat) &&
        th_clock_release(&game->clock, game->now))
        th_game_move_deadline(game, "restart");
}

static bool dispatch(th_game *game, const th_input *input, th_error *error)
{
    th_input_source source = th_input_source_of(input->type);
    th_seat *seat = th_roster_seat(&game->roster, input->seat);
    bool was_pending = seat && th_seat_is_pending(seat);

    if (source == TH_FROM_HOST)
        game->outcome->seat = 0;
    if ((source == TH_FROM_SEAT && !th_require_seat(seat, error)) ||
        !functions[input->type](game, input, error))
        return false;
    /* A sign of life would show that the seat was awaited. */
    if (game->roster.is_secret && (input->type == TH_INPUT_ACT || input->type == TH_INPUT_FINISH))
        return true;
    if (source == TH_FROM_SEAT && seat && !game->outcome->unchanged && !game->outcome->reseated)
        note_activity(game, seat, input->type, was_pending);
    return true;
}

bool th_game_apply(th_game *game, const th_input *input, th_outcome *outcome, th_error *error)
{
    th_time before = game->now;

    *outcome = (th_outcome){.seat = input->seat, .turn = game->turn.number};
    game->outcome = outcome;
    game->now = input->at;
    game->epoch++;
    game->result.has_death = game->call.is_inexact = false;
    game->call.is_replaying = input->is_replayed;
    bool accepted = !game->failure && dispatch(game, input, error);
    if (game->failure)
        accepted =
            th_fail(error, TH_CONFLICT,
                    "This game's rules have failed, so it is halted until an admin resumes it.");
    if (accepted && !outcome->unchanged) {
        th_clock_count(&game->clock, game->now);
        if (game->revision > 0 && outcome->seat)
            game->timing.attended_ms = game->now.steady_ms;
        th_cycle_judge(game);
    } else {
        game->now = before;
    }
    game->outcome = NULL;
    return accepted;
}
