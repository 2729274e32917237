/* A game as it was at an earlier point of its journal.
 *
 * Finding it starts from a waypoint, which is an origin or a snapshot that was kept, and replays
 * what follows. So it costs the same however long the game is. Waypoints of turns that a rollback,
 * an undo or a load has taken back are no longer found by their turn. A game from the first release
 * has no waypoints for the turns that it played there, and those are replayed from its beginning.
 */
#pragma once

#include "game/game.h"
#include "instance/batch.h"

/* Both give NULL, with the error, if the journal does not lead there. As that turn began: */
th_game *th_past_turn(th_batch *batch, int64_t key, int64_t turn, th_error *error);

/* Just before the input with that number, whose time it gives. */
th_game *th_past_input(th_batch *batch, int64_t key, int64_t number, th_time *at, th_error *error);
