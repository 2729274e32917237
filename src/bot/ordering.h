/* What alpha-beta remembers of positions and moves, so that it can try the best move first. */
#pragma once

#include "bot/explorer.h"

/* A value is for the side that is to move. */
typedef struct th_known_position {
    uint64_t hash;
    double least, most;
    const th_action *best;
    int depth;
} th_known_position;

typedef struct th_ordering th_ordering;

/* For about so many positions, and lines of up to so many moves. */
th_ordering *th_ordering_new(int64_t positions, int plies);
void th_ordering_free(th_ordering *ordering);

/* The place for a position, which may hold another. */
th_known_position *th_ordering_place(const th_ordering *ordering, uint64_t hash);

/* The higher, the sooner it is tried: the best move last time, sharp ones by their weight, those
 * that have lately refuted others at this ply, and then those that have done so most often. */
float th_ordering_rank(const th_ordering *ordering, const th_option *option, const th_action *best,
                       int ply, bool is_ours);

/* Whether a move of that rank is one of the last kind. */
bool th_ordering_is_quiet(float rank);

void th_ordering_note_refutation(th_ordering *ordering, const th_option *option, int ply,
                                 bool is_ours, int depth);
