#include "lobby/lookahead.h"

#include <glib.h>
#include <string.h>

/* A set of players is a word of bits. */
#define MAX_PLAYERS 32

/* A search that has gone astray rarely recovers, so it begins again in another order. */
#define TRIES 100
#define STEPS_PER_TRY 5000

/* In an odd field, a bye is a game against the one after the last player. */
typedef struct {
    int count, size;
    uint32_t unmet[MAX_PLAYERS];
    int streaks[MAX_PLAYERS];
} position;

typedef struct {
    GRand *chance; /* NULL to try the nearest scores first */
    int steps, rounds;
    int *order; /* is given the first round */
} search;

static uint32_t everybody(const position *p)
{
    return (uint32_t)((UINT64_C(1) << p->size) - 1);
}

static position position_of(const th_swiss_player *players, int count, const uint8_t *met)
{
    position p = {count, count + count % 2};

    for (int a = 0; a < count; a++) {
        p.streaks[a] = players[a].streak;
        for (int b = 0; b < count; b++)
            p.unmet[a] |= (uint32_t)(a != b && !met[a * count + b]) << b;
        if (count % 2 && !players[a].has_had_bye) {
            p.unmet[a] |= 1U << count;
            p.unmet[count] |= 1U << a;
        }
    }
    return p;
}

/* False if that gives somebody the same seat too often. */
static bool play(position *p, int first, int second)
{
    p->unmet[first] &= ~(1U << second);
    p->unmet[second] &= ~(1U << first);
    if (MAX(first, second) == p->count)
        return true;
    p->streaks[first] = MAX(p->streaks[first], 0) + 1;
    p->streaks[second] = MIN(p->streaks[second], 0) - 1;
    return p->streaks[first] <= TH_MAX_STREAK && p->streaks[second] >= -TH_MAX_STREAK;
}

/* The one with the fewest possible opponents. */
static int choose_player(const position *p, uint32_t unpaired)
{
    int chosen = __builtin_ctz(unpaired);

    for (int i = chosen; i < p->size; i++) {
        if (unpaired >> i & 1 && __builtin_popcount(p->unmet[i] & unpaired) <
                                     __builtin_popcount(p->unmet[chosen] & unpaired))
            chosen = i;
    }
    return chosen;
}

static void note_pair(const search *s, const position *p, uint32_t unpaired, int first, int second)
{
    int placed = p->size - __builtin_popcount(unpaired);
    bool is_bye_placed = p->count % 2 && !(unpaired >> p->count & 1);

    if (MAX(first, second) == p->count) {
        s->order[p->count - 1] = MIN(first, second);
        return;
    }
    s->order[placed - 2 * is_bye_placed] = first;
    s->order[placed - 2 * is_bye_placed + 1] = second;
}

/* Pairs the rest of a round, which counts from 0, and the rounds after it. */
static bool pair_rest(search *s, const position *p, int round, uint32_t unpaired)
{
    if (!unpaired)
        return round + 1 == s->rounds || pair_rest(s, p, round + 1, everybody(p));

    int a = choose_player(p, unpaired);
    int from = s->chance ? g_rand_int_range(s->chance, 0, p->size) : a;
    for (int i = 0; i < 2 * p->size && s->steps > 0; i++) {
        int b = (from + i / 2) % p->size;
        if (!((p->unmet[a] & unpaired) >> b & 1) || (i % 2 && MAX(a, b) == p->count))
            continue;
        int first = (p->streaks[a] <= p->streaks[b]) != i % 2 ? a : b;
        position next = *p;
        s->steps--;
        if (!play(&next, first, a + b - first) ||
            !pair_rest(s, &next, round, unpaired & ~(1U << a | 1U << b)))
            continue;
        if (round == 0)
            note_pair(s, p, unpaired, first, a + b - first);
        return true;
    }
    return false;
}

/* Changes order only if it finds a way. */
static bool find_way(const position *p, int rounds, int *order)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    search s = {.rounds = rounds};

    s.order = order;
    for (int i = 0; i < TRIES && s.steps == 0; i++) {
        s.chance = i > 0 ? chance : NULL;
        s.steps = STEPS_PER_TRY;
        if (pair_rest(&s, p, 0, everybody(p)))
            return true;
    }
    return false;
}

static bool leads_on(position p, const int *order, int rounds)
{
    int unused[MAX_PLAYERS];

    for (int i = 0; i < p.count; i += 2)
        play(&p, order[i], i + 1 < p.count ? order[i + 1] : p.count);
    return find_way(&p, rounds - 1, unused);
}

bool th_swiss_pair_ahead(const th_swiss_player *players, int count, const uint8_t *met, int rounds,
                         int *order)
{
    int way[MAX_PLAYERS];
    int other[MAX_PLAYERS];

    if (!th_swiss_pair(players, count, met, order))
        return false;
    if (count > MAX_PLAYERS || rounds < 2)
        return true;

    position p = position_of(players, count, met);
    if (leads_on(p, order, rounds) || !find_way(&p, rounds, way))
        return true;
    /* The best pairing without one of these games, from the last, keeps the scores closer. */
    for (int i = count - count % 2 - 2; i >= 0; i -= 2) {
        g_autofree uint8_t *barred = g_memdup2(met, (size_t)count * count);
        barred[order[i] * count + order[i + 1]] = barred[order[i + 1] * count + order[i]] = 1;
        if (th_swiss_pair(players, count, barred, other) && leads_on(p, other, rounds)) {
            memcpy(order, other, count * sizeof *order);
            return true;
        }
    }
    memcpy(order, way, count * sizeof *order);
    return true;
}
