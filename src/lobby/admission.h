/* Who may sit down in a game: invitations, codes, a config's list, blocks, accounts for rated
 * games, and the limit on a player's games. These are for a step, and fill the error if they
 * refuse. */
#pragma once

#include "instance/instance.h"
#include "store/moderation.h"

/* False if the entry lists its players, and none of those names is among the keys, which are as
 * from th_db_listed_as. The second asks that of a player, and also whether they are reliable
 * enough. */
bool th_entry_admits(const json_t *entry, const char *keys);
bool th_admission_is_eligible(th_db *db, const json_t *entry, int64_t player, int64_t now_ms,
                              th_error *error);

/* False if the player is banned, or is a guest and the entry is rated. The second reads the player
 * only if it is. */
bool th_admission_may_seat(const json_t *entry, const th_player *player, th_error *error);
bool th_admission_may_rate(th_db *db, const json_t *entry, int64_t player, th_error *error);

/* Whether a player may have a game made from the entry: by seeking one, or else directly. */
bool th_admission_may_make(const json_t *entry, bool by_seeking, th_error *error);

/* except is the key of a game that would not be a further one, or 0. */
bool th_admission_has_room(th_batch *batch, int64_t player, int64_t except, th_error *error);

/* False if the player has been kicked from the game, or is blocked by somebody in it. */
bool th_admission_is_welcome(th_instance *instance, int64_t player, bool is_invited,
                             th_error *error);

/* code may be NULL. */
bool th_admission_is_invited(const th_record *record, int64_t player, const char *code);
bool th_admission_sit_down(th_instance *instance, int64_t player, const char *code,
                           th_seat_wish wish, th_error *error);

/* For a player who has lost a seat or an invitation: ends their subscriptions to a game with a
 * password, unless they still have a way in. */
void th_admission_review(th_instance *instance, int64_t player);

/* Closes what a block, a ban or a departure has closed to a player, and takes the update off the
 * list. */
void th_admission_take_update(th_instance *instance, th_update update);
