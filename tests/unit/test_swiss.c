#include "lobby/grouping.h"
#include "lobby/lookahead.h"
#include "lobby/matching.h"
#include "lobby/swiss.h"
#include "support.h"

#include <string.h>

#define MAX_VERTICES 14
#define MAX_PLAYERS 11
#define NONE INT64_MAX

/* Over every set of vertices, by the partner of its lowest. */
static int64_t cheapest_of_all(int count, const int64_t *costs)
{
    g_autofree int64_t *least = g_new0(int64_t, 1U << count);

    for (unsigned set = 1; set < 1U << count; set++) {
        int a = g_bit_nth_lsf(set, -1);
        least[set] = NONE;
        for (int b = g_bit_nth_lsf(set, a); b >= 0; b = g_bit_nth_lsf(set, b)) {
            int64_t rest = least[set & ~(1U << a | 1U << b)];
            if (costs[a * count + b] != TH_NO_EDGE && rest != NONE)
                least[set] = MIN(least[set], rest + costs[a * count + b]);
        }
    }
    return least[(1U << count) - 1];
}

START_TEST(a_matching_is_the_cheapest_there_is)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);

    for (int graph = 0; graph < 1500; graph++) {
        int count = 2 * g_rand_int_range(chance, 1, MAX_VERTICES / 2 + 1);
        int dearest = graph % 2 ? 4 : 1000;
        double density = g_rand_double_range(chance, 0.15, 1);
        int64_t costs[MAX_VERTICES * MAX_VERTICES];
        int mates[MAX_VERTICES];

        for (int i = 0; i < count * count; i++)
            costs[i] = costs[i % count * count + i / count] =
                i % count != i / count && g_rand_double(chance) < density
                    ? g_rand_int_range(chance, 0, dearest)
                    : TH_NO_EDGE;

        int64_t sum = th_match_cheapest(count, costs, mates) ? 0 : NONE;
        for (int v = 0; sum != NONE && v < count; v++) {
            ck_assert(mates[mates[v]] == v && costs[v * count + mates[v]] != TH_NO_EDGE);
            sum += v < mates[v] ? costs[v * count + mates[v]] : 0;
        }
        ck_assert_int_eq(sum, cheapest_of_all(count, costs));
    }
}
END_TEST

typedef struct {
    int count;
    th_swiss_player players[MAX_PLAYERS];
    uint8_t met[MAX_PLAYERS * MAX_PLAYERS];
} swiss;

/* The aims of swiss.h that do not concern who is due a seat, as one number. */
#define UNBALANCED 100000000
#define BYE 1000000

static int64_t judge_game(const swiss *s, int first, int second)
{
    const th_swiss_player *a = &s->players[first];
    const th_swiss_player *b = &s->players[second];
    int64_t gap = ABS(a->score - b->score);

    if (s->met[first * s->count + second] || a->streak == 2 || b->streak == -2)
        return NONE;
    return (a->balance >= 2 || b->balance <= -2 ? UNBALANCED : 0) + gap * gap * 100 + gap;
}

static int64_t judge_bye(const swiss *s, int player)
{
    return s->players[player].has_had_bye ? NONE : (int64_t)BYE * s->players[player].score;
}

static int64_t add_up(int64_t a, int64_t b)
{
    if (a == NONE || b == NONE)
        return NONE;
    return a + b - (a >= UNBALANCED && b >= UNBALANCED ? UNBALANCED : 0);
}

static int64_t best_pairing(const swiss *s, unsigned left)
{
    int a = g_bit_nth_lsf(left, -1);
    int64_t best = left ? NONE : 0;

    if (left && __builtin_popcount(left) % 2)
        best = add_up(judge_bye(s, a), best_pairing(s, left & ~(1U << a)));
    for (int b = left ? g_bit_nth_lsf(left, a) : -1; b >= 0; b = g_bit_nth_lsf(left, b)) {
        int64_t game = MIN(judge_game(s, a, b), judge_game(s, b, a));
        int64_t all =
            game == NONE ? NONE : add_up(game, best_pairing(s, left & ~(1U << a | 1U << b)));
        best = MIN(best, all);
    }
    return best;
}

static void play_game(swiss *s, int first, int second, GRand *chance)
{
    int points = g_rand_int_range(chance, 0, 3);

    s->met[first * s->count + second] = s->met[second * s->count + first] = 1;
    s->players[first].score += points;
    s->players[second].score += 2 - points;
    s->players[first].balance++;
    s->players[second].balance--;
    s->players[first].streak = MAX(s->players[first].streak, 0) + 1;
    s->players[second].streak = MIN(s->players[second].streak, 0) - 1;
}

static swiss sort_by_score(const swiss *s)
{
    swiss sorted = {s->count};
    int from[MAX_PLAYERS];
    int count = 0;

    for (int score = 4 * MAX_PLAYERS; score >= 0; score--) {
        for (int i = 0; i < s->count; i++) {
            if (s->players[i].score == score)
                from[count++] = i;
        }
    }
    for (int i = 0; i < count * count; i++) {
        sorted.players[i / count] = s->players[from[i / count]];
        sorted.met[i] = s->met[from[i / count] * count + from[i % count]];
    }
    return sorted;
}

/* Each tournament goes on until no pairing is left, so the last rounds have few to choose from. */
START_TEST(a_swiss_round_is_the_best_of_all_and_is_found_whenever_there_is_one)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(2);

    for (int tournament = 0; tournament < 300; tournament++) {
        swiss s = {2 + tournament % (MAX_PLAYERS - 1)};
        int order[MAX_PLAYERS];

        for (int64_t own = 0; own != NONE; s = sort_by_score(&s)) {
            int64_t best = best_pairing(&s, (1U << s.count) - 1);
            own = th_swiss_pair(s.players, s.count, s.met, order) ? 0 : NONE;
            for (int i = 0; own != NONE && i + 1 < s.count; i += 2) {
                own = add_up(own, judge_game(&s, order[i], order[i + 1]));
                play_game(&s, order[i], order[i + 1], chance);
            }
            if (own != NONE && s.count % 2) {
                own = add_up(own, judge_bye(&s, order[s.count - 1]));
                s.players[order[s.count - 1]].has_had_bye = true;
                s.players[order[s.count - 1]].score += 2;
            }
            ck_assert_int_eq(own, best);
        }
    }
}
END_TEST

START_TEST(in_the_first_round_the_upper_half_meets_the_lower)
{
    swiss s = {7};
    int order[7];

    ck_assert(th_swiss_pair(s.players, s.count, s.met, order));
    ck_assert_mem_eq(order, ((int[]){0, 3, 4, 1, 2, 5, 6}), sizeof order);
}
END_TEST

START_TEST(a_small_field_can_play_until_all_have_met)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(4);

    for (int trial = 0; trial < 30; trial++) {
        swiss s = {_i};
        int order[G_N_ELEMENTS(s.players)];
        for (int rounds = s.count - 1 + s.count % 2; rounds > 0; rounds--) {
            s = sort_by_score(&s);
            ck_assert(th_swiss_pair_ahead(s.players, s.count, s.met, rounds, order));
            for (int i = 0; i + 1 < s.count; i += 2) {
                ck_assert(judge_game(&s, order[i], order[i + 1]) != NONE);
                play_game(&s, order[i], order[i + 1], chance);
            }
            if (s.count % 2) {
                ck_assert(!s.players[order[s.count - 1]].has_had_bye);
                s.players[order[s.count - 1]].has_had_bye = true;
            }
        }
    }
}
END_TEST

#define MAX_GROUPED 16

/* Adds a round's meetings, and returns its repeats. */
static int meet(const th_grouping *g, const int *order, uint8_t *met)
{
    int repeats = 0;

    for (int i = 0; i < g->count; i++) {
        for (int j = i - i % g->seats; j < i; j++) {
            repeats += met[order[i] * g->count + order[j]]++;
            met[order[j] * g->count + order[i]]++;
        }
    }
    return repeats;
}

/* seated has the players so far at the table that is being filled. */
static int fewest_repeats(const th_grouping *g, unsigned left, unsigned seated)
{
    int best = left ? INT_MAX / 2 : 0;

    seated = __builtin_popcount(seated) == g->seats ? 0 : seated;
    for (int p = g_bit_nth_lsf(left, g_bit_nth_msf(seated, -1)); p >= 0;
         p = seated ? g_bit_nth_lsf(left, p) : -1) {
        int repeats = fewest_repeats(g, left & ~(1U << p), seated | 1U << p);
        for (int other = 0; other < g->count; other++)
            repeats += seated >> other & 1 ? g->met[p * g->count + other] : 0;
        best = MIN(best, repeats);
    }
    return best;
}

START_TEST(small_tables_have_the_fewest_repeats_there_are)
{
    static const int shapes[][2] = {{6, 3}, {9, 3}, {8, 4}, {12, 4}, {10, 5}};
    g_autoptr(GRand) chance = g_rand_new_with_seed(3);
    uint8_t met[MAX_GROUPED * MAX_GROUPED] = {0};
    int scores[MAX_GROUPED];
    int order[MAX_GROUPED];
    th_grouping g = {shapes[_i][0], shapes[_i][1], met, scores};

    for (int round = 0; round < 6; round++) {
        for (int i = 0; i < g.count; i++)
            scores[i] = (i ? scores[i - 1] : 100) - g_rand_int_range(chance, 0, 3);
        th_group(&g, order);

        int fewest = fewest_repeats(&g, (1U << g.count) - 1, 0);
        ck_assert_int_eq(meet(&g, order, met), fewest);
    }
}
END_TEST

START_TEST(a_round_robin_of_tables_that_can_do_without_repeats_does)
{
    int seats = 3 + _i;
    uint8_t met[MAX_GROUPED * MAX_GROUPED] = {0};
    int order[MAX_GROUPED];

    for (th_grouping g = {seats * seats, seats, met, .rounds = seats + 1}; g.rounds > 0;
         g.rounds--) {
        th_group(&g, order);
        ck_assert_int_eq(meet(&g, order, met), 0);
    }
}
END_TEST

void add_swiss_tests(TCase *tests)
{
    tcase_add_test(tests, a_matching_is_the_cheapest_there_is);
    tcase_add_test(tests, a_swiss_round_is_the_best_of_all_and_is_found_whenever_there_is_one);
    tcase_add_test(tests, in_the_first_round_the_upper_half_meets_the_lower);
    tcase_add_loop_test(tests, a_small_field_can_play_until_all_have_met, 4, MAX_PLAYERS + 1);
    tcase_add_loop_test(tests, small_tables_have_the_fewest_repeats_there_are, 0, 5);
    tcase_add_loop_test(tests, a_round_robin_of_tables_that_can_do_without_repeats_does, 0, 2);
}
