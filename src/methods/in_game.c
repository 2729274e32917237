/* What the handlers that run in a game have in common. */
#include "accounts/players.h"
#include "base/duration.h"
#include "methods/methods.h"
#include "session/state.h"

const th_record *th_call_record(const th_call *call)
{
    return th_instance_record(call->instance);
}

th_game *th_call_game(const th_call *call)
{
    return th_instance_game(call->instance);
}

bool th_call_submit(th_call *call, th_input input)
{
    return th_instance_submit(call->instance, input, th_call_error(call));
}

bool th_call_is_host(const th_call *call)
{
    const th_identity *who = call->who;

    return who->admin || (who->player && who->player == th_game_host(th_call_game(call)));
}

const char *th_call_author(const th_call *call)
{
    return call->who->player ? call->who->marker : "admin";
}

bool th_reply_state(th_call *call, int seat)
{
    th_instance_write_state(call->instance, &call->step, seat, call->who->player, call->result);
    return true;
}

bool th_reply_shown(th_call *call)
{
    return th_reply_shown_with(call, NULL);
}

bool th_reply_shown_with(th_call *call, json_t *more)
{
    const th_game *game = th_call_game(call);
    const th_record *record = th_call_record(call);
    json_t *waiting = json_array();

    for (int number = 1; game && number <= th_seat_count(game); number++) {
        const th_seat *seat = &th_game_roster(game)->seats[number];
        if (th_game_is_seen_waiting(game, number, 0))
            json_array_append_new(waiting, json_string(seat->name));
    }

    json_t *members = json_pack("{so ss? ss?}", "waiting_for", waiting, "fault", record->fault,
                                "entry", record->entry);
    json_object_update(members, more);
    th_instance_describe(call->instance, members, call->result);
    return true;
}

bool th_call_is_unrated(th_call *call, const char *what)
{
    return !th_game_is_rated(th_call_game(call)) ||
           th_call_fail(call, TH_FORBIDDEN, "A rated game has no %s.", what);
}

bool th_call_is_outside_tournament(th_call *call)
{
    return !th_game_spec(th_call_game(call))->is_in_tournament ||
           th_call_fail(call, TH_FORBIDDEN,
                        "In a tournament, only the player who was paired can play a seat.");
}

bool th_call_is_owner(th_call *call)
{
    const th_seat *seat = th_roster_seat(th_game_roster(th_call_game(call)), call->seat);

    return !seat || seat->player == call->who->player ||
           th_call_fail(call, TH_FORBIDDEN, "A stand-in cannot do that.");
}

bool th_call_read_extension(th_call *call, int64_t *ms, bool *in_days)
{
    const char *by = th_get_text(call->params, "by");

    return (by && th_duration_parse(by, ms, in_days) && *ms > 0) ||
           th_call_fail(call, TH_INVALID_PARAMS,
                        "The time to extend by must be a duration such as 90s or 1h30m, of up "
                        "to ten years.");
}

bool th_call_check_past_turn(th_call *call)
{
    int64_t last = th_call_record(call)->progress.turn;

    return th_get_integer(call->params, "turn") <= last ||
           th_call_fail(call, TH_NOT_FOUND, "This game has only reached turn %" G_GINT64_FORMAT ".",
                        last);
}

bool th_call_may_speak(th_call *call)
{
    TH_READ(db, call->batch);

    return th_player_may_speak(db, call->who->player, call->now.wall_ms, th_call_error(call));
}

bool th_call_take_chat(th_call *call, const char *what, const char *limit)
{
    int64_t wait_ms = th_buckets_take(call->server->chat, call->who->marker, call->now.steady_ms);

    return wait_ms == 0 || th_call_fail_for_now(call, wait_ms, what, limit);
}

bool th_call_find_player(th_call *call, th_player *player)
{
    const char *typed = th_get_text(call->params, "player");

    if (!typed)
        return true;
    TH_READ(db, call->batch);
    return th_players_find(db, typed, call->now.wall_ms, player, th_call_error(call));
}

/* A seat keeps the name of a player who has lost it, and somebody else may have that name now. */
int th_call_find_seat(th_call *call)
{
    g_autofree char *name = th_name_clean(th_get_text(call->params, "player"), th_call_error(call));
    g_autofree char *key = name ? th_name_key(name) : NULL;
    const th_roster *roster = th_game_roster(th_call_game(call));
    g_auto(GStrv) names = th_instance_seat_names(call->instance);
    int found = 0;

    for (int number = 1; key && number <= roster->player_seats; number++) {
        const th_seat *seat = th_roster_seat(roster, number);
        g_autofree char *theirs =
            seat && !(seat->flags & TH_SEAT_BOT) ? th_name_key(names[number - 1]) : NULL;
        if (theirs && g_str_equal(theirs, key) && (!found || !(seat->flags & TH_SEAT_DISOWNED)))
            found = number;
    }
    if (!found)
        th_call_fail(call, TH_NOT_FOUND, "Nobody of that name has a seat in this game.");
    return found;
}

bool th_call_may_see_as(th_call *call, int seat)
{
    const th_game *game = th_call_game(call);

    if (!seat || seat == call->seat)
        return true;
    if (!game || !th_game_is_over(game))
        return th_call_fail(call, TH_FORBIDDEN,
                            "Until the game is over, you can see it only from your own seat.");
    return th_seat_name(game, seat) ||
           th_call_fail(call, TH_NOT_FOUND, "Nobody has seat %d.", seat);
}
