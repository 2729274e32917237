/* Games that end before everybody has moved. The seats that caused an abort are marked as deserted.
 */
#include "game/internal.h"

/* One who resigns after waiting so long for another's first move is not the cause. */
#define FAIR_WAIT_MS (30 * TH_SECOND_MS)

bool th_abort_awaits_move(const th_game *game, const th_seat *seat)
{
    unsigned excused =
        TH_SEAT_MOVED | TH_SEAT_BOT |
        (game->revision > 1 ? TH_SEAT_DEAD | TH_SEAT_CONTROLLED | TH_SEAT_DISOWNED : 0);

    return game->spec.abort_unplayed && seat && !(seat->flags & excused);
}

/* A seat that the rules never ask must not keep the game open, so one without a go counts only for
 * as many turns as it would take to reach every actor. */
static bool is_unplayed(const th_game *game)
{
    bool is_early = game->revision < 2 || game->turn.number <= (int64_t)th_game_actor_count(game);

    for (int number = 1; number <= game->roster.player_seats; number++) {
        const th_seat *seat = th_roster_seat(&game->roster, number);
        if (th_abort_awaits_move(game, seat) && (is_early || seat->flags & TH_SEAT_HAD_GO))
            return true;
    }
    return false;
}

static void blame(th_game *game, th_seat *seat)
{
    th_roster_set(&game->roster, seat, TH_SEAT_DESERTED, game->revision > 1);
}

static bool blame_no_shows(th_game *game)
{
    bool has_any = false;

    for (int number = 1; number <= game->roster.player_seats; number++) {
        th_seat *seat = th_roster_seat(&game->roster, number);
        if (th_abort_awaits_move(game, seat) && th_game_is_seen_waiting(game, number, 0)) {
            blame(game, seat);
            has_any = true;
        }
    }
    return has_any;
}

bool th_abort_if_unplayed(th_game *game, const int *leavers, size_t count)
{
    if (game->status != TH_RUNNING || !game->spec.abort_unplayed || !is_unplayed(game))
        return false;

    bool has_waited = count == 0 || th_clock_elapsed_ms(&game->clock, game->now) >= FAIR_WAIT_MS;
    bool has_no_shows = has_waited && blame_no_shows(game);
    for (size_t i = 0; i < count; i++) {
        th_seat *seat = &game->roster.seats[leavers[i]];
        if (!has_no_shows || seat->flags & TH_SEAT_AWAY)
            blame(game, seat);
    }
    th_game_end_by(game, TH_ABORTED, NULL, 0);
    return true;
}
