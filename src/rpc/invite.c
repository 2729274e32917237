/* Keeping seats for players, and freeing them. */
#include "protocol/state.h"
#include "rpc/session.h"

/* Fills the call's player. An admin can invite one who is not on the entry's list. */
static bool find_guest(th_call *call, const json_t *entry, const char *typed)
{
    const th_player *player = &call->player;

    return th_call_find_typed_player(call, typed) && th_call_may_seat(call, entry, player) &&
           (call->method->access == TH_ADMINS ||
            (th_call_may_address(call, player->id, player->name) &&
             th_call_is_listed(call, entry, player->id, player->name)));
}

/* Adds each player once to the call's json, with "is_seated" if they are to sit down at once. */
static bool list_guests(th_call *call, const json_t *entry, const char *key)
{
    const json_t *names = json_object_get(call->params, key);
    const th_player *player = &call->player;

    for (size_t i = 0; i < json_array_size(names); i++) {
        if (!find_guest(call, entry, json_string_value(json_array_get(names, i))))
            return false;
        if (json_object_get(call->json, player->name))
            return th_call_fail(call, TH_INVALID_PARAMS, "%s is named twice.", player->name);
        json_object_set_new(call->json, player->name,
                            json_pack("{sI sb}", "player", (json_int_t)player->id, "is_seated",
                                      g_str_equal(key, "players")));
    }
    return true;
}

/* An invitation carries a title to somebody, so it counts as a line of chat. */
static bool may_invite(th_call *call)
{
    int64_t wait_ms = th_buckets_take(call->server->chat, call->who->name, call->now.steady_ms);

    return wait_ms > 0 ? th_call_fail_for_now(call, wait_ms, "invitations", "chat_per_minute")
                       : th_call_may_speak(call);
}

bool th_call_check_guests(th_call *call, const json_t *entry)
{
    int64_t seats = th_get_integer(entry, "seats");
    int64_t kept = (int64_t)json_array_size(json_object_get(call->params, "invite")) +
                   th_get_integer(call->params, "links");
    int64_t wanted = kept + (int64_t)json_array_size(json_object_get(call->params, "players"));
    bool is_players = call->method->access != TH_ADMINS;

    if (wanted > seats)
        return th_call_fail(call, TH_INVALID_PARAMS,
                            "That is %d players, and this game has %d seats.", (int)wanted,
                            (int)seats);
    if (kept > TH_MAX_INVITATIONS)
        return th_call_fail(call, TH_TOO_LARGE, "A game has at most %d invitations.",
                            TH_MAX_INVITATIONS);
    if (is_players && th_get_boolean(entry, "rated") &&
        !(th_call_read_caller(call) && th_call_may_seat(call, entry, &call->player)))
        return false;
    if (is_players && !th_call_is_listed(call, entry, call->who->player, call->who->name))
        return false;
    if (is_players && json_object_get(call->params, "invite") && !may_invite(call))
        return false;
    call->json = json_object();
    if (!list_guests(call, entry, "players") || !list_guests(call, entry, "invite"))
        return false;
    /* Or a stranger could take the creator's own seat first. */
    if (is_players && wanted > 0 && wanted < seats && !json_object_get(call->json, call->who->name))
        json_object_set_new(call->json, call->who->name,
                            json_pack("{sI}", "player", (json_int_t)call->who->player));
    return true;
}

static void invite_player(th_call *call, const th_player *player, bool is_seated)
{
    const th_record *record = th_call_record(call);
    bool is_news = player->id != call->who->player;

    if (is_seated) {
        th_call_submit(call, (th_input){TH_INPUT_JOIN, .player = player->id, .text = player->name});
        th_invitations_keep(call->instance, NULL, player->id);
    } else {
        th_invitations_add(call->instance, player, is_news ? th_call_author(call) : NULL);
    }
    if (is_news)
        th_call_tell(call, player->id, "game.invited",
                     json_pack("{ss ss ss sb}", "game", record->id, "title", record->title, "by",
                               th_call_author(call), "seated", is_seated));
}

json_t *th_call_invite_guests(th_call *call)
{
    json_t *codes = th_get_integer(call->params, "links") ? json_array() : NULL;
    const char *name;
    json_t *guest;

    json_object_foreach(call->json, name, guest) {
        invite_player(call, &(th_player){th_get_integer(guest, "player"), (char *)name},
                      th_get_boolean(guest, "is_seated"));
    }
    for (int64_t i = th_get_integer(call->params, "links"); i > 0; i--) {
        g_autofree char *code = th_invitations_add_code(call->instance, 0);
        json_array_append_new(codes, json_string(code));
    }
    return codes;
}

static bool is_in_charge(th_call *call)
{
    return call->method->access == TH_ADMINS || call->who->admin ||
           th_call_record(call)->creator == call->who->player ||
           th_call_fail(call, TH_FORBIDDEN, "Only the player who created this game can do that.");
}

/* The invitation, open or answered, that keeps a seat for the player; or NULL. */
static json_t *find_seat_of(const th_call *call, int64_t player)
{
    json_t *open = th_invitations_find(th_call_record(call), player, NULL);

    return open || th_roster_find(th_game_roster(th_call_game(call)), player)
               ? open
               : th_invitations_find_by(th_call_record(call), "kept", player);
}

/* Makes room for one more invitation: the player's own seat, a declined one, or a free one. */
static bool take_seat_for(th_call *call, int64_t player)
{
    const th_record *record = th_call_record(call);
    const th_game *game = th_call_game(call);
    json_auto_t *kept = find_seat_of(call, player);

    if (th_game_free_seats(game) == 0)
        return th_call_fail(call, TH_CONFLICT, "This game has no empty seat.");
    if (!kept)
        kept = th_invitations_find_oldest(record, game, "kept");
    if (!kept && th_record_free_seats(record, game) == 0)
        return th_call_fail(call, TH_CONFLICT,
                            "Every empty seat is kept for somebody; withdraw an invitation first.");
    if (!kept && th_record_kept_seats(record, game) >= TH_MAX_INVITATIONS)
        return th_call_fail(call, TH_TOO_LARGE, "A game has at most %d invitations.",
                            TH_MAX_INVITATIONS);
    th_invitations_end(call->instance, kept);
    return true;
}

static bool invite_by_code(th_call *call)
{
    if (!take_seat_for(call, 0))
        return false;

    g_autofree char *code = th_invitations_add_code(call->instance, 0);
    return th_reply(call, json_pack("{ss ss}", "game", th_call_record(call)->id, "code", code));
}

static bool invite(th_call *call)
{
    const th_game *game = th_call_game(call);
    const th_player *player = &call->player;
    const char *name = th_get_text(call->params, "player");

    if (!is_in_charge(call))
        return false;
    if (!name)
        return invite_by_code(call);
    if ((call->method->access != TH_ADMINS && !may_invite(call)) ||
        !find_guest(call, th_game_spec(game)->entry, name))
        return false;
    if (th_roster_find(th_game_roster(game), player->id))
        return th_call_fail(call, TH_CONFLICT, "%s has a seat in this game already.", player->name);
    if (!take_seat_for(call, player->id))
        return false;

    json_auto_t *kick = th_invitations_find_by(th_call_record(call), "kicked", player->id);
    th_invitations_end(call->instance, kick);
    invite_player(call, player, false);
    return th_reply(call,
                    json_pack("{ss ss}", "game", th_call_record(call)->id, "player", player->name));
}

static json_t *find_withdrawn(const th_call *call)
{
    const th_record *record = th_call_record(call);
    const char *code = th_get_text(call->params, "code");

    if (code)
        return th_invitations_find(record, 0, code);
    if (th_get_text(call->params, "player"))
        return find_seat_of(call, call->player.id);

    json_t *declined = th_invitations_find_oldest(record, th_call_game(call), "kept");
    return declined ? declined : th_invitations_find_oldest(record, th_call_game(call), "code");
}

static bool uninvite(th_call *call)
{
    if (th_get_text(call->params, "player") && th_get_text(call->params, "code"))
        return th_call_fail(call, TH_INVALID_PARAMS, "Give a \"player\" or a \"code\", not both.");
    if (!is_in_charge(call) || !th_call_find_named_player(call))
        return false;

    json_auto_t *invitation = find_withdrawn(call);
    if (!invitation)
        return th_call_fail(call, TH_NOT_FOUND, "This game keeps no such seat.");
    th_invitations_end(call->instance, invitation);
    return th_reply(call, json_pack("{ss}", "game", th_call_record(call)->id));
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
    th_db *db = th_call_begin_read(call);

    th_db_get_game(db, th_db_find_game(db, th_get_text(call->params, "game")), &record);
    th_call_end_read(call, db);

    json_auto_t *invitation = th_invitations_find(&record, 0, th_get_text(call->params, "code"));
    if (!invitation)
        return th_call_forbid(call, "bad_code", "That invitation is mistyped, used or withdrawn.");
    return th_reply(call,
                    json_pack("{ss ss?}", "title", record.title, "creator", record.creator_name));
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
    if (!th_call_submit(call, (th_input){TH_INPUT_HAND_OVER, .seat = seat, .on = true,
                                         .text = th_call_author(call)}))
        return false;
    th_invitations_kick(call->instance, player);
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
    {"game.invitation", show_invitation, TH_ANYBODY, .place = TH_ON_WORKER,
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
