/* Steering one game: as an admin, or as its host. */
#include "base/check.h"
#include "base/duration.h"
#include "base/text.h"
#include "rpc/internal.h"

#include <string.h>

static bool is_admin(const th_call *call)
{
    return call->bookmark.method->access == TH_ADMINS;
}

const char *th_call_author(const th_call *call)
{
    return call->session->who.name ? call->session->who.name : "admin";
}

bool th_reply_shown(th_call *call)
{
    const th_game *game = th_room_game(call->room);
    const th_record *record = th_room_record(call->room);
    json_t *waiting = json_array();

    for (int number = 1; game && number <= th_seat_count(game); number++) {
        const th_seat *seat = &th_game_roster(game)->seats[number];
        if (th_seat_is_pending(seat))
            json_array_append_new(waiting, json_string(seat->name));
    }
    th_room_describe(call->room,
                     json_pack("{so ss? ss?}", "waiting_for", waiting, "fault", record->fault,
                               "entry", record->entry),
                     g_string_truncate(call->result, 0));
    return true;
}

bool th_call_is_host(const th_call *call)
{
    const th_identity *who = &call->session->who;

    return who->admin || (who->player && who->player == th_room_host(call->room));
}

static bool steer(th_call *call, th_input input)
{
    input.text = th_call_author(call);
    if (is_admin(call))
        return th_call_submit_then(call, input, th_reply_shown);
    return (th_call_is_host(call) ||
            th_fail(&call->error, TH_FORBIDDEN, "Only this game's host can do that.")) &&
           th_call_submit(call, input, NULL);
}

static bool start(th_call *call)
{
    return steer(call, (th_input){.type = TH_INPUT_OPEN});
}

static bool end_turn(th_call *call)
{
    int64_t turn = th_game_turn(th_room_game(call->room));

    if (th_call_integer(call, "turn", turn) == turn)
        return steer(call, (th_input){.type = TH_INPUT_END_TURN});
    th_fail(&call->error, TH_STALE_TURN, "That turn has ended already.");
    call->error.detail = turn;
    return false;
}

static bool pause_game(th_call *call)
{
    return steer(call, (th_input){TH_INPUT_PAUSE, .on = true});
}

static bool mend(th_call *call, const json_t *entry)
{
    call->bookmark = (th_bookmark){call->bookmark.method, th_reply_shown, true};
    return th_room_mend(call->room, entry, th_call_author(call), &call->error);
}

static bool resume(th_call *call)
{
    return th_room_game(call->room) ? steer(call, (th_input){.type = TH_INPUT_PAUSE})
                                    : mend(call, NULL);
}

static bool upgrade(th_call *call)
{
    json_t *entry = json_object_get(call->params, "entry");
    g_autoptr(th_check) check = th_check_new(th_host_now(call->server->host).wall_ms);

    if (th_spec_check(call->server->world.catalog, entry, TH_FROM_OUTSIDE, check) &&
        !json_object_get(entry, "script"))
        th_check_fail(check, "ruleset", "must be a Lua script");
    return th_check_passed(check, TH_INVALID_PARAMS, &call->error) && mend(call, entry);
}

static bool extend(th_call *call)
{
    th_input input = {.type = TH_INPUT_EXTEND};

    if (!th_duration_parse(th_get_text(call->params, "by"), &input.ms, NULL) || input.ms == 0)
        return th_fail(&call->error, TH_INVALID_PARAMS,
                       "The time to extend \"by\" must be a duration such as 90s or 1h30m, of up "
                       "to ten years.");
    return steer(call, input);
}

static bool relieve(th_call *call)
{
    return steer(call,
                 (th_input){TH_INPUT_RELIEVE, .seat = (int)th_get_integer(call->params, "seat")});
}

bool th_call_find_player(th_call *call, th_player *player)
{
    const char *given = th_get_text(call->params, "player");
    g_autofree char *name = given ? th_name_clean(given, &call->error) : NULL;

    return !given ||
           (name && th_store_player_by_name(call->server->world.store, name,
                                            th_host_now(call->server->host).wall_ms, player)) ||
           th_fail(&call->error, TH_NOT_FOUND,
                   "There is no player \"%.64s\"; they must have signed in once.", given);
}

static bool give_seat(th_call *call)
{
    g_auto(th_player) player = {0};

    if (!th_call_find_player(call, &player))
        return false;
    json_auto_t *data = json_pack("{ss*}", "name", player.name);
    return steer(call,
                 (th_input){TH_INPUT_HAND_OVER, .seat = (int)th_get_integer(call->params, "seat"),
                            .player = player.id, .data = data});
}

static bool kick(th_call *call)
{
    g_autofree char *name = th_name_clean(th_get_text(call->params, "player"), &call->error);
    g_autofree char *key = name ? th_name_key(name) : NULL;
    const th_roster *roster = th_game_roster(th_room_game(call->room));

    for (int number = 1; key && number <= roster->player_seats; number++) {
        const th_seat *seat = th_roster_seat(roster, number);
        g_autofree char *theirs =
            seat && !(seat->flags & TH_SEAT_DISOWNED) ? th_name_key(seat->name) : NULL;
        if (g_strcmp0(theirs, key) == 0)
            return steer(call, (th_input){TH_INPUT_HAND_OVER, .seat = number, .on = true});
    }
    return th_fail(&call->error, TH_NOT_FOUND, "Nobody of that name has a seat in this game.");
}

static bool say(th_call *call)
{
    const char *text = th_get_text(call->params, "text");
    json_auto_t *data = json_pack("{ss ss}", "act", "say", "text", text);

    if (!th_text_is_plain(text))
        return th_fail(&call->error, TH_INVALID_PARAMS,
                       "The \"text\" must be one line, without control characters.");
    return steer(call, (th_input){TH_INPUT_NOTE, .data = data});
}

static bool follow(th_call *call)
{
    int64_t key = th_room_record(call->room)->key;

    if (!th_session_following(call->session, key))
        th_session_follow(call->session, key, 0);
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
    {"admin.follow", follow, TH_ADMINS, TH_ANY_GAME},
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
