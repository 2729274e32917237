/* Bringing a game that an earlier release has played to today's engine. */
#include "game/internal.h"

static void upgrade_to_1(th_game *game)
{
    game->creator_left = false;
    game->attended_ms = game->now.steady_ms;
}

static void upgrade_to_2(th_game *game)
{
    game->has_old_rules = game->status != TH_WAITING;
    for (int number = 1; number <= game->roster.player_seats; number++) {
        th_seat *seat = &game->roster.seats[number];
        if (seat->last_action)
            th_roster_set(&game->roster, seat, TH_SEAT_MOVED, true);
        if (th_seat_is_pending(seat) && game->turn <= game->roster.count)
            th_roster_set(&game->roster, seat, TH_SEAT_HAD_GO, true);
        if (game->status == TH_OVER)
            th_roster_set(&game->roster, seat, TH_SEAT_AGREES, false);
    }
}

void th_game_upgrade(th_game *game, int revision)
{
    static void (*const steps[TH_REVISION])(th_game * game) = {upgrade_to_1, upgrade_to_2};

    while (game->revision < revision)
        steps[game->revision++](game);
}

void th_game_set_origin(th_game *game, int64_t creator, bool is_named)
{
    th_game_upgrade(game, TH_REVISION);
    th_host_set_origin(game, creator, is_named);
}

int th_game_revision(const th_game *game)
{
    return game->revision;
}

bool th_game_has_old_rules(const th_game *game)
{
    return game->revision < 2 || game->has_old_rules;
}
