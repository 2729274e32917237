/* Seats that a game keeps for named players, or for whoever has a code. They are part of its record
 * and not of its journal, so putting the game back leaves them as they are. All of these are for a
 * step. */
#pragma once

#include "runtime/instance.h"

/* by, which may be NULL, is for the mail that the player is sent. */
void th_invitations_add(th_instance *instance, const th_player *player, const char *by);

/* With a seat, the code is for that imported one. Returns it, for g_free. */
char *th_invitations_add_code(th_instance *instance, int seat);

/* A copy of the invitation with that code or else of the player's, or NULL. code may be NULL. */
json_t *th_invitations_find(const th_record *record, int64_t player, const char *code);
void th_invitations_end(th_instance *instance, const json_t *invitation);

/* Whether imported seats are waiting for codes, and so not for names. */
bool th_invitations_have_claims(const th_record *record);
