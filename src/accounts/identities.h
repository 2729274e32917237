/* Players who are known elsewhere: to an OpenID provider, or to the admin's own back end. A ticket
 * is a secret with which its holder can act once as such an identity. All but the last are for a
 * commit. */
#pragma once

#include "config/config.h"
#include "store/identities.h"

bool th_identities_find(th_db *db, const th_identity_key *key, th_player *player);

/* Stores the player, who may be new, with the identity. */
void th_identities_link(th_db *db, const th_identity_key *key, th_player *player);

/* The same for an account that is there, unless the identity is another's or it has one of that
 * issuer. */
bool th_identities_add(th_db *db, const th_identity_key *key, th_player *player, th_error *error);

/* Unless the player would have no way in. */
bool th_identities_remove(th_db *db, const th_config *config, const char *issuer, th_player *player,
                          th_error *error);

typedef struct th_ticket {
    char *issuer, *subject;
} th_ticket;

void th_ticket_clear(th_ticket *ticket);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(th_ticket, th_ticket_clear)

/* False if that secret has been a ticket lately. */
bool th_tickets_put(th_db *db, const char *secret, const th_identity_key *key, int64_t now_ms);
bool th_tickets_read(th_db *db, const char *secret, int64_t now_ms, th_ticket *ticket,
                     th_error *error);
void th_tickets_use(th_db *db, const char *secret);

/* The player's "identities", and "has_password". */
json_t *th_identities_describe(th_db *db, const th_config *config, const th_player *player);
