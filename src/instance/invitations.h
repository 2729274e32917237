/* Seats that a game keeps. They are part of its record and not of its journal, so putting the game
 * back leaves them as they are. All of these are for a step. The list has objects of five kinds:
 *
 *   player         an open invitation
 *   code           the same for whoever has the code, of which this is the hash
 *   code, seat     the code for an imported seat
 *   kept           an invitation that has been answered. While that player, which may be 0, has no
 *                  seat, one stays kept; so declining or leaving opens nothing to strangers
 *   kicked         a player who may not sit down again
 */
#pragma once

#include "instance/instance.h"

#define TH_MAX_INVITATIONS 1000

/* by, which may be NULL, is for the mail that the player is sent. */
void th_invitations_add(th_instance *instance, int64_t player, const char *by);

/* With a seat, the code is for that imported one. Returns it, for g_free. */
char *th_invitations_add_code(th_instance *instance, int seat);

/* Keeps a seat for a player or for nobody, in place of the invitation if that is not NULL. */
void th_invitations_keep(th_instance *instance, const json_t *invitation, int64_t player);

/* Past TH_MAX_INVITATIONS of these, the oldest is forgotten. */
void th_invitations_kick(th_instance *instance, int64_t player);

/* invitation may be NULL. */
void th_invitations_end(th_instance *instance, const json_t *invitation);

/* Each gives a copy, or NULL. The open invitation with that code, which may be NULL, or else the
 * player's: */
json_t *th_invitations_find(const th_record *record, int64_t player, const char *code);

/* The one that has this number, other than 0, under the key: */
json_t *th_invitations_find_by(const th_record *record, const char *key, int64_t number);

/* The oldest that has the key, and is keeping a seat: */
json_t *th_invitations_find_oldest(const th_record *record, const th_game *game, const char *key);
