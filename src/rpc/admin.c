/* Seeing the server, and steering its games. */
#include "base/check.h"
#include "base/duration.h"
#include "rpc/internal.h"

static bool status(th_call *call)
{
    th_server *server = call->server;
    th_error unused;
    bool up = th_host_is_up(server->host, &unused);
    json_t *games = up ? json_object() : json_null();

    th_host_sync(server->host);
    for (th_status kind = TH_WAITING; up && kind <= TH_HALTED; kind++)
        json_object_set_new(games, th_status_names[kind],
                            json_integer(th_store_count_games(server->world.store, (int)kind)));
    return th_reply(
        call, json_pack("{ss ss si sI sI sb so si si sO}", "name",
                        server->world.config->server.name, "version", PACKAGE_VERSION, "protocol",
                        TH_PROTOCOL_VERSION, "now", (json_int_t)th_host_now(server->host).wall_ms,
                        "started", (json_int_t)server->started_ms, "writable", up, "games", games,
                        "loaded", (int)th_host_loaded_count(server->host), "connections",
                        (int)server->sessions.length, "listeners", server->listeners));
}

static bool show(th_call *call)
{
    const th_game *game = th_room_game(call->room);

    json_t *waiting = json_array();

    for (int number = 1; game && number <= th_seat_count(game); number++) {
        const th_seat *seat = &th_game_roster(game)->seats[number];
        if (th_seat_is_pending(seat))
            json_array_append_new(waiting, json_string(seat->name));
    }
    th_room_describe(call->room,
                     json_pack("{so ss? ss?}", "waiting_for", waiting, "fault",
                               th_room_record(call->room)->fault, "entry",
                               th_room_record(call->room)->entry),
                     call->result);
    return true;
}

static bool steer(th_call *call, th_input input)
{
    return th_call_submit_then(call, input, show);
}

static bool end_turn(th_call *call)
{
    return steer(call, (th_input){.type = TH_INPUT_END_TURN});
}

static bool pause_game(th_call *call)
{
    return steer(call, (th_input){TH_INPUT_PAUSE, .on = true});
}

static bool mend(th_call *call, const json_t *entry)
{
    call->bookmark = (th_bookmark){call->bookmark.method, show, true};
    return th_room_mend(call->room, entry, &call->error);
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

static bool resume(th_call *call)
{
    if (!th_room_game(call->room))
        return mend(call, NULL);
    return steer(call, (th_input){.type = TH_INPUT_PAUSE});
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

const th_method th_admin_methods[] = {
    {"admin.status", status, TH_ADMINS, .diskless = true},
    {"admin.games", th_list_games, TH_ADMINS,
     .params = {{"status", .optional = true},
                {"after", .optional = true},
                {"limit", TH_P_INTEGER, true, 1, 1000}}},
    {"admin.show", show, TH_ADMINS, TH_ANY_GAME},
    {"admin.end_turn", end_turn, TH_ADMINS, TH_LIVE_GAME},
    {"admin.pause", pause_game, TH_ADMINS, TH_LIVE_GAME},
    {"admin.resume", resume, TH_ADMINS, TH_ANY_GAME},
    {"admin.upgrade", upgrade, TH_ADMINS, TH_ANY_GAME, .params = {{"entry", TH_P_OBJECT}}},
    {"admin.extend", extend, TH_ADMINS, TH_LIVE_GAME, .params = {{"by"}}},
    {0},
};
