/* Steering one game: as an admin, or as its host. */
#include "base/check.h"
#include "base/duration.h"
#include "base/text.h"
#include "rpc/method.h"

#include <string.h>

static bool is_admin(const th_call *call)
{
    return call->method->access == TH_ADMINS;
}

static bool steer(th_call *call, th_input input)
{
    input.text = th_call_author(call);
    if (is_admin(call))
        return th_call_submit(call, input) && th_call_catch_up(call) && th_reply_shown(call);
    return (th_call_is_host(call) ||
            th_call_fail(call, TH_FORBIDDEN, "Only this game's host can do that.")) &&
           th_call_submit(call, input);
}

static bool start(th_call *call)
{
    return steer(call, (th_input){.type = TH_INPUT_OPEN});
}

static bool end_turn(th_call *call)
{
    int64_t turn = th_game_turn(th_call_game(call));

    if (th_call_integer(call, "turn", turn) == turn)
        return steer(call, (th_input){.type = TH_INPUT_END_TURN});
    th_call_fail(call, TH_STALE_TURN, "That turn has ended already.");
    call->step.error.detail = turn;
    return false;
}

static bool pause_game(th_call *call)
{
    return steer(call, (th_input){TH_INPUT_PAUSE, .on = true});
}

static bool recover(th_call *call, const json_t *entry)
{
    return th_instance_recover(call->instance, entry, th_call_author(call), &call->step.error) &&
           th_call_catch_up(call) && th_reply_shown(call);
}

static bool resume(th_call *call)
{
    return th_call_game(call) ? steer(call, (th_input){.type = TH_INPUT_PAUSE})
                              : recover(call, NULL);
}

static bool upgrade(th_call *call)
{
    json_t *entry = json_object_get(call->params, "entry");
    g_autoptr(th_check) check = th_check_new(call->now.wall_ms);

    if (th_spec_check(call->batch->context.catalog, entry, TH_FROM_OUTSIDE, check) &&
        !json_object_get(entry, "script"))
        th_check_fail(check, "ruleset", "must be a Lua script");
    return th_check_passed(check, TH_INVALID_PARAMS, &call->step.error) && recover(call, entry);
}

static bool extend(th_call *call)
{
    th_input input = {.type = TH_INPUT_EXTEND};

    if (!th_duration_parse(th_get_text(call->params, "by"), &input.ms, NULL) || input.ms == 0)
        return th_call_fail(
            call, TH_INVALID_PARAMS,
            "The time to extend \"by\" must be a duration such as 90s or 1h30m, of up "
            "to ten years.");
    return steer(call, input);
}

static bool relieve(th_call *call)
{
    return steer(call,
                 (th_input){TH_INPUT_RELIEVE, .seat = (int)th_get_integer(call->params, "seat")});
}

static bool give_seat(th_call *call)
{
    if (!th_call_find_named_player(call))
        return false;
    json_auto_t *data = json_pack("{ss*}", "name", call->player.name);
    return steer(call,
                 (th_input){TH_INPUT_HAND_OVER, .seat = (int)th_get_integer(call->params, "seat"),
                            .player = call->player.id, .data = data});
}

static bool kick(th_call *call)
{
    g_autofree char *name = th_name_clean(th_get_text(call->params, "player"), &call->step.error);
    g_autofree char *key = name ? th_name_key(name) : NULL;
    const th_roster *roster = th_game_roster(th_call_game(call));

    for (int number = 1; key && number <= roster->player_seats; number++) {
        const th_seat *seat = th_roster_seat(roster, number);
        g_autofree char *theirs =
            seat && !(seat->flags & TH_SEAT_DISOWNED) ? th_name_key(seat->name) : NULL;
        if (g_strcmp0(theirs, key) == 0)
            return steer(call, (th_input){TH_INPUT_HAND_OVER, .seat = number, .on = true});
    }
    return th_call_fail(call, TH_NOT_FOUND, "Nobody of that name has a seat in this game.");
}

static bool say(th_call *call)
{
    const char *text = th_get_text(call->params, "text");
    json_auto_t *data = json_pack("{ss ss}", "act", "say", "text", text);

    if (!th_text_is_plain(text))
        return th_call_fail(call, TH_INVALID_PARAMS,
                            "The \"text\" must be one line, without control characters.");
    return steer(call, (th_input){TH_INPUT_NOTE, .data = data});
}

static bool follow(th_call *call)
{
    if (!call->step.is_following)
        th_instance_follow(call->instance, &call->step, 0);
    return th_reply_shown(call);
}

#define SEAT                                                                                       \
    {                                                                                              \
        "seat", TH_P_INTEGER, false, 1, TH_MAX_SEATS                                               \
    }

const th_method th_steer_methods[] = {
    {"game.pause", pause_game, .target = TH_LIVE_GAME},
    {"game.resume", resume, .target = TH_LIVE_GAME},
    {"game.extend", extend, .target = TH_LIVE_GAME, .params = {{"by"}}},
    {"game.end_turn", end_turn, .target = TH_LIVE_GAME, .params = {{"turn", TH_P_INTEGER}}},
    {"game.relieve", relieve, .target = TH_LIVE_GAME, .params = {SEAT}},
    {"admin.show", th_reply_shown, TH_ADMINS, TH_ANY_GAME},
    {"admin.follow", follow, TH_ADMINS, TH_ANY_GAME, .subscribes = true},
    {"admin.start", start, TH_ADMINS, TH_LIVE_GAME},
    {"admin.end_turn", end_turn, TH_ADMINS, TH_LIVE_GAME},
    {"admin.pause", pause_game, TH_ADMINS, TH_LIVE_GAME},
    {"admin.resume", resume, TH_ADMINS, TH_ANY_GAME},
    {"admin.extend", extend, TH_ADMINS, TH_LIVE_GAME, .params = {{"by"}}},
    {"admin.upgrade", upgrade, TH_ADMINS, TH_ANY_GAME, .params = {{"entry", TH_P_OBJECT}}},
    {"admin.seat", give_seat, TH_ADMINS, TH_LIVE_GAME,
     .params = {SEAT, {"player", .optional = true}}},
    {"admin.kick", kick, TH_ADMINS, TH_LIVE_GAME, .params = {{"player"}}},
    {"admin.say", say, TH_ADMINS, TH_LIVE_GAME, .params = {{"text", .min = 1, .max = 1000}}},
    {0},
};
