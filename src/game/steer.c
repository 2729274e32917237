/* The inputs of an admin or a host. Each that names who gave it goes into the game's history. */
#include "game/internal.h"

/* Takes details, which may be NULL. */
static void record(th_game *game, const th_input *input, const char *act, json_t *details)
{
    json_t *event = input->text ? json_pack("{ss ss ss sI}", "type", "admin", "act", act, "by",
                                            input->text, "at", (json_int_t)game->now.wall_ms)
                                : NULL;

    if (event && input->capacity)
        json_object_set_new(event, "role",
                            json_string(input->capacity == TH_AS_ADMIN ? "admin" : "player"));
    json_object_update_new(event, details);
    th_emit(game, event);
}

void th_game_pause(th_game *game, th_paused_by by)
{
    th_clock_pause(&game->clock, game->now);
    game->paused_by = by;
    game->outcome->deadline = "paused";
}

/* Pausing all games keeps the players of a paused one from resuming it, and resuming all leaves it
 * paused. */
static void hold(th_game *game, bool on)
{
    game->outcome->unchanged = game->is_held == on;
    game->is_held = on;
}

/* An admin's own pause takes the place of any other. */
static bool pause_or_resume(th_game *game, const th_input *input)
{
    th_paused_by by = (th_paused_by)CLAMP(input->ms, 0, TH_PAUSED_WITH_ALL);
    bool takes_over =
        input->on && game->clock.paused && by == TH_PAUSED_BY_ADMIN && game->paused_by != by;

    if (by == TH_PAUSED_WITH_ALL && game->paused_by != by &&
        game->paused_by != TH_PAUSED_BY_ANYBODY) {
        hold(game, input->on);
        return true;
    }
    game->outcome->unchanged = game->clock.paused == input->on && !takes_over;
    if (game->outcome->unchanged)
        return true;
    if (takes_over) {
        game->paused_by = by;
    } else if (input->on) {
        th_game_pause(game, by);
    } else {
        th_clock_resume(&game->clock, game->now);
        th_absence_restart(game);
        game->paused_by = TH_PAUSED_BY_ANYBODY;
        game->is_held = false;
        game->outcome->deadline = "resumed";
    }
    record(game, input, input->on ? "pause" : "resume", NULL);
    return true;
}

const char *th_extension_objection(const th_game *game, int64_t ms)
{
    int64_t left_ms = th_clock_left_ms(&game->clock, game->now);

    if (left_ms == TH_NEVER)
        return "This turn has no deadline to extend.";
    return left_ms + ms > 2 * TH_MAX_DURATION_MS ? "A deadline can be at most twenty years off."
                                                 : NULL;
}

/* Days keep a calendar's hour, across a change of the clocks. */
int64_t th_game_extend(th_game *game, int64_t ms, bool in_days)
{
    const char *name = in_days && game->clock.ends == TH_ENDS_AT
                           ? th_get_text(game->timer_settings, "timezone")
                           : NULL;
    g_autoptr(GTimeZone) zone = name ? th_zone_open(name) : NULL;
    int64_t deadline_ms = game->clock.ends_ms + game->clock.added_ms;

    if (zone)
        ms = th_zone_unix_ms(zone, th_zone_local_ms(zone, deadline_ms) + ms) - deadline_ms;
    th_clock_extend(&game->clock, ms, game->now);
    th_game_move_deadline(game, "extended");
    return ms;
}

static bool extend(th_game *game, const th_input *input, th_error *error)
{
    const char *key = th_get_text(input->data, "key");

    game->outcome->unchanged = key && g_strcmp0(key, game->extension_key) == 0;
    if (game->outcome->unchanged)
        return true;
    if (!th_require_running(game, error))
        return false;
    if (th_extension_objection(game, input->ms))
        return th_fail(error, TH_CONFLICT, "%s", th_extension_objection(game, input->ms));
    if (key) {
        g_free(game->extension_key);
        game->extension_key = g_strdup(key);
    }

    int64_t ms = th_game_extend(game, input->ms, input->on);
    record(game, input, "extend", json_pack("{sI}", "ms", (json_int_t)ms));
    return true;
}

static bool end(th_game *game, const th_input *input, th_error *error)
{
    g_autofree bool *has_won = g_new0(bool, game->roster.count + 1);
    g_autofree int *winners = g_new(int, game->roster.count);
    size_t count = 0;

    for (size_t i = 0; i < json_array_size(input->data); i++) {
        int seat = (int)CLAMP(json_integer_value(json_array_get(input->data, i)), 0, INT32_MAX);
        if (!th_roster_seat(&game->roster, seat))
            return th_fail(error, TH_NOT_FOUND, "Nobody has seat %d.", seat);
        if (!has_won[seat])
            winners[count++] = seat;
        has_won[seat] = true;
    }
    record(game, input, "end", NULL);
    th_game_end_by(game, input->data ? TH_BY_ADMIN : TH_ABORTED, winners, count);
    return true;
}

static bool start(th_game *game, const th_input *input, th_error *error)
{
    if (game->status != TH_WAITING)
        return th_fail(error, TH_CONFLICT, "This game has begun already.");
    if (game->roster.joined + game->spec.bots == 0)
        return th_fail(error, TH_CONFLICT, "Nobody has joined this game yet.");
    record(game, input, "start", NULL);
    th_cycle_start(game, input->on);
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
    record(game, input, input->on ? "kick" : "seat",
           json_pack("{si ss ss?}", "seat", seat->number, "name", seat->name, "to", name));
    th_host_track(game, seat->player, false);
    th_host_track(game, input->player, true);
    for (th_proposal_kind kind = 0; kind < TH_PROPOSAL_KINDS; kind++)
        th_proposals_withdraw(game, seat, kind);
    seat->votes = 0;
    seat->last_action = 0;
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
    th_seating_note_arrival(game, seat);
    seat->missed = 0;
    if (input->ms && th_seat_is_pending(seat) &&
        th_clock_restart(&game->clock, 0, input->ms, game->now))
        th_game_move_deadline(game, "seat");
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
    record(game, input, "relieve", json_pack("{si ss}", "seat", seat->number, "name", seat->name));
    return true;
}

bool th_apply_from_admin(th_game *game, const th_input *input, th_error *error)
{
    game->outcome->seat = 0;
    switch (input->type) {
    case TH_INPUT_NOTE:
        record(game, input, "note", json_deep_copy(input->data));
        return true;
    case TH_INPUT_OPEN:
        return start(game, input, error);
    case TH_INPUT_HAND_OVER:
        return hand_over(game, input, error);
    case TH_INPUT_RELIEVE:
        return relieve(game, input, error);
    case TH_INPUT_END:
        return th_require_running(game, error) && end(game, input, error);
    case TH_INPUT_PAUSE:
        return th_require_running(game, error) && pause_or_resume(game, input);
    case TH_INPUT_EXTEND:
        return extend(game, input, error);
    default:
        if (!th_require_running(game, error))
            return false;
        record(game, input, "end_turn", NULL);
        th_cycle_end_turn(game, "admin");
        return true;
    }
}
