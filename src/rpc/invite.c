/* Who may sit down in a game: invitations, codes, a config's list, and accounts for rated games. */
#include "base/text.h"
#include "protocol/state.h"
#include "rpc/session.h"
#include "runtime/invitations.h"

bool th_entry_admits(const json_t *entry, const char *name)
{
    const json_t *listed = json_object_get(entry, "players");

    if (!listed)
        return true;

    g_autofree char *key = th_name_key(name);
    for (size_t i = 0; i < json_array_size(listed); i++) {
        g_autofree char *theirs = th_name_key(json_string_value(json_array_get(listed, i)));
        if (g_str_equal(key, theirs))
            return true;
    }
    return false;
}

bool th_call_is_listed(th_call *call, const json_t *entry)
{
    return th_entry_admits(entry, call->who->name) ||
           th_call_fail(call, TH_FORBIDDEN, "This game is only for the players on its list.");
}

/* Adds each player once to the call's json, with "is_seated" if they are to sit down at once. */
static bool list_guests(th_call *call, const json_t *entry, const char *key)
{
    const json_t *names = json_object_get(call->params, key);
    const th_player *player = &call->player;

    for (size_t i = 0; i < json_array_size(names); i++) {
        if (!th_call_find_typed_player(call, json_string_value(json_array_get(names, i))) ||
            !th_call_may_be_rated(call, entry, player) ||
            (call->method->access != TH_ADMINS &&
             !th_call_may_address(call, player->id, player->name)))
            return false;
        if (player->banned)
            return th_call_fail(call, TH_FORBIDDEN, "%s is banned.", player->name);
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
        !(th_call_read_caller(call) && th_call_may_be_rated(call, entry, &call->player)))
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

json_t *th_call_invite_guests(th_call *call)
{
    const th_record *record = th_call_record(call);
    json_t *codes = th_get_integer(call->params, "links") ? json_array() : NULL;
    const char *name;
    json_t *guest;

    json_object_foreach(call->json, name, guest) {
        th_player player = {th_get_integer(guest, "player"), (char *)name};
        bool is_news = player.id != call->who->player;
        if (th_get_boolean(guest, "is_seated"))
            th_call_submit(call, (th_input){TH_INPUT_JOIN, .player = player.id, .text = name});
        else
            th_invitations_add(call->instance, &player, is_news ? th_call_author(call) : NULL);
        if (is_news)
            th_call_tell(call, player.id, "game.invited",
                         json_pack("{ss ss ss sb}", "game", record->id, "title", record->title,
                                   "by", th_call_author(call), "seated",
                                   th_get_boolean(guest, "is_seated")));
    }
    for (int64_t i = th_get_integer(call->params, "links"); i > 0; i--) {
        g_autofree char *code = th_invitations_add_code(call->instance, 0);
        json_array_append_new(codes, json_string(code));
    }
    return codes;
}

static json_t *find_invitation(const th_call *call)
{
    return th_invitations_find(th_call_record(call), call->who->player,
                               th_get_text(call->params, "code"));
}

bool th_call_is_invited(const th_call *call)
{
    json_auto_t *invitation = find_invitation(call);

    return invitation != NULL;
}

bool th_call_sit_down(th_call *call)
{
    const th_record *record = th_call_record(call);
    const th_game *game = th_call_game(call);
    const json_t *entry = th_game_spec(game)->entry;
    json_auto_t *invitation = find_invitation(call);
    th_input input = {TH_INPUT_JOIN, .seat = (int)th_get_integer(invitation, "seat"),
                      .player = call->who->player, .text = call->who->name,
                      .on = th_invitations_have_claims(record)};

    if (!invitation && th_get_text(call->params, "code"))
        return th_call_fail(call, TH_FORBIDDEN, "That invitation is mistyped, used or withdrawn.");
    if (!invitation && input.on && th_game_free_seats(game) == 0)
        return th_call_fail(
            call, TH_CONFLICT,
            "A seat in this game needs the link that its admin has; you can still watch it.");
    if (!invitation && !th_call_is_listed(call, entry))
        return false;
    if (!invitation && th_game_free_seats(game) > 0 && th_record_free_seats(record, game) == 0)
        return th_call_fail(
            call, TH_CONFLICT,
            "This game's seats are kept for those who are invited; you can still watch it.");
    if (th_get_boolean(entry, "rated") &&
        !(th_call_read_caller(call) && th_call_may_be_rated(call, entry, &call->player)))
        return false;
    if (!th_call_has_room_for_a_game(call, call->key) || !th_call_submit(call, input))
        return false;
    if (invitation)
        th_invitations_end(call->instance, invitation);
    return true;
}

/* A game that an admin made has no creator to tell, so the player who sat down first is told. */
bool th_decline(th_call *call)
{
    const th_record *record = th_call_record(call);
    const th_seat *first = th_roster_first(th_game_roster(th_call_game(call)));
    json_auto_t *invitation = find_invitation(call);

    if (!invitation || th_get_integer(invitation, "seat"))
        return th_call_fail(call, TH_NOT_FOUND, "You have no invitation to this game.");
    th_invitations_end(call->instance, invitation);
    th_log(&call->batch->log, TH_INFO, "%s: %s declined", record->id, call->who->name);
    int64_t waiter = record->creator || !first ? record->creator : first->player;
    if (waiter && waiter != call->who->player)
        th_call_tell(call, waiter, "game.declined",
                     json_pack("{ss ss}", "game", record->id, "player", call->who->name));
    return true;
}
