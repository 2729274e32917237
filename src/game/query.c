/* Questions to a game, none of which changes it. */
#include "base/json.h"
#include "game/internal.h"

const th_spec *th_game_spec(const th_game *game)
{
    return &game->spec;
}

const th_roster *th_game_roster(const th_game *game)
{
    return &game->roster;
}

const th_clock *th_game_clock(const th_game *game)
{
    return &game->clock;
}

th_status th_game_status(const th_game *game)
{
    return game->status;
}

int64_t th_game_turn(const th_game *game)
{
    return game->turn;
}

int64_t th_game_seq(const th_game *game)
{
    return game->seq;
}

size_t th_game_actor_count(const th_game *game)
{
    return th_sched_count(game->sched);
}

th_time th_game_now(const th_game *game)
{
    return game->now;
}

uint64_t th_game_epoch(const th_game *game)
{
    return game->epoch;
}

bool th_game_is_in_input(const th_game *game)
{
    return game->outcome != NULL;
}

bool th_game_is_extra_turn(const th_game *game)
{
    return game->is_extra;
}

bool th_game_is_together(const th_game *game)
{
    return game->is_extra || game->spec.mode == TH_SIMULTANEOUS;
}

int th_game_free_seats(const th_game *game)
{
    bool open = game->status == TH_WAITING ||
                (game->status == TH_RUNNING && game->spec.start == TH_START_NOW);

    return open ? game->spec.seats - game->roster.joined : 0;
}

const json_t *th_game_winners(const th_game *game)
{
    return game->winners;
}

void th_game_forget_seat_changes(th_game *game)
{
    th_roster_forget_changes(&game->roster);
}

json_t *th_game_common_view(const th_game *game)
{
    return game->spec.ruleset->common_view ? game->spec.ruleset->common_view(game->state) : NULL;
}

json_t *th_game_own_view(const th_game *game, int seat)
{
    return game->spec.ruleset->view ? game->spec.ruleset->view(game->state, seat) : NULL;
}
