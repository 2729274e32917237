/* How one bot has done against the others. */
#pragma once

#include "game/game.h"

/* Of the pairs of one of its seats and an opposing seat of another bot, the share in which its seat
 * ranks higher, with a tie as half. Negative if there is no such pair. bots is by seat. */
double th_score_of_game(const th_game *game, const int *bots, int bot);

/* The "score" of so many games, its 95% "interval", and the same as an "elo" difference with its
 * "elo_interval". An infinite difference is null. */
json_t *th_score_describe(double total, int64_t games);
