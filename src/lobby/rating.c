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

/* Over some choices: the sums of 1 / S and of its square, where S is the strength of all who were
 * left to choose from. */
typedef struct {
    double inverses, squares;
} choices;

static void add_choice(choices *sums, double strength, double weight)
{
    sums->inverses += weight / strength;
    sums->squares += weight / (strength * strength);
}

/* Players who tie take their places in an unknown order, so each gets the mean over those places.
 * As in Efron's rule for ties, every choice takes an equal part of their strength away. The last of
 * them is known to be left alone, which makes a tie of two exact. */
static void rate_tie(th_rated **tied, size_t count, double below, double spread, choices *above)
{
    choices own = *above;
    double together = 0;

    for (size_t i = 0; i < count; i++)
        together += exp(tied[i]->mu / spread);
    for (size_t left = count; left > 0; left--) {
        double share = (double)left / (double)count;
        add_choice(above, below + together * share, 1);
        add_choice(&own, below + together * share, left > 1 ? share : 0);
    }
    for (size_t i = 0; i < count; i++) {
        double strength = exp(tied[i]->mu / spread);
        double part = tied[i]->sigma / spread;
        choices all = own;
        add_choice(&all, below + strength, 1 / (double)count);

        double surprise = 1 - strength * all.inverses;
        double information = fmax(strength * (all.inverses - strength * all.squares), 0);
        tied[i]->mu += tied[i]->sigma * part * surprise;
        tied[i]->sigma *= sqrt(fmax(1 - part * part * part * information, KAPPA));
    }
}

/* Each place is a choice among the players who have it or a worse one. The paper's sums over the
 * better players come to sums over those choices, so one pass from the best down has them all. */
void th_rate_game(th_rated *players, size_t count)
{
    g_autofree th_rated **order = g_new(th_rated *, count);
    g_autofree double *remaining = g_new0(double, count + 1); /* strength, from each place on */
    choices above = {0};
    double spread = 0;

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
        rate_tie(order + first, end - first, remaining[end], spread, &above);
    }
}

int64_t th_readable_rating(double mu, double sigma)
{
    return llround(fmax(1000 + 40 * (mu - 3 * sigma), 0));
}
