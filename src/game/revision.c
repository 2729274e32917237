/* Bringing a game that an earlier release has played to today's engine. */
#include "game/internal.h"

static void upgrade_to_1(th_game *game)
{
    game->host.creator_left = false;
    game->timing.attended_ms = game->now.steady_ms;
}

static void upgrade_to_2(th_game *game)
{
    game->has_old_rules = game->status != TH_WAITING;
    for (int number = 1; number <= game->roster.player_seats; number++) {
        th_seat *seat = &game->roster.seats[number];
        if (seat->last_action)
            th_roster_set(&game->roster, seat, TH_SEAT_MOVED, true);
        if (th_seat_is_pending(seat) && game->turn.number <= game->roster.count)
            th_roster_set(&game->roster, seat, TH_SEAT_HAD_GO, true);
        if (game->status == TH_OVER)
            th_roster_set(&game->roster, seat, TH_SEAT_AGREES, false);
    }
}

static void upgrade(th_game *game, int revision)
{
    static void (*const steps[TH_REVISION])(th_game * game) = {upgrade_to_1, upgrade_to_2};

    while (game->revision < revision)
        steps[game->revision++](game);
}

void th_game_set_origin(th_game *game, int64_t creator, bool is_named)
{
    upgrade(game, TH_REVISION);
    th_host_set_origin(game, creator, is_named);
}

int th_game_revision(const th_game *game)
{
    return game->revision;
}

bool th_apply_upgrade(th_game *game, const th_input *input, th_error *error G_GNUC_UNUSED)
{
    upgrade(game, (int)CLAMP(input->upgrade.revision, 1, TH_REVISION));
    th_host_set_origin(game, input->upgrade.creator, input->upgrade.is_named);
    return true;
}
