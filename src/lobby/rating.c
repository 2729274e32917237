#include "lobby/rating.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>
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
static void rate_sides(th_rated *players, size_t count)
{
    g_autofree th_rated **order = g_new(th_rated *, count);
    g_autofree double *remaining = g_new0(double, count + 1); /* strength, from each place on */
    choices above = {0};
    double spread = 0;

    for (size_t i = 0; i < count; i++) {
        order[i] = &players[i];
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

/* A team's skill is the sum of its players'. places is given each player's index among them. */
static GArray *list_teams(const th_rated *players, size_t count, guint *places)
{
    GArray *teams = g_array_new(FALSE, FALSE, sizeof(th_rated));
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);

    for (size_t i = 0; i < count; i++) {
        void *key = GINT_TO_POINTER(players[i].team);
        if (!g_hash_table_contains(known, key)) {
            g_hash_table_insert(known, key, GUINT_TO_POINTER(teams->len));
            g_array_append_vals(teams, &(th_rated){.rank = players[i].rank}, 1);
        }
        places[i] = GPOINTER_TO_UINT(g_hash_table_lookup(known, key));

        th_rated *team = &g_array_index(teams, th_rated, places[i]);
        *team = (th_rated){team->mu + players[i].mu, hypot(team->sigma, players[i].sigma),
                           MIN(team->rank, players[i].rank)};
    }
    return teams;
}

/* Each has the part in the team's change that they have in its variance. */
static void take_share(th_rated *player, th_rated before, th_rated after)
{
    double share = player->sigma * player->sigma / (before.sigma * before.sigma);
    double shrinkage = 1 - after.sigma * after.sigma / (before.sigma * before.sigma);

    player->mu += share * (after.mu - before.mu);
    player->sigma *= sqrt(1 - share * shrinkage);
}

static void rate_teams(th_rated *players, size_t count)
{
    g_autofree guint *places = g_new(guint, count);
    g_autoptr(GArray) teams = list_teams(players, count, places);
    const th_rated *before = (const th_rated *)(const void *)teams->data;
    g_autofree th_rated *after = g_memdup2(before, teams->len * sizeof *before);

    rate_sides(after, teams->len);
    for (size_t i = 0; i < count; i++) {
        bool has_left = players[i].rank != before[places[i]].rank;
        g_autofree th_rated *own = has_left ? g_memdup2(before, teams->len * sizeof *own) : NULL;

        if (own) {
            own[places[i]].rank = INT_MAX;
            rate_sides(own, teams->len);
        }
        take_share(&players[i], before[places[i]], (own ? own : after)[places[i]]);
    }
}

void th_rate_game(th_rated *players, size_t count)
{
    for (size_t i = 0; i < count; i++)
        players[i].sigma = hypot(players[i].sigma, TAU);
    if (count > 0 && players[0].team)
        rate_teams(players, count);
    else
        rate_sides(players, count);
}

int64_t th_readable_rating(double mu, double sigma)
{
    return llround(fmax(1000 + 40 * (mu - 3 * sigma), 0));
}
