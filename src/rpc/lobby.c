/* Finding, making, entering and leaving games. */
#include "base/secret.h"
#include "base/text.h"
#include "config/choices.h"
#include "protocol/state.h"
#include "rpc/session.h"

#define DEFAULT_PAGE 100

typedef struct {
    json_t *games;
    th_time now;
} listing;

static void list_game(const th_record *record, int seat, bool pending, void *context)
{
    const listing *list = context;

    json_array_append_new(list->games, th_listed_game(record, seat, pending, list->now));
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
        return th_fail_parameter(&call->step.error, "status",
                                 "must be waiting, running, over or halted.");
    if (filter.mine && filter.is_configured)
        return th_fail_parameter(&call->step.error, "configured", "cannot go with \"mine\".");
    listing list = {json_array(), call->now};
    th_db *db = th_batch_begin_read(call->batch);
    th_db_list_games(db, &filter, list_game, &list);
    th_batch_end_read(call->batch, db);
    bool more = json_array_remove(list.games, limit) == 0;
    const char *next = more ? th_get_text(json_array_get(list.games, limit - 1), "game") : NULL;
    return th_reply(call, json_pack("{so ss?}", "games", list.games, "next", next));
}

static bool limits_games(const th_limits *limits)
{
    return limits->games_per_player > 0;
}

bool th_call_has_room_for_a_game(th_call *call, int64_t except)
{
    int most = call->config->limits.games_per_player;

    if (most == 0)
        return true;
    th_db *db = th_batch_begin_read(call->batch);
    int count = th_db_count_games_of(db, call->who->player, except);
    if (!th_batch_end_read(call->batch, db) || count >= most)
        return th_call_fail(call, TH_CONFLICT,
                            "A player can have made or be in at most %d unfinished games.", most);
    /* The player may be asking another node for the same. */
    if (call->config->cluster.name && call->instance)
        th_instance_add_edit(call->instance,
                             (th_edit){TH_EDIT_QUOTA, .player = call->who->player, .last = most});
    return true;
}

json_t *th_call_find_preset(th_call *call)
{
    const char *name = th_get_text(call->params, "preset");
    json_t *preset = json_object_get(call->config->presets, name);

    if (!preset)
        th_call_fail(call, TH_NOT_FOUND, "There is no preset \"%.64s\"; %s lists them.", name,
                     call->method->access == TH_ADMINS ? "the config" : "server.info");
    return preset;
}

bool th_call_may_make(th_call *call, const json_t *entry, bool by_seeking)
{
    if (strcmp(th_entry_maker(entry), "admin") == 0)
        return th_call_fail(call, TH_FORBIDDEN, "Only an admin makes these games.");
    return by_seeking || strcmp(th_entry_maker(entry), "match") != 0 ||
           th_call_fail(call, TH_FORBIDDEN, "These games are made only by seeking an opponent.");
}

json_t *th_call_preset(th_call *call)
{
    json_t *preset = th_call_find_preset(call);
    const char *title = th_get_text(call->params, "title");
    json_t *unlisted = json_object_get(call->params, "unlisted");

    if (!preset)
        return NULL;
    if (title && !th_text_is_plain(title)) {
        th_fail_parameter(&call->step.error, "title",
                          "must be one line, without control characters.");
        return NULL;
    }
    json_auto_t *chosen = th_choices_apply(call->batch->context.catalog, preset,
                                           json_object_get(call->params, "options"),
                                           call->now.wall_ms, &call->step.error);
    bool has_own_title = chosen && title && strcmp(title, th_get_text(chosen, "title")) != 0;
    if (!chosen || (!has_own_title && !unlisted))
        return json_incref(chosen);
    if (has_own_title && !th_call_may_speak(call))
        return NULL;

    json_t *entry = json_copy(chosen);
    json_object_update_new(entry, json_pack("{ss* sO*}", "title", title, "unlisted", unlisted));
    return entry;
}

static bool make_game(th_call *call)
{
    const char *password = th_get_text(call->params, "password");
    json_auto_t *entry = th_call_preset(call);

    if (!entry || !th_call_may_make(call, entry, false) || !th_call_check_guests(call, entry) ||
        !th_call_has_room_for_a_game(call, 0))
        return false;
    th_instance_create(call->instance,
                       (th_new_game){NULL, entry,
                                     password ? password : th_get_text(entry, "password"),
                                     call->who->player, call->who->name});
    th_log(&call->batch->log, TH_INFO, "%s: created by %s", th_call_record(call)->id,
           call->who->name);
    json_t *codes = th_call_invite_guests(call);
    return th_reply(call, json_pack("{ss so*}", "game", th_call_record(call)->id, "codes", codes));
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

    th_db *db = th_call_begin_read(call);
    g_autofree char *made = th_db_find_created(db, call->who->player, hash);
    if (!th_call_end_read(call, db))
        return false;
    if (made)
        return th_reply(call, json_pack("{ss}", "game", made));
    if (!make_game(call))
        return false;
    th_instance_add_edit(call->instance, (th_edit){TH_EDIT_CREATE_KEY, hash});
    return true;
}

static bool check_password(th_call *call)
{
    const char *given = th_get_text(call->params, "password");
    const char *address = call->who->address ? call->who->address : "";

    if (th_call_is_admitted(call))
        return true;
    if (!given)
        return th_call_forbid(call, "password_needed",
                              "This game has a password; give it as \"password\".");
    int64_t wait_ms = th_buckets_take(call->server->game_guesses, address, call->now.steady_ms);
    if (wait_ms > 0)
        return th_call_fail_for_now(call, wait_ms, "wrong passwords", "failed_logins_per_hour");
    if (!th_secret_matches(th_call_record(call)->password, given))
        return th_call_forbid(call, "wrong_password", "That is not this game's password.");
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

/* It subscribes before the game catches up, so that the one who fills a game hears it start. */
static bool join(th_call *call)
{
    if (!may_enter(call) || (!call->seat && !th_call_sit_down(call)))
        return false;
    call->step.wants_actions = th_get_boolean(call->params, "actions");
    th_instance_follow(call->instance, &call->step, call->who->player);
    return th_call_catch_up(call) && th_reply_state(call, call->seat);
}

static bool watch(th_call *call)
{
    if (!may_enter(call))
        return false;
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
            call, (th_input){TH_INPUT_OPEN, .on = all_bots, .text = th_call_author(call)});
    if (!call->seat)
        return th_call_fail(call, TH_FORBIDDEN,
                            "Only the player who sat down first can start this game.");
    return th_call_submit(call, (th_input){TH_INPUT_START, .seat = call->seat, .on = all_bots});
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
    {"game.list", th_list_games, .place = TH_ON_WORKER,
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
                TH_GUEST_PARAMS,
                TH_KEY_PARAM},
     .summary = "Makes a game from a preset."},
    {"game.join", join, .target = TH_LIVE_GAME, .subscribes = true, .is_exclusive = limits_games,
     .params = {PASSWORD, {"actions", TH_P_BOOLEAN, true}, TH_CODE_PARAM},
     .summary = "Takes a seat or returns to one's own, and subscribes."},
    {"game.watch", watch, .target = TH_LIVE_GAME, .read_only = true, .subscribes = true,
     .params = {PASSWORD}, .summary = "Subscribes without a seat."},
    {"game.leave", leave, .target = TH_ANY_GAME, .is_exit = true,
     .params = {{"keep_seat", TH_P_BOOLEAN, true}},
     .summary = "Unsubscribes, and frees the seat if the game has not begun."},
    {"game.start", start, .target = TH_LIVE_GAME, .params = {{"bots", TH_P_BOOLEAN, true}},
     .summary = "Begins with the players who are there."},
    {"game.cancel", cancel, .target = TH_LIVE_GAME, .read_only = true,
     .summary = "Deletes a game that one has made, and that nobody else is playing."},
    {0},
};
