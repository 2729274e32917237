#include "support.h"

#define PAIR                                                                                       \
    "'options': {'fighters': [{'name': 'Ann', 'hp': 30, 'attack': 5}, {'name': 'Ben', 'hp': 30, "  \
    "'attack': 7}]}"

static int64_t stat_of(const table *t, size_t index, const char *key)
{
    json_auto_t *view = th_game_common_view(t->game);

    return th_get_integer(json_array_get(json_object_get(view, "fighters"), index), key);
}

static void end_turn(table *t)
{
    ck_assert_int_eq(submit(t, (th_input){.type = TH_INPUT_END_TURN}), TH_OK);
}

START_TEST(a_guard_halves_damage_until_its_next_go)
{
    g_autoptr(table) t = table_new(PAIR, 2);

    act(t, 2, "{'type': 'attack', 'target': 'ann'}");
    end_turn(t);
    assert_json(json_incref(json_array_get(t->events, 1)),
                "{'type': 'attack', 'actor': 'Ben', 'target': 'Ann', 'damage': 3, 'hp': 27, 'seq': "
                "200000, 'turn': 1}");
    act(t, 1, "{'type': 'heal'}");
    act(t, 2, "{'type': 'attack', 'target': 'Ann'}");
    end_turn(t);
    ck_assert_int_eq(stat_of(t, 0, "hp"), 23);
}
END_TEST

START_TEST(fighters_are_dealt_round_and_numbered)
{
    g_autoptr(table) t = table_new(
        "'options': {'party': 2, 'fighters': [{'name': 'Bob'}, {'name': 'Sal'}, {'name': 'Bob'}]}",
        3);

    assert_order(th_game_forecast(t->game, 0, 7), "Bob Sal Bob 2 Bob 3 Sal 2 Bob 4 |");
    ck_assert_int_eq(act(t, 1, "{'type': 'guard'}"), TH_ILLEGAL_ACTION);
    ck_assert_int_eq(act(t, 1, "{'type': 'guard', 'actor': 'Bob 2'}"), TH_ILLEGAL_ACTION);
    ck_assert_int_eq(act(t, 1, "{'type': 'guard', 'actor': 'Sal'}"), TH_OK);
}
END_TEST

START_TEST(an_order_whose_target_has_gone_is_a_guard)
{
    g_autoptr(table) t = table_new("'options': {'fighters': {'name': 'Ox', 'hp': 4}}", 3);

    act(t, 1, "{'type': 'attack', 'target': 'Ox 3'}");
    act(t, 2, "{'type': 'attack', 'target': 'Ox 3'}");
    end_turn(t);
    ck_assert_str_eq(th_get_text(json_array_get(t->events, 1), "type"), "guard");
    ck_assert_int_eq(th_game_roster(t->game)->awaited, 2);
    assert_order(th_game_forecast(t->game, 0, 3), "Ox Ox 2 |");
}
END_TEST

START_TEST(quick_goes_first_when_ranked_and_is_no_tell)
{
    g_autoptr(table) t = table_new(PAIR ", 'scheduler': {'order': 'ranked'}", 2);

    act(t, 2, "{'type': 'quick', 'target': 'Ann'}");
    assert_order(th_game_forecast(t->game, 1, 3), "Ann Ben |");
    end_turn(t);
    assert_order(json_incref(t->events), "Ben Ann");
    ck_assert_int_eq(stat_of(t, 0, "hp"), 26);
}
END_TEST

START_TEST(haste_and_slow_wear_off)
{
    g_autoptr(table) t = table_new(PAIR, 2);

    act(t, 1, "{'type': 'haste'}");
    act(t, 1, "{'type': 'slow', 'target': 'Ben'}");
    for (int turn = 1; turn <= 5; turn++) {
        end_turn(t);
        ck_assert_int_eq(stat_of(t, 0, "speed"), turn <= 3 ? 150 : 100);
        ck_assert_int_eq(stat_of(t, 1, "speed"), turn >= 2 && turn <= 4 ? 67 : 100);
    }
}
END_TEST

START_TEST(uses_are_limited_and_clear_gives_them_back)
{
    g_autoptr(table) t = table_new(PAIR, 2);

    act(t, 1, "{'type': 'summon'}");
    ck_assert_int_eq(act(t, 1, "{'type': 'summon'}"), TH_ILLEGAL_ACTION);
    assert_has(t->error.message, "no summon left");
    act(t, 1, "{'type': 'clear'}");
    ck_assert_int_eq(act(t, 1, "{'type': 'summon'}"), TH_OK);
    end_turn(t);
    end_turn(t);
    assert_order(json_incref(t->events), "Ann Ben Ann Ben Ann's imp");
    submit(t, (th_input){TH_INPUT_RESIGN, .seat = 1});
    assert_json(json_deep_copy(th_game_winners(t->game)), "[2]");
}
END_TEST

START_TEST(a_preview_shows_the_order_that_the_action_brings)
{
    static const char *const actions[] = {"{'type': 'quick', 'target': 'Ben'}",
                                          "{'type': 'delay', 'target': 'Ben'}", "{'type': 'haste'}",
                                          "{'type': 'summon'}"};
    g_autoptr(table) t = table_new(
        "'options': {'fighters': [{'name': 'Ann'}, {'name': 'Ben', 'speed': 70}]}, 'scheduler': "
        "{'round_speed': 130}, 'mode': 'sequential', 'timer': {'type': 'basic', 'length': 9}",
        2);
    json_auto_t *action = parse("%s", actions[_i]);
    json_auto_t *before = th_game_forecast(t->game, 1, 12);
    json_auto_t *preview = th_game_preview(t->game, 1, action, &t->error);

    act(t, 1, actions[_i]);
    json_auto_t *after = th_game_forecast(t->game, 1, 12);
    ck_assert(json_equal(json_object_get(preview, "forecast"), after));
    ck_assert(!json_equal(before, after));
}
END_TEST

static void order_at_random(table *t, GRand *chance, json_t **preview)
{
    json_auto_t *offers = th_game_actions(t->game, 1, NULL, &t->error);
    int pick = g_rand_int_range(chance, 0, (int)json_array_size(offers));
    json_t *action = json_object_get(json_array_get(offers, (size_t)pick), "action");

    json_decref(*preview);
    *preview = th_game_preview(t->game, 1, action, &t->error);
    ck_assert_int_eq(submit(t, (th_input){.type = TH_INPUT_ACT,
                                          .seat = 1,
                                          .act.turn = th_game_turn(t->game),
                                          .act.action = action}),
                     TH_OK);
}

/* The goes up to the end of the round are the events' actors, and the figures are the order's. */
static void assert_round_as_previewed(const table *t, const json_t *preview, size_t orders)
{
    const json_t *forecast = json_object_get(preview, "forecast");
    size_t goes = json_array_size(t->events);
    size_t taken = 0;

    ck_assert(json_object_get(json_array_get(forecast, goes), "round"));
    for (size_t i = 0; i < goes; i++) {
        const json_t *event = json_array_get(t->events, i);
        const char *actor = th_get_text(event, "actor");
        ck_assert_str_eq(th_get_text(json_array_get(forecast, i), "actor"), actor);
        if (!g_str_equal(actor, "Ann") || ++taken != orders)
            continue;
        ck_assert_int_eq(th_get_integer(event, "damage"), th_get_integer(preview, "damage"));
        ck_assert_int_eq(th_get_integer(event, "speed"), th_get_integer(preview, "speed"));
    }
    ck_assert(th_get_boolean(preview, "later") == (taken < orders));
}

/* Ben's blows do nothing, which is what a preview takes the others to do. */
START_TEST(every_preview_comes_true_in_the_round)
{
    static const char *const orders[] = {"paced", "meter", "ranked"};
    g_autoptr(GRand) chance = g_rand_new_with_seed((guint32)_i);
    g_autofree char *settings = g_strdup_printf(
        "'options': {'fighters': [{'name': 'Ann', 'speed': %d, 'hp': 9999}, {'name': 'Ben', "
        "'speed': %d, 'hp': 9999, 'attack': 0}]}, 'scheduler': {'order': '%s', 'forecast': 40}",
        g_rand_int_range(chance, 50, 250), g_rand_int_range(chance, 50, 250), orders[_i % 3]);
    g_autoptr(table) t = table_new(settings, 2);

    for (int round = 0; round < 40; round++) {
        json_auto_t *preview = NULL;
        act(t, 1, "{'type': 'clear'}");
        act(t, 2, "{'type': 'clear'}");
        /* With no orders he guards, and so begins the next round with his guard up. */
        if (g_rand_boolean(chance))
            end_turn(t);
        for (int i = 0; i < 10; i++)
            act(t, 2, "{'type': 'attack', 'target': 'Ann'}");

        json_auto_t *before = th_game_forecast(t->game, 2, 40);
        for (int i = g_rand_int_range(chance, 1, 4); i > 0; i--)
            order_at_random(t, chance, &preview);

        json_auto_t *own = th_game_forecast(t->game, 1, 40);
        json_auto_t *theirs = th_game_forecast(t->game, 2, 40);
        json_auto_t *view = th_game_own_view(t->game, 1);
        ck_assert(json_equal(own, json_object_get(preview, "forecast")));
        ck_assert(json_equal(before, theirs));
        json_array_clear(t->events);
        end_turn(t);
        assert_round_as_previewed(t, preview, json_array_size(json_object_get(view, "orders")));
    }
}
END_TEST

START_TEST(a_bot_mostly_beats_its_double_who_plays_at_random)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    int wins = 0;

    for (int seed = 0; seed < 50; seed++) {
        g_autofree char *settings = g_strdup_printf(
            "'seed': %d, 'bots': 1, 'mode': 'sequential', 'options': {'fighters': {'name': 'Ox'}}",
            seed);
        g_autoptr(table) t = table_new(settings, 1);
        while (!th_game_is_over(t->game)) {
            json_auto_t *offers = th_game_actions(t->game, 1, NULL, &t->error);
            const json_t *offer = json_array_get(
                offers, (size_t)g_rand_int_range(chance, 0, (int)json_array_size(offers)));
            ck_assert_int_eq(
                submit(t, (th_input){TH_INPUT_ACT, .seat = 1, .act.turn = th_game_turn(t->game),
                                     .act.action = json_object_get(offer, "action")}),
                TH_OK);
        }
        wins += json_integer_value(json_array_get(th_game_winners(t->game), 0)) == 2;
    }
    ck_assert_int_ge(wins, 40);
}
END_TEST

/* The actors of the events from an index on, as in a forecast. */
static void assert_goes(const table *t, size_t first, const json_t *forecast)
{
    size_t index;
    json_t *entry;

    json_array_foreach(forecast, index, entry) {
        if (th_get_text(entry, "actor"))
            ck_assert_str_eq(th_get_text(json_array_get(t->events, first++), "actor"),
                             th_get_text(entry, "actor"));
    }
}

static void take_any_actions(table *t, GRand *chance)
{
    int64_t turn = th_game_turn(t->game);

    for (int seat = 1; seat <= 3 && th_game_turn(t->game) == turn; seat++) {
        json_auto_t *action =
            th_game_is_turn_of(t->game, seat) ? pick_action(t, seat, chance) : NULL;
        if (action)
            submit(t,
                   (th_input){TH_INPUT_ACT, .seat = seat, .act.turn = turn, .act.action = action});
    }
    if (th_game_turn(t->game) == turn)
        end_turn(t);
}

START_TEST(while_everybody_only_guards_the_whole_forecast_comes_true)
{
    static const char *const orders[] = {"paced", "meter", "ranked"};
    static const char *const ties[] = {"added", "coin", "alternate"};
    g_autoptr(GRand) chance = g_rand_new_with_seed((guint32)_i);
    g_autofree char *settings =
        g_strdup_printf("'mode': '%s', 'scheduler': {'order': '%s', 'ties': '%s'}, 'options': "
                        "{'fighters': [{'name': 'Ann', 'hp': 9999}, {'name': 'Ben', 'hp': 9999, "
                        "'speed': 140}, {'name': 'Cat', 'hp': 9999, 'speed': %d}]}",
                        _i % 2 ? "sequential" : "simultaneous", orders[_i / 2 % 3], ties[_i / 6],
                        g_rand_int_range(chance, 60, 200));
    g_autoptr(table) t = table_new(settings, 3);

    for (int trial = 0; trial < 10; trial++) {
        for (int turns = g_rand_int_range(chance, 1, 8); turns > 0; turns--)
            take_any_actions(t, chance);
        /* An order may be left over for a fighter who has had no go. */
        for (int seat = 1; _i % 2 == 0 && seat <= 3; seat++)
            act(t, seat, "{'type': 'clear'}");

        json_auto_t *forecast = th_game_forecast(t->game, 1, 40);
        json_auto_t *saved = th_game_save(t->game);
        size_t first = json_array_size(t->events);
        reload(t, saved);
        while (json_array_size(t->events) < first + 40)
            end_turn(t);
        assert_goes(t, first, forecast);
    }
}
END_TEST

void add_arena_tests(TCase *tests)
{
    tcase_add_test(tests, a_guard_halves_damage_until_its_next_go);
    tcase_add_test(tests, fighters_are_dealt_round_and_numbered);
    tcase_add_test(tests, an_order_whose_target_has_gone_is_a_guard);
    tcase_add_test(tests, quick_goes_first_when_ranked_and_is_no_tell);
    tcase_add_test(tests, haste_and_slow_wear_off);
    tcase_add_loop_test(tests, while_everybody_only_guards_the_whole_forecast_comes_true, 0, 18);
    tcase_add_test(tests, uses_are_limited_and_clear_gives_them_back);
    tcase_add_loop_test(tests, a_preview_shows_the_order_that_the_action_brings, 0, 4);
    tcase_add_loop_test(tests, every_preview_comes_true_in_the_round, 0, 12);
    tcase_add_test(tests, a_bot_mostly_beats_its_double_who_plays_at_random);
}
