/* Finding, making, entering and leaving games. */
#include "base/json.h"
#include "base/secret.h"
#include "base/text.h"
#include "rpc/internal.h"

#define DEFAULT_PAGE 100

typedef struct {
    json_t *games;
    th_time now;
} listing;

static void list_game(const th_record *record, int seat, bool pending, void *context)
{
    const listing *list = context;
    const th_progress *progress = &record->progress;

    json_array_append_new(
        list->games,
        json_pack("{ss ss ss ss sI so si sb so sb sb}", "game", record->id, "title", record->title,
                  "ruleset", record->ruleset, "status", th_status_names[th_record_status(record)],
                  "turn", (json_int_t)progress->turn, "deadline",
                  th_json_optional(th_alarm_wall_ms(progress->deadline, list->now), TH_NEVER),
                  "free", progress->free, "your_turn", pending, "seat", th_json_optional(seat, 0),
                  "paused", progress->paused, "locked", record->password != NULL));
}

bool th_list_games(th_call *call)
{
    const char *status = th_get_text(call->params, "status");
    const char *after = th_get_text(call->params, "after");
    size_t limit = (size_t)th_call_integer(call, "limit", DEFAULT_PAGE);
    th_game_filter filter = {
        .player = call->session->who.player,
        .mine = th_get_boolean(call->params, "mine"),
        .status = status ? th_word_index(status, th_status_names) : TH_ANY_STATUS,
        .after = after ? after : "",
        .limit = (int)limit + 1,
    };

    if (status && filter.status < 0)
        return th_fail(&call->error, TH_INVALID_PARAMS,
                       "The parameter \"status\" must be waiting, running, over or halted.");
    listing list = {json_array(), th_host_now(call->server->host)};
    th_host_sync(call->server->host);
    th_store_list_games(call->server->world.store, &filter, list_game, &list);
    bool more = json_array_remove(list.games, limit) == 0;
    const char *next = more ? th_get_text(json_array_get(list.games, limit - 1), "game") : NULL;
    return th_reply(call, json_pack("{so ss?}", "games", list.games, "next", next));
}

/* except is the key of a game that would not be a further one, or 0. */
static bool has_room_for_a_game(th_call *call, int64_t except)
{
    int most = call->server->world.config->limits.games_per_player;

    th_host_sync(call->server->host);
    if (most == 0 || th_store_count_games_of(call->server->world.store, call->session->who.player,
                                             1U << TH_WAITING | 1U << TH_RUNNING, except) < most)
        return true;
    return th_fail(&call->error, TH_CONFLICT,
                   "A player can have made or be in at most %d unfinished games.", most);
}

json_t *th_call_preset(th_call *call)
{
    const char *name = th_get_text(call->params, "preset");
    json_t *preset = json_object_get(call->server->world.config->presets, name);
    const char *title = th_get_text(call->params, "title");

    if (!preset) {
        th_fail(&call->error, TH_NOT_FOUND, "There is no preset \"%.64s\"; server.info lists them.",
                name);
    } else if (title && !th_text_is_plain(title)) {
        th_fail(&call->error, TH_INVALID_PARAMS,
                "The parameter \"title\" must be one line, without control characters.");
    } else if (!title || strcmp(title, th_get_text(preset, "title")) == 0) {
        return json_incref(preset);
    } else {
        json_t *entry = json_copy(preset);
        json_object_set_new(entry, "title", json_string(title));
        return entry;
    }
    return NULL;
}

static bool create(th_call *call)
{
    const char *password = th_get_text(call->params, "password");
    json_auto_t *entry = th_call_preset(call);

    if (!entry || !has_room_for_a_game(call, 0))
        return false;
    th_room *room = th_room_create(call->server->host, NULL, entry,
                                   password ? password : th_get_text(entry, "password"),
                                   call->session->who.player, NULL);
    th_log(&call->server->world.log, TH_INFO, "%s: created by %s", th_room_record(room)->id,
           call->session->who.name);
    return th_reply(call, json_pack("{ss}", "game", th_room_record(room)->id));
}

static bool check_password(th_call *call)
{
    const char *given = th_get_text(call->params, "password");
    const char *address = call->session->address ? call->session->address : "";

    if (th_call_is_admitted(call))
        return true;
    if (!given)
        return th_fail(&call->error, TH_FORBIDDEN,
                       "This game has a password; give it as \"password\".");
    int64_t wait_ms = th_buckets_take(call->server->game_guesses, address,
                                      th_host_now(call->server->host).steady_ms);
    if (wait_ms > 0)
        return th_call_wait(call, wait_ms, "wrong passwords");
    if (!th_secret_matches(th_room_record(call->room)->password, given))
        return th_fail(&call->error, TH_FORBIDDEN, "That is not this game's password.");
    th_buckets_refund(call->server->game_guesses, address);
    return true;
}

static bool may_enter(th_call *call)
{
    int most = call->server->world.config->limits.games_per_connection;
    const th_session *session = call->session;

    if (most && g_tree_nnodes(session->following) >= most &&
        !th_session_following(session, th_room_record(call->room)->key))
        return th_fail(&call->error, TH_CONFLICT,
                       "A connection follows at most %d games; leave one first.", most);
    return check_password(call);
}

static bool show_seat(th_call *call)
{
    return th_reply_state(call, call->seat);
}

static bool show_spectator(th_call *call)
{
    return th_reply_state(call, 0);
}

/* Before the room catches up, so that the one who fills a game hears it start. */
static bool follow_seat(th_call *call)
{
    th_session_follow(call->session, th_room_record(call->room)->key, call->session->who.player);
    return th_call_then(call, show_seat);
}

static bool join(th_call *call)
{
    const th_identity *who = &call->session->who;
    th_input input = {TH_INPUT_JOIN, .player = who->player, .text = who->name};

    if (!may_enter(call) ||
        (!call->seat && !has_room_for_a_game(call, th_room_record(call->room)->key)))
        return false;
    if (call->seat || th_room_submit(call->room, input, &call->error))
        return follow_seat(call);
    if (call->error.reason == TH_UNDER_WAY)
        call->bookmark = (th_bookmark){call->bookmark.method, follow_seat, true};
    return false;
}

static bool watch(th_call *call)
{
    if (!may_enter(call))
        return false;
    th_session_follow(call->session, th_room_record(call->room)->key, 0);
    return th_call_then(call, show_spectator);
}

static bool leave(th_call *call)
{
    th_session_unfollow(call->session, th_room_record(call->room)->key);
    return !call->seat ||
           th_call_submit(call, (th_input){TH_INPUT_LEAVE, .seat = call->seat}, NULL);
}

static bool start(th_call *call)
{
    const th_game *game = th_room_game(call->room);
    const th_seat *first = th_roster_first(th_game_roster(game));

    if (th_call_is_host(call) && !(first && first->number == call->seat) &&
        th_game_start_ms(game) == TH_NEVER)
        return th_call_submit(call, (th_input){TH_INPUT_OPEN, .text = th_call_author(call)}, NULL);
    if (!call->seat)
        return th_fail(&call->error, TH_FORBIDDEN,
                       "Only the player who sat down first can start this game.");
    return th_call_submit(call, (th_input){TH_INPUT_START, .seat = call->seat}, NULL);
}

#define PASSWORD                                                                                   \
    {                                                                                              \
        "password", .optional = true, .min = 1, .max = TH_MAX_PASSWORD                             \
    }

const th_method th_lobby_methods[] = {
    {"game.list", th_list_games,
     .params = {{"mine", TH_P_BOOLEAN, true},
                {"status", .optional = true},
                {"after", .optional = true},
                {"limit", TH_P_INTEGER, true, 1, 1000}}},
    {"game.create", create,
     .params = {{"preset"}, {"title", .optional = true, .min = 1, .max = TH_MAX_TITLE}, PASSWORD}},
    {"game.join", join, .target = TH_LIVE_GAME, .params = {PASSWORD}},
    {"game.watch", watch, .target = TH_LIVE_GAME, .params = {PASSWORD}},
    {"game.leave", leave, .target = TH_ANY_GAME},
    {"game.start", start, .target = TH_LIVE_GAME},
    {0},
};
