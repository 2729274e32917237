/* Worked examples of tactics' rules. */
#include "field.h"

#define STRIKE_B "{'type': 'strike', 'target': 'B'}"
#define DO(t, action)                                                                              \
    ck_assert_msg(act(t, th_game_active((t)->game), action) == TH_OK, "%s", (t)->error.message)

static int64_t foreseen(table *t, const char *action, const char *key)
{
    json_auto_t *result = preview(t, action);

    return th_get_integer(result, key);
}

static bool came_to(const json_t *event, const char *result)
{
    return strcmp(th_get_text(event, "result"), result) == 0;
}

static bool succeeded(const json_t *event)
{
    return came_to(event, "success") || came_to(event, "critical_success");
}

START_TEST(an_illegal_action_names_its_rule_and_costs_nothing)
{
    static const char *const cases[][2] = {
        {"{'type': 'stride', 'to': [7, 0]}", "within the combatant's Speed"},
        {"{'type': 'stride', 'to': [0, 1]}", "in a wall"},
        {"{'type': 'stride', 'to': [4, 1]}", "on another combatant"},
        {"{'type': 'stride', 'to': [99, 1]}", "a square of the map"},
        {"{'type': 'step', 'to': [1, 1]}", "wall's corner"},
        {"{'type': 'step', 'to': [1, 0]}", "difficult ground"},
        {STRIKE_B, "out of reach"},
        {"{'type': 'strike', 'target': 'A'}", "must be an enemy"},
        {"{'type': 'strike', 'target': 'B', 'weapon': 'sling'}", "held weapon"},
        {"{'type': 'strike', 'to': [1, 1]}", "takes no \"to\""},
        {"{'type': 'interact', 'do': 'draw', 'weapon': 'dagger'}", "free hands"},
        {"{'type': 'hide'}", "out of sight"},
        {"{'type': 'stand'}", "Only a prone"},
        {"{'type': 'twin_cut', 'target': 'B'}", "does not have that feat"},
        {"{'type': 'sudden_charge', 'steps': [{'to': [1, 0]}]}", "not complete"},
        {"{'type': 'sudden_charge', 'steps': [{'to': [1, 0]}, {'to': [2, 0]}, {'target': 'B'}]}",
         "Step 3, strike: The target is out of reach"},
    };
    g_autoptr(table) t = field_new("A~......|#...B...", "A hero 1, B post 2", "", 1);
    json_auto_t *before = th_game_save(t->game);

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        ck_assert_int_eq(act(t, 1, cases[i][0]), TH_ILLEGAL_ACTION);
        assert_has(t->error.message, cases[i][1]);
    }
    json_auto_t *after = th_game_save(t->game);
    ck_assert(json_equal(before, after));
}
END_TEST

START_TEST(diagonals_alternate_across_the_go_and_waypoints_cost_their_way)
{
    g_autoptr(table) t =
        field_new("A.....|......|......|......|......|.....B", "A hero 1, B post 2", "", 1);

    ck_assert_int_eq(foreseen(t, "{'type': 'stride', 'to': [3, 3]}", "cost"), 20);
    ck_assert_int_eq(foreseen(t, "{'type': 'stride', 'to': [2, 2], 'via': [[2, 0]]}", "cost"), 20);
    json_auto_t *prefix = parse("{'type': 'stride', 'via': [[4, 0]]}");
    json_auto_t *onward = th_game_actions(t->game, 1, prefix, &t->error);
    ck_assert_uint_eq(json_array_size(onward), 6);
    DO(t, "{'type': 'stride', 'to': [1, 1]}");
    ck_assert_int_eq(foreseen(t, "{'type': 'stride', 'to': [2, 2]}", "cost"), 10);
    pass_until(t, "A");
    ck_assert_int_eq(foreseen(t, "{'type': 'stride', 'to': [2, 2]}", "cost"), 5);
}
END_TEST

START_TEST(attacks_get_worse_and_the_third_point_ends_the_turn)
{
    g_autoptr(table) t = field_new("AB", "A hero 1, B post 2", "", 1);
    json_auto_t *first = preview(t, STRIKE_B);

    assert_json(json_incref(json_object_get(first, "odds")),
                "{'critical_success': 30, 'success': 50, 'failure': 15, 'critical_failure': 5}");
    for (int i = 0; i < 3; i++) {
        DO(t, STRIKE_B);
        ck_assert_int_eq(th_get_integer(last_event(t, "strike"), "modifier"), 10 - 5 * i);
    }
    ck_assert_int_eq(th_game_active(t->game), 2);
    pass_until(t, "A");
    DO(t, "{'type': 'trip', 'target': 'B'}");
    DO(t, "{'type': 'interact', 'do': 'swap', 'weapon': 'longsword', 'for': 'dagger'}");
    ck_assert_int_eq(foreseen(t, STRIKE_B, "modifier"), 6 - 2 * number_of(t, "A", "prone"));
}
END_TEST

START_TEST(degrees_and_damage_follow_the_roll)
{
    /* +10, +5 and +0 against 15, by the roll: 0 is a critical failure and 3 a critical success. */
    static const char *const by_roll[] = {"01112222222222333333", "01111111122222222223",
                                          "00000111111111222223"};
    static const char *const names[] = {"critical_failure", "failure", "success",
                                        "critical_success"};
    g_autoptr(table) t = field_new("AB", "A hero 1, B post 2", "", 1);

    for (int i = 0; i < 60; i++) {
        DO(t, STRIKE_B);
        const json_t *event = last_event(t, "strike");
        int degree = by_roll[i % 3][th_get_integer(event, "roll") - 1] - '0';
        int64_t damage = th_get_integer(event, "damage");
        int times = MAX(degree - 1, 0);
        ck_assert_str_eq(th_get_text(event, "result"), names[degree]);
        ck_assert(damage >= 4 * times && damage <= 11 * times && (times < 2 || damage % 2 == 0));
        if (i % 3 == 2)
            pass_until(t, "A");
    }
}
END_TEST

START_TEST(flanking_cover_and_range_change_the_check)
{
    static const struct {
        const char *rows;
        int modifier, dc;
    } cases[] = {
        {"ABC", 10, 13},  {"AB.|..C", 10, 15},      {"A..|.B.|..C", 10, 13},  {"A.CB", 10, 16},
        {"A%CB", 10, 17}, {"CA.........B", 10, 15}, {"CA..........B", 8, 15}, {"A#.|C.B", 10, 17},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(table) t = field_new(cases[i].rows, "A hero 1, B post 2, C post 1", "", 1);
        if (i >= 3)
            DO(t, "{'type': 'interact', 'do': 'swap', 'weapon': 'longsword', 'for': 'sling'}");
        ck_assert_msg(foreseen(t, STRIKE_B, "modifier") == cases[i].modifier &&
                          foreseen(t, STRIKE_B, "dc") == cases[i].dc,
                      "%s", cases[i].rows);
    }
}
END_TEST

START_TEST(a_door_blocks_sight_and_the_way_until_it_is_opened)
{
    g_autoptr(table) t = field_new("A+.B", "A hero 1, B post 2", "", 1);

    DO(t, "{'type': 'interact', 'do': 'swap', 'weapon': 'longsword', 'for': 'sling'}");
    ck_assert_int_eq(act(t, 1, STRIKE_B), TH_ILLEGAL_ACTION);
    assert_has(t->error.message, "line of sight");
    DO(t, "{'type': 'interact', 'do': 'open', 'at': [1, 0]}");
    ck_assert_int_eq(foreseen(t, "{'type': 'stride', 'to': [2, 0]}", "cost"), 10);
    DO(t, STRIKE_B);
}
END_TEST

START_TEST(bonuses_of_one_type_do_not_stack_and_wear_off)
{
    g_autoptr(table) t = field_new("A%B", "A hero 1, B post 2", "", 1);

    DO(t, "{'type': 'hearten'}");
    DO(t, "{'type': 'hearten'}");
    ck_assert_int_eq(act(t, 1, "{'type': 'hearten'}"), TH_ILLEGAL_ACTION);
    DO(t, "{'type': 'raise_shield'}");
    ck_assert_int_eq(number_of(t, "A", "ac"), 17);
    pass_until(t, "A");
    ck_assert_int_eq(number_of(t, "A", "ac"), 15);
    DO(t, "{'type': 'interact', 'do': 'swap', 'weapon': 'longsword', 'for': 'sling'}");
    for (int go = 2; go <= 4; go++) {
        ck_assert_int_eq(foreseen(t, STRIKE_B, "modifier"), go <= 3 ? 11 : 10);
        pass_until(t, "A");
    }
}
END_TEST

START_TEST(a_reaction_answers_a_stride_once_and_never_a_step)
{
    static const char *const actions[] = {
        "{'type': 'stride', 'to': [4, 0]}", "{'type': 'interact', 'do': 'drink'}",
        "{'type': 'step', 'to': [0, 0]}", "{'type': 'stride', 'to': [4, 0]}"};
    g_autoptr(table) t = field_new(".A...|..B..", "A hero 1, B rival 2", "", 1);

    finish(t, 1);
    if (_i == 3)
        DO(t, "{'type': 'reactions', 'on': false}");
    finish(t, 2);
    json_auto_t *told = preview(t, actions[_i]);
    assert_json(json_incref(json_object_get(told, "reactions")),
                _i < 2 ? "[{'actor': 'B', 'at': [1, 0]}]" : "[]");
    DO(t, actions[_i]);
    ck_assert_int_eq(last_event(t, "reactive_strike") != NULL, _i < 2);
    ck_assert_int_eq(number_of(t, "B", "reaction"), _i >= 2);
}
END_TEST

START_TEST(a_trap_springs_once_as_its_square_is_left_and_may_stop_the_move)
{
    int stopped = 0;

    for (int seed = 0; seed < 12; seed++) {
        g_autoptr(table) t = field_new(
            "A.....B", "A hero 1, B post 2",
            "'traps': {'name': 'pit', 'position': [2, 0], 'damage': '5', 'dc': 11},", seed);
        DO(t, "{'type': 'stride', 'to': [4, 0]}");
        const json_t *trap = last_event(t, "trap");
        ck_assert_int_eq(number_of(t, "A", "x"), succeeded(trap) ? 4 : 2);
        ck_assert_int_eq(500 - number_of(t, "A", "hp"), succeeded(trap)            ? 0
                                                        : came_to(trap, "failure") ? 5
                                                                                   : 10);
        stopped += !succeeded(trap);
        DO(t, "{'type': 'stride', 'to': [0, 0]}");
        ck_assert_ptr_eq(last_event(t, "trap"), trap);
    }
    ck_assert(stopped > 0 && stopped < 12);
}
END_TEST

START_TEST(manoeuvres_go_against_their_dcs_and_leave_their_marks)
{
    static const char *const types[] = {"trip", "disarm", "grapple"};
    g_autofree char *action = g_strdup_printf("{'type': '%s', 'target': 'B'}", types[_i]);
    int successes = 0;

    for (int seed = 0; seed < 20; seed++) {
        g_autoptr(table) t = field_new("AB.", "A hero 1, B rival 2", "", seed);
        DO(t, action);
        const json_t *event = last_event(t, types[_i]);
        ck_assert_int_eq(th_get_integer(event, "dc"), _i == 2 ? 16 : 14);
        ck_assert_int_eq(number_of(t, "B", "ac"), succeeded(event) && _i != 1 ? 13 : 15);
        finish(t, 1);
        if (!succeeded(event))
            continue;
        successes++;
        if (_i == 1 && came_to(event, "critical_success"))
            DO(t, "{'type': 'interact', 'do': 'pick_up', 'weapon': 'longsword'}");
        else
            ck_assert_int_eq(foreseen(t, "{'type': 'strike', 'target': 'A'}", "modifier"),
                             _i == 2 ? 10 : 8);
        ck_assert_int_eq(act(t, 2, "{'type': 'step', 'to': [2, 0]}"),
                         _i == 1 ? TH_OK : TH_ILLEGAL_ACTION);
        if (_i == 0)
            DO(t, "{'type': 'stand'}");
        if (_i == 2)
            ck_assert_int_eq(foreseen(t, "{'type': 'escape'}", "dc"), 18);
    }
    ck_assert_int_gt(successes, 5);
}
END_TEST

START_TEST(aid_spends_the_reaction_on_the_allys_check)
{
    for (int seed = 0; seed < 10; seed++) {
        g_autoptr(table) t = field_new("ACB", "A hero 1, C rival 1, B post 2", "", seed);
        DO(t, "{'type': 'aid', 'target': 'C'}");
        finish(t, 1);
        DO(t, STRIKE_B);
        const json_t *aided = last_event(t, "aided");
        int64_t roll = th_get_integer(aided, "roll");
        ck_assert_int_eq(th_get_integer(last_event(t, "strike"), "modifier"),
                         10 + (roll >= 15) + (roll >= 5) - (roll == 1));
        ck_assert_int_eq(number_of(t, "A", "reaction"), 0);
    }
}
END_TEST

START_TEST(sudden_charge_works_both_ways)
{
    g_autoptr(table) t = field_new("A..........B", "A hero 1, B post 2", "", 1);

    DO(t, _i ? "{'type': 'sudden_charge_long', 'steps': [{'to': [10, 0]}, {'target': 'B'}]}"
             : "{'type': 'sudden_charge', 'steps': [{'to': [5, 0]}, {'to': [10, 0]}, {'target': "
               "'B'}]}");
    ck_assert_ptr_nonnull(last_event(t, "strike"));
    ck_assert_int_eq(number_of(t, "A", "action_points"), 1);
}
END_TEST

START_TEST(a_spell_frightens_on_a_failed_save_and_fear_fades)
{
    g_autoptr(table) t = field_new("A.B", "A hero 1, B post 2", "", 1);

    while (!number_of(t, "B", "frightened")) {
        pass_until(t, "A");
        DO(t, "{'type': 'dread', 'target': 'B'}");
    }
    int64_t fear = number_of(t, "B", "frightened");
    ck_assert_int_eq(number_of(t, "B", "ac"), 15 - fear - 2);
    pass_until(t, "A");
    ck_assert_int_eq(number_of(t, "B", "ac"), 15 - (fear - 1));
}
END_TEST

START_TEST(the_hidden_are_found_by_seeking_or_by_walking_into_them)
{
    g_autoptr(table) t = field_new("A..B..", "A hero 1, B post 2 hidden", "", 1);

    while (_i && !last_event(t, "revealed"))
        DO(t, "{'type': 'seek'}");
    if (!_i)
        DO(t, "{'type': 'stride', 'to': [5, 0]}");
    ck_assert_int_eq(number_of(t, "A", "x"), _i ? 0 : 2);
    ck_assert_int_eq(number_of(t, "B", "x"), 3);
}
END_TEST

START_TEST(a_battle_ends_with_its_last_round)
{
    g_autoptr(table) t =
        field_new("A.B", "A hero 1, B post 2", "'rounds': 2, 'defender': 'red',", 1);

    for (int go = 0; go < 4; go++)
        ck_assert_int_eq(finish(t, 1 + go % 2), TH_OK);
    assert_json(json_deep_copy(th_game_winners(t->game)), "[2]");
}
END_TEST

void add_tactics_tests(TCase *tests)
{
    tcase_add_test(tests, an_illegal_action_names_its_rule_and_costs_nothing);
    tcase_add_test(tests, diagonals_alternate_across_the_go_and_waypoints_cost_their_way);
    tcase_add_test(tests, attacks_get_worse_and_the_third_point_ends_the_turn);
    tcase_add_test(tests, degrees_and_damage_follow_the_roll);
    tcase_add_test(tests, flanking_cover_and_range_change_the_check);
    tcase_add_test(tests, a_door_blocks_sight_and_the_way_until_it_is_opened);
    tcase_add_test(tests, bonuses_of_one_type_do_not_stack_and_wear_off);
    tcase_add_loop_test(tests, a_reaction_answers_a_stride_once_and_never_a_step, 0, 4);
    tcase_add_test(tests, a_trap_springs_once_as_its_square_is_left_and_may_stop_the_move);
    tcase_add_loop_test(tests, manoeuvres_go_against_their_dcs_and_leave_their_marks, 0, 3);
    tcase_add_test(tests, aid_spends_the_reaction_on_the_allys_check);
    tcase_add_loop_test(tests, sudden_charge_works_both_ways, 0, 2);
    tcase_add_test(tests, a_spell_frightens_on_a_failed_save_and_fear_fades);
    tcase_add_loop_test(tests, the_hidden_are_found_by_seeking_or_by_walking_into_them, 0, 2);
    tcase_add_test(tests, a_battle_ends_with_its_last_round);
}
