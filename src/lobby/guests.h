/* Keeping seats for players, and freeing them. These are for a step, and fill the error if they
 * refuse. An inviter of 0 is an admin, who can invite a player who is not on the entry's list. */
#pragma once

#include "instance/instance.h"

typedef struct th_guest {
    int64_t player;
    bool is_seated; /* at once */
} th_guest;

/* Returns the player whom a name means, if they can be invited; or 0. */
int64_t th_guests_find(th_batch *batch, const json_t *entry, int64_t inviter, const char *typed,
                       th_error *error);

/* For a game that is about to be made: the th_guest that "players" and "invite" name, and the
 * inviter if a stranger could take their seat. NULL if those and the "links" do not fit. */
GArray *th_guests_list(th_batch *batch, const json_t *entry, int64_t inviter, const json_t *params,
                       th_error *error);

/* by is for the mail that the guest is sent, and may be NULL. */
void th_guests_add(th_instance *instance, th_guest guest, const char *by);

/* Makes room for one more invitation, to a player or with 0 by a code. */
bool th_guests_make_room(th_instance *instance, int64_t player, th_error *error);

/* Frees the seat that is kept for a code, or else for a player, or with neither the oldest that is
 * kept for nobody in particular. */
bool th_guests_withdraw(th_instance *instance, int64_t player, const char *code, th_error *error);
