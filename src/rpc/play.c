/* Looking at a game, and playing it. */
#include "base/buffer.h"
#include "base/json.h"
#include "base/text.h"
#include "protocol/state.h"
#include "rpc/session.h"

#define DEFAULT_HISTORY_PAGE 200

static bool state(th_call *call)
{
    call->step.wants_actions = th_get_boolean(call->params, "actions");
    return th_reply_state(call, call->seat);
}

typedef struct {
    th_history page;
    int64_t last_seq;
    bool hides_whispers;
} history_read;

static bool is_whisper(const char *body)
{
    json_auto_t *event =
        g_str_has_prefix(body, "{\"type\":\"chat\"") ? json_loads(body, 0, NULL) : NULL;

    return json_object_get(event, "to") != NULL;
}

static bool add_event(int64_t seq, const char *body, bool visible, void *context)
{
    history_read *read = context;

    visible = visible && !(read->hides_whispers && is_whisper(body));
    return seq <= read->last_seq && th_history_add(seq, body, visible, &read->page);
}

static bool read_history(th_call *call)
{
    int seat = (int)th_call_integer(call, "seat", call->seat);
    history_read read = {
        th_history_begin(call->result, (int)th_call_integer(call, "limit", DEFAULT_HISTORY_PAGE)),
        call->number, seat != call->seat};
    th_db *db = th_batch_begin_read(call->batch);

    th_db_read_undone(db, call->key, th_get_integer(call->params, "after"), th_history_add_undone,
                      &read.page);
    th_db_read_events(db, call->key, th_get_integer(call->params, "after"), seat, add_event, &read);
    th_history_end(&read.page);
    return th_batch_end_read(call->batch, db);
}

/* The events so far are all in the store by the next stage. Later ones follow as notifications. */
static bool history(th_call *call)
{
    call->number = th_call_record(call)->progress.seq;
    return th_call_may_see_as(call, th_call_integer(call, "seat", call->seat)) &&
           th_call_then(call, TH_IN_GAME, read_history);
}

static bool forecast(th_call *call)
{
    th_game *game = th_call_game(call);
    int count = (int)th_call_integer(call, "count", th_game_spec(game)->scheduler.forecast);

    return th_reply(call,
                    json_pack("{so sb}", "forecast", th_game_forecast(game, call->seat, count),
                              "up", th_game_shows_who_is_up(game, call->seat)));
}

static bool actions(th_call *call)
{
    return th_reply(call, json_pack("{so}", "actions",
                                    th_game_actions(th_call_game(call), call->seat,
                                                    json_object_get(call->params, "prefix"),
                                                    &call->step.error)));
}

static bool preview(th_call *call)
{
    return th_reply(call,
                    th_game_preview(th_call_game(call), call->seat,
                                    json_object_get(call->params, "action"), &call->step.error));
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
    return (th_input){TH_INPUT_ACT, .turn = th_get_integer(call->params, "turn"),
                      .data = json_object_get(call->params, "action"),
                      .text = th_get_text(call->params, "key")};
}

static bool submit_action(th_call *call)
{
    return submit(call, action_of(call)) && reply_turn(call);
}

static bool look_in_previous_game(th_call *call)
{
    th_input input = action_of(call);

    if (call->seat && th_game_knows_key(th_call_game(call), call->seat, input.turn, input.text))
        return reply_turn(call);
    call->key = 0;
    return th_call_then(call, TH_IN_GAME, submit_action);
}

static bool has_previous_game(th_call *call)
{
    g_auto(th_record) previous = {0};
    th_db *db = th_batch_begin_read(call->batch);
    bool found = th_db_get_game(db, th_call_record(call)->previous, &previous);

    return th_batch_end_read(call->batch, db) && found && th_record_status(&previous) != TH_HALTED;
}

/* The move that ends a repeating game may be retried after a new game has taken its id. */
static bool act(th_call *call)
{
    const char *key = th_get_text(call->params, "key");

    if (key && !th_text_is_plain(key))
        return th_fail_parameter(&call->step.error, "key", "must be without control characters.");
    if (!key || call->seat || !has_previous_game(call))
        return submit_action(call);
    call->key = th_call_record(call)->previous;
    return th_call_then(call, TH_IN_GAME, look_in_previous_game);
}

static bool set_finished(th_call *call, bool on)
{
    return submit(call, (th_input){TH_INPUT_FINISH, .turn = th_get_integer(call->params, "turn"),
                                   .on = on}) &&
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

    return (!on || th_call_is_unrated(call, "autopilot")) &&
           submit(call, (th_input){TH_INPUT_AUTOPILOT, .on = on});
}

/* A stand-in may step down. */
static bool stand_in(th_call *call)
{
    const th_player *player = &call->player;
    int64_t wait_ms = th_buckets_take(call->server->chat, call->who->name, call->now.steady_ms);

    if (wait_ms > 0)
        return th_call_fail_for_now(call, wait_ms, "announcements", NULL);
    return th_call_find_named_player(call) &&
           (!player->id ||
            (th_call_is_unrated(call, "stand-ins") && th_call_is_owner(call) &&
             th_call_may_seat(call, th_game_spec(th_call_game(call))->entry, player) &&
             th_call_may_address(call, player->id, player->name))) &&
           submit(call, (th_input){TH_INPUT_STAND_IN, .player = player->id, .text = player->name});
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
        if (!th_call_may_address(call, seat->player, seat->name) ||
            (seat->stand_in && !th_call_may_address(call, seat->stand_in, "That seat's stand-in")))
            return false;
    }
    return true;
}

static bool chat(th_call *call)
{
    th_server *server = call->server;
    const char *typed = th_get_text(call->params, "text");
    const th_seat *seat = th_roster_seat(th_game_roster(th_call_game(call)), call->seat);
    const char *name = call->who->name;
    int longest = call->config->limits.chat_length;
    int64_t seq = th_game_seq(th_call_game(call)) + 1;

    if (longest && g_utf8_strlen(typed, -1) > longest)
        return th_call_fail(call, TH_TOO_LARGE, "A line of chat is at most %d characters.",
                            longest);

    g_autofree char *text = th_line_clean(typed, &call->step.error);
    if (!text)
        return false;
    int64_t wait_ms = th_buckets_take(server->chat, name, call->now.steady_ms);
    if (wait_ms > 0)
        return th_call_fail_for_now(call, wait_ms, "lines of chat", NULL);
    if (th_call_may_speak(call) && may_whisper(call) &&
        submit(call, (th_input){TH_INPUT_CHAT, .on = seat && seat->player != call->who->player,
                                .text = text, .data = json_object_get(call->params, "to")})) {
        th_instance_add_edit(call->instance,
                             (th_edit){TH_EDIT_AUTHOR, .player = call->who->player, .last = seq});
        return true;
    }
    th_buckets_refund(server->chat, name);
    return false;
}

#define TURN                                                                                       \
    {                                                                                              \
        "turn", TH_P_INTEGER                                                                       \
    }

const th_method th_play_methods[] = {
    {"game.state", state, .target = TH_ANY_GAME, .shows = true,
     .params = {{"actions", TH_P_BOOLEAN, true}}, .summary = "The game as one's seat sees it."},
    {"game.history", history, .target = TH_ANY_GAME, .shows = true,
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
     .params = {{"text", .min = 1}, {"to", TH_P_SEATS, true}},
     .summary = "Says a line to everybody, or to some seats."},
    {0},
};
