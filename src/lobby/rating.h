/* Ratings by Weng and Lin's approximation of the Plackett-Luce model, in "A Bayesian Approximation
 * Method for Online Ranking" (2011). A player's skill is believed to be normal, with the mean mu
 * and the deviation sigma. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define TH_FIRST_MU 25.0
#define TH_FIRST_SIGMA (25.0 / 3)

typedef struct th_rated {
    double mu, sigma;
    int rank; /* 1 is the best, and ties share one */
    int team; /* from 1, or 0 in a game without teams */
} th_rated;

/* Changes each to what it is after a game with those ranks. A team has the rank of its best player.
 * One who is ranked below that is rated as if the team had been. */
void th_rate_game(th_rated *players, size_t count);

/* A number to show: 1000 for a newcomer, and 40 more for each unit of skill that is nearly sure. */
int64_t th_readable_rating(double mu, double sigma);
