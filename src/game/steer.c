/* The inputs of an admin or a host. Each that names who gave it goes into the game's history. */
#include "game/internal.h"

/* Takes details, which may be NULL. */
static void note(th_game *game, const th_input *input, const char *act, json_t *details)
{
    json_t *event = input->text ? json_pack("{ss ss ss sI}", "type", "admin", "act", act, "by",
                                            input->text, "at", (json_int_t)game->now.wall_ms)
                                : NULL;

    json_object_update_new(event, details);
    th_emit(game, event);
}

static bool pause_or_resume(th_game *game, const th_input *input)
{
    game->outcome->unchanged = game->clock.paused == input->on;
    if (game->outcome->unchanged)
        return true;
    (input->on ? th_clock_pause : th_clock_resume)(&game->clock, game->now);
    game->outcome->deadline = input->on ? "paused" : "resumed";
    note(game, input, input->on ? "pause" : "resume", NULL);
    return true;
}

static bool extend(th_game *game, const th_input *input, th_error *error)
{
    int64_t left_ms = th_clock_left_ms(&game->clock, game->now);

    if (left_ms == TH_NEVER)
        return th_fail(error, TH_CONFLICT, "This turn has no deadline to extend.");
    if (left_ms + input->ms > 2 * TH_MAX_DURATION_MS)
        return th_fail(error, TH_CONFLICT, "A deadline can be at most twenty years off.");
    th_clock_extend(&game->clock, input->ms, game->now);
    game->outcome->deadline = "extended";
    note(game, input, "extend", json_pack("{sI}", "ms", (json_int_t)input->ms));
    return true;
}

static bool start(th_game *game, const th_input *input, th_error *error)
{
    if (game->status != TH_WAITING)
        return th_fail(error, TH_CONFLICT, "This game has begun already.");
    if (game->roster.joined + game->spec.bots == 0)
        return th_fail(error, TH_CONFLICT, "Nobody has joined this game yet.");
    note(game, input, "start", NULL);
    th_cycle_start(game);
    return true;
}

static th_seat *players_seat(th_game *game, const th_input *input, th_error *error)
{
    th_seat *seat = th_roster_seat(&game->roster, input->seat);

    if (!seat || seat->flags & TH_SEAT_BOT)
        th_fail(error, TH_NOT_FOUND, "No player has seat %d.", input->seat);
    else if (game->status == TH_OVER)
        th_require_running(game, error);
    else
        return seat;
    return NULL;
}

static bool hand_over(th_game *game, const th_input *input, th_error *error)
{
    th_seat *seat = players_seat(game, input, error);
    const char *name = th_get_text(input->data, "name");
    const th_seat *held = th_roster_find(&game->roster, input->player);

    if (!seat)
        return false;
    if (held && (held != seat || held->player == input->player))
        return th_fail(error, TH_CONFLICT, "%s has a seat in this game already.", name);
    note(game, input, input->on ? "kick" : "seat",
         json_pack("{si ss ss?}", "seat", seat->number, "name", seat->name, "to", name));
    if (!name && game->status == TH_WAITING && input->on) {
        th_roster_vacate(&game->roster, seat);
        return true;
    }
    th_roster_name_stand_in(&game->roster, seat, 0, NULL);
    th_roster_assign(&game->roster, seat, input->player);
    th_roster_set(&game->roster, seat, TH_SEAT_LAPSED | TH_SEAT_AGREES | TH_SEAT_ONLINE, false);
    th_roster_set(&game->roster, seat, TH_SEAT_AUTOPILOT | TH_SEAT_DISOWNED, !name);
    if (name)
        th_roster_rename(&game->roster, seat, name);
    th_roster_see(&game->roster, seat, game->now.steady_ms);
    seat->missed = 0;
    return true;
}

static bool relieve(th_game *game, const th_input *input, th_error *error)
{
    th_seat *seat = players_seat(game, input, error);

    if (!seat)
        return false;
    if (seat->flags & (TH_SEAT_ONLINE | TH_SEAT_DEAD))
        return th_fail(error, TH_CONFLICT, "%s is %s.", seat->name,
                       seat->flags & TH_SEAT_DEAD ? "out of the game" : "here");
    game->outcome->unchanged = seat->flags & TH_SEAT_AUTOPILOT;
    if (game->outcome->unchanged)
        return true;
    th_roster_set(&game->roster, seat, TH_SEAT_AUTOPILOT | TH_SEAT_LAPSED, true);
    note(game, input, "relieve", json_pack("{si ss}", "seat", seat->number, "name", seat->name));
    return true;
}

bool th_apply_from_admin(th_game *game, const th_input *input, th_error *error)
{
    game->outcome->seat = 0;
    switch (input->type) {
    case TH_INPUT_NOTE:
        note(game, input, "note", json_deep_copy(input->data));
        return true;
    case TH_INPUT_OPEN:
        return start(game, input, error);
    case TH_INPUT_HAND_OVER:
        return hand_over(game, input, error);
    case TH_INPUT_RELIEVE:
        return relieve(game, input, error);
    case TH_INPUT_PAUSE:
        return th_require_running(game, error) && pause_or_resume(game, input);
    case TH_INPUT_EXTEND:
        return th_require_running(game, error) && extend(game, input, error);
    default:
        if (!th_require_running(game, error))
            return false;
        note(game, input, "end_turn", NULL);
        th_cycle_end_turn(game, "admin");
        return true;
    }
}
