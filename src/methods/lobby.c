/* Finding, making, entering and leaving games. */
#include "base/secret.h"
#include "lobby/admission.h"
#include "methods/methods.h"
#include "protocol/state.h"
#include "session/state.h"

#define DEFAULT_PAGE 100

typedef struct {
    json_t *games;
    th_time now;
} listing;

static void list_game(const th_listed_game *game, void *context)
{
    const listing *list = context;

    json_array_append_new(list->games, th_describe_listed(game, list->now));
}

bool th_list_games(th_call *call)
{
    const char *status = th_get_text(call->params, "status");
    const char *after = th_get_text(call->params, "after");
    size_t limit = (size_t)th_call_integer(call, "limit", DEFAULT_PAGE);
    th_game_filter filter = {
        .player = call->who->player,
        .mine = th_get_boolean(call->params, "mine"),
        .status = status ? th_word_index(status, th_status_names) : TH_ANY_STATUS,
        .is_configured = th_get_boolean(call->params, "configured"),
        .after = after ? after : "",
        .limit = (int)limit + 1,
        .hides_unlisted =
            call->method->access != TH_ADMINS && !th_get_boolean(call->params, "mine"),
    };

    if (status && filter.status < 0)
        return th_fail_parameter(th_call_error(call), "status",
                                 "must be waiting, running, over or halted.");
    if (filter.mine && filter.is_configured)
        return th_fail_parameter(th_call_error(call), "configured", "cannot go with \"mine\".");
    listing list = {json_array(), call->now};
    th_db_list_games(call->db, &filter, list_game, &list);
    bool more = json_array_remove(list.games, limit) == 0;
    const char *next = more ? th_get_text(json_array_get(list.games, limit - 1), "game") : NULL;
    return th_reply(call, json_pack("{so ss?}", "games", list.games, "next", next));
}

static bool limits_games(const th_limits *limits)
{
    return limits->games_per_player > 0;
}

static bool make_game(th_call *call)
{
    json_t *made = th_call_make_game(call, call->who->player, NULL);

    if (!made)
        return false;
    th_instance_log(call->instance, TH_INFO, "created by %s", call->who->name);
    json_object_set_new(made, "game", json_string(th_call_record(call)->id));
    return th_reply(call, made);
}

static char *find_created(th_call *call, const char *hash)
{
    TH_READ(db, call->batch);

    return th_db_find_created(db, call->who->player, hash);
}

/* The claim, which is like no game's id, lasts until the commit. So a retry that overtakes the
 * first try is turned away, and one that comes later finds its game. */
static bool create(th_call *call)
{
    const char *key = th_get_text(call->params, "key");

    if (!key)
        return make_game(call);

    g_autofree char *hash = th_secret_hash(key);
    g_autofree char *claim = g_strdup_printf("%" G_GINT64_FORMAT " %s", call->who->player, hash);
    if (!th_batch_claim(call->batch, claim))
        return th_call_fail(call, TH_UNAVAILABLE, "That game is still being made; try again.");

    g_autofree char *made = find_created(call, hash);
    if (made)
        return th_reply(call, json_pack("{ss}", "game", made));
    if (!make_game(call))
        return false;
    th_db_put_create_key(th_append_db(th_instance_append(call->instance)),
                         th_call_record(call)->key, hash);
    return true;
}

static bool check_password(th_call *call)
{
    const char *given = th_get_text(call->params, "password");
    const char *address = call->who->address ? call->who->address : "";

    if (th_call_is_admitted(call))
        return true;
    if (!given)
        return th_forbid(th_call_error(call), "password_needed",
                         "This game has a password; give it as \"password\".");
    int64_t wait_ms = th_buckets_take(call->server->game_guesses, address, call->now.steady_ms);
    if (wait_ms > 0)
        return th_call_fail_for_now(call, wait_ms, "wrong passwords", "failed_logins_per_hour");
    if (!th_secret_matches(th_call_record(call)->password, given))
        return th_forbid(th_call_error(call), "wrong_password",
                         "That is not this game's password.");
    th_buckets_refund(call->server->game_guesses, address);
    return true;
}

static bool may_enter(th_call *call)
{
    int most = call->config->limits.games_per_connection;

    if (most && call->following >= most && !call->step.is_following)
        return th_call_fail(call, TH_CONFLICT,
                            "A connection follows at most %d games; leave one first.", most);
    return check_password(call);
}

static bool sit_down(th_call *call)
{
    th_seat_wish wish = {(int)th_get_integer(call->params, "seat"),
                         json_object_get(call->params, "seat") != NULL,
                         json_object_get(call->params, "setup")};

    if (!call->seat)
        return th_admission_sit_down(call->instance, call->who->player,
                                     th_get_text(call->params, "code"), wish, th_call_error(call));
    return th_game_status(th_call_game(call)) != TH_WAITING || (!wish.seat && !wish.setup) ||
           th_instance_seat(call->instance, call->who->player, wish, th_call_error(call));
}

/* It subscribes before the game catches up, so that the one who fills a game hears it start. */
static bool join(th_call *call)
{
    if (!may_enter(call) || !sit_down(call))
        return false;
    call->step.wants = (th_wants){th_get_boolean(call->params, "actions"),
                                  th_get_boolean(call->params, "patches")};
    th_instance_follow(call->instance, &call->step, call->who->player);
    return th_call_catch_up(call) && th_reply_state(call, call->seat);
}

static bool watch(th_call *call)
{
    if (!may_enter(call))
        return false;
    call->step.wants.patches = th_get_boolean(call->params, "patches");
    th_instance_watch(call->instance, &call->step, call->who->player);
    return th_call_catch_up(call) && th_reply_state(call, 0);
}

static bool leave(th_call *call)
{
    th_instance_follow(call->instance, &call->step, TH_NOBODY);
    return !call->seat || th_get_boolean(call->params, "keep_seat") ||
           th_call_submit(call, (th_input){TH_INPUT_LEAVE, .seat = call->seat});
}

static bool start(th_call *call)
{
    const th_game *game = th_call_game(call);
    const th_seat *first = th_roster_first(th_game_roster(game));
    bool all_bots = th_get_boolean(call->params, "bots");
    bool keeps_seats = th_record_needs_creator(th_call_record(call), game);

    if (keeps_seats && th_call_record(call)->creator != call->who->player)
        return th_call_fail(
            call, TH_FORBIDDEN,
            "Seats are kept for invited players, so only whoever made this game can start it.");
    if ((keeps_seats || th_call_is_host(call)) && !(first && first->number == call->seat) &&
        th_game_start_ms(game) == TH_NEVER)
        return th_call_submit(
            call, (th_input){TH_INPUT_OPEN, .open.all_bots = all_bots, .by = th_call_author(call)});
    if (!call->seat)
        return th_call_fail(call, TH_FORBIDDEN,
                            "Only the player who sat down first can start this game.");
    return th_call_submit(
        call, (th_input){TH_INPUT_START, .seat = call->seat, .start.all_bots = all_bots});
}

static bool cancel(th_call *call)
{
    const th_record *record = th_call_record(call);

    if (record->creator != call->who->player)
        return th_call_fail(call, TH_FORBIDDEN,
                            "Only the player who created this game can cancel it.");
    if (th_game_status(th_call_game(call)) != TH_WAITING &&
        th_roster_has_others(th_game_roster(th_call_game(call)), call->who->player))
        return th_call_fail(
            call, TH_CONFLICT,
            th_game_is_over(th_call_game(call))
                ? "This game is over, and is kept for its other players."
                : "This game has begun, and others play in it; propose to abort it, or resign.");
    th_log(&call->batch->log, TH_INFO, "%s: cancelled by %s", record->id, call->who->name);
    th_instance_delete(call->instance);
    return true;
}

#define PASSWORD                                                                                   \
    {                                                                                              \
        "password", .optional = true, .min = 1, .max = TH_MAX_PASSWORD                             \
    }

const th_method th_lobby_methods[] = {
    {"game.list", th_list_games, .place = TH_IN_READ,
     .params = {{"mine", TH_P_BOOLEAN, true},
                {"status", .optional = true},
                {"after", .optional = true},
                {"limit", TH_P_INTEGER, true, 1, 1000},
                {"configured", TH_P_BOOLEAN, true}},
     .summary = "A page of games."},
    {"game.create", create, .place = TH_IN_NEW_GAME, .overlaps = true, .is_exclusive = limits_games,
     .params = {{"preset"},
                {"title", .optional = true, .min = 1, .max = TH_MAX_TITLE},
                PASSWORD,
                {"options", TH_P_OBJECT, true},
                {"setup", TH_P_ANY, true},
                TH_GUEST_PARAMS,
                TH_KEY_PARAM},
     .summary = "Makes a game from a preset."},
    {"game.join", join, .target = TH_LIVE_GAME, .subscribes = true, .is_exclusive = limits_games,
     .params = {PASSWORD,
                {"actions", TH_P_BOOLEAN, true},
                {"patches", TH_P_BOOLEAN, true},
                {"seat", TH_P_INTEGER, true, 1, TH_MAX_SEATS},
                {"setup", TH_P_ANY, true},
                TH_CODE_PARAM},
     .summary = "Takes a seat or returns to one's own, and subscribes."},
    {"game.watch", watch, .target = TH_LIVE_GAME, .read_only = true, .subscribes = true,
     .params = {PASSWORD, {"patches", TH_P_BOOLEAN, true}},
     .summary = "Subscribes without a seat."},
    {"game.leave", leave, .target = TH_ANY_GAME, .is_exit = true,
     .params = {{"keep_seat", TH_P_BOOLEAN, true}},
     .summary = "Unsubscribes, and frees the seat if the game has not begun."},
    {"game.start", start, .target = TH_LIVE_GAME, .params = {{"bots", TH_P_BOOLEAN, true}},
     .summary = "Begins with the players who are there."},
    {"game.cancel", cancel, .target = TH_LIVE_GAME, .read_only = true,
     .summary = "Deletes a game that one has made, and that nobody else is playing."},
    {0},
};
