/* Looking at a game, and playing it. */
#include "accounts/players.h"
#include "base/buffer.h"
#include "instance/history.h"
#include "lobby/admission.h"
#include "methods/methods.h"
#include "protocol/state.h"
#include "session/state.h"
#include "store/lobby.h"

#define DEFAULT_HISTORY_PAGE 200

static bool state(th_call *call)
{
    call->step.wants.actions = th_get_boolean(call->params, "actions");
    return th_reply_state(call, call->seat);
}

static bool history(th_call *call)
{
    th_onlooker onlooker = {(int)th_call_integer(call, "seat", call->seat), call->seat};

    if (!th_call_may_see_as(call, onlooker.seat))
        return false;
    th_history_write(call->instance, th_get_integer(call->params, "after"), onlooker,
                     (guint)th_call_integer(call, "limit", DEFAULT_HISTORY_PAGE), call->result);
    return true;
}

static bool forecast(th_call *call)
{
    th_game *game = th_call_game(call);
    int count = (int)th_call_integer(call, "count", th_game_spec(game)->scheduler.forecast);

    return th_reply(call,
                    json_pack("{so sb}", "forecast", th_game_forecast(game, call->seat, count),
                              "up", th_game_shows_who_is_up(game, call->seat)));
}

/* Puts a question about an action, or the beginning of one, as th_instance_mark_names describes. */
static json_t *ask(th_call *call, const char *key,
                   json_t *(*question)(th_game *, int, const json_t *, th_error *))
{
    const json_t *action = json_object_get(call->params, key);
    json_t *answer = question(th_call_game(call), call->seat, action, th_call_error(call));
    json_auto_t *marked = answer || !action ? NULL : th_instance_mark_names(call->instance, action);
    th_error unused;

    return marked ? question(th_call_game(call), call->seat, marked, &unused) : answer;
}

static bool actions(th_call *call)
{
    return th_reply(call, json_pack("{so}", "actions", ask(call, "prefix", th_game_actions)));
}

static bool preview(th_call *call)
{
    return th_reply(call, ask(call, "action", th_game_preview));
}

static bool submit(th_call *call, th_input input)
{
    input.seat = call->seat;
    return th_call_submit(call, input);
}

static bool reply_turn(th_call *call)
{
    th_json_append_integer(th_put(call->result, "{\"turn\":"),
                           th_get_integer(call->params, "turn"));
    th_put(call->result, "}");
    return true;
}

static th_input action_of(const th_call *call)
{
    return (th_input){TH_INPUT_ACT, .act.turn = th_get_integer(call->params, "turn"),
                      .act.action = json_object_get(call->params, "action"),
                      .act.key = th_get_text(call->params, "key")};
}

static bool submit_action(th_call *call)
{
    return submit(call, action_of(call)) && reply_turn(call);
}

static bool look_in_previous_game(th_call *call)
{
    th_input input = action_of(call);

    if (call->seat &&
        th_game_knows_key(th_call_game(call), call->seat, input.act.turn, input.act.key))
        return reply_turn(call);
    call->key = 0;
    return th_call_then(call, TH_IN_GAME, submit_action);
}

static bool has_previous_game(th_call *call)
{
    g_auto(th_record) previous = {0};
    TH_READ(db, call->batch);

    return th_db_get_game(db, th_call_record(call)->previous, &previous) &&
           th_record_status(&previous) != TH_HALTED;
}

/* The move that ends a repeating game may be retried after a new game has taken its id. */
static bool act(th_call *call)
{
    const char *key = th_get_text(call->params, "key");

    if (key && !th_text_is_plain(key))
        return th_fail_parameter(th_call_error(call), "key", "must be without control characters.");
    if (!key || call->seat || !has_previous_game(call))
        return submit_action(call);
    call->key = th_call_record(call)->previous;
    return th_call_then(call, TH_IN_GAME, look_in_previous_game);
}

static bool set_finished(th_call *call, bool on)
{
    return submit(call,
                  (th_input){TH_INPUT_FINISH, .finish.turn = th_get_integer(call->params, "turn"),
                             .finish.on = on}) &&
           reply_turn(call);
}

static bool finish(th_call *call)
{
    return set_finished(call, true);
}

static bool unfinish(th_call *call)
{
    return set_finished(call, false);
}

static bool autopilot(th_call *call)
{
    bool on = th_get_boolean(call->params, "on");

    return (!on ||
            (th_call_is_unrated(call, "autopilot") && th_call_is_outside_tournament(call))) &&
           submit(call, (th_input){TH_INPUT_AUTOPILOT, .autopilot.on = on});
}

static bool may_address(th_call *call, int64_t player, const char *name)
{
    TH_READ(db, call->batch);

    return th_player_may_address(db, call->who->player, player, name, th_call_error(call));
}

static bool may_stand_in(th_call *call, const th_player *player)
{
    th_error unused;

    return th_call_is_unrated(call, "stand-ins") && th_call_is_outside_tournament(call) &&
           th_call_is_owner(call) &&
           th_admission_may_seat(th_game_spec(th_call_game(call))->entry, player,
                                 th_call_error(call)) &&
           may_address(call, player->id, player->name) &&
           (th_admission_is_welcome(call->instance, player->id, false, &unused) ||
            th_call_fail(call, TH_FORBIDDEN, "Somebody in this game does not want to play with %s.",
                         player->name));
}

/* A stand-in may step down. */
static bool stand_in(th_call *call)
{
    int64_t before = th_game_roster(th_call_game(call))->seats[call->seat].stand_in;
    g_auto(th_player) player = {0};

    if (!th_call_take_chat(call, "announcements", NULL) || !th_call_find_player(call, &player) ||
        (player.id && !may_stand_in(call, &player)) ||
        !submit(call, (th_input){TH_INPUT_STAND_IN,
                                 .stand_in = {player.id, player.id ? TH_MARKER(player.id) : NULL}}))
        return false;
    th_admission_review(call->instance, before);
    return true;
}

static bool resign(th_call *call)
{
    return th_call_is_owner(call) && submit(call, (th_input){.type = TH_INPUT_RESIGN});
}

static bool may_whisper(th_call *call)
{
    const json_t *to = json_object_get(call->params, "to");
    const th_roster *roster = th_game_roster(th_call_game(call));

    if (!to)
        return true;
    if (!th_call_is_unrated(call, "private chat"))
        return false;

    g_autofree bool *is_checked = g_new0(bool, roster->count + 1);
    for (size_t i = 0; i < json_array_size(to); i++) {
        const th_seat *seat = th_roster_seat(
            roster, (int)CLAMP(json_integer_value(json_array_get(to, i)), 0, INT32_MAX));
        if (!seat || !seat->player || is_checked[seat->number])
            continue;
        is_checked[seat->number] = true;
        if (!may_address(call, seat->player, seat->name) ||
            (seat->stand_in && !may_address(call, seat->stand_in, "That seat's stand-in")))
            return false;
    }
    return true;
}

/* The seats of a channel whose players have blocked the caller; NULL if there are none. */
static json_t *list_blockers(th_call *call, const char *name)
{
    th_game *game = th_call_game(call);
    th_error unused;
    json_auto_t *channel = name ? th_game_find_channel(game, call->seat, name, &unused) : NULL;
    json_auto_t *blockers = json_array();
    size_t index;
    json_t *number;
    TH_READ(db, call->batch);

    json_array_foreach(json_object_get(channel, "seats"), index, number) {
        const th_seat *seat = &th_game_roster(game)->seats[json_integer_value(number)];
        if (seat->player && th_db_has_blocked(db, seat->player, call->who->player))
            json_array_append(blockers, number);
    }
    return json_array_size(blockers) > 0 ? json_incref(blockers) : NULL;
}

static bool say_from_seat(th_call *call, const char *text)
{
    const th_seat *seat = th_roster_seat(th_game_roster(th_call_game(call)), call->seat);
    const char *channel = th_get_text(call->params, "channel");
    json_auto_t *blockers = channel ? list_blockers(call, channel) : NULL;
    th_input input = {TH_INPUT_CHAT, .seat = call->seat,
                      .chat = {"", json_object_get(call->params, "to"),
                               seat->player != call->who->player, channel, blockers}};

    return may_whisper(call) &&
           th_instance_say(call->instance, input, call->who->player, text, th_call_error(call));
}

static bool say_as_spectator(th_call *call, const char *text)
{
    th_error *error = th_call_error(call);
    json_auto_t *channel =
        th_game_find_channel(th_call_game(call), 0, th_get_text(call->params, "channel"), error);

    if (!th_call_is_admitted(call))
        return th_forbid(error, "password_needed", "This game has a password; watch it first.");
    if (!call->who->player || json_object_get(call->params, "to"))
        return th_call_fail(call, TH_NOT_YOUR_TURN, "You have no seat in this game.");
    return channel && th_admission_is_welcome(call->instance, call->who->player, true, error) &&
           th_instance_say(call->instance,
                           (th_input){TH_INPUT_COMMENT, .comment = {call->who->marker}},
                           call->who->player, text, error);
}

static bool chat(th_call *call)
{
    const char *typed = th_get_text(call->params, "text");
    int longest = call->config->limits.chat_length;

    if (longest && g_utf8_strlen(typed, -1) > longest)
        return th_call_fail(call, TH_TOO_LARGE, "A line of chat is at most %d characters.",
                            longest);
    g_autofree char *text = th_line_clean(typed, th_call_error(call));
    if (!text || !th_call_take_chat(call, "lines of chat", NULL))
        return false;
    if (th_call_may_speak(call) && (call->seat ? say_from_seat : say_as_spectator)(call, text))
        return true;
    th_buckets_refund(call->server->chat, call->who->marker);
    return false;
}

#define TURN                                                                                       \
    {                                                                                              \
        "turn", TH_P_INTEGER                                                                       \
    }

const th_method th_play_methods[] = {
    {"game.state", state, .target = TH_ANY_GAME, .shows = true,
     .params = {{"actions", TH_P_BOOLEAN, true}}, .summary = "The game as one's seat sees it."},
    {"game.history", history, .target = TH_ANY_GAME, .shows = true, .waits_for_disk = true,
     .params = {{"after", TH_P_INTEGER, true},
                {"limit", TH_P_INTEGER, true, 1, 1000},
                {"seat", TH_P_INTEGER, true, 0, TH_MAX_SEATS}},
     .summary = "A page of the events that one may see."},
    {"game.forecast", forecast, .target = TH_LIVE_GAME, .shows = true,
     .params = {{"count", TH_P_INTEGER, true, 1, TH_MAX_FORECAST}}, .summary = "The goes to come."},
    {"game.actions", actions, .target = TH_LIVE_GAME, .shows = true,
     .params = {{"prefix", TH_P_OBJECT, true}}, .summary = "What one can do now."},
    {"game.preview", preview, .target = TH_LIVE_GAME, .read_only = true,
     .params = {{"action", TH_P_OBJECT}}, .summary = "What can be told of an action beforehand."},
    {"game.act", act, .target = TH_LIVE_GAME, .overlaps = true,
     .params = {TURN, {"action", TH_P_OBJECT}, TH_KEY_PARAM},
     .summary = "Takes an action. A key makes a retry safe."},
    {"game.finish", finish, .target = TH_LIVE_GAME, .overlaps = true, .params = {TURN},
     .summary = "Ends one's part in this turn."},
    {"game.unfinish", unfinish, .target = TH_LIVE_GAME, .overlaps = true, .params = {TURN},
     .summary = "Takes a finish back."},
    {"game.autopilot", autopilot, .target = TH_LIVE_GAME, .overlaps = true,
     .params = {{"on", TH_P_BOOLEAN}}, .summary = "Has a bot play one's seat, or takes it back."},
    {"game.stand_in", stand_in, .target = TH_LIVE_GAME, .params = {{"player", .optional = true}},
     .summary = "Lets another player play one's seat."},
    {"game.resign", resign, .target = TH_LIVE_GAME, .is_exit = true, .summary = "Gives up."},
    {"game.chat", chat, .target = TH_LIVE_GAME, .overlaps = true,
     .params = {{"text", .min = 1},
                {"to", TH_P_SEATS, true},
                {"channel", .optional = true, .min = 1, .max = 32}},
     .summary = "Says a line to everybody, to some seats, or in a channel."},
    {0},
};
