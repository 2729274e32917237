/* Looking at a game, and playing it. */
#include "base/json.h"
#include "base/text.h"
#include "rpc/internal.h"

#define DEFAULT_HISTORY_PAGE 200

static bool state(th_call *call)
{
    return th_reply_state(call, call->seat);
}

static bool history(th_call *call)
{
    th_room_write_history(call->room, call->seat, th_get_integer(call->params, "after"),
                          (int)th_call_integer(call, "limit", DEFAULT_HISTORY_PAGE), call->result);
    return true;
}

/* Takes result, which is NULL after a refusal. */
static bool tell(th_answer *answer, json_t *result)
{
    if (result)
        th_json_append(answer->text, result);
    json_decref(result);
    return result != NULL;
}

static bool ask_forecast(th_game *game, const th_question *question, th_answer *answer)
{
    int count = (int)th_get_integer(question->params, "count");

    return tell(answer, json_pack("{so}", "forecast",
                                  th_game_forecast(
                                      game, question->seat,
                                      count ? count : th_game_spec(game)->scheduler.forecast)));
}

static bool ask_actions(th_game *game, const th_question *question, th_answer *answer)
{
    return tell(answer, json_pack("{so}", "actions",
                                  th_game_actions(game, question->seat,
                                                  json_object_get(question->params, "prefix"),
                                                  &answer->error)));
}

static bool ask_preview(th_game *game, const th_question *question, th_answer *answer)
{
    return tell(answer,
                th_game_preview(game, question->seat, json_object_get(question->params, "action"),
                                &answer->error));
}

static bool forecast(th_call *call)
{
    return th_call_ask(call, ask_forecast);
}

static bool actions(th_call *call)
{
    return th_call_ask(call, ask_actions);
}

static bool preview(th_call *call)
{
    return th_call_ask(call, ask_preview);
}

static bool submit(th_call *call, th_input input, th_step *reply)
{
    input.seat = call->seat;
    return th_call_submit(call, input, reply);
}

static bool reply_turn(th_call *call)
{
    th_json_append_integer(g_string_append(call->result, "{\"turn\":"),
                           th_get_integer(call->params, "turn"));
    g_string_append_c(call->result, '}');
    return true;
}

/* The move that ends a repeating game is retried after a new game has taken its id. */
static bool ended_previous_game(th_call *call, const th_input *input)
{
    th_room *previous = input->text && !call->seat
                            ? th_room_open_key(call->server->host,
                                               th_room_record(call->room)->previous, &call->error)
                            : NULL;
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
    if (ended_previous_game(call, &input))
        return reply_turn(call);
    return call->error.reason != TH_BUSY && submit(call, input, reply_turn);
}

static bool finish(th_call *call)
{
    return submit(
        call, (th_input){TH_INPUT_FINISH, .turn = th_get_integer(call->params, "turn"), .on = true},
        reply_turn);
}

static bool unfinish(th_call *call)
{
    return submit(call, (th_input){TH_INPUT_FINISH, .turn = th_get_integer(call->params, "turn")},
                  reply_turn);
}

static bool autopilot(th_call *call)
{
    return submit(call, (th_input){TH_INPUT_AUTOPILOT, .on = th_get_boolean(call->params, "on")},
                  NULL);
}

static bool is_owner(th_call *call)
{
    const th_seat *seat = th_roster_seat(th_game_roster(th_room_game(call->room)), call->seat);

    return !seat || seat->player == call->session->who.player ||
           th_fail(&call->error, TH_FORBIDDEN, "A stand-in cannot do that.");
}

/* A stand-in may step down. */
static bool stand_in(th_call *call)
{
    g_auto(th_player) player = {0};
    const th_identity *who = &call->session->who;
    int64_t wait_ms =
        th_buckets_take(call->server->chat, who->name, th_host_now(call->server->host).steady_ms);

    if (wait_ms > 0)
        return th_call_wait(call, wait_ms, "announcements");
    return th_call_find_player(call, &player) && (!player.id || is_owner(call)) &&
           submit(call, (th_input){TH_INPUT_STAND_IN, .player = player.id, .text = player.name},
                  NULL);
}

static bool resign(th_call *call)
{
    return is_owner(call) && submit(call, (th_input){.type = TH_INPUT_RESIGN}, NULL);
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
    if (submit(call,
               (th_input){TH_INPUT_CHAT, .text = text, .data = json_object_get(call->params, "to")},
               NULL))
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
    {"game.stand_in", stand_in, .target = TH_LIVE_GAME, .params = {{"player", .optional = true}}},
    {"game.resign", resign, .target = TH_LIVE_GAME},
    {"game.chat", chat, .target = TH_LIVE_GAME,
     .params = {{"text", .min = 1}, {"to", TH_P_SEATS, true}}},
    {0},
};
