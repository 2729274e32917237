/* Games of one script that pass their Lua machines from one to another. */
#include "support.h"

#define GAMES 3

static table *scribble(int seed)
{
    g_autofree char *settings = g_strdup_printf(
        "'ruleset': '../../tests/games/scribble.lua', 'seats': 2, 'seed': %d", seed);

    return table_new(settings, 2);
}

START_TEST(a_game_that_rests_between_its_moves_plays_as_one_that_does_not)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    table *resting[GAMES];
    table *restless[GAMES];
    int accepted = 0;

    for (int i = 0; i < GAMES; i++) {
        resting[i] = scribble(i);
        restless[i] = scribble(i);
    }
    for (int round = 0; round < 3000; round++) {
        int i = g_rand_int_range(chance, 0, GAMES);
        const char *action = round % 5 ? "{}" : "{'refused': true}";
        th_reason reason = act(restless[i], 1, action);
        ck_assert_int_eq(act(resting[i], 1, action), reason);
        accepted += reason == TH_OK;
        th_game_rest(resting[i]->game);

        json_auto_t *saved = th_game_save(resting[i]->game);
        json_auto_t *expected = th_game_save(restless[i]->game);
        ck_assert(json_equal(saved, expected));
        th_game_rest(resting[i]->game);
    }
    ck_assert_int_eq(accepted, 2400);
    for (int i = 0; i < GAMES; i++) {
        table_free(resting[i]);
        table_free(restless[i]);
    }
}
END_TEST

void add_script_tests(TCase *tests)
{
    tcase_add_test(tests, a_game_that_rests_between_its_moves_plays_as_one_that_does_not);
}
