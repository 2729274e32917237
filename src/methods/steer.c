/* Steering one game: as an admin, or as its host. */
#include "base/check.h"
#include "base/secret.h"
#include "instance/rewind.h"
#include "instance/view_files.h"
#include "lobby/admission.h"
#include "methods/methods.h"

static bool is_admin(const th_call *call)
{
    return call->method->access == TH_ADMINS;
}

static bool steer(th_call *call, th_input input)
{
    input.by = th_call_author(call);
    if (is_admin(call))
        return th_call_submit(call, input) && th_call_catch_up(call) && th_reply_shown(call);
    return (th_call_is_host(call) ||
            th_call_fail(call, TH_FORBIDDEN,
                         th_game_host(th_call_game(call))
                             ? "Only this game's host can do that."
                             : "This game has no host; propose that to the others.")) &&
           th_call_submit(call, input);
}

static bool start(th_call *call)
{
    return steer(call,
                 (th_input){TH_INPUT_OPEN, .open.all_bots = th_get_boolean(call->params, "bots")});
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

static th_paused_by pauser_of(const th_call *call)
{
    if (th_get_boolean(call->params, "all"))
        return TH_PAUSED_WITH_ALL;
    return is_admin(call) || call->who->admin ? TH_PAUSED_BY_ADMIN : TH_PAUSED_BY_HOST;
}

/* Only admin.pause takes the place of another's pause. */
static bool pause_game(th_call *call)
{
    bool is_too_late = !is_admin(call) && th_game_clock(th_call_game(call))->paused;

    return steer(call, (th_input){TH_INPUT_PAUSE, .pause.on = true,
                                  .pause.who = is_too_late ? TH_PAUSED_BY_HOST : pauser_of(call)});
}

static bool recover(th_call *call, const json_t *entry)
{
    return th_instance_recover(call->instance, entry, th_call_author(call), th_call_error(call)) &&
           th_call_catch_up(call) && th_reply_shown(call);
}

static bool resume(th_call *call)
{
    const th_game *game = th_call_game(call);
    th_input input = {TH_INPUT_PAUSE, .pause.who = pauser_of(call), .by = th_call_author(call)};

    if (!game)
        return recover(call, NULL);
    if (input.pause.who == TH_PAUSED_BY_HOST)
        return th_game_may_resume(game, call->who->player,
                                  th_instance_is_followed_by(call->instance, th_game_host(game)),
                                  th_call_error(call)) &&
               th_call_submit(call, input);
    return steer(call, input);
}

static bool end(th_call *call)
{
    const json_t *winners = json_object_get(call->params, "winners");
    json_auto_t *nobody = th_get_boolean(call->params, "draw") ? json_array() : NULL;

    if (winners && nobody)
        return th_call_fail(call, TH_INVALID_PARAMS, "A draw has no winners.");
    return steer(call, (th_input){TH_INPUT_END, .end.winners = winners ? winners : nobody});
}

static bool roll_back(th_call *call)
{
    return th_call_check_past_turn(call) &&
           th_rewind_to_turn(call->instance, th_get_integer(call->params, "turn"),
                             th_call_author(call), th_call_error(call)) &&
           th_call_catch_up(call) && th_reply_shown(call);
}

/* The caller need only send a view that the server does not have. */
static bool find_view(th_call *call, const char *hash)
{
    const json_t *given = json_object_get(call->params, "files");

    if (given)
        return th_view_files_take(call->instance, given, hash, th_call_error(call));
    return !hash || th_view_files_exist(call->batch, hash) ||
           th_call_fail(call, TH_NOT_FOUND,
                        "The server does not have this view; give its \"files\", or reload.");
}

static bool upgrade(th_call *call)
{
    json_t *entry = json_object_get(call->params, "entry");
    g_autoptr(th_check) check = th_check_new(call->now.wall_ms);

    if (th_spec_check(call->batch->context.catalog, entry, TH_FROM_OUTSIDE, check) &&
        !json_object_get(entry, "script"))
        th_check_fail(check, "ruleset", "must be a Lua script");
    return th_check_passed(check, TH_INVALID_PARAMS, th_call_error(call)) &&
           find_view(call, th_get_text(entry, "files")) && recover(call, entry);
}

static bool extend(th_call *call)
{
    const char *key = th_get_text(call->params, "key");
    g_autofree char *hash = key ? th_secret_hash(key) : NULL;
    th_input input = {TH_INPUT_EXTEND, .extend.key = hash};

    return th_call_read_extension(call, &input.extend.ms, &input.extend.in_days) &&
           steer(call, input);
}

static bool relieve(th_call *call)
{
    return th_call_is_outside_tournament(call) &&
           steer(call,
                 (th_input){TH_INPUT_RELIEVE, .seat = (int)th_get_integer(call->params, "seat")});
}

static bool give_seat(th_call *call)
{
    int seat = (int)th_get_integer(call->params, "seat");
    g_auto(th_player) player = {0};

    if (!th_call_is_outside_tournament(call) || !th_call_find_player(call, &player) ||
        (player.id && !th_admission_may_seat(th_game_spec(th_call_game(call))->entry, &player,
                                             th_call_error(call))))
        return false;
    return steer(call,
                 (th_input){TH_INPUT_HAND_OVER, .seat = seat,
                            .hand_over = {player.id, player.id ? TH_MARKER(player.id) : NULL,
                                          .grace_ms = call->config->server.restart_grace_ms}});
}

static bool kick(th_call *call)
{
    int seat = th_call_find_seat(call);
    json_auto_t *kept = th_invitations_find_by(
        th_call_record(call), "kept", th_game_roster(th_call_game(call))->seats[seat].player);

    if (seat && th_game_spec(th_call_game(call))->is_in_tournament)
        return steer(call, (th_input){TH_INPUT_RESIGN, .seat = seat});
    if (kept && th_game_status(th_call_game(call)) == TH_WAITING)
        th_invitations_keep(call->instance, kept, 0);
    return seat &&
           steer(call, (th_input){TH_INPUT_HAND_OVER, .seat = seat, .hand_over.is_kick = true});
}

static bool say(th_call *call)
{
    g_autofree char *text = th_line_clean(th_get_text(call->params, "text"), th_call_error(call));
    json_auto_t *members = json_pack("{ss ss}", "act", "say", "text", "");

    return text &&
           th_instance_say(call->instance,
                           (th_input){TH_INPUT_NOTE, .by = th_call_author(call), .note = {members}},
                           call->who->player, text, th_call_error(call)) &&
           th_call_catch_up(call) && th_reply_shown(call);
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
    {"game.pause", pause_game, .target = TH_LIVE_GAME, .summary = "For the host: stops the clock."},
    {"game.resume", resume, .target = TH_LIVE_GAME, .summary = "Starts the clock again."},
    {"game.extend", extend, .target = TH_LIVE_GAME, .params = {{"by"}, TH_KEY_PARAM},
     .summary = "For the host: moves the deadline back."},
    {"game.end_turn", end_turn, .target = TH_LIVE_GAME, .params = {{"turn", TH_P_INTEGER}},
     .summary = "For the host: ends the turn now."},
    {"game.relieve", relieve, .target = TH_LIVE_GAME, .params = {SEAT},
     .summary = "For the host: has a bot play a seat that is offline."},
    {"admin.show", th_reply_shown, TH_ADMINS, TH_ANY_GAME,
     .summary = "A game's state, without a view."},
    {"admin.follow", follow, TH_ADMINS, TH_ANY_GAME, .subscribes = true,
     .summary = "Subscribes as a spectator."},
    {"admin.start", start, TH_ADMINS, TH_LIVE_GAME, .params = {{"bots", TH_P_BOOLEAN, true}},
     .summary = "Begins a game."},
    {"admin.end_turn", end_turn, TH_ADMINS, TH_LIVE_GAME, .summary = "Ends the turn now."},
    {"admin.pause", pause_game, TH_ADMINS, TH_LIVE_GAME, .params = {{"all", TH_P_BOOLEAN, true}},
     .summary = "Stops the clock."},
    {"admin.resume", resume, TH_ADMINS, TH_ANY_GAME, .params = {{"all", TH_P_BOOLEAN, true}},
     .summary = "Starts the clock again, or revives a halted game."},
    {"admin.end", end, TH_ADMINS, TH_LIVE_GAME,
     .params = {{"winners", TH_P_SEATS, true}, {"draw", TH_P_BOOLEAN, true}},
     .summary = "Ends a game with a result, or aborts it."},
    {"admin.rollback", roll_back, TH_ADMINS, TH_ANY_GAME, .waits_for_disk = true,
     .params = {{"turn", TH_P_INTEGER, false, 1}},
     .summary = "Puts a game back to the beginning of a turn."},
    {"admin.extend", extend, TH_ADMINS, TH_LIVE_GAME, .params = {{"by"}},
     .summary = "Moves the deadline back."},
    {"admin.upgrade", upgrade, TH_ADMINS, TH_ANY_GAME,
     .params = {{"entry", TH_P_OBJECT}, {"files", TH_P_OBJECT, true}},
     .summary = "Moves a game to another script."},
    {"admin.seat", give_seat, TH_ADMINS, TH_LIVE_GAME,
     .params = {SEAT, {"player", .optional = true}},
     .summary = "Gives a seat to a player, or to a bot."},
    {"admin.kick", kick, TH_ADMINS, TH_LIVE_GAME, .params = {{"player"}},
     .summary = "Takes a player's seat away."},
    {"admin.say", say, TH_ADMINS, TH_LIVE_GAME, .params = {{"text", .min = 1, .max = 1000}},
     .summary = "Tells a game's players something."},
    {0},
};
