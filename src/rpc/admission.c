/* Who may sit down in a game: invitations, codes, a config's list, blocks, and accounts for rated
 * games. */
#include "base/text.h"
#include "protocol/state.h"
#include "rpc/session.h"
#include "store/lobby.h"

bool th_entry_admits(const json_t *entry, const char *keys)
{
    const json_t *listed = json_object_get(entry, "players");

    if (!listed)
        return true;

    g_auto(GStrv) own = g_strsplit(keys ? keys : "", "\n", -1);
    for (size_t i = 0; *own && i < json_array_size(listed); i++) {
        g_autofree char *key = th_name_key(json_string_value(json_array_get(listed, i)));
        if (g_strv_contains((const char *const *)own, key))
            return true;
    }
    return false;
}

bool th_call_is_listed(th_call *call, const json_t *entry, int64_t player, const char *name)
{
    if (!json_object_get(entry, "players"))
        return true;

    th_db *db = th_call_begin_read(call);
    g_autofree char *keys = th_db_listed_as(db, player);
    return (th_call_end_read(call, db) && th_entry_admits(entry, keys)) ||
           th_call_fail(
               call, TH_FORBIDDEN,
               "This game is only for the accounts on its list, and %s is not one of them.", name);
}

static json_t *find_invitation(const th_call *call)
{
    const th_record *record = th_call_record(call);
    json_t *open =
        th_invitations_find(record, call->who->player, th_get_text(call->params, "code"));

    return open ? open : th_invitations_find_by(record, "kept", call->who->player);
}

bool th_call_is_invited(const th_call *call)
{
    json_auto_t *invitation = find_invitation(call);

    return invitation != NULL;
}

/* Nobody can keep another out of the server's own games, or out of their own. The creator's
 * invitation outweighs another player's block. */
static bool is_welcome(th_call *call, bool is_invited)
{
    const th_record *record = th_call_record(call);
    int64_t player = call->who->player;
    json_auto_t *kick = th_invitations_find_by(record, "kicked", player);

    if (kick)
        return th_call_fail(call, TH_FORBIDDEN, "You have been removed from this game.");
    if (!record->creator || record->creator == player)
        return true;

    th_db *db = th_call_begin_read(call);
    bool is_blocked = th_db_has_blocked(db, record->creator, player) ||
                      (!is_invited && th_db_is_blocked_in(db, record->key, player));
    return (th_call_end_read(call, db) && !is_blocked) ||
           th_call_fail(call, TH_FORBIDDEN,
                        "Somebody in this game does not want to play with you.");
}

static bool has_unclaimed_seat(const th_roster *roster)
{
    for (int number = 1; number <= roster->player_seats; number++) {
        if (th_seat_is_unclaimed(&roster->seats[number]))
            return true;
    }
    return false;
}

static bool has_seat_for_anybody(th_call *call)
{
    const th_game *game = th_call_game(call);

    if (th_get_text(call->params, "code"))
        return th_call_forbid(call, "bad_code", "That invitation is mistyped, used or withdrawn.");
    if (th_game_free_seats(game) == 0 && has_unclaimed_seat(th_game_roster(game)))
        return th_call_fail(
            call, TH_CONFLICT,
            "A seat in this game needs the link that its admin has; you can still watch it.");
    return th_game_free_seats(game) == 0 || th_record_free_seats(th_call_record(call), game) > 0 ||
           th_call_fail(
               call, TH_CONFLICT,
               "This game's seats are kept for those who are invited; you can still watch it.");
}

/* Only an admin's invitation takes the place of being on the list. */
bool th_call_sit_down(th_call *call)
{
    const th_identity *who = call->who;
    const json_t *entry = th_game_spec(th_call_game(call))->entry;
    json_auto_t *invitation = find_invitation(call);
    int claimed = (int)th_get_integer(invitation, "seat");

    if ((!invitation && !has_seat_for_anybody(call)) || !is_welcome(call, invitation))
        return false;
    if ((!invitation || th_call_record(call)->creator) &&
        !th_call_is_listed(call, entry, who->player, who->name))
        return false;
    if (th_get_boolean(entry, "rated") &&
        !(th_call_read_caller(call) && th_call_may_seat(call, entry, &call->player)))
        return false;
    if (!th_call_has_room_for_a_game(call, call->key) ||
        !th_call_submit(call, (th_input){TH_INPUT_JOIN, .seat = claimed, .player = who->player,
                                         .text = who->name}))
        return false;
    if (invitation) {
        json_auto_t *kept = th_invitations_find_by(th_call_record(call), "kept", who->player);
        th_invitations_end(call->instance, invitation);
        if (!claimed && (!kept || json_equal(kept, invitation)))
            th_invitations_keep(call->instance, NULL, who->player);
    }
    return true;
}

static bool has_block(th_call *call, int64_t one, int64_t other)
{
    th_db *db = th_call_begin_read(call);
    bool has_one = th_db_has_blocked(db, one, other) || th_db_has_blocked(db, other, one);

    return th_call_end_read(call, db) && has_one;
}

/* A seat that was kept stays so, for nobody. */
static void close_invitations(th_call *call, int64_t player, bool is_out)
{
    const th_record *record = th_call_record(call);
    json_auto_t *invitations = th_record_invitations(record);
    size_t index;
    json_t *one;

    json_array_foreach(invitations, index, one) {
        int64_t guest = th_get_integer(one, "player") + th_get_integer(one, "kept");
        bool is_open = th_get_integer(one, "player") || th_get_text(one, "code");
        bool closes = guest == player ? is_out || has_block(call, player, record->creator)
                                      : is_out && is_open && record->creator == player;
        if (closes)
            th_invitations_keep(call->instance, one, 0);
    }
}

/* A banned player keeps their seats, since a ban can be lifted. */
static void withdraw_from_game(th_call *call, int64_t player, th_access_change change)
{
    const th_game *game = th_call_game(call);
    const th_seat *seat = th_roster_find(th_game_roster(game), player);
    int number = seat ? seat->number : 0;
    int64_t rematch = th_game_proposal_id(game, TH_PROPOSE_REMATCH);

    if (seat && seat->player == player && th_game_proposal(game, rematch))
        th_call_submit(call, (th_input){TH_INPUT_VOTE, .seat = number, .turn = rematch});
    else if (th_game_status(game) == TH_WAITING && change == TH_IS_GONE)
        th_call_submit(call, (th_input){TH_INPUT_LEAVE, .seat = number, .player = player});
}

void th_call_review_access(th_call *call, int64_t player, th_access_change change)
{
    if (change != TH_IS_BLOCKED && th_call_game(call))
        withdraw_from_game(call, player, change);
    close_invitations(call, player, change != TH_IS_BLOCKED);
}
