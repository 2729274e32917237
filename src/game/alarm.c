/* When a game next needs an input with nobody asking, and what it does then. */
#include "game/internal.h"

int64_t th_game_start_ms(const th_game *game)
{
    return game->status == TH_WAITING && game->timing.start_ms ? game->timing.start_ms : TH_NEVER;
}

/* A set time that finds nobody there waits for the first who comes. */
static bool is_ready_to_start(const th_game *game)
{
    bool enough =
        game->timing.start_ms ? game->roster.joined >= MAX(game->timing.min_players, 1) : false;

    return game->status == TH_WAITING && game->now.wall_ms >= game->timing.start_ms &&
           (enough || game->spec.start == TH_START_NOW || game->roster.joined == game->spec.seats);
}

th_alarm th_game_alarm(const th_game *game)
{
    th_alarm alarm = {TH_NEVER, th_proposals_next_ms(game)};
    int64_t proposal_ms = alarm.steady_ms;

    if (game->status == TH_OVER)
        return alarm;
    if (game->turn.between || is_ready_to_start(game) ||
        (game->turn.all_finished && !game->clock.paused))
        return (th_alarm){TH_NEVER, game->now.steady_ms};
    if (game->status == TH_RUNNING)
        alarm = th_clock_alarm(&game->clock, game->timing.settings);
    if (game->status == TH_WAITING && game->timing.start_ms > game->now.wall_ms)
        alarm.wall_ms = game->timing.start_ms;
    alarm.steady_ms = MIN(alarm.steady_ms, th_pace_next_ms(game));
    alarm.steady_ms = MIN(alarm.steady_ms, MIN(proposal_ms, th_absence_next_ms(game)));
    return alarm;
}

bool th_game_due(const th_game *game, th_time now, th_input *input)
{
    th_alarm alarm = th_game_alarm(game);

    *input = (th_input){.type = game->turn.between ? TH_INPUT_BEGIN : TH_INPUT_TICK, .at = now};
    return alarm.steady_ms <= now.steady_ms || alarm.wall_ms <= now.wall_ms;
}

bool th_apply_tick(th_game *game, const th_input *input G_GNUC_UNUSED,
                   th_error *error G_GNUC_UNUSED)
{
    th_clock *clock = &game->clock;

    if (game->status != TH_OVER)
        th_absence_tick(game);
    th_bot_tick(game);
    if (is_ready_to_start(game))
        th_cycle_start(game, false);
    else if (game->status != TH_RUNNING || game->turn.between || clock->paused)
        return true;
    else if (game->turn.all_finished)
        th_cycle_end_turn(game, "all_finished");
    else if (th_clock_left_ms(clock, game->now) <= 0)
        th_cycle_end_turn(game, "deadline");
    else if (th_clock_take_warning(clock, game->timing.settings, game->now))
        game->outcome->deadline = "warning";
    return true;
}

bool th_apply_begin(th_game *game, const th_input *input G_GNUC_UNUSED, th_error *error)
{
    if (!game->turn.between)
        return th_fail(error, TH_CONFLICT, "No turn is waiting to begin.");
    th_cycle_begin_turn(game);
    return true;
}

/* Nobody could connect while the server was down, so nobody's absence counts from before. */
bool th_apply_restart(th_game *game, const th_input *input, th_error *error G_GNUC_UNUSED)
{
    int64_t up_ms = game->now.steady_ms - input->restart.ago_ms;

    if (game->revision > 0) {
        game->timing.attended_ms =
            game->roster.online > 0 ? up_ms
                                    : MIN(game->timing.attended_ms + input->restart.down_ms, up_ms);
        game->timing.grace_ms = up_ms + input->restart.grace_ms;
        game->turn.is_thinking = false;
    }
    for (int number = 1; number <= game->roster.player_seats; number++) {
        th_seat *seat = th_roster_seat(&game->roster, number);
        if (seat && !(seat->flags & TH_SEAT_AWAY)) {
            th_roster_set(&game->roster, seat, TH_SEAT_ONLINE, false);
            th_roster_see(&game->roster, seat, up_ms);
        }
    }
    if (game->revision > 0 && th_game_charges_seats(game)) {
        th_clock_excuse(&game->clock, input->restart.down_ms, input->restart.ago_ms,
                        input->restart.grace_ms, game->now);
        th_game_move_deadline(game, "restart");
    } else if (game->status == TH_RUNNING && !game->turn.between &&
               th_clock_restart(&game->clock, input->restart.ago_ms, input->restart.grace_ms,
                                game->now)) {
        th_game_move_deadline(game, "restart");
    }
    return true;
}
