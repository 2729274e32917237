/* A copy of a game, for a search to play on. It has no players, clock or events, and dice of its
 * own. It is freed as any game is, and takes no inputs but the moves here. */
#pragma once

#include "game/traits.h"

/* game may be a copy itself. NULL if its ruleset cannot load what it has saved. */
th_game *th_game_copy(const th_game *game, uint64_t seed);

/* For a copy that has just been made: tells its rules that nobody will look at it. Unless it is
 * checked, its ruleset may leave out the checks that slow it down. It may then fail where a game
 * would not, and does not notice every mistake of its rules. */
void th_copy_begin_search(th_game *copy, bool is_checked);

/* False if it has gone wrong for want of those checks. This takes as long as several moves. */
bool th_copy_is_sound(th_game *copy);

/* Puts a copy into the position of another, much quicker than a new one is made. Both must have
 * come from the same copy. It keeps its own dice. If this cannot be done, the copy has failed. */
void th_copy_assign(th_game *copy, const th_game *from);
void th_copy_reseed(th_game *copy, uint64_t seed);

/* The same for copies that are in the same position; or 0 if the ruleset cannot tell. It is
 * quickest for one that has not been played on since it was assigned. */
uint64_t th_copy_hash(const th_game *copy);

/* A seed for a search of this position. It follows from the game's, and tells nothing of its rolls.
 */
uint64_t th_game_search_seed(const th_game *game);

/* Deals afresh what the seat cannot know, if the rules have secrets. */
void th_copy_resample(th_game *copy, int seat);

/* Ends turns until a seat has to move, and returns it: first, if that is one. It is 0 once the
 * game is over, has failed, or seems never to want a move. */
int th_copy_advance(th_game *copy, int first);

/* Shows the picker the seat's offers, if there are any. It must take none. */
void th_copy_show_offers(th_game *copy, int seat, const json_t *prefix, th_picker picker);

/* For a seat that has offers. */
bool th_copy_may_finish(th_game *copy, int seat);

/* What the rules' own bot would do, or NULL to finish. This may change the state. */
json_t *th_copy_choose(th_game *copy, int seat);

/* Takes a listed action, or with NULL finishes. False if the rules refuse it after all. */
bool th_copy_move(th_game *copy, int seat, const json_t *action);

/* The plain bot plays the rest of the seat's turn. Where it would act at random, the picker does.
 */
void th_copy_play_turn(th_game *copy, int seat, th_picker picker);

/* The seat acts at random until it has finished or may do so. False if that never comes. */
bool th_copy_play_until_able_to_finish(th_game *copy, int seat);

bool th_copy_evaluate(th_game *copy, int seat, double *worth);

/* The ruleset's state, as it is saved. */
json_t *th_copy_state(const th_game *copy);

/* How often it has drawn on chance. */
int64_t th_copy_rolls(const th_game *copy);
