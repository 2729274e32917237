/* Taking words out of a game's stored past, which is the only way in which a journal ever changes.
 * All but the last are for a step that waits for the disk. */
#pragma once

#include "runtime/instance.h"

/* Empties the text of a line of chat. */
bool th_erase_line(th_instance *instance, int64_t seq, th_error *error);

/* Ends a deleted player's part in the game, so that nothing more is written under their name. */
void th_erase_retire(th_instance *instance, int64_t player);

/* Once that is on disk: takes their name and their chat out of all before it. */
bool th_erase_player(th_instance *instance, int64_t player, th_error *error);

/* Takes them out of the saves that an owner has. */
void th_erase_from_saves(th_db *db, int64_t owner, int64_t player);
