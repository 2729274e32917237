#include "lobby/guests.h"

#include "accounts/players.h"
#include "instance/invitations.h"
#include "lobby/admission.h"
#include "protocol/state.h"

int64_t th_guests_find(th_batch *batch, const json_t *entry, int64_t inviter, const char *typed,
                       th_error *error)
{
    g_auto(th_player) player = {0};
    TH_READ(db, batch);
    bool is_fit = th_players_find(db, typed, batch->context.time.now.wall_ms, &player, error) &&
                  th_admission_may_seat(entry, &player, error) &&
                  (!inviter || (th_player_may_address(db, inviter, player.id, player.name, error) &&
                                th_admission_is_eligible(db, entry, player.id,
                                                         batch->context.time.now.wall_ms, error)));

    return is_fit ? player.id : 0;
}

static bool has_guest(const GArray *guests, int64_t player)
{
    for (guint i = 0; i < guests->len; i++) {
        if (g_array_index(guests, th_guest, i).player == player)
            return true;
    }
    return false;
}

static bool add_named(th_batch *batch, const json_t *entry, int64_t inviter, const json_t *names,
                      bool is_seated, GArray *guests, th_error *error)
{
    for (size_t i = 0; i < json_array_size(names); i++) {
        int64_t player = th_guests_find(batch, entry, inviter,
                                        json_string_value(json_array_get(names, i)), error);

        if (!player)
            return false;
        if (has_guest(guests, player))
            return th_fail(error, TH_INVALID_PARAMS, "%s is named twice.", TH_MARKER(player));
        g_array_append_vals(guests, &(th_guest){player, is_seated}, 1);
    }
    return true;
}

static bool may_create(th_batch *batch, const json_t *entry, int64_t inviter, th_error *error)
{
    TH_READ(db, batch);

    return th_admission_may_rate(db, entry, inviter, error) &&
           th_admission_is_eligible(db, entry, inviter, batch->context.time.now.wall_ms, error);
}

GArray *th_guests_list(th_batch *batch, const json_t *entry, int64_t inviter, const json_t *params,
                       th_error *error)
{
    const json_t *invited = json_object_get(params, "invite");
    const json_t *seated = json_object_get(params, "players");
    int64_t seats = th_get_integer(entry, "seats");
    int64_t kept = (int64_t)json_array_size(invited) + th_get_integer(params, "links");
    int64_t wanted = kept + (int64_t)json_array_size(seated);
    g_autoptr(GArray) guests = g_array_new(FALSE, FALSE, sizeof(th_guest));

    if (wanted > seats)
        th_fail(error, TH_INVALID_PARAMS, "That is %d players, and this game has %d seats.",
                (int)wanted, (int)seats);
    else if (kept > TH_MAX_INVITATIONS)
        th_fail(error, TH_TOO_LARGE, "A game has at most %d invitations.", TH_MAX_INVITATIONS);
    if (wanted > seats || kept > TH_MAX_INVITATIONS ||
        (inviter && !may_create(batch, entry, inviter, error)) ||
        !add_named(batch, entry, inviter, seated, true, guests, error) ||
        !add_named(batch, entry, inviter, invited, false, guests, error))
        return NULL;
    if (inviter && wanted > 0 && wanted < seats && !has_guest(guests, inviter))
        g_array_append_vals(guests, &(th_guest){inviter}, 1);
    return g_steal_pointer(&guests);
}

void th_guests_add(th_instance *instance, th_guest guest, const char *by)
{
    json_auto_t *kick =
        th_invitations_find_by(th_instance_record(instance), "kicked", guest.player);
    th_error unused;

    th_invitations_end(instance, kick);
    if (guest.is_seated) {
        th_instance_seat(instance, guest.player, (th_seat_wish){0}, &unused);
        th_invitations_keep(instance, NULL, guest.player);
    } else {
        th_invitations_add(instance, guest.player, by);
    }
}

/* The invitation, open or answered, that keeps a seat for the player; or NULL. */
static json_t *find_seat_of(const th_instance *instance, int64_t player)
{
    json_t *open = th_invitations_find(th_instance_record(instance), player, NULL);

    return open || th_roster_find(th_game_roster(th_instance_game(instance)), player)
               ? open
               : th_invitations_find_by(th_instance_record(instance), "kept", player);
}

static void end(th_instance *instance, const json_t *invitation)
{
    th_invitations_end(instance, invitation);
    th_admission_review(instance,
                        th_get_integer(invitation, "player") + th_get_integer(invitation, "kept"));
}

/* It takes the player's own seat, a declined one, or a free one. */
bool th_guests_make_room(th_instance *instance, int64_t player, th_error *error)
{
    const th_record *record = th_instance_record(instance);
    const th_game *game = th_instance_game(instance);
    json_auto_t *own = find_seat_of(instance, player);
    json_auto_t *declined = own ? NULL : th_invitations_find_oldest(record, game, "kept");

    if (th_roster_find(th_game_roster(game), player))
        return th_fail(error, TH_CONFLICT, "%s has a seat in this game already.",
                       TH_MARKER(player));
    if (th_game_free_seats(game) == 0)
        return th_fail(error, TH_CONFLICT, "This game has no empty seat.");
    if (!own && !declined && th_record_free_seats(record, game) == 0)
        return th_fail(error, TH_CONFLICT,
                       "Every empty seat is kept for somebody; withdraw an invitation first.");
    if (!own && !declined && th_record_kept_seats(record, game) >= TH_MAX_INVITATIONS)
        return th_fail(error, TH_TOO_LARGE, "A game has at most %d invitations.",
                       TH_MAX_INVITATIONS);
    th_invitations_end(instance, own);
    end(instance, declined);
    return true;
}

static json_t *find_withdrawn(const th_instance *instance, int64_t player, const char *code)
{
    const th_record *record = th_instance_record(instance);

    if (code)
        return th_invitations_find(record, 0, code);
    if (player)
        return find_seat_of(instance, player);
    json_t *declined = th_invitations_find_oldest(record, th_instance_game(instance), "kept");
    return declined ? declined
                    : th_invitations_find_oldest(record, th_instance_game(instance), "code");
}

bool th_guests_withdraw(th_instance *instance, int64_t player, const char *code, th_error *error)
{
    json_auto_t *invitation = find_withdrawn(instance, player, code);

    end(instance, invitation);
    return invitation || th_fail(error, TH_NOT_FOUND, "This game keeps no such seat.");
}
