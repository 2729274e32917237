/* Letting a player in. These are for a commit, and fill the error if they refuse. */
#pragma once

#include "config/config.h"
#include "store/db.h"

#define TH_TOKEN_BYTES 32

typedef struct th_arrival {
    const char *address; /* NULL on the admin socket */
    const char *way;     /* for the list of their sign-ins */
    const char *token;   /* the client's own, or NULL */
    int64_t now_ms;
} th_arrival;

/* For before a new player is stored: whether the address is welcome, and the client's own token is
 * fit and no other player's. A client that makes up its token can come back by it if the answer is
 * lost. */
bool th_tokens_check_arrival(th_db *db, const th_arrival *arrival, int64_t player, th_error *error);

/* Gives the player the arrival's token or a new one, whose lifetime starts afresh. Returns it, for
 * g_free; or NULL. */
char *th_tokens_issue(th_db *db, const th_config *config, const th_arrival *arrival,
                      const th_player *player, th_error *error);

/* Stores a password's hash, and ends what the old password has led to: every token but the one to
 * keep, which may be NULL, and any link for a new password. */
void th_tokens_change_password(th_db *db, th_player *player, const char *hash, const char *keep);
