/* Who has not shown up for a game, and who has not played it to its end. */
#include "game/internal.h"

static bool has_moved(const th_seat *seat)
{
    return seat->flags & (TH_SEAT_MOVED | TH_SEAT_BOT);
}

bool th_attendance_is_due(const th_game *game, const th_seat *seat)
{
    return game->spec.is_in_tournament && !has_moved(seat);
}

void th_attendance_close(th_game *game)
{
    if (!game->spec.is_in_tournament || game->result.reason != TH_BY_TIMEOUT)
        return;
    for (int number = 1; number <= game->roster.player_seats; number++) {
        th_seat *seat = th_roster_seat(&game->roster, number);
        if (seat && !has_moved(seat) && !(seat->flags & TH_SEAT_CAME))
            th_roster_set(&game->roster, seat, TH_SEAT_RESIGNED | TH_SEAT_TIMED_OUT, true);
    }
}

bool th_game_was_absent(const th_game *game, int number)
{
    const th_seat *seat = &game->roster.seats[number];

    return !has_moved(seat) && seat->flags & (TH_SEAT_TIMED_OUT | TH_SEAT_LATE);
}

static th_stay stay_of(const th_game *game, const th_seat *seat)
{
    /* One who never came to a tournament's game can lose it before it has waited for them. */
    if (!th_roster_has_others(&game->roster, seat->player) ||
        (seat->flags & TH_SEAT_TIMED_OUT && !(seat->flags & TH_SEAT_HAD_GO)))
        return TH_STAY_NOT_COUNTED;
    if (seat->flags & (TH_SEAT_TIMED_OUT | TH_SEAT_LATE | TH_SEAT_DESERTED))
        return TH_LEFT_EARLY;
    return th_game_has_ranks(game) ? TH_STAYED : TH_STAY_NOT_COUNTED;
}

char *th_game_stays(const th_game *game)
{
    char *stays = g_malloc0(game->roster.player_seats + 1);

    for (int number = 1; number <= game->roster.player_seats; number++)
        stays[number - 1] = (char)('0' + stay_of(game, &game->roster.seats[number]));
    return stays;
}
