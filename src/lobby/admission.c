#include "lobby/admission.h"

#include "accounts/players.h"
#include "base/text.h"
#include "instance/invitations.h"
#include "lobby/reliability.h"
#include "protocol/state.h"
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

static bool is_listed(th_db *db, const json_t *entry, int64_t player, th_error *error)
{
    g_autofree char *keys = json_object_get(entry, "players") ? th_db_listed_as(db, player) : NULL;

    return th_entry_admits(entry, keys) ||
           th_fail(error, TH_FORBIDDEN,
                   "This game is only for the accounts on its list, and %s is not one of them.",
                   TH_MARKER(player));
}

bool th_admission_is_eligible(th_db *db, const json_t *entry, int64_t player, int64_t now_ms,
                              th_error *error)
{
    return is_listed(db, entry, player, error) &&
           th_reliability_suffices(db, entry, player, now_ms, error);
}

bool th_admission_may_seat(const json_t *entry, const th_player *player, th_error *error)
{
    if (player->banned)
        return th_fail(error, TH_FORBIDDEN, "%s is banned.", player->name);
    return !th_get_boolean(entry, "rated") || !th_player_is_guest(player) ||
           th_forbid(error, "account_needed", "A rated game is for accounts, and %s is a guest.",
                     player->name);
}

bool th_admission_may_rate(th_db *db, const json_t *entry, int64_t player, th_error *error)
{
    g_auto(th_player) found = {0};

    return !th_get_boolean(entry, "rated") || (th_players_read_caller(db, player, &found, error) &&
                                               th_admission_may_seat(entry, &found, error));
}

bool th_admission_may_make(const json_t *entry, bool by_seeking, th_error *error)
{
    if (strcmp(th_entry_maker(entry), "admin") == 0)
        return th_fail(error, TH_FORBIDDEN, "Only an admin makes these games.");
    return by_seeking || strcmp(th_entry_maker(entry), "match") != 0 ||
           th_fail(error, TH_FORBIDDEN, "These games are made only by seeking an opponent.");
}

bool th_admission_has_room(th_batch *batch, int64_t player, int64_t except, th_error *error)
{
    const th_config *config = batch->context.config;
    int most = config->limits.games_per_player;

    if (most == 0)
        return true;
    TH_READ(db, batch);
    if (th_db_count_games_of(db, player, except) >= most)
        return th_fail(error, TH_CONFLICT,
                       "A player can have made or be in at most %d unfinished games.", most);
    /* The player may be asking another node for the same. */
    if (config->cluster.name && batch->instance)
        th_append_check_quota(th_instance_append(batch->instance), player, most);
    return true;
}

static json_t *find_invitation(const th_record *record, int64_t player, const char *code)
{
    json_t *open = th_invitations_find(record, player, code);

    return open ? open : th_invitations_find_by(record, "kept", player);
}

bool th_admission_is_invited(const th_record *record, int64_t player, const char *code)
{
    json_auto_t *invitation = find_invitation(record, player, code);

    return invitation != NULL;
}

/* Nobody can keep another out of the server's own games, or out of their own. The creator's
 * invitation outweighs another player's block. */
bool th_admission_is_welcome(th_instance *instance, int64_t player, bool is_invited,
                             th_error *error)
{
    const th_record *record = th_instance_record(instance);
    json_auto_t *kick = th_invitations_find_by(record, "kicked", player);

    if (kick)
        return th_fail(error, TH_FORBIDDEN, "You have been removed from this game.");
    if (!record->creator || record->creator == player)
        return true;
    TH_READ(db, th_instance_batch(instance));
    bool is_blocked = th_db_has_blocked(db, record->creator, player) ||
                      (!is_invited && th_db_is_blocked_in(db, record->key, player));
    return !is_blocked ||
           th_fail(error, TH_FORBIDDEN, "Somebody in this game does not want to play with you.");
}

static bool has_unclaimed_seat(const th_roster *roster)
{
    for (int number = 1; number <= roster->player_seats; number++) {
        if (th_seat_is_unclaimed(&roster->seats[number]))
            return true;
    }
    return false;
}

static bool has_seat_for_anybody(const th_instance *instance, const char *code, th_error *error)
{
    const th_game *game = th_instance_game(instance);

    if (code)
        return th_forbid(error, "bad_code", "That invitation is mistyped, used or withdrawn.");
    if (th_game_free_seats(game) == 0 && has_unclaimed_seat(th_game_roster(game)))
        return th_fail(
            error, TH_CONFLICT,
            "A seat in this game needs the link that its admin has; you can still watch it.");
    return th_game_free_seats(game) == 0 ||
           th_record_free_seats(th_instance_record(instance), game) > 0 ||
           th_fail(error, TH_CONFLICT,
                   "This game's seats are kept for those who are invited; you can still watch it.");
}

/* Only an admin's invitation takes the place of being eligible. */
static bool may_sit_down(th_instance *instance, int64_t player, bool is_invited, th_error *error)
{
    const th_record *record = th_instance_record(instance);
    const json_t *entry = th_game_spec(th_instance_game(instance))->entry;
    TH_READ(db, th_instance_batch(instance));

    return th_admission_is_welcome(instance, player, is_invited, error) &&
           ((is_invited && !record->creator) ||
            th_admission_is_eligible(
                db, entry, player, th_instance_batch(instance)->context.time.now.wall_ms, error)) &&
           th_admission_may_rate(db, entry, player, error) &&
           th_admission_has_room(th_instance_batch(instance), player, record->key, error);
}

bool th_admission_sit_down(th_instance *instance, int64_t player, const char *code,
                           th_seat_wish wish, th_error *error)
{
    const th_record *record = th_instance_record(instance);
    json_auto_t *invitation = find_invitation(record, player, code);
    int claimed = (int)th_get_integer(invitation, "seat");

    if ((!invitation && !has_seat_for_anybody(instance, code, error)) ||
        !may_sit_down(instance, player, invitation, error) ||
        !th_instance_seat(instance, player, claimed ? (th_seat_wish){claimed} : wish, error))
        return false;
    if (invitation) {
        json_auto_t *kept = th_invitations_find_by(record, "kept", player);

        th_invitations_end(instance, invitation);
        if (!claimed && (!kept || json_equal(kept, invitation)))
            th_invitations_keep(instance, NULL, player);
    }
    return true;
}

void th_admission_review(th_instance *instance, int64_t player)
{
    const th_record *record = th_instance_record(instance);
    const th_game *game = th_instance_game(instance);

    if (record->password && record->creator != player &&
        !(game && th_roster_find(th_game_roster(game), player)) &&
        !th_admission_is_invited(record, player, NULL))
        th_instance_evict(instance, player);
}

/* A seat that was kept stays so, for nobody. */
static void close_invitations(th_instance *instance, int64_t player, bool is_out)
{
    const th_record *record = th_instance_record(instance);
    json_auto_t *invitations = th_record_invitations(record);
    TH_READ(db, th_instance_batch(instance));
    bool has_block = th_db_has_blocked(db, player, record->creator) ||
                     th_db_has_blocked(db, record->creator, player);
    size_t index;
    json_t *one;

    json_array_foreach(invitations, index, one) {
        int64_t guest = th_get_integer(one, "player") + th_get_integer(one, "kept");
        bool is_open = th_get_integer(one, "player") || th_get_text(one, "code");

        if (guest == player ? is_out || has_block
                            : is_out && is_open && record->creator == player) {
            th_invitations_keep(instance, one, 0);
            th_admission_review(instance, guest);
        }
    }
}

/* A banned player keeps their seats, since a ban can be lifted; but a tournament cannot wait for
 * that. A guest who is gone for good is treated as one who has lapsed. */
static void withdraw(th_instance *instance, th_update update, bool is_gone)
{
    const th_game *game = th_instance_game(instance);
    const th_seat *seat = th_roster_find(th_game_roster(game), update.player);
    bool is_own = seat && seat->player == update.player;
    bool resigns =
        update.kind == TH_UPDATE_DELETION || th_game_spec(game)->on_lapse == TH_LAPSE_RESIGN;
    int64_t rematch = th_game_proposal_id(game, TH_PROPOSE_REMATCH);
    th_input input = {TH_INPUT_STAND_IN, .seat = seat ? seat->number : 0};
    th_error unused;

    if (is_own && th_game_proposal(game, rematch))
        input = (th_input){TH_INPUT_VOTE, .seat = input.seat, .vote = {rematch, false}};
    else if (is_gone && th_game_status(game) == TH_WAITING)
        input = (th_input){TH_INPUT_LEAVE, .seat = input.seat, .leave = {update.player}};
    else if (is_own && (is_gone || th_game_spec(game)->is_in_tournament))
        input.type = resigns ? TH_INPUT_RESIGN : TH_INPUT_RELIEVE;
    /* Their connections are signed out, but those may not have left the game yet. */
    if (input.type == TH_INPUT_RELIEVE && seat && !seat->stand_in)
        th_instance_submit(instance, (th_input){TH_INPUT_PRESENCE, .seat = input.seat}, &unused);
    th_instance_submit(instance, input, &unused);
}

void th_admission_take_update(th_instance *instance, th_update update)
{
    th_batch *batch = th_instance_batch(instance);
    g_auto(th_player) player = {0};
    bool exists = th_db_player_by_id(th_batch_begin_read(batch), update.player, &player);

    if (!th_batch_end_read(batch))
        return;
    if (th_instance_game(instance) && (!exists || player.banned))
        withdraw(instance, update, !exists);
    close_invitations(instance, update.player, !exists || player.banned);
    if (!exists || update.kind == TH_UPDATE_NAME)
        th_instance_rename(instance, update.player, exists);
    if (update.kind == TH_UPDATE_DELETION)
        th_instance_reset_followers(instance);
    th_db_finish_update(th_append_db(th_instance_append(instance)), update);
}
