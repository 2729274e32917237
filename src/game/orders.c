/* The inputs that come from seats. Each checks everything before it changes anything. */
#include "game/internal.h"

#include <string.h>

bool th_apply_start(th_game *game, const th_input *input, th_error *error)
{
    th_seat *seat = &game->roster.seats[input->seat];
    const th_seat *first = th_roster_first(&game->roster);

    if (game->status != TH_WAITING)
        return th_fail(error, TH_CONFLICT, "This game has begun already.");
    if (game->timing.start_ms > game->now.wall_ms)
        return th_fail(error, TH_CONFLICT, "This game begins at a set time.");
    if (first && first->arrival < seat->arrival)
        return th_fail(error, TH_FORBIDDEN, "Only %s, who sat down first, can start this game.",
                       first->name);
    th_cycle_start(game, input->start.all_bots);
    return true;
}

bool th_game_knows_key(const th_game *game, int seat, int64_t turn, const char *key)
{
    const th_seat *own = th_roster_seat(&game->roster, seat);

    if (!own || !own->keys || !key)
        return false;
    g_autofree char *entry = g_strdup_printf("%" G_GINT64_FORMAT ":%s", turn, key);
    return g_ptr_array_find_with_equal_func(own->keys, entry, g_str_equal, NULL);
}

static int64_t turn_of_key(const GPtrArray *keys, guint index)
{
    return g_ascii_strtoll(keys->pdata[index], NULL, 10);
}

static void remember_key(th_seat *seat, int64_t turn, const char *key)
{
    if (!seat->keys)
        seat->keys = g_ptr_array_new_with_free_func(g_free);

    int64_t previous = seat->keys->len > 0 ? turn_of_key(seat->keys, seat->keys->len - 1) : turn;
    guint old = 0;
    while (previous != turn && turn_of_key(seat->keys, old) < previous)
        old++;
    if (old > 0)
        g_ptr_array_remove_range(seat->keys, 0, old);
    g_ptr_array_add(seat->keys, g_strdup_printf("%" G_GINT64_FORMAT ":%s", turn, key));
}

static void count_activity(th_game *game, th_seat *seat)
{
    if (seat->flags & TH_SEAT_LAPSED) {
        th_roster_take_back(&game->roster, seat);
        game->outcome->unchanged = false;
    }
    if (!game->outcome->unchanged) {
        th_roster_set(&game->roster, seat, TH_SEAT_ACTED, seat->flags & TH_SEAT_WANTED);
        seat->missed = game->roster.is_secret ? seat->missed : 0;
    }
}

bool th_apply_act(th_game *game, const th_input *input, th_error *error)
{
    th_seat *seat = &game->roster.seats[input->seat];
    bool is_anytime;

    if (th_game_knows_key(game, seat->number, input->act.turn, input->act.key)) {
        game->outcome->unchanged = true;
        return true;
    }
    if (!th_require_turn(game, input->act.turn, error) ||
        !th_require_able(game, seat, input->act.action, &is_anytime, error))
        return false;
    if (input->act.max_orders > 0 && seat->orders >= input->act.max_orders)
        return th_fail(error, TH_TOO_LARGE, "A seat may give at most %d orders in a turn.",
                       input->act.max_orders);

    error->reason = TH_OK;
    game->call.refusal = error;
    /* Counted first: an action that ends its own go also resets the count. */
    seat->orders++;
    th_end_reason reason = game->result.reason;
    game->result.reason = TH_BY_RULES;
    game->call.is_anytime = is_anytime;
    bool legal = th_take_action(game, seat->number, input->act.action);
    game->call.is_anytime = false;
    game->call.refusal = NULL;
    if (!legal) {
        seat->orders--;
        game->result.reason = reason;
        if (error->reason == TH_OK)
            th_fail(error, TH_ILLEGAL_ACTION, "The rules do not allow that action.");
        return false;
    }
    if (!is_anytime) {
        count_activity(game, seat);
        th_proposals_pass_over(game, seat);
    }
    th_proposals_withdraw(game, seat, TH_PROPOSE_UNDO);
    seat->last_action = game->revision > 0 ? input->number : 0;
    if (input->act.key)
        remember_key(seat, input->act.turn, input->act.key);
    bool is_order = game->spec.mode == TH_SIMULTANEOUS && !game->turn.is_extra && !is_anytime;
    th_game_redraw(game, is_order ? TH_REDRAW_INVOLVED : TH_REDRAW_ALL);
    return true;
}

static void set_flag(th_game *game, th_seat *seat, unsigned flag, bool on)
{
    game->outcome->unchanged = (bool)(seat->flags & flag) == on && !(seat->flags & TH_SEAT_AWAY);
    th_roster_set(&game->roster, seat, flag, on);
}

bool th_apply_finish(th_game *game, const th_input *input, th_error *error)
{
    th_seat *seat = &game->roster.seats[input->seat];
    /* In sequential mode a bot's seat is never up, so this is how a lapsed one can act at all. */
    bool only_returns =
        (seat->flags & (TH_SEAT_LAPSED | TH_SEAT_WANTED | TH_SEAT_DEAD)) == TH_SEAT_LAPSED;

    if (!th_require_turn(game, input->finish.turn, error) ||
        (!only_returns && !th_require_wanted(game, seat, error)))
        return false;
    if (!input->finish.on && !th_require_unspent(seat, error))
        return false;
    if (input->finish.on && th_seat_is_to_move(seat) && !th_game_may_finish(game, seat->number))
        return th_fail(error, TH_ILLEGAL_ACTION, "You must act before you can finish this turn.");
    if (!only_returns)
        set_flag(game, seat, TH_SEAT_FINISHED, input->finish.on);
    count_activity(game, seat);
    if (input->finish.on && !game->outcome->unchanged)
        th_proposals_pass_over(game, seat);
    return true;
}

bool th_apply_autopilot(th_game *game, const th_input *input, th_error *error)
{
    th_seat *seat = &game->roster.seats[input->seat];
    if (game->status == TH_OVER)
        return th_require_running(game, error);
    if (!th_require_alive(seat, error))
        return false;
    set_flag(game, seat, TH_SEAT_AUTOPILOT, input->autopilot.on);
    game->outcome->unchanged &= !(seat->flags & TH_SEAT_LAPSED);
    th_roster_set(&game->roster, seat, TH_SEAT_LAPSED, false);
    seat->missed = game->outcome->unchanged ? seat->missed : 0;
    return true;
}

bool th_apply_stand_in(th_game *game, const th_input *input, th_error *error)
{
    th_seat *seat = &game->roster.seats[input->seat];
    game->outcome->unchanged = seat->stand_in == input->stand_in.player;
    if (game->outcome->unchanged)
        return true;
    if (!th_require_running(game, error))
        return false;
    if (input->stand_in.player && !input->stand_in.name)
        return th_fail(error, TH_INVALID_PARAMS, "A stand-in needs a name.");
    if (th_roster_find(&game->roster, input->stand_in.player))
        return th_fail(error, TH_CONFLICT, "%s plays in this game already.", input->stand_in.name);
    th_roster_name_stand_in(&game->roster, seat, input->stand_in.player, input->stand_in.name);
    th_announce(game, TH_EVENT_STAND_IN, seat->number,
                json_pack("{ss si ss ss?}", "type", "stand_in", "seat", seat->number, "name",
                          seat->name, "player", input->stand_in.name));
    return true;
}

bool th_apply_resign(th_game *game, const th_input *input, th_error *error)
{
    th_seat *seat = &game->roster.seats[input->seat];
    game->outcome->unchanged = seat->flags & TH_SEAT_RESIGNED;
    if (game->outcome->unchanged)
        return true;
    if (!th_require_running(game, error) || !th_require_alive(seat, error))
        return false;
    th_absence_resign(game, &seat->number, 1,
                      input->resign.timed_out ? TH_BY_TIMEOUT : TH_BY_RESIGNATION);
    return true;
}

bool th_apply_presence(th_game *game, const th_input *input, th_error *error G_GNUC_UNUSED)
{
    th_seat *seat = &game->roster.seats[input->seat];

    game->outcome->unchanged = (bool)(seat->flags & TH_SEAT_ONLINE) == input->presence.on;
    th_roster_set(&game->roster, seat, TH_SEAT_ONLINE, input->presence.on);
    if (!input->presence.on && !game->outcome->unchanged)
        th_proposals_withdraw(game, seat, TH_PROPOSE_REMATCH);
    return true;
}

bool th_apply_agree(th_game *game, const th_input *input, th_error *error G_GNUC_UNUSED)
{
    set_flag(game, &game->roster.seats[input->seat], TH_SEAT_AGREES, input->agree.on);
    return true;
}
