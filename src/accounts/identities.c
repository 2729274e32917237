#include "accounts/identities.h"

#include "accounts/players.h"
#include "base/secret.h"

#define TICKET_MS (10 * TH_MINUTE_MS)

bool th_identities_find(th_db *db, const th_identity_key *key, th_player *player)
{
    return th_db_player_by_id(db, th_db_find_identity(db, key), player);
}

void th_identities_link(th_db *db, const th_identity_key *key, th_player *player)
{
    player->is_linked = true;
    th_db_put_player(db, player);
    th_db_put_identity(db, key, player->id);
}

static void add_issuer(const th_identity_key *key, void *issuers)
{
    g_ptr_array_add(issuers, g_strdup(key->issuer));
}

static GPtrArray *list_issuers(th_db *db, const th_player *player)
{
    GPtrArray *issuers = g_ptr_array_new_with_free_func(g_free);

    th_db_list_identities(db, player->id, add_issuer, issuers);
    return issuers;
}

bool th_identities_add(th_db *db, const th_identity_key *key, th_player *player, th_error *error)
{
    g_autoptr(GPtrArray) issuers = list_issuers(db, player);
    int64_t holder = th_db_find_identity(db, key);

    if (holder)
        return holder == player->id ||
               th_fail(error, TH_CONFLICT, "That account there is linked to another player here.");
    if (g_ptr_array_find_with_equal_func(issuers, key->issuer, g_str_equal, NULL))
        return th_fail(error, TH_CONFLICT,
                       "You have linked another account there; unlink that first.");
    th_identities_link(db, key, player);
    return true;
}

bool th_identities_remove(th_db *db, const th_config *config, const char *issuer, th_player *player,
                          th_error *error)
{
    g_autoptr(GPtrArray) issuers = list_issuers(db, player);
    bool has_a_way_in = th_player_uses_password(config, player);

    if (!g_ptr_array_find_with_equal_func(issuers, issuer, g_str_equal, NULL))
        return th_fail(error, TH_NOT_FOUND, "You have not linked that provider.");
    for (guint i = 0; i < issuers->len; i++) {
        const char *other = issuers->pdata[i];
        has_a_way_in |=
            !g_str_equal(other, issuer) && (g_str_equal(other, TH_OWN_ISSUER) ||
                                            th_provider_of(config->accounts.providers, other));
    }
    if (!has_a_way_in)
        return th_fail(error, TH_CONFLICT, "That is your only way to sign in; link another first.");
    th_db_delete_identity(db, player->id, issuer);
    player->is_linked = issuers->len > 1;
    th_db_put_player(db, player);
    return true;
}

void th_ticket_clear(th_ticket *ticket)
{
    g_free(ticket->issuer);
    g_free(ticket->subject);
}

bool th_tickets_put(th_db *db, const char *secret, const th_identity_key *key, int64_t now_ms)
{
    g_autofree char *hash = th_secret_hash(secret);

    if (th_db_knows_ticket(db, hash))
        return false;
    th_db_put_ticket(db, hash, key, now_ms + TICKET_MS);
    return true;
}

static void fill_ticket(const th_identity_key *key, void *ticket)
{
    *(th_ticket *)ticket = (th_ticket){g_strdup(key->issuer), g_strdup(key->subject)};
}

bool th_tickets_read(th_db *db, const char *secret, int64_t now_ms, th_ticket *ticket,
                     th_error *error)
{
    g_autofree char *hash = th_secret_hash(secret);

    th_db_read_ticket(db, hash, now_ms, fill_ticket, ticket);
    return ticket->issuer || th_fail(error, TH_NOT_FOUND,
                                     "That sign-in has been used or has run out; begin it again.");
}

void th_tickets_use(th_db *db, const char *secret)
{
    g_autofree char *hash = th_secret_hash(secret);

    th_db_use_ticket(db, hash);
}

typedef struct {
    const th_config *config;
    json_t *list;
} listing;

static void add_identity(const th_identity_key *key, void *context)
{
    const listing *l = context;
    const th_provider *provider = th_provider_of(l->config->accounts.providers, key->issuer);

    json_array_append_new(
        l->list, json_pack("{ss? ss? ss}", "provider", provider ? provider->name : NULL, "issuer",
                           *key->issuer ? key->issuer : NULL, "subject", key->subject));
}

json_t *th_identities_describe(th_db *db, const th_config *config, const th_player *player)
{
    listing l = {config, json_array()};

    th_db_list_identities(db, player->id, add_identity, &l);
    return json_pack("{so sb}", "identities", l.list, "has_password",
                     th_player_uses_password(config, player));
}
