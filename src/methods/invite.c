/* Keeping seats for players, and freeing them. */
#include "lobby/admission.h"
#include "lobby/guests.h"
#include "methods/methods.h"

static bool is_in_charge(th_call *call)
{
    return call->method->access == TH_ADMINS || call->who->admin ||
           th_call_record(call)->creator == call->who->player ||
           th_call_fail(call, TH_FORBIDDEN, "Only the player who created this game can do that.");
}

static bool invite_by_code(th_call *call)
{
    if (!th_guests_make_room(call->instance, 0, th_call_error(call)))
        return false;
    g_autofree char *code = th_invitations_add_code(call->instance, 0);
    return th_reply(call, json_pack("{ss ss}", "game", th_call_record(call)->id, "code", code));
}

/* An invitation carries a title to somebody, so it counts as a line of chat. */
static bool invite(th_call *call)
{
    const char *name = th_get_text(call->params, "player");
    int64_t inviter = call->method->access == TH_ADMINS ? 0 : call->who->player;

    if (!is_in_charge(call))
        return false;
    if (!name)
        return invite_by_code(call);
    if (inviter &&
        !(th_call_take_chat(call, "invitations", "chat_per_minute") && th_call_may_speak(call)))
        return false;
    int64_t player = th_guests_find(call->batch, th_game_spec(th_call_game(call))->entry, inviter,
                                    name, th_call_error(call));
    if (!player || !th_guests_make_room(call->instance, player, th_call_error(call)))
        return false;
    th_call_add_guest(call, player, false);
    return th_reply(
        call, json_pack("{ss ss}", "game", th_call_record(call)->id, "player", TH_MARKER(player)));
}

static bool uninvite(th_call *call)
{
    const char *code = th_get_text(call->params, "code");
    g_auto(th_player) player = {0};

    if (code && th_get_text(call->params, "player"))
        return th_call_fail(call, TH_INVALID_PARAMS, "Give a \"player\" or a \"code\", not both.");
    return is_in_charge(call) && th_call_find_player(call, &player) &&
           th_guests_withdraw(call->instance, player.id, code, th_call_error(call)) &&
           th_reply(call, json_pack("{ss}", "game", th_call_record(call)->id));
}

/* A game that an admin made has no creator to tell, so the player who sat down first is told. */
static bool decline(th_call *call)
{
    const th_record *record = th_call_record(call);
    const th_seat *first = th_roster_first(th_game_roster(th_call_game(call)));
    json_auto_t *invitation =
        th_invitations_find(record, call->who->player, th_get_text(call->params, "code"));

    if (!invitation || th_get_integer(invitation, "seat"))
        return th_call_fail(call, TH_NOT_FOUND, "You have no invitation to this game.");
    th_invitations_keep(call->instance, invitation, th_get_integer(invitation, "player"));
    th_log(&call->batch->log, TH_INFO, "%s: %s declined", record->id, call->who->name);
    int64_t waiter = record->creator || !first ? record->creator : first->player;
    if (waiter && waiter != call->who->player)
        th_call_tell(call, waiter, "game.declined",
                     json_pack("{ss ss}", "game", record->id, "player", call->who->name));
    return true;
}

/* Whoever has a code may know what it is for, even before signing in. */
static bool show_invitation(th_call *call)
{
    g_auto(th_record) record = {0};

    th_db_get_game(call->db, th_db_find_game(call->db, th_get_text(call->params, "game")), &record);

    json_auto_t *invitation = th_invitations_find(&record, 0, th_get_text(call->params, "code"));
    if (!invitation)
        return th_forbid(th_call_error(call), "bad_code",
                         "That invitation is mistyped, used or withdrawn.");
    return th_reply(call, json_pack("{ss ss?}", "title", record.title, "creator",
                                    record.has_creator ? TH_MARKER(record.creator) : NULL));
}

static bool kick(th_call *call)
{
    const th_game *game = th_call_game(call);
    int seat = is_in_charge(call) ? th_call_find_seat(call) : 0;
    int64_t player = th_game_roster(game)->seats[seat].player;

    if (!seat)
        return false;
    if (th_game_status(game) != TH_WAITING)
        return th_call_fail(call, TH_CONFLICT, "This game has begun, so its players stay.");
    if (player == call->who->player)
        return th_call_fail(call, TH_CONFLICT, "To give up your own seat, leave the game.");
    if (!th_call_submit(call, (th_input){TH_INPUT_HAND_OVER, .seat = seat,
                                         .hand_over.is_kick = true, .by = th_call_author(call)}))
        return false;
    json_auto_t *kept = th_invitations_find_by(th_call_record(call), "kept", player);
    if (kept)
        th_invitations_keep(call->instance, kept, 0);
    th_invitations_kick(call->instance, player);
    th_admission_review(call->instance, player);
    return true;
}

#define PLAYER                                                                                     \
    {                                                                                              \
        "player", .optional = true                                                                 \
    }

const th_method th_invite_methods[] = {
    {"game.invite", invite, .target = TH_LIVE_GAME, .params = {PLAYER},
     .summary = "For the creator: keeps a seat for a player, or for a new code."},
    {"game.uninvite", uninvite, .target = TH_LIVE_GAME, .params = {PLAYER, TH_CODE_PARAM},
     .summary = "For the creator: frees a seat that is kept."},
    {"game.decline", decline, .target = TH_LIVE_GAME, .is_exit = true, .params = {TH_CODE_PARAM},
     .summary = "Turns an invitation down."},
    {"game.invitation", show_invitation, TH_ANYBODY, .place = TH_IN_READ,
     .params = {{"game", .max = 256}, {"code", .min = 1, .max = 128}},
     .summary = "What an invitation's code is for, while it is unused."},
    {"game.kick", kick, .target = TH_LIVE_GAME, .params = {{"player"}},
     .summary = "For the creator: removes a player before the game begins."},
    {"admin.invite", invite, TH_ADMINS, TH_LIVE_GAME, .params = {PLAYER},
     .summary = "Keeps a seat for a player, or for a new code."},
    {"admin.uninvite", uninvite, TH_ADMINS, TH_LIVE_GAME, .params = {PLAYER, TH_CODE_PARAM},
     .summary = "Frees a seat that is kept."},
    {0},
};
