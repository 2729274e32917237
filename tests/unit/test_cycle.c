/* The turn cycle and the ruleset interface, through a ruleset that does as it is told. */
#include "rules/catalog.h"
#include "support.h"

typedef struct {
    th_game *game;
    int unwanted, hidden;
} puppet;

static void *create(th_game *game, const json_t *options G_GNUC_UNUSED)
{
    return g_memdup2(&(puppet){game}, sizeof(puppet));
}

static bool obey(void *state, int seat, const json_t *action)
{
    puppet *p = state;

    th_seat_set_alive(p->game, (int)th_get_integer(action, "kill"), false);
    th_seat_set_alive(p->game, (int)th_get_integer(action, "revive"), true);
    th_seat_set_controlled(p->game, (int)th_get_integer(action, "possess"), true);
    th_actor_set_speed(p->game, (th_actor)th_get_integer(action, "stop"), 0);
    p->unwanted = (int)th_get_integer(action, "unwanted");
    p->hidden = (int)th_get_integer(action, "hide");
    th_emit(p->game, json_pack("{ss si}", "type", "did", "seat", seat));
    if (th_get_boolean(action, "spend"))
        th_seat_finish(p->game, seat);
    return true;
}

static bool offer(const void *state, int seat G_GNUC_UNUSED, const json_t *prefix)
{
    th_offer(((const puppet *)state)->game, json_pack("{sb}", "spend", prefix != NULL),
             prefix != NULL, "On");
    return true;
}

static bool awaits(const void *state, int seat)
{
    int unwanted = ((const puppet *)state)->unwanted;

    return unwanted >= 0 && seat != unwanted;
}

static bool sees(const void *state, int seat, th_actor actor)
{
    return actor != ((const puppet *)state)->hidden || seat == actor;
}

static bool may_finish(const void *state G_GNUC_UNUSED, int seat G_GNUC_UNUSED)
{
    return true;
}

static table *puppets(const char *settings, int players)
{
    static const th_ruleset rules = {.name = "puppet",
                                     .both_modes = true,
                                     .create = create,
                                     .destroy = g_free,
                                     .actions = offer,
                                     .act = obey,
                                     .awaits = awaits,
                                     .may_finish = may_finish,
                                     .sees = sees};
    static const th_ruleset *const rulesets[] = {&rules, NULL};
    static th_catalog catalog = {rulesets};

    catalog.timers = th_builtin_catalog.timers;
    return table_with(&catalog, settings, players);
}

START_TEST(seats_take_turns_and_the_dead_drop_out)
{
    g_autoptr(table) t = puppets("'mode': 'sequential'", 3);

    assert_order(th_game_forecast(t->game, 0, 5), "p1 p2 p3 | p1");
    ck_assert_int_eq(act(t, 2, "{}"), TH_NOT_YOUR_TURN);
    finish(t, 1);
    act(t, 2, "{'kill': 1, 'spend': true}");
    assert_order(th_game_forecast(t->game, 0, 5), "p3 | p2 p3 |");
    act(t, 3, "{'revive': 1, 'spend': true}");
    assert_order(th_game_forecast(t->game, 0, 4), "p2 p3 p1 |");
}
END_TEST

START_TEST(dying_in_ones_own_go_ends_the_turn_under_any_timer)
{
    g_autoptr(table) t =
        puppets(_i ? "'mode': 'sequential', 'timer': {'type': 'basic', 'length': 9}"
                   : "'mode': 'sequential'",
                3);

    act(t, 1, "{'kill': 1}");
    assert_told(t, "ended:all_finished@0");
    ck_assert_int_eq(th_game_active(t->game), 2);
}
END_TEST

START_TEST(a_spent_go_cannot_be_taken_back)
{
    g_autoptr(table) t =
        puppets("'mode': 'sequential', 'timer': {'type': 'basic', 'length': 1}", 2);

    act(t, 1, "{'spend': true}");
    ck_assert_int_eq(submit(t, (th_input){TH_INPUT_FINISH, .seat = 1, .finish.turn = 1}),
                     TH_NOT_YOUR_TURN);
    ck_assert_int_eq(act(t, 1, "{}"), TH_NOT_YOUR_TURN);
    wait_ms(t, 1000);
    ck_assert_int_eq(th_game_active(t->game), 2);
}
END_TEST

START_TEST(a_bot_with_no_chooser_follows_the_menu_and_plays_possessed_seats)
{
    g_autoptr(table) t = puppets("'mode': 'sequential', 'bots': 1", 2);

    act(t, 1, "{'possess': 2, 'spend': true}");
    ck_assert_int_eq(th_game_active(t->game), 1);
    assert_json(json_incref(json_array_get(t->events, 2)),
                "{'type': 'did', 'seat': 3, 'seq': 300000, 'turn': 1}");
}
END_TEST

START_TEST(with_nobody_awaited_a_turn_takes_one_second)
{
    g_autoptr(table) t = puppets(_i ? "'mode': 'sequential'" : "'mode': 'simultaneous'", 1);

    act(t, 1, "{'unwanted': -1, 'stop': 1, 'spend': true}");
    wait_ms(t, 2500);
    assert_told(t, "ended:all_finished@0 ended:all_finished@1000 ended:all_finished@2000");
    ck_assert_int_eq(th_game_round(t->game), 4);
}
END_TEST

START_TEST(only_the_wanted_are_awaited)
{
    g_autoptr(table) t = puppets("'bots': 0", 2);

    act(t, 1, "{'unwanted': 2, 'spend': true}");
    finish(t, 2);
    ck_assert_int_eq(finish(t, 2), TH_NOT_YOUR_TURN);
    finish(t, 1);
    ck_assert_int_eq(th_game_turn(t->game), 3);
}
END_TEST

START_TEST(a_hidden_actor_is_in_no_other_seats_forecast)
{
    g_autoptr(table) t = puppets("'bots': 0", 2);

    act(t, 1, "{'hide': 1}");
    assert_order(th_game_forecast(t->game, 1, 4), "p1 p2 | p1");
    assert_order(th_game_forecast(t->game, 2, 4), "p2 | p2 |");
}
END_TEST

START_TEST(a_retry_does_nothing_even_after_its_turn)
{
    g_autoptr(table) t = puppets("'mode': 'sequential'", 2);
    json_auto_t *action = parse("{'spend': true}");
    th_input move = {TH_INPUT_ACT, .seat = 1, .act.turn = 1, .act.action = action, .act.key = "k"};

    submit(t, move);
    finish(t, 2);
    ck_assert_int_eq(submit(t, move), TH_OK);
    ck_assert_uint_eq(json_array_size(t->events), 1);
    move.act.key = "other";
    ck_assert_int_eq(submit(t, move), TH_STALE_TURN);
    move = (th_input){TH_INPUT_ACT, .seat = 1, .act.turn = 3, .act.action = action, .act.key = "k"};
    submit(t, move);
    ck_assert_uint_eq(json_array_size(t->events), 2);
}
END_TEST

void add_cycle_tests(TCase *tests)
{
    tcase_add_test(tests, seats_take_turns_and_the_dead_drop_out);
    tcase_add_loop_test(tests, dying_in_ones_own_go_ends_the_turn_under_any_timer, 0, 2);
    tcase_add_test(tests, a_spent_go_cannot_be_taken_back);
    tcase_add_test(tests, a_bot_with_no_chooser_follows_the_menu_and_plays_possessed_seats);
    tcase_add_loop_test(tests, with_nobody_awaited_a_turn_takes_one_second, 0, 2);
    tcase_add_test(tests, only_the_wanted_are_awaited);
    tcase_add_test(tests, a_hidden_actor_is_in_no_other_seats_forecast);
    tcase_add_test(tests, a_retry_does_nothing_even_after_its_turn);
}
