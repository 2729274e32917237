/* What the end of a playout is worth to each seat, from 0 to 1. */
#pragma once

#include "game/copy.h"

/* The least and the most that one search has seen of the rules' own numbers. */
typedef struct th_scale {
    bool is_set;
    double least, most;
} th_scale;

/* Each fills rewards, by seat. The first is for a game that is over, or is given up as a draw. */
void th_reward_result(const th_game *copy, th_scale *scale, double *rewards);

/* False if the rules cannot tell yet. */
bool th_reward_evaluation(th_game *copy, th_scale *scale, double *rewards);
