/* What the end of a playout is worth to each seat. Partners get the same. */
#pragma once

#include "game/copy.h"

/* The least and the most that one search has seen of the rules' own numbers. */
typedef struct th_scale {
    bool is_set;
    double least, most;
} th_scale;

typedef struct th_worth {
    double number;
    bool is_evaluation; /* and otherwise it is a reward already */
} th_worth;

/* Each fills worths, by seat. The first is for a game that is over, or is given up as a draw. */
void th_worth_of_result(const th_game *copy, th_scale *scale, th_worth *worths);

/* False if the rules cannot tell yet. */
bool th_worth_of_position(th_game *copy, th_scale *scale, th_worth *worths);

/* From 0 to 1, by the scale as it is now. */
double th_reward_of(const th_scale *scale, th_worth worth);

/* The mean of what the rules say of the living seats on the seat's side. False as above. */
bool th_evaluate_side(th_game *copy, int seat, double *mean);
