/* An account's mail address, and the codes that mail carries. All but th_email_find_reset are for a
 * commit. client is the address of whoever asks, or NULL. */
#pragma once

#include "store/mail.h"

void th_email_remove(th_db *db, th_player *player);
bool th_email_ask_to_confirm(th_db *db, int64_t player, const char *address, const char *client,
                             int64_t now_ms, th_error *error);

/* Both fill player with the code's. */
bool th_email_confirm(th_db *db, const char *code, int64_t now_ms, th_player *player,
                      th_error *error);
bool th_email_find_reset(th_db *db, const char *code, int64_t now_ms, th_player *player,
                         th_error *error);

/* typed is a name or an address. The answer is the same whether or not there is such an account. */
bool th_email_send_reset(th_db *db, const char *typed, const char *client, int64_t now_ms,
                         th_error *error);
