#include "lobby/pairing.h"
#include "lobby/parties.h"
#include "lobby/rating.h"
#include "support.h"

#include <math.h>
#include <string.h>

#define NEW TH_FIRST_MU, TH_FIRST_SIGMA
#define MAX_PLAYERS 12
#define SEEKERS 30

/* The figures are openskill 5.0.1's. */
START_TEST(ratings_agree_with_another_implementation)
{
    struct {
        size_t count;
        th_rated before[3], after[3];
    } games[] = {
        {2, {{NEW, 1}, {NEW, 2}}, {{27.6354, 8.0659}, {22.3646, 8.0659}}},
        {2, {{30, 4, 1}, {20, 6, 1}}, {{29.5784, 3.9706}, {20.9484, 5.8463}}},
        {3,
         {{NEW, 2}, {30, 4, 2}, {20, 6, 1}},
         {{23.8184, 7.8357}, {29.3215, 3.9733}, {22.1388, 5.9521}}},
    };

    th_rate_game(games[_i].before, games[_i].count);
    for (size_t i = 0; i < games[_i].count; i++) {
        ck_assert_double_eq_tol(games[_i].before[i].mu, games[_i].after[i].mu, 0.00006);
        ck_assert_double_eq_tol(games[_i].before[i].sigma, games[_i].after[i].sigma, 0.00006);
    }
}
END_TEST

/* The paper's sums, term by term, for a game without ties. */
static th_rated rate_naively(const th_rated *players, int count, int i)
{
    double tau = 25.0 / 300;
    double variance = pow(players[i].sigma, 2) + tau * tau;
    double c = 0;
    double omega = 0;
    double delta = 0;

    for (int q = 0; q < count; q++)
        c += pow(players[q].sigma, 2) + tau * tau + pow(25.0 / 6, 2);
    c = sqrt(c);
    for (int q = 0; q < count; q++) {
        double sum = 0;
        for (int s = 0; s < count; s++)
            sum += players[s].rank >= players[q].rank ? exp(players[s].mu / c) : 0;
        double p = players[q].rank <= players[i].rank ? exp(players[i].mu / c) / sum : 0;
        omega += (q == i) - p;
        delta += p * (1 - p);
    }
    return (th_rated){players[i].mu + variance / c * omega,
                      sqrt(variance * (1 - pow(sqrt(variance) / c, 3) * delta))};
}

START_TEST(ratings_are_the_papers_sums)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);

    for (int round = 0; round < 500; round++) {
        th_rated before[MAX_PLAYERS] = {0};
        th_rated after[MAX_PLAYERS];
        int count = g_rand_int_range(chance, 2, MAX_PLAYERS + 1);
        for (int i = 0; i < count; i++)
            before[i] = (th_rated){g_rand_double_range(chance, 0, 50),
                                   g_rand_double_range(chance, 1, 9), count - i};
        memcpy(after, before, sizeof after);
        th_rate_game(after, (size_t)count);
        for (int i = 0; i < count; i++) {
            ck_assert_double_eq_tol(after[i].mu, rate_naively(before, count, i).mu, 1e-9);
            ck_assert_double_eq_tol(after[i].sigma, rate_naively(before, count, i).sigma, 1e-9);
        }
    }
}
END_TEST

START_TEST(equals_who_tie_share_what_their_places_would_have_gained)
{
    th_rated apart[] = {{NEW, 1}, {NEW, 2}, {NEW, 3}, {NEW, 4}, {NEW, 5}, {NEW, 6}};
    th_rated tied[] = {{NEW, 1}, {NEW, 1}, {NEW, 3}, {NEW, 4}, {NEW, 4}, {NEW, 4}};

    th_rate_game(apart, 6);
    th_rate_game(tied, 6);
    ck_assert_double_eq_tol(tied[0].mu, (apart[0].mu + apart[1].mu) / 2, 1e-9);
    ck_assert_double_eq_tol(tied[2].mu, apart[2].mu, 1e-9);
    ck_assert_double_eq_tol(tied[5].mu, (apart[3].mu + apart[4].mu + apart[5].mu) / 3, 1e-9);
}
END_TEST

START_TEST(between_equals_a_better_place_never_gains_less)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);

    for (int round = 0; round < 5000; round++) {
        th_rated players[MAX_PLAYERS] = {0};
        int count = g_rand_int_range(chance, 2, MAX_PLAYERS + 1);
        for (int i = 0; i < count; i++)
            players[i] =
                (th_rated){g_rand_double_range(chance, 0, 50), g_rand_double_range(chance, 1, 9),
                           g_rand_int_range(chance, 1, 5)};
        players[1] = (th_rated){players[0].mu, players[0].sigma, players[0].rank + 1 + round % 2};
        th_rate_game(players, (size_t)count);
        ck_assert_double_gt(players[0].mu, players[1].mu);
        ck_assert_int_ge(th_readable_rating(players[0].mu, players[0].sigma),
                         th_readable_rating(players[1].mu, players[1].sigma));
    }
}
END_TEST

static bool is_blocked(int64_t player, int64_t other, void *context G_GNUC_UNUSED)
{
    return (player + other) % 5 == 0;
}

static bool may_meet(const th_seeker *a, const th_seeker *b)
{
    return !is_blocked(a->player, b->player, NULL) &&
           fabs(a->mu - b->mu) <= 5 + (double)MIN(a->waited_ms, b->waited_ms) / 4000;
}

static void seat_group(th_seeker *const *group, guint count, void *context)
{
    guint *sizes = context;

    for (guint i = 0; i < count; i++) {
        ck_assert_uint_eq(sizes[group[i]->player], 0);
        sizes[group[i]->player] = count;
        for (guint j = 0; j < i; j++)
            ck_assert(may_meet(group[i], group[j]));
    }
}

START_TEST(one_who_leaves_a_team_loses_rating_though_the_opponents_left_later)
{
    th_rated players[] = {{25, 8, 1, 1}, {25, 8, 2, 1}, {25, 8, 3, 2}, {25, 8, 4, 2}};

    th_rate_game(players, G_N_ELEMENTS(players));
    ck_assert(players[0].mu > 25);
    for (size_t i = 1; i < G_N_ELEMENTS(players); i++)
        ck_assert(players[i].mu < 25);
}
END_TEST

START_TEST(pairing_seats_only_those_who_may_meet_and_leaves_no_two_who_could)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);

    for (guint round = 0; round < 300; round++) {
        g_autoptr(GArray) seekers = g_array_new(FALSE, FALSE, sizeof(th_seeker));
        guint sizes[SEEKERS] = {0};
        guint seats = 2 + round % 3;
        for (int i = 0; i < SEEKERS; i++) {
            th_seeker one = {i, g_rand_double_range(chance, 0, 150),
                             g_rand_int_range(chance, 0, 60000), .goes_first = i % 7 == 0};
            g_array_append_val(seekers, one);
        }
        th_pair(seekers, &(th_pairing){seats, INT64_MAX, is_blocked, seat_group, sizes});
        for (guint i = 0; i < SEEKERS; i++) {
            const th_seeker *a = &g_array_index(seekers, th_seeker, i);
            ck_assert(sizes[a->player] == 0 || sizes[a->player] == seats);
            for (guint j = 0; seats == 2 && j < i; j++) {
                const th_seeker *b = &g_array_index(seekers, th_seeker, j);
                ck_assert(sizes[a->player] || sizes[b->player] || !may_meet(a, b));
            }
        }
    }
}
END_TEST

START_TEST(one_who_goes_first_is_not_the_one_left_over)
{
    th_seeker all[] = {{1, 24, 900}, {2, 25, 900}, {4, 26, 0, .goes_first = _i}};
    g_autoptr(GArray) seekers =
        g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(th_seeker)), all, 3);
    guint sizes[SEEKERS] = {0};

    th_pair(seekers, &(th_pairing){2, INT64_MAX, is_blocked, seat_group, sizes});
    ck_assert_uint_eq(sizes[4], _i ? 2 : 0);
    ck_assert_uint_eq(sizes[2], 2);
}
END_TEST

START_TEST(partners_gain_or_lose_together_and_a_team_of_one_is_a_player)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);

    for (int game = 0; game < 500; game++) {
        th_rated before[6], teams[6], alone[6], ones[6];
        int size = g_rand_int_range(chance, 1, 6);

        for (int i = 0; i < 6; i++) {
            before[i] = teams[i] =
                (th_rated){g_rand_double_range(chance, 5, 45), g_rand_double_range(chance, 1, 9),
                           i < size ? 1 : size + 1, i < size ? 1 : 2};
            alone[i] = (th_rated){before[i].mu, before[i].sigma, i + 1};
            ones[i] = (th_rated){before[i].mu, before[i].sigma, i + 1, i + 1};
        }
        th_rate_game(teams, 6);
        th_rate_game(alone, 6);
        th_rate_game(ones, 6);
        for (int i = 0; i < 6; i++) {
            ck_assert(i < size ? teams[i].mu >= before[i].mu : teams[i].mu <= before[i].mu);
            ck_assert_double_eq_tol(ones[i].mu, alone[i].mu, 1e-9);
            ck_assert_double_eq_tol(ones[i].sigma, alone[i].sigma, 1e-9);
        }
    }
}
END_TEST

/* In two teams of three, parties fit if some of them make up one team and the rest fit the other.
 */
START_TEST(parties_are_seated_within_one_team_whenever_they_can_be)
{
    json_auto_t *entry = json_loads("{\"seats\":6,\"teams\":[[1,3,5],[2,4,6]]}", 0, NULL);
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);

    for (int game = 0; game < 300; game++) {
        guint count = (guint)g_rand_int_range(chance, 1, 5);
        guint sizes[4];
        int seats[12] = {0};
        bool can_fit = false;
        unsigned taken = 0;

        for (guint i = 0; i < count; i++)
            sizes[i] = (guint)g_rand_int_range(chance, 1, 4);
        for (guint split = 0; split < 1U << count; split++) {
            guint sums[2] = {0};
            for (guint i = 0; i < count; i++)
                sums[split >> i & 1] += sizes[i];
            can_fit |= sums[0] <= 3 && sums[1] <= 3;
        }
        ck_assert_int_eq(th_parties_fit(entry, sizes, count, seats), can_fit);
        for (guint i = 0, first = 0; can_fit && i < count; first += sizes[i++]) {
            for (guint j = first; j < first + sizes[i]; taken |= 1U << seats[j++])
                ck_assert(seats[j] && seats[j] % 2 == seats[first] % 2 && !(taken >> seats[j] & 1));
        }
    }
}
END_TEST

void add_lobby_tests(TCase *tests)
{
    tcase_add_test(tests, partners_gain_or_lose_together_and_a_team_of_one_is_a_player);
    tcase_add_test(tests, parties_are_seated_within_one_team_whenever_they_can_be);
    tcase_add_loop_test(tests, ratings_agree_with_another_implementation, 0, 3);
    tcase_add_test(tests, ratings_are_the_papers_sums);
    tcase_add_test(tests, equals_who_tie_share_what_their_places_would_have_gained);
    tcase_add_test(tests, between_equals_a_better_place_never_gains_less);
    tcase_add_loop_test(tests, one_who_goes_first_is_not_the_one_left_over, 0, 2);
    tcase_add_test(tests, one_who_leaves_a_team_loses_rating_though_the_opponents_left_later);
    tcase_add_test(tests, pairing_seats_only_those_who_may_meet_and_leaves_no_two_who_could);
}
