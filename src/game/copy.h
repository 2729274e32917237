/* A copy of a game, for a search to play on. It has no players, clock or events, and dice of its
 * own. It is freed as any game is, and takes no inputs but the moves here. */
#pragma once

#include "game/traits.h"

/* game may be a copy itself. NULL if its ruleset cannot load what it has saved. */
th_game *th_game_copy(const th_game *game, uint64_t seed);

/* A seed for a search of this position. It follows from the game's, and tells nothing of its rolls.
 */
uint64_t th_game_search_seed(const th_game *game);

/* Deals afresh what the seat cannot know, if the rules have secrets. */
void th_copy_resample(th_game *copy, int seat);

/* Ends turns until a seat has to move, and returns it: first, if that is one. It is 0 once the
 * game is over, has failed, or seems never to want a move. */
int th_copy_advance(th_game *copy, int first);

/* What the seat is offered, which may be NULL; and whether it may finish instead. */
json_t *th_copy_offers(th_game *copy, int seat, const json_t *prefix);
bool th_copy_may_finish(th_game *copy, int seat);

/* Takes a listed action, or with NULL finishes. False if the rules refuse it after all. */
bool th_copy_move(th_game *copy, int seat, const json_t *action);

/* The plain bot plays the rest of the seat's turn. */
void th_copy_play_turn(th_game *copy, int seat);

/* The seat acts at random until it has finished or may do so. False if that never comes. */
bool th_copy_play_until_able_to_finish(th_game *copy, int seat);

bool th_copy_evaluate(th_game *copy, int seat, double *worth);

/* The ruleset's state, as it is saved. */
json_t *th_copy_state(const th_game *copy);

/* Whether it has drawn on chance. */
bool th_copy_has_rolled(const th_game *copy);
