/* One playout's way down a tree, and the keys of the nodes that it passes.
 *
 * Where nothing is hidden and one seat is to move, a node is a position, and its key is that one's
 * hash. Elsewhere it is the moves that led there, as far as the seat to move has seen them: those
 * that others make in the same turn count only once the turn is over. */
#pragma once

#include "bot/tree.h"

typedef struct th_walk {
    int seat; /* to move, or 0 */
    const json_t *prefix;
    uint64_t key;
    bool is_position;
    bool was_certain; /* the last edge was from a position, and drew on no chance */

    uint64_t seen;   /* the moves of the turns that are over */
    uint64_t own;    /* the seat's in this turn */
    uint64_t unseen; /* and those of the seats before it */
    int actions;     /* in this turn; a position that comes again in one is another node */
} th_walk;

th_walk th_walk_from_root(const th_explorer *explorer);

/* False if the rules refuse what they have listed. */
bool th_walk_follow(th_walk *walk, th_explorer *explorer, th_edge *edge);

/* The key of the node that an incomplete action leads to. */
uint64_t th_walk_key_after(uint64_t key, const th_action *action);
