#include "lobby/rating.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

#define BETA (25.0 / 6)
#define TAU (25.0 / 300)

/* A variance never shrinks to less than this part of what it was. */
#define KAPPA 0.0001

static int by_rank(const void *a, const void *b)
{
    return (*(th_rated *const *)a)->rank - (*(th_rated *const *)b)->rank;
}

/* Each rank is a choice among the players who have it or a worse one. The paper's sums over the
 * better players come to sums over those choices, so one pass from the best down has them all. */
void th_rate_game(th_rated *players, size_t count)
{
    g_autofree th_rated **order = g_new(th_rated *, count);
    g_autofree double *remaining = g_new0(double, count + 1); /* strength, from each place on */
    double spread = 0;
    double inverses = 0;
    double squared_inverses = 0;

    for (size_t i = 0; i < count; i++) {
        order[i] = &players[i];
        players[i].sigma = hypot(players[i].sigma, TAU);
        spread += players[i].sigma * players[i].sigma + BETA * BETA;
    }
    spread = sqrt(spread);
    qsort(order, count, sizeof(th_rated *), by_rank);
    for (size_t i = count; i-- > 0;)
        remaining[i] = remaining[i + 1] + exp(order[i]->mu / spread);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && order[end]->rank == order[first]->rank)
            end++;
        inverses += 1 / remaining[first];
        squared_inverses += 1 / (remaining[first] * remaining[first]);
        for (size_t i = first; i < end; i++) {
            double strength = exp(order[i]->mu / spread);
            double part = order[i]->sigma / spread;
            double surprise = 1 / (double)(end - first) - strength * inverses;
            double information = strength * (inverses - strength * squared_inverses);
            order[i]->mu += order[i]->sigma * part * surprise;
            order[i]->sigma *= sqrt(fmax(1 - part * part * part * information, KAPPA));
        }
    }
}

int64_t th_readable_rating(double mu, double sigma)
{
    return llround(fmax(1000 + 40 * (mu - 3 * sigma), 0));
}
