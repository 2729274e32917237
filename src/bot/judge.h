/* What a position is worth to the searching seat's side, in a game of two sides. */
#pragma once

#include "game/copy.h"

/* Beyond any evaluation. A win is worth one less for each move that it takes. */
#define TH_WIN 1e15

typedef struct th_judge {
    int us, them; /* a seat of each side */
    int mirrored; /* evaluations in a row in which one side's was minus the other's; or -1 */
} th_judge;

/* Its them is 0 unless just two sides have living seats. */
th_judge th_judge_for(const th_game *game, int seat);

/* False if the rules cannot tell. */
bool th_judge_position(th_judge *judge, th_game *copy, double *value);

/* For a game that is over. */
double th_judge_result(const th_judge *judge, const th_game *copy, int ply);

static inline bool th_is_decisive(double value)
{
    return value > TH_WIN / 2 || value < -TH_WIN / 2;
}
