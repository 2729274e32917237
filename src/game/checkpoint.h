/* Takes back what a ruleset has done through its game, for one that cannot promise to refuse
 * before it changes anything. */
#pragma once

#include <turnhost/ruleset.h>

/* During an input. Until the other is called, th_game_fail in a player's action only refuses it. */
void th_checkpoint_begin(th_game *game);
void th_checkpoint_end(th_game *game, bool keep_changes);
