/* Who players are elsewhere, and the tickets by which one signs in as that. As in db.h. */
#pragma once

#include "store/db.h"

#define TH_MAX_SUBJECT 255

/* That of the ids which an admin gives. */
#define TH_OWN_ISSUER ""

typedef struct th_identity_key {
    const char *issuer, *subject;
} th_identity_key;

typedef void th_each_identity(const th_identity_key *key, void *context);

/* Its player, or 0. */
int64_t th_db_find_identity(th_db *db, const th_identity_key *key);
void th_db_put_identity(th_db *db, const th_identity_key *key, int64_t player);
void th_db_delete_identity(th_db *db, int64_t player, const char *issuer);
void th_db_list_identities(th_db *db, int64_t player, th_each_identity *each, void *context);

/* A ticket is its hash. It is known until it expires, also once it has been used. */
void th_db_put_ticket(th_db *db, const char *ticket, const th_identity_key *key,
                      int64_t expires_ms);
bool th_db_knows_ticket(th_db *db, const char *ticket);

/* Passes on its identity, unless it has been used or has expired. It is for a commit. */
void th_db_read_ticket(th_db *db, const char *ticket, int64_t now_ms, th_each_identity *each,
                       void *context);

void th_db_use_ticket(th_db *db, const char *ticket);
void th_db_prune_tickets(th_db *db, int64_t now_ms);
