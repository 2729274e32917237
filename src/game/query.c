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
    return game->turn.number;
}

int64_t th_game_seq(const th_game *game)
{
    return game->seq;
}

int64_t th_game_spaced_seq(const th_game *game)
{
    return game->spaced_seq;
}

bool th_game_has_spectators_chat(const th_game *game)
{
    return game->spectators_seq > 0;
}

int64_t th_game_last_secret_turn(const th_game *game)
{
    return game->turn.last_secret;
}

bool th_game_is_secret_turn(const th_game *game)
{
    return game->roster.is_secret;
}

bool th_game_is_seen_waiting(const th_game *game, int seat, int viewer)
{
    return (!game->roster.is_secret || seat == viewer) && th_seat_is_waited_for(game, seat);
}

const char *th_resign_reason(const th_game *game)
{
    return game->result.reason == TH_BY_TIMEOUT ? "timeout" : "resignation";
}

size_t th_game_actor_count(const th_game *game)
{
    return th_sched_count(game->actors.sched);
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
    return game->turn.is_extra;
}

bool th_game_is_together(const th_game *game)
{
    return game->turn.is_extra || game->spec.mode == TH_SIMULTANEOUS;
}

bool th_game_has_old_rules(const th_game *game)
{
    return game->revision < 2 || game->has_old_rules;
}

int th_game_free_seats(const th_game *game)
{
    bool open = game->status == TH_WAITING ||
                (game->status == TH_RUNNING && game->spec.start == TH_START_NOW);

    return open ? game->spec.seats - game->roster.joined : 0;
}

const json_t *th_game_winners(const th_game *game)
{
    return game->result.winners;
}

void th_game_touch_seat(th_game *game, int64_t player)
{
    th_seat *seat = th_roster_find(&game->roster, player);

    if (seat)
        th_roster_touch(&game->roster, seat);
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

th_mode th_game_mode(const th_game *game)
{
    return game->spec.mode;
}

th_order th_game_order(const th_game *game)
{
    return game->spec.scheduler.order;
}

int th_game_round_speed(const th_game *game)
{
    return game->spec.scheduler.round_speed;
}

int64_t th_game_round(const th_game *game)
{
    return th_sched_round(game->actors.sched);
}

bool th_game_is_over(const th_game *game)
{
    return game->status == TH_OVER;
}

const char *th_game_failure(const th_game *game)
{
    return game->failure;
}

int th_seat_count(const th_game *game)
{
    return game ? game->roster.count : 0;
}

bool th_seat_is_waited_for(const th_game *game, int seat)
{
    const th_seat *own = game ? th_roster_seat(&game->roster, seat) : NULL;

    return own && th_seat_is_pending(own);
}

const char *th_seat_name(const th_game *game, int seat)
{
    const th_seat *own = th_roster_seat(&game->roster, seat);

    return own ? own->name : NULL;
}

bool th_seat_is_alive(const th_game *game, int seat)
{
    const th_seat *own = th_roster_seat(&game->roster, seat);

    return own && !(own->flags & TH_SEAT_DEAD);
}

bool th_game_has_timeouts(const th_game *game)
{
    return game->traits.times_out || !th_game_has_old_rules(game);
}
