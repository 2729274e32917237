/* The inputs of an admin or a host. Each that names who gave it goes into the game's history. */
#include "game/internal.h"

/* Takes details, which may be NULL. */
static void record(th_game *game, const th_input *input, const char *act, json_t *details)
{
    json_t *event = input->by ? json_pack("{ss ss ss sI}", "type", "admin", "act", act, "by",
                                          input->by, "at", (json_int_t)game->now.wall_ms)
                              : NULL;

    if (event && input->capacity)
        json_object_set_new(event, "role",
                            json_string(input->capacity == TH_AS_ADMIN ? "admin" : "player"));
    json_object_update_new(event, details);
    th_announce(game, TH_EVENT_ADMIN, input->seat, event);
}

/* Pausing all games keeps the players of a paused one from resuming it, and resuming all leaves it
 * paused. */
static void hold(th_game *game, bool on)
{
    game->outcome->unchanged = game->timing.is_held == on;
    game->timing.is_held = on;
}

/* An admin's own pause takes the place of any other. */
bool th_apply_pause(th_game *game, const th_input *input, th_error *error)
{
    th_paused_by by = (th_paused_by)CLAMP(input->pause.who, 0, TH_PAUSED_WITH_ALL);
    bool takes_over = input->pause.on && game->clock.paused && by == TH_PAUSED_BY_ADMIN &&
                      game->timing.paused_by != by;

    if (!th_require_running(game, error))
        return false;
    if (by == TH_PAUSED_WITH_ALL && game->timing.paused_by != by &&
        game->timing.paused_by != TH_PAUSED_BY_ANYBODY) {
        hold(game, input->pause.on);
        return true;
    }
    game->outcome->unchanged = game->clock.paused == input->pause.on && !takes_over;
    if (game->outcome->unchanged)
        return true;
    if (takes_over) {
        game->timing.paused_by = by;
    } else if (input->pause.on) {
        th_game_pause(game, by);
    } else {
        th_clock_resume(&game->clock, game->now);
        th_absence_restart(game);
        game->timing.paused_by = TH_PAUSED_BY_ANYBODY;
        game->timing.is_held = false;
        game->outcome->deadline = "resumed";
    }
    record(game, input, input->pause.on ? "pause" : "resume", NULL);
    return true;
}

bool th_apply_extend(th_game *game, const th_input *input, th_error *error)
{
    const char *key = input->extend.key;

    game->outcome->unchanged = key && g_strcmp0(key, game->timing.extension_key) == 0;
    if (game->outcome->unchanged)
        return true;
    if (!th_require_running(game, error))
        return false;
    if (th_extension_objection(game, input->extend.ms))
        return th_fail(error, TH_CONFLICT, "%s", th_extension_objection(game, input->extend.ms));
    if (key) {
        g_free(game->timing.extension_key);
        game->timing.extension_key = g_strdup(key);
    }

    int64_t ms = th_game_extend(game, input->extend.ms, input->extend.in_days);
    record(game, input, "extend", json_pack("{sI}", "ms", (json_int_t)ms));
    return true;
}

bool th_apply_end(th_game *game, const th_input *input, th_error *error)
{
    g_autofree bool *has_won = g_new0(bool, game->roster.count + 1);
    g_autofree int *winners = g_new(int, game->roster.count);
    size_t count = 0;

    if (!th_require_running(game, error))
        return false;
    for (size_t i = 0; i < json_array_size(input->end.winners); i++) {
        int seat =
            (int)CLAMP(json_integer_value(json_array_get(input->end.winners, i)), 0, INT32_MAX);
        if (!th_roster_seat(&game->roster, seat))
            return th_fail(error, TH_NOT_FOUND, "Nobody has seat %d.", seat);
        if (!has_won[seat])
            winners[count++] = seat;
        has_won[seat] = true;
    }
    record(game, input, "end", NULL);
    th_game_end_by(game, input->end.winners ? TH_BY_ADMIN : TH_ABORTED, winners, count);
    return true;
}

bool th_apply_open(th_game *game, const th_input *input, th_error *error)
{
    if (game->status != TH_WAITING)
        return th_fail(error, TH_CONFLICT, "This game has begun already.");
    if (game->roster.joined + game->spec.bots == 0)
        return th_fail(error, TH_CONFLICT, "Nobody has joined this game yet.");
    record(game, input, "start", NULL);
    th_cycle_start(game, input->open.all_bots);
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

bool th_apply_hand_over(th_game *game, const th_input *input, th_error *error)
{
    th_seat *seat = players_seat(game, input, error);
    const char *name = input->hand_over.name;
    const th_seat *held = th_roster_find(&game->roster, input->hand_over.player);

    if (!seat)
        return false;
    if (!name != !input->hand_over.player)
        return th_fail(error, TH_INVALID_PARAMS, "A seat's new player needs a name.");
    if (held && (held != seat || held->player == input->hand_over.player))
        return th_fail(error, TH_CONFLICT, "%s has a seat in this game already.", name);
    record(game, input, input->hand_over.is_kick ? "kick" : "seat",
           json_pack("{si ss ss?}", "seat", seat->number, "name", seat->name, "to", name));
    th_host_track(game, seat->player, false);
    th_host_track(game, input->hand_over.player, true);
    for (th_proposal_kind kind = 0; kind < TH_PROPOSAL_KINDS; kind++)
        th_proposals_withdraw(game, seat, kind);
    seat->votes = 0;
    seat->last_action = 0;
    if (!name && game->status == TH_WAITING && input->hand_over.is_kick) {
        th_roster_vacate(&game->roster, seat);
        return true;
    }
    th_roster_name_stand_in(&game->roster, seat, 0, NULL);
    th_roster_assign(&game->roster, seat, input->hand_over.player);
    th_roster_set(&game->roster, seat, TH_SEAT_LAPSED | TH_SEAT_AGREES | TH_SEAT_ONLINE, false);
    th_roster_set(&game->roster, seat, TH_SEAT_AUTOPILOT | TH_SEAT_DISOWNED, !name);
    if (name)
        th_roster_rename(&game->roster, seat, name);
    th_roster_see(&game->roster, seat, game->now.steady_ms);
    th_seating_note_arrival(game, seat);
    seat->missed = 0;
    if (input->hand_over.grace_ms && th_game_is_seen_waiting(game, seat->number, 0) &&
        th_clock_restart(&game->clock, 0, input->hand_over.grace_ms, game->now))
        th_game_move_deadline(game, "seat");
    return true;
}

bool th_apply_relieve(th_game *game, const th_input *input, th_error *error)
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
    record(game, input, "relieve", json_pack("{si ss}", "seat", seat->number, "name", seat->name));
    return true;
}

bool th_apply_note(th_game *game, const th_input *input, th_error *error G_GNUC_UNUSED)
{
    record(game, input, "note", json_deep_copy(input->note.members));
    return true;
}

bool th_apply_end_turn(th_game *game, const th_input *input, th_error *error)
{
    if (!th_require_running(game, error))
        return false;
    record(game, input, "end_turn", NULL);
    th_cycle_end_turn(game, "admin");
    return true;
}
