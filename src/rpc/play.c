/* Looking at a game, and playing it. */
#include "base/json.h"
#include "base/text.h"
#include "rpc/internal.h"

#define DEFAULT_HISTORY_PAGE 200

static bool state(th_call *call)
{
    th_room_write_state(call->room, call->seat,
                        th_session_following(call->session, th_room_record(call->room)->key),
                        call->result);
    return true;
}

static bool history(th_call *call)
{
    th_room_write_history(call->room, call->seat, th_get_integer(call->params, "after"),
                          (int)th_call_integer(call, "limit", DEFAULT_HISTORY_PAGE), call->result);
    return true;
}

static bool forecast(th_call *call)
{
    th_game *game = th_room_game(call->room);
    int count = (int)th_call_integer(call, "count", th_game_spec(game)->scheduler.forecast);

    return th_reply(call, json_pack("{so}", "forecast", th_game_forecast(game, call->seat, count)));
}

static bool actions(th_call *call)
{
    json_t *list = th_game_actions(th_room_game(call->room), call->seat,
                                   json_object_get(call->params, "prefix"), &call->error);

    return list && th_reply(call, json_pack("{so}", "actions", list));
}

static bool preview(th_call *call)
{
    json_t *result = th_game_preview(th_room_game(call->room), call->seat,
                                     json_object_get(call->params, "action"), &call->error);

    return result && th_reply(call, result);
}

static bool submit(th_call *call, th_input input)
{
    input.seat = call->seat;
    return th_room_submit(call->room, input, &call->error);
}

static bool reply_turn(th_call *call)
{
    th_json_append_integer(g_string_append(call->result, "{\"turn\":"),
                           th_get_integer(call->params, "turn"));
    g_string_append_c(call->result, '}');
    return true;
}

/* The move that ends a repeating game is retried after a new game has taken its id. */
static bool ended_previous_game(const th_call *call, const th_input *input)
{
    th_room *previous = input->text && !call->seat ? th_room_open_previous(call->room) : NULL;
    const th_game *game = previous ? th_room_game(previous) : NULL;
    const th_seat *seat =
        game ? th_roster_find(th_game_roster(game), call->session->who.player) : NULL;

    return seat && th_game_knows_key(game, seat->number, input->turn, input->text);
}

static bool act(th_call *call)
{
    th_input input = {TH_INPUT_ACT, .turn = th_get_integer(call->params, "turn"),
                      .data = json_object_get(call->params, "action"),
                      .text = th_get_text(call->params, "key")};

    if (input.text && !th_text_is_plain(input.text))
        return th_fail(&call->error, TH_INVALID_PARAMS,
                       "The parameter \"key\" must be without control characters.");
    return (ended_previous_game(call, &input) || submit(call, input)) && reply_turn(call);
}

static bool finish(th_call *call)
{
    return submit(call, (th_input){TH_INPUT_FINISH, .turn = th_get_integer(call->params, "turn"),
                                   .on = true}) &&
           reply_turn(call);
}

static bool unfinish(th_call *call)
{
    return submit(call,
                  (th_input){TH_INPUT_FINISH, .turn = th_get_integer(call->params, "turn")}) &&
           reply_turn(call);
}

static bool autopilot(th_call *call)
{
    return submit(call, (th_input){TH_INPUT_AUTOPILOT, .on = th_get_boolean(call->params, "on")});
}

static bool resign(th_call *call)
{
    return submit(call, (th_input){.type = TH_INPUT_RESIGN});
}

static bool chat(th_call *call)
{
    th_server *server = call->server;
    const char *text = th_get_text(call->params, "text");
    const char *name = call->session->who.name;
    int longest = server->world.config->limits.chat_length;

    if (longest && g_utf8_strlen(text, -1) > longest)
        return th_fail(&call->error, TH_TOO_LARGE, "A line of chat is at most %d characters.",
                       longest);
    if (!th_text_is_plain(text))
        return th_fail(&call->error, TH_INVALID_PARAMS,
                       "The parameter \"text\" must be one line, without control characters.");
    int64_t wait_ms = th_buckets_take(server->chat, name, th_host_now(server->host).steady_ms);
    if (wait_ms > 0)
        return th_call_wait(call, wait_ms, "lines of chat");
    if (submit(call, (th_input){TH_INPUT_CHAT, .text = text,
                                .data = json_object_get(call->params, "to")}))
        return true;
    th_buckets_refund(server->chat, name);
    return false;
}

#define TURN                                                                                       \
    {                                                                                              \
        "turn", TH_P_INTEGER                                                                       \
    }

const th_method th_play_methods[] = {
    {"game.state", state, .target = TH_ANY_GAME, .reads = true},
    {"game.history", history, .target = TH_ANY_GAME, .reads = true,
     .params = {{"after", TH_P_INTEGER, true}, {"limit", TH_P_INTEGER, true, 1, 1000}}},
    {"game.forecast", forecast, .target = TH_LIVE_GAME, .reads = true,
     .params = {{"count", TH_P_INTEGER, true, 1, TH_MAX_FORECAST}}},
    {"game.actions", actions, .target = TH_LIVE_GAME, .reads = true,
     .params = {{"prefix", TH_P_OBJECT, true}}},
    {"game.preview", preview, .target = TH_LIVE_GAME, .params = {{"action", TH_P_OBJECT}}},
    {"game.act", act, .target = TH_LIVE_GAME,
     .params = {TURN, {"action", TH_P_OBJECT}, {"key", TH_P_TEXT, true, 1, TH_MAX_KEY}}},
    {"game.finish", finish, .target = TH_LIVE_GAME, .params = {TURN}},
    {"game.unfinish", unfinish, .target = TH_LIVE_GAME, .params = {TURN}},
    {"game.autopilot", autopilot, .target = TH_LIVE_GAME, .params = {{"on", TH_P_BOOLEAN}}},
    {"game.resign", resign, .target = TH_LIVE_GAME},
    {"game.chat", chat, .target = TH_LIVE_GAME,
     .params = {{"text", .min = 1}, {"to", TH_P_SEATS, true}}},
    {0},
};
