/* Who may steer a game. */
#include "game/internal.h"

void th_host_set_origin(th_game *game, int64_t creator, bool is_named)
{
    if (game->host.creator != creator)
        game->host.creator_left = false;
    game->host.creator = creator;
    game->host.is_named = is_named;
    game->roster.standings++;
}

bool th_game_has_lost_its_creator(const th_game *game)
{
    return game->host.creator_left;
}

static bool is_creator_there(const th_game *game)
{
    const th_seat *seat = g_hash_table_lookup(game->roster.by_player, &game->host.creator);

    return game->host.creator &&
           (seat ? !(seat->flags & (TH_SEAT_AWAY | TH_SEAT_RESIGNED)) : !game->host.creator_left);
}

int64_t th_game_host(const th_game *game)
{
    if (!game->spec.hosted || game->spec.rated ||
        (!game->host.creator && game->spec.start != TH_START_FULL))
        return 0;
    if (is_creator_there(game))
        return game->host.creator;

    const th_seat *first = th_roster_first(&game->roster);
    return first ? first->player : 0;
}

void th_host_track(th_game *game, int64_t player, bool is_seated)
{
    if (player && player == game->host.creator)
        game->host.creator_left = !is_seated;
}

bool th_game_is_open_to_all(const th_game *game)
{
    return !game->host.creator && th_game_free_seats(game) > 0;
}

bool th_game_may_resume(const th_game *game, int64_t player, bool is_host_here, th_error *error)
{
    const th_seat *seat = th_roster_find(&game->roster, player);
    bool is_playing = seat && !(seat->flags & TH_SEAT_DEAD);

    if (game->clock.paused &&
        (game->timing.paused_by >= TH_PAUSED_BY_ADMIN || game->timing.is_held))
        return th_fail(error, TH_FORBIDDEN, "An admin has paused this game, and must resume it.");
    if (player == th_game_host(game) ||
        (is_playing && game->timing.paused_by == TH_PAUSED_BY_PLAYERS))
        return true;
    /* A host who has gone must not leave the game stuck. */
    return (is_playing && game->clock.paused && !is_host_here) ||
           th_fail(error, TH_FORBIDDEN, "Only this game's host can do that.");
}

th_paused_by th_game_paused_by(const th_game *game)
{
    return game->timing.paused_by;
}

static const th_setting fields[] = {
    {"creator", TH_INTEGER, TH_MEMBER(th_game, host.creator), .max = TH_MAX_EXACT},
    {"creator_left", TH_BOOLEAN, TH_MEMBER(th_game, host.creator_left)},
    {"is_named", TH_BOOLEAN, TH_MEMBER(th_game, host.is_named)},
    {0},
};

const th_part th_host_part = {fields};
