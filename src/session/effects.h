/* What a handler in any place can leave for the loop to do. It is done once the handler has
 * succeeded and all that it did is on disk, and before the call is answered. */
#pragma once

#include "session/call.h"

/* These numbers are stored. */
typedef enum {
    TH_ENDED_BY_LOGOUT,
    TH_ENDED_BY_PASSWORD,
    TH_ENDED_BY_BAN,
    TH_ENDED_BY_DELETION
} th_ended_by;

void th_call_log(th_call *call, const char *format, ...) TH_PRINTF(2, 3);

/* The same after "an admin", or the caller's role and name. */
void th_call_log_staff(th_call *call, const char *format, ...) TH_PRINTF(2, 3);

/* Sends a notification to a player's clients on every node, or with 0 to all clients. Takes params.
 */
void th_call_tell(th_call *call, int64_t player, const char *method, json_t *params);

/* The call's session is then that player, with the token of that hash; or with NULL nobody. */
void th_call_sign_in(th_call *call, const th_player *player, const char *token);

/* These three are for a handler in a commit, and reach every node. After a logout, the first signs
 * out the player's sessions that have the token; otherwise all the others. The second gives their
 * sessions the name and the rights that they now have. */
void th_call_sign_out(th_call *call, int64_t player, const char *token, th_ended_by why);
void th_call_refresh_player(th_call *call, const th_player *player);
void th_call_sign_out_network(th_call *call, const char *network);

/* Likewise, for a handler that has made the key for pushes. */
void th_call_announce_push_key(th_call *call);

/* The answer waits until the player's games have taken their updates, or cannot do so now. */
void th_call_await_updates(th_call *call, int64_t player);

/* For a handler that has stored mail. */
void th_call_wake_outbox(th_call *call);

/* For call.c. The first returns the players whose updates are awaited, as int64_t. */
GArray *th_effects_apply(th_call *call);
void th_effects_clear(th_call *call);
