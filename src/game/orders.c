/* The inputs that come from seats. Each checks everything before it changes anything. */
#include "game/internal.h"

#include <string.h>

bool th_require_running(const th_game *game, th_error *error)
{
    return game->status == TH_RUNNING ||
           th_fail(error, TH_CONFLICT,
                   game->status == TH_WAITING ? "This game has not begun." : "This game is over.");
}

static bool require_seat(const th_seat *seat, th_error *error)
{
    if (!seat)
        th_fail(error, TH_NOT_YOUR_TURN, "You have no seat in this game.");
    return seat != NULL;
}

static bool require_alive(const th_seat *seat, th_error *error)
{
    return !(seat->flags & TH_SEAT_DEAD) ||
           th_fail(error, TH_NOT_YOUR_TURN, "Your seat is out of the game.");
}

/* Whether the seat, which may be NULL, could act or finish now. */
static bool require_wanted(const th_game *game, const th_seat *seat, th_error *error)
{
    if (!require_seat(seat, error) || !th_require_running(game, error) ||
        !require_alive(seat, error))
        return false;
    if (seat->flags & TH_SEAT_LAPSED && seat->flags & TH_SEAT_WANTED &&
        !(seat->flags & TH_SEAT_CONTROLLED))
        return true;
    if (seat->flags & TH_SEAT_AUTOPILOT)
        return th_fail(error, TH_NOT_YOUR_TURN, "Your seat is on autopilot; turn that off first.");
    if (th_seat_is_bot_played(seat))
        return th_fail(error, TH_NOT_YOUR_TURN, "The ruleset is playing your seat.");
    return seat->flags & TH_SEAT_WANTED || th_fail(error, TH_NOT_YOUR_TURN, "It is not your turn.");
}

static bool require_unspent(const th_seat *seat, th_error *error)
{
    return !(seat->flags & TH_SEAT_SPENT) ||
           th_fail(error, TH_NOT_YOUR_TURN, "You have nothing left to do this turn.");
}

bool th_require_unfinished(const th_game *game, const th_seat *seat, th_error *error)
{
    if (!require_wanted(game, seat, error) || !require_unspent(seat, error))
        return false;
    return !(seat->flags & TH_SEAT_FINISHED) ||
           th_fail(error, TH_NOT_YOUR_TURN, "You have finished this turn; unfinish to act again.");
}

static bool require_turn(const th_game *game, int64_t turn, th_error *error)
{
    if (!th_require_running(game, error))
        return false;
    if (turn == game->turn)
        return true;
    th_fail(error, TH_STALE_TURN,
            "This is turn %" G_GINT64_FORMAT ", not turn %" G_GINT64_FORMAT ".", game->turn, turn);
    error->detail = game->turn;
    return false;
}

static bool start(th_game *game, const th_seat *seat, bool all_bots, th_error *error)
{
    const th_seat *first = th_roster_first(&game->roster);

    if (game->status != TH_WAITING)
        return th_fail(error, TH_CONFLICT, "This game has begun already.");
    if (game->start_ms > game->now.wall_ms)
        return th_fail(error, TH_CONFLICT, "This game begins at a set time.");
    if (first && first->arrival < seat->arrival)
        return th_fail(error, TH_FORBIDDEN, "Only %s, who sat down first, can start this game.",
                       first->name);
    th_cycle_start(game, all_bots);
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
        th_roster_set(&game->roster, seat, TH_SEAT_AUTOPILOT | TH_SEAT_LAPSED, false);
        game->outcome->unchanged = false;
    }
    if (!game->outcome->unchanged) {
        th_roster_set(&game->roster, seat, TH_SEAT_ACTED, seat->flags & TH_SEAT_WANTED);
        seat->missed = 0;
    }
}

static bool act(th_game *game, th_seat *seat, const th_input *input, th_error *error)
{
    bool is_anytime;

    if (th_game_knows_key(game, seat->number, input->turn, input->text)) {
        game->outcome->unchanged = true;
        return true;
    }
    if (!require_turn(game, input->turn, error) ||
        !th_require_able(game, seat, input->data, &is_anytime, error))
        return false;
    if (input->max_orders > 0 && seat->orders >= input->max_orders)
        return th_fail(error, TH_TOO_LARGE, "A seat may give at most %d orders in a turn.",
                       input->max_orders);

    error->reason = TH_OK;
    game->refusal = error;
    /* Counted first: an action that ends its own go also resets the count. */
    seat->orders++;
    th_end_reason reason = game->end_reason;
    game->end_reason = TH_BY_RULES;
    game->is_anytime = is_anytime;
    bool legal = th_take_action(game, seat->number, input->data);
    game->is_anytime = false;
    game->refusal = NULL;
    if (!legal) {
        seat->orders--;
        game->end_reason = reason;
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
    if (input->text)
        remember_key(seat, input->turn, input->text);
    bool is_order = game->spec.mode == TH_SIMULTANEOUS && !game->is_extra && !is_anytime;
    th_game_redraw(game, is_order ? TH_REDRAW_INVOLVED : TH_REDRAW_ALL);
    return true;
}

static void set_flag(th_game *game, th_seat *seat, unsigned flag, bool on)
{
    game->outcome->unchanged = (bool)(seat->flags & flag) == on && !(seat->flags & TH_SEAT_AWAY);
    th_roster_set(&game->roster, seat, flag, on);
}

static bool finish(th_game *game, th_seat *seat, const th_input *input, th_error *error)
{
    /* In sequential mode a bot's seat is never up, so this is how a lapsed one can act at all. */
    bool only_returns =
        (seat->flags & (TH_SEAT_LAPSED | TH_SEAT_WANTED | TH_SEAT_DEAD)) == TH_SEAT_LAPSED;

    if (!require_turn(game, input->turn, error) ||
        (!only_returns && !require_wanted(game, seat, error)))
        return false;
    if (!input->on && !require_unspent(seat, error))
        return false;
    if (input->on && th_seat_is_to_move(seat) && !th_game_may_finish(game, seat->number))
        return th_fail(error, TH_ILLEGAL_ACTION, "You must act before you can finish this turn.");
    if (!only_returns)
        set_flag(game, seat, TH_SEAT_FINISHED, input->on);
    count_activity(game, seat);
    if (input->on && !game->outcome->unchanged)
        th_proposals_pass_over(game, seat);
    return true;
}

static bool autopilot(th_game *game, th_seat *seat, bool on, th_error *error)
{
    if (game->status == TH_OVER)
        return th_require_running(game, error);
    if (!require_alive(seat, error))
        return false;
    set_flag(game, seat, TH_SEAT_AUTOPILOT, on);
    game->outcome->unchanged &= !(seat->flags & TH_SEAT_LAPSED);
    th_roster_set(&game->roster, seat, TH_SEAT_LAPSED, false);
    seat->missed = game->outcome->unchanged ? seat->missed : 0;
    return true;
}

static bool name_stand_in(th_game *game, th_seat *seat, const th_input *input, th_error *error)
{
    game->outcome->unchanged = seat->stand_in == input->player;
    if (game->outcome->unchanged)
        return true;
    if (!th_require_running(game, error))
        return false;
    if (th_roster_find(&game->roster, input->player))
        return th_fail(error, TH_CONFLICT, "%s plays in this game already.", input->text);
    th_roster_name_stand_in(&game->roster, seat, input->player, input->text);
    th_emit(game, json_pack("{ss si ss ss?}", "type", "stand_in", "seat", seat->number, "name",
                            seat->name, "player", input->text));
    return true;
}

static bool resign(th_game *game, th_seat *seat, bool timed_out, th_error *error)
{
    game->outcome->unchanged = seat->flags & TH_SEAT_RESIGNED;
    if (game->outcome->unchanged)
        return true;
    if (!th_require_running(game, error) || !require_alive(seat, error))
        return false;
    th_absence_resign(game, &seat->number, 1, timed_out ? TH_BY_TIMEOUT : TH_BY_RESIGNATION);
    return true;
}

static bool chat(th_game *game, const th_seat *seat, const th_input *input, th_error *error)
{
    g_autoptr(GArray) audience = g_array_new(FALSE, FALSE, sizeof(int));
    size_t index;
    json_t *item;

    g_array_append_val(audience, seat->number);
    json_array_foreach(input->data, index, item) {
        int number = (int)CLAMP(json_integer_value(item), 0, INT32_MAX);
        if (!th_roster_seat(&game->roster, number))
            return th_fail(error, TH_INVALID_PARAMS, "\"to\" must list seats that are taken.");
        g_array_append_val(audience, number);
    }
    /* A seat can change hands until then, and its history with it. */
    if (input->data && game->status == TH_WAITING)
        return th_fail(error, TH_CONFLICT, "Until the game begins, chat goes to everybody.");

    bool is_stand_in = input->on && seat->stand_in_name;
    json_t *event =
        json_pack("{ss si ss ss sI so* so*}", "type", "chat", "seat", seat->number, "name",
                  is_stand_in ? seat->stand_in_name : seat->name, "text", input->text, "at",
                  (json_int_t)game->now.wall_ms, "to", json_deep_copy(input->data), "stand_in",
                  is_stand_in ? json_true() : NULL);
    if (input->data)
        th_emit_to(game, event, (const int *)(void *)audience->data, audience->len);
    else
        th_emit(game, event);
    return true;
}

static bool apply_from_seat(th_game *game, th_seat *seat, const th_input *input, th_error *error)
{
    switch (input->type) {
    case TH_INPUT_PRESENCE:
        game->outcome->unchanged = (bool)(seat->flags & TH_SEAT_ONLINE) == input->on;
        th_roster_set(&game->roster, seat, TH_SEAT_ONLINE, input->on);
        if (!input->on && !game->outcome->unchanged)
            th_proposals_withdraw(game, seat, TH_PROPOSE_REMATCH);
        return true;
    case TH_INPUT_START:
        return start(game, seat, input->on, error);
    case TH_INPUT_ACT:
        return act(game, seat, input, error);
    case TH_INPUT_FINISH:
        return finish(game, seat, input, error);
    case TH_INPUT_AUTOPILOT:
        return autopilot(game, seat, input->on, error);
    case TH_INPUT_AGREE:
        set_flag(game, seat, TH_SEAT_AGREES, input->on);
        return true;
    case TH_INPUT_STAND_IN:
        return name_stand_in(game, seat, input, error);
    case TH_INPUT_PROPOSE:
        return th_propose(game, seat, input, error);
    case TH_INPUT_VOTE:
        return th_vote(game, seat, input, error);
    case TH_INPUT_RESIGN:
        return resign(game, seat, input->on, error);
    default:
        return chat(game, seat, input, error);
    }
}

/* Whether a seat that is on the clock, other than this one, has yet to come back. */
static bool is_another_missing(const th_game *game, const th_seat *seat)
{
    for (int number = 1; number <= game->roster.player_seats; number++) {
        const th_seat *other = &game->roster.seats[number];
        if (other != seat && th_seat_is_pending(other) && !(other->flags & TH_SEAT_ONLINE))
            return true;
    }
    return false;
}

bool th_apply_from_player(th_game *game, const th_input *input, th_error *error)
{
    th_seat *seat = th_roster_seat(&game->roster, input->seat);

    if (input->type == TH_INPUT_JOIN)
        return th_seating_join(game, input, error);
    if (input->type == TH_INPUT_LEAVE)
        return (input->player || require_seat(seat, error)) &&
               th_seating_leave(game, seat, input->player);
    if (!require_seat(seat, error))
        return false;
    bool was_pending = th_seat_is_pending(seat);
    if (!apply_from_seat(game, seat, input, error))
        return false;
    if (game->outcome->unchanged)
        return true;
    if ((game->spec.abort_unplayed || game->revision > 1) &&
        (input->type == TH_INPUT_ACT || input->type == TH_INPUT_FINISH ||
         input->type == TH_INPUT_AUTOPILOT))
        th_roster_set(&game->roster, seat, TH_SEAT_MOVED, true);
    th_roster_see(&game->roster, seat, game->now.steady_ms);
    /* After a restart, the clocks wait only until all who are on them are back. */
    if (was_pending && game->clock.held_until_ms && !is_another_missing(game, seat) &&
        th_clock_release(&game->clock, game->now))
        th_game_move_deadline(game, "restart");
    return true;
}
