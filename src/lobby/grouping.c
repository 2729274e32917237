#include "lobby/grouping.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

/* The search is simulated annealing, which begins again at the heat after each cooling. Its length
 * is counted in the pairs of players that it looks at. */
#define EFFORT 24000000
#define SWAPS_PER_SEAT_AND_COOLING 300
#define FIRST_HEAT 0.6
#define LAST_HEAT 0.15

#define MAX_SWEEPS 12

/* Later rounds are planned too only for so many seats in all. */
#define MAX_PLANNED_SEATS 160

/* Some rounds, one after another. */
typedef struct {
    int count, seats, size;
    int *players; /* by place */
    int *met;     /* with the meetings of these rounds */
    int repeats;  /* each meeting counts the earlier ones of its pair */
} plan;

static void clear_plan(plan *p)
{
    g_free(p->players);
    g_free(p->met);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(plan, clear_plan)

static int table_at(const plan *p, int place)
{
    return place - place % p->seats;
}

static void count_meeting(plan *p, int a, int b, int sign)
{
    int *times = &p->met[(size_t)a * p->count + b];

    p->repeats += sign > 0 ? *times : 1 - *times;
    p->met[(size_t)b * p->count + a] = *times += sign;
}

/* Every round begins as a copy of order. */
static plan new_plan(const th_grouping *g, int rounds, const int *order)
{
    size_t pairs = (size_t)g->count * g->count;
    plan p = {g->count, g->seats, g->count * rounds, g_new0(int, (size_t)g->count *rounds),
              g_new0(int, pairs)};

    for (size_t i = 0; i < pairs; i++)
        p.met[i] = g->met[i];
    for (int place = 0; place < p.size; place++) {
        p.players[place] = order[place % p.count];
        for (int other = table_at(&p, place); other < place; other++)
            count_meeting(&p, p.players[place], p.players[other], 1);
    }
    return p;
}

/* By how much the repeats at a's table grow if b's player takes the place. */
static int repeats_gained(const plan *p, int a, int b)
{
    const int *leaver = &p->met[(size_t)p->players[a] * p->count];
    const int *comer = &p->met[(size_t)p->players[b] * p->count];
    int gain = 0;

    for (int place = table_at(p, a), end = place + p->seats; place < end; place++)
        gain += place == a ? 0 : comer[p->players[place]] - leaver[p->players[place]] + 1;
    return gain;
}

/* The same for the squares of the differences in score. */
static int64_t spread_gained(const plan *p, const int *scores, int a, int b)
{
    int64_t gain = 0;

    for (int place = table_at(p, a), end = place + p->seats; place < end; place++) {
        int64_t before = scores[p->players[a]] - scores[p->players[place]];
        int64_t after = scores[p->players[b]] - scores[p->players[place]];
        gain += place == a ? 0 : after * after - before * before;
    }
    return gain;
}

static void replace(plan *p, int place, int player)
{
    for (int other = table_at(p, place), end = other + p->seats; other < end; other++) {
        if (other != place) {
            count_meeting(p, p->players[place], p->players[other], -1);
            count_meeting(p, player, p->players[other], 1);
        }
    }
    p->players[place] = player;
}

static void swap(plan *p, int a, int b)
{
    int player = p->players[a];

    replace(p, a, p->players[b]);
    replace(p, b, player);
}

static bool has_repeat(const plan *p, int place)
{
    for (int other = table_at(p, place), end = other + p->seats; other < end; other++) {
        if (other != place && p->met[(size_t)p->players[place] * p->count + p->players[other]] > 1)
            return true;
    }
    return false;
}

/* Leaves in order the first round of the best plan that it has seen. */
static void reduce_repeats(plan *p, int *order)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    int cooling = SWAPS_PER_SEAT_AND_COOLING * p->size;
    int tries = MIN((int64_t)EFFORT / p->seats / 2, (int64_t)cooling * p->size);
    int least = p->repeats;

    for (int i = 0; i < tries && least > 0 && p->count > p->seats; i++) {
        double heat = FIRST_HEAT - (FIRST_HEAT - LAST_HEAT) * (i % cooling) / cooling;
        int a = g_rand_int_range(chance, 0, p->size);
        int b = a - a % p->count + g_rand_int_range(chance, 0, p->count);
        if (table_at(p, a) == table_at(p, b) || !has_repeat(p, a))
            continue;
        int gain = repeats_gained(p, a, b) + repeats_gained(p, b, a);
        if (gain <= 0 || g_rand_double(chance) < exp(-gain / heat))
            swap(p, a, b);
        if (p->repeats < least)
            memcpy(order, p->players, p->count * sizeof *order);
        least = MIN(least, p->repeats);
    }
}

/* Makes each swap that brings scores closer, and adds no repeat. False if there was none. */
static bool reduce_spread(plan *p, const int *scores)
{
    bool has_swapped = false;

    for (int a = 0; a < p->count; a++) {
        for (int b = table_at(p, a) + p->seats; b < p->count; b++) {
            if (scores[p->players[a]] == scores[p->players[b]] ||
                spread_gained(p, scores, a, b) + spread_gained(p, scores, b, a) >= 0 ||
                repeats_gained(p, a, b) + repeats_gained(p, b, a) > 0)
                continue;
            swap(p, a, b);
            has_swapped = true;
        }
    }
    return has_swapped;
}

static void search(const th_grouping *g, int rounds, int *order)
{
    for (int place = 0; place < g->count; place++)
        order[place] = place;

    g_auto(plan) p = new_plan(g, rounds, order);
    reduce_repeats(&p, order);
}

static int count_repeats(const th_grouping *g, const int *order)
{
    g_auto(plan) p = new_plan(g, 1, order);

    return p.repeats;
}

/* Tables that are the best for this round can leave none without repeats for the next. So where it
 * costs this round nothing, they are those of a plan for all the rounds. */
void th_group(const th_grouping *grouping, int *order)
{
    g_autofree int *planned = g_new0(int, grouping->count);

    search(grouping, 1, order);
    if (grouping->rounds > 1 && grouping->rounds * grouping->count <= MAX_PLANNED_SEATS) {
        search(grouping, grouping->rounds, planned);
        if (count_repeats(grouping, planned) <= count_repeats(grouping, order))
            memcpy(order, planned, grouping->count * sizeof *order);
    }

    g_auto(plan) p = new_plan(grouping, 1, order);
    for (int i = 0; grouping->scores && i < MAX_SWEEPS && reduce_spread(&p, grouping->scores); i++)
        continue;
    memcpy(order, p.players, grouping->count * sizeof *order);
}
