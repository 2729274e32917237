#include "instance/invitations.h"

#include "base/json.h"
#include "base/secret.h"
#include "instance/internal.h"
#include "protocol/state.h"

#define CODE_BYTES 12

static void store(th_instance *instance, const json_t *invitations)
{
    g_free(instance->record.invitations);
    instance->record.invitations = json_array_size(invitations) ? th_json_text(invitations) : NULL;
    instance->changed = instance->game != NULL;
    th_append_record(instance->append, &instance->record);
}

/* Takes invitation. */
static void add(th_instance *instance, json_t *invitation)
{
    json_auto_t *invitations = th_record_invitations(&instance->record);

    json_array_append_new(invitations, invitation);
    store(instance, invitations);
}

void th_invitations_add(th_instance *instance, int64_t player, const char *by)
{
    add(instance, json_pack("{sI}", "player", (json_int_t)player));
    th_db_set_invitation(th_append_db(instance->append), instance->key, player, true);
    if (by)
        th_outbox_add_news(instance, player, TH_MAIL_INVITATION, json_pack("{ss}", "by", by));
}

char *th_invitations_add_code(th_instance *instance, int seat)
{
    char *code = th_secret_new(CODE_BYTES);
    g_autofree char *hash = th_secret_hash(code);

    add(instance, json_pack("{ss so*}", "code", hash, "seat", seat ? json_integer(seat) : NULL));
    return code;
}

void th_invitations_keep(th_instance *instance, const json_t *invitation, int64_t player)
{
    th_invitations_end(instance, invitation);
    add(instance, json_pack("{sI}", "kept", (json_int_t)player));
}

void th_invitations_kick(th_instance *instance, int64_t player)
{
    json_auto_t *invitations = th_record_invitations(&instance->record);
    size_t count = 0;

    json_array_append_new(invitations, json_pack("{sI}", "kicked", (json_int_t)player));
    for (size_t i = json_array_size(invitations); i-- > 0;) {
        if (json_object_get(json_array_get(invitations, i), "kicked") &&
            ++count > TH_MAX_INVITATIONS)
            json_array_remove(invitations, i);
    }
    store(instance, invitations);
}

json_t *th_invitations_find_by(const th_record *record, const char *key, int64_t number)
{
    json_auto_t *invitations = record->invitations && number ? th_record_invitations(record) : NULL;
    size_t index;
    json_t *one;

    json_array_foreach(invitations, index, one) {
        if (th_get_integer(one, key) == number)
            return json_incref(one);
    }
    return NULL;
}

json_t *th_invitations_find_oldest(const th_record *record, const th_game *game, const char *key)
{
    json_auto_t *invitations = th_record_invitations(record);
    size_t index;
    json_t *one;

    json_array_foreach(invitations, index, one) {
        if (json_object_get(one, key) && th_invitation_keeps_seat(one, game))
            return json_incref(one);
    }
    return NULL;
}

json_t *th_invitations_find(const th_record *record, int64_t player, const char *code)
{
    json_auto_t *invitations = record->invitations ? th_record_invitations(record) : NULL;
    g_autofree char *hash = code ? th_secret_hash(code) : NULL;
    json_t *found = NULL;
    size_t index;
    json_t *one;

    json_array_foreach(invitations, index, one) {
        if (hash && g_strcmp0(th_get_text(one, "code"), hash) == 0)
            return json_incref(one);
        found = player && th_get_integer(one, "player") == player ? one : found;
    }
    return json_incref(found);
}

static void unlist(th_instance *instance, const json_t *invitation)
{
    if (th_get_integer(invitation, "player"))
        th_db_set_invitation(th_append_db(instance->append), instance->key,
                             th_get_integer(invitation, "player"), false);
}

void th_invitations_end(th_instance *instance, const json_t *invitation)
{
    json_auto_t *invitations = invitation ? th_record_invitations(&instance->record) : NULL;

    for (size_t i = 0; i < json_array_size(invitations); i++) {
        if (!json_equal(json_array_get(invitations, i), invitation))
            continue;
        json_array_remove(invitations, i);
        unlist(instance, invitation);
        store(instance, invitations);
        return;
    }
}

static bool is_of_use(const th_game *game, const json_t *invitation)
{
    const th_roster *roster = th_game_roster(game);
    const th_seat *seat = th_roster_seat(roster, (int)th_get_integer(invitation, "seat"));

    if (json_object_get(invitation, "kicked"))
        return !th_game_is_over(game);
    if (th_get_integer(invitation, "seat"))
        return seat && th_seat_is_unclaimed(seat);
    return (th_game_status(game) == TH_WAITING || th_game_free_seats(game) > 0) &&
           !th_roster_find(roster, th_get_integer(invitation, "player"));
}

void th_invitations_review(th_instance *instance)
{
    json_auto_t *invitations = th_record_invitations(&instance->record);
    size_t before = json_array_size(invitations);

    for (size_t i = before; i-- > 0;) {
        if (is_of_use(instance->game, json_array_get(invitations, i)))
            continue;
        unlist(instance, json_array_get(invitations, i));
        json_array_remove(invitations, i);
    }
    if (json_array_size(invitations) < before)
        store(instance, invitations);
}
