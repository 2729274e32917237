/* What a search has learnt of each move, wherever it was played. That steers the playouts, and says
 * which moves the tree tries first. A move is the more urgent:
 *   - the better its playouts have ended (MAST);
 *   - the more often it has won the game at once, for this side or for another (decisive moves);
 *   - if it was the last good reply to the move before it;
 *   - and the more weight its offer has.
 *
 * A move is an action of a side, together with how often anybody has taken that action in the
 * playout. The third disc in a column has little in common with the first. */
#pragma once

#include "game/copy.h"

typedef struct th_policy th_policy;

/* Moves whose hashes collide have the same one, which costs only accuracy. */
typedef struct th_move_id {
    uint16_t own, any; /* for its side, and for all sides */
} th_move_id;

th_policy *th_policy_new(void);
void th_policy_free(th_policy *policy);

/* For each playout. */
void th_policy_begin(th_policy *policy, const th_game *copy, uint64_t seed);

/* Of an action that could be taken next. */
th_move_id th_policy_identify(const th_policy *policy, int seat, uint64_t key);
float th_policy_urgency(const th_policy *policy, th_move_id id);

/* For a move that the caller has chosen, before it is played. */
void th_policy_note(th_policy *policy, int seat, uint64_t key);

/* Chooses and notes the seat's moves. */
th_picker th_policy_picker(th_policy *policy, int seat);

/* At the end of a playout. rewards are by seat. */
void th_policy_learn(th_policy *policy, const double *rewards);

/* After that: whether it was the playout's move with that index, from 0, or a later one. */
bool th_policy_was_played(const th_policy *policy, th_move_id id, int since);
