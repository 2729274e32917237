/* The work that scripts are spared, none of which may change what a game does. */
#include "base/json.h"
#include "game/traits.h"
#include "protocol/views.h"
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

/* A running game of two. The script's strings are in [[ ]], since ' stands for " here. */
static table *with_rules(const char *members)
{
    g_autofree char *settings =
        g_strdup_printf("'ruleset': 't', 'script': {'t': 'return { %s }'}, 'seats': 2", members);

    return table_new(settings, 2);
}

/* Returns the text of seat 1's view, and checks it and any error against those of the tree. */
static char *write_view_of(const char *body)
{
    g_autofree char *rules = g_strdup_printf("view = function(state, seat) %s end", body);
    g_autoptr(table) t = with_rules(rules);
    json_auto_t *tree = th_game_own_view(t->game, 1);
    g_autofree char *tree_error = th_game_take_trace(t->game);
    g_autoptr(GString) expected = g_string_new(NULL);
    GString *text = g_string_new(NULL);

    th_json_append_members(expected, tree);
    th_game_write_view(t->game, 1, text);

    g_autofree char *error = th_game_take_trace(t->game);
    ck_assert_msg(g_string_equal(text, expected), "%s gives %.500s", body, text->str);
    ck_assert_pstr_eq(error, tree_error);
    return g_string_free(text, FALSE);
}

START_TEST(a_view_is_written_as_its_tree_would_be)
{
    static const char *const bodies[] = {
        "return nil",
        "return {}",
        "return { b = 1, a = { 1, 2.5, -0.0, 1e300, true, false, {} }, ab = [[é/]], A = seat }",
        "return { math.mininteger, n = math.maxinteger, m = { math.mininteger } }",
        "return { [string.char(34, 10)] = string.char(92, 1, 127), [ [[]] ] = [[]] }",
        "return { holes = { [1] = 1, [3] = 3, [-2] = { 0 } }, [ [[7]] ] = 0 }",
        "return { [1] = [[number]], [ [[1]] ] = [[text]], [true] = 1, [0.5] = 2 }",
        "local t = {} for i = 1, 40 do t[ [[k]] .. i] = { i } end return t",
        "return { options = game.options, state = state }",
        "local t = { 1 } for _ = 1, 31 do t = { t = t } end return t",
    };

    for (size_t i = 0; i < G_N_ELEMENTS(bodies); i++) {
        g_autofree char *text = write_view_of(bodies[i]);
        ck_assert_msg(!strstr(text, "error"), "%s", bodies[i]);
    }
}
END_TEST

START_TEST(a_view_that_cannot_be_sent_fails_as_its_tree_would)
{
    static const char *const bodies[] = {
        "return 5",
        "return { 1, 2 }",
        "return { a = 1, f = print }",
        "return { n = 0 / 0 }",
        "return { s = string.char(255) }",
        "return { [string.char(0)] = 1 }",
        "return { [{}] = 1 }",
        "local t = { 1 } for _ = 1, 32 do t = { t = t } end return t",
        "local t = { 1 } for _ = 1, 30 do t = { a = t, b = t } end return t",
    };

    for (size_t i = 0; i < G_N_ELEMENTS(bodies); i++) {
        g_autofree char *text = write_view_of(bodies[i]);
        ck_assert_msg(g_str_has_prefix(text, "\"error\":"), "%s", bodies[i]);
    }
}
END_TEST

START_TEST(an_action_is_allowed_only_as_the_menu_has_it)
{
    static const struct {
        const char *offered, *sent;
        bool is_allowed;
    } cases[] = {
        {"{ a = 1, b = [[x]], c = false }", "{'c': false, 'a': 1, 'b': 'x'}", true},
        {"{ a = 1 }", "{'a': 2}", false},
        {"{ a = 1 }", "{'a': 1, 'b': 1}", false},
        {"{ a = 1, b = 1 }", "{'a': 1}", false},
        {"{ a = 1 }", "{'a': 1.0}", false},
        {"{ a = 1.0 }", "{'a': 1}", true},
        {"{ a = 1 }", "{'a': '1'}", false},
        {"{ a = [[1]] }", "{'a': 1}", false},
        {"{ a = false }", "{'a': null}", false},
        {"{ a = { 1, 2 } }", "{'a': [1, 2]}", true},
        {"{ a = { 1, 2 } }", "{'a': [2, 1]}", false},
        {"{ a = { 1, 2 } }", "{'a': [1, 2, 3]}", false},
        {"{ a = { 1, 2 } }", "{'a': {'1': 1, '2': 2}}", false},
        {"{ a = {} }", "{'a': []}", true},
        {"{ a = {} }", "{'a': {}}", false},
        {"{ a = {} }", "{'a': 0}", false},
        {"{ a = { [2] = 1 } }", "{'a': {'2': 1}}", true},
        {"{ a = { [2] = 1 } }", "{'a': [null, 1]}", false},
        {"{ a = 1 }, complete = false", "{'a': 1}", false},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *rules = g_strdup_printf(
            "act = function() end, actions = function() return { { label = [[other]], action = { z "
            "= 0 } }, { label = [[it]], action = %s } } end",
            cases[i].offered);
        g_autoptr(table) t = with_rules(rules);
        ck_assert_msg(act(t, 1, cases[i].sent) == (cases[i].is_allowed ? TH_OK : TH_ILLEGAL_ACTION),
                      "%s for %s", cases[i].sent, cases[i].offered);
    }
}
END_TEST

START_TEST(an_event_has_one_spelling)
{
    static const char *const expected[] = {
        "{\"a\":[1,0.1,\"é\\n\"],\"b\":{\"2\":true},\"type\":\"t\",\"seq\":100000,\"turn\":1}",
        "{\"turn\":1,\"type\":\"t\",\"seq\":200000}",
        "{\"seq\":300000,\"type\":\"t\",\"turn\":1}",
    };
    g_autoptr(table) t = with_rules(
        "act = function() game.emit { type = [[t]], b = { [2] = true }, a = { 1, 0.1, [[é]] .. "
        "string.char(10) } } game.emit { type = [[t]], turn = 9 } game.emit { type = [[t]], seq = "
        "9 } end");
    json_auto_t *action = json_object();
    g_auto(th_outcome) outcome = {0};
    th_input input = {TH_INPUT_ACT, .at = t->now, .seat = 1, .act = {1, action}};

    ck_assert(th_game_apply(t->game, &input, &outcome, &t->error));
    ck_assert_uint_eq(outcome.events->len, G_N_ELEMENTS(expected));
    for (guint i = 0; i < outcome.events->len; i++)
        ck_assert_str_eq(g_array_index(outcome.events, th_event, i).json, expected[i]);
}
END_TEST

START_TEST(an_own_view_that_shares_a_key_stands_in_for_the_common_one)
{
    g_autoptr(table) t = with_rules("common_view = function() return { a = 0, b = 0 } end, view = "
                                    "function(_, seat) return seat "
                                    "== 1 and { b = 1 } or { c = 2 } end");
    g_auto(th_views) views = {t->game};

    th_views_draw(&views, 1);
    ck_assert_str_eq(views.common->str, "");
    ck_assert_str_eq(views.own->str, "\"b\":1,\"a\":0");
    th_views_draw(&views, 2);
    ck_assert_str_eq(views.own->str, "\"c\":2");
    ck_assert_str_eq(views.common->str, "\"a\":0,\"b\":0");
}
END_TEST

void add_script_tests(TCase *tests)
{
    tcase_add_test(tests, a_game_that_rests_between_its_moves_plays_as_one_that_does_not);
    tcase_add_test(tests, a_view_is_written_as_its_tree_would_be);
    tcase_add_test(tests, a_view_that_cannot_be_sent_fails_as_its_tree_would);
    tcase_add_test(tests, an_action_is_allowed_only_as_the_menu_has_it);
    tcase_add_test(tests, an_event_has_one_spelling);
    tcase_add_test(tests, an_own_view_that_shares_a_key_stands_in_for_the_common_one);
}
