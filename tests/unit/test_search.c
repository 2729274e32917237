#include "searching.h"
#include "support.h"
#include <string.h>

/* Seat 1 wins by naming the hidden card, or else the roll to come. */
static const char guessing[] =
    "return { seats = 2, setup = function(s) s.card = game.options.card end, options = { card = 0 "
    "},"
    "actions = function() local t = {} for n = 1, 6 do t[n] = { label = n .. [[]], action = { n = "
    "n } } "
    "end return t end, may_finish = function() end,"
    "resample = function(s) if s.card > 0 then s.card = math.random(6) end end,"
    "act = function(s, _, a) game.over(a.n == (s.card > 0 and s.card or math.random(6)) and 1 or "
    "2) end }";

static json_t *choose(const th_offline *offline, int seat, int playouts, uint64_t seed)
{
    return search_action(offline, (th_search_request){NULL, seat, playouts, seed});
}

static int64_t guess(int card, const char *dice, uint64_t seed)
{
    g_autoptr(th_config) config = search_config(json_pack(
        "{ss s{ss} s{si}}", "ruleset", "t", "script", "t", guessing, "options", "card", card));
    g_autoptr(th_offline) offline = search_game(config, dice);
    json_auto_t *action = choose(offline, 1, 100, seed);

    return th_get_integer(action, "n");
}

START_TEST(a_choice_depends_on_no_hidden_card_and_no_coming_roll)
{
    int64_t seen = 0;

    for (uint64_t seed = 0; seed < 6; seed++) {
        for (int other = 2; other <= 6; other++) {
            ck_assert_int_eq(guess(other, "1", seed), guess(1, "1", seed));
            ck_assert_int_eq(guess(0, (char[]){(char)('0' + other), 0}, seed), guess(0, "1", seed));
        }
        seen |= 1 << guess(1, "1", seed);
    }
    ck_assert_msg(seen & (seen - 1), "every search has chosen alike");
}
END_TEST

START_TEST(at_hearts_it_depends_on_no_other_hand)
{
    g_autoptr(th_config) config = search_config(parse("{'ruleset': 'hearts.lua', 'seats': 4}"));
    g_autoptr(th_offline) offline = search_game(config, "1");
    json_auto_t *saved = th_game_save(th_offline_game(offline));
    json_t *hands = json_object_get(
        json_array_get(json_object_get(json_object_get(saved, "state"), "tables"), 0), "hands");
    json_auto_t *first = choose(offline, 1, 30, 1);
    th_error error;

    for (int turned = 0; turned < 2; turned++) {
        json_array_append(hands, json_array_get(hands, 1));
        json_array_remove(hands, 1);
        ck_assert(th_offline_restore(offline, saved, &error));
        json_auto_t *again = choose(offline, 1, 30, 1);
        ck_assert(json_equal(first, again));
    }
}
END_TEST

/* For the seat that is to move: 1 if it can force a win, 0 a draw, and -1 neither. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than the board has squares
static int minimax(int *board, int seat)
{
    static const char lines[][4] = {"012", "345", "678", "036", "147", "258", "048", "246"};
    int best = -2;

    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        if (board[lines[i][0] - '0'] & board[lines[i][1] - '0'] & board[lines[i][2] - '0'])
            return -1;
    }
    for (int square = 0; square < 9 && best < 1; square++) {
        if (board[square])
            continue;
        board[square] = seat;
        int value = -minimax(board, 3 - seat);
        best = MAX(best, value);
        board[square] = 0;
    }
    return best == -2 ? 0 : best;
}

static void mark(th_offline *offline, int *board, int seat, int square)
{
    json_auto_t *action = json_pack("{si si}", "row", square / 3 + 1, "column", square % 3 + 1);
    th_error error;

    board[square] = seat;
    ck_assert(th_offline_apply(
        offline, (th_input){TH_INPUT_ACT, .seat = seat, .act.action = action}, &error));
}

START_TEST(at_tictactoe_it_gives_nothing_away_that_minimax_would_keep)
{
    g_autoptr(th_config) config = search_config(parse("{'ruleset': 'tictactoe.lua'}"));
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);

    for (int opening = 0; opening < 9; opening++) {
        g_autoptr(th_offline) offline = search_game(config, "1");
        int board[9] = {0};
        for (int square = opening;
             mark(offline, board, 1, square), !th_game_is_over(th_offline_game(offline));) {
            int value = minimax(board, 2);
            json_auto_t *action = choose(offline, 2, 1000, (uint64_t)opening);
            mark(offline, board, 2,
                 (int)(3 * th_get_integer(action, "row") + th_get_integer(action, "column")) - 4);
            ck_assert_int_eq(-minimax(board, 1), value);
            if (th_game_is_over(th_offline_game(offline)))
                break;
            while (board[square])
                square = g_rand_int_range(chance, 0, 9);
        }
    }
}
END_TEST

static int64_t tick(void *now_us)
{
    return ++*(int64_t *)now_us;
}

START_TEST(pauses_do_not_change_what_a_search_finds)
{
    g_autoptr(th_config) config =
        search_config(json_pack("{ss}", "ruleset", (const char *[]){"connect4", "chess"}[_i]));
    g_autoptr(th_offline) offline = search_game(config, "1");
    g_autoptr(th_game) copy = th_game_copy(th_offline_game(offline), 0);
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);

    for (uint64_t seed = 0; seed < 10; seed++) {
        th_searcher *searcher = th_searcher_new(&(th_search_request){copy, 1, 30, seed});
        json_auto_t *at_once = choose(offline, 1, 30, seed);
        int64_t now_us = 0;
        int pauses = 0;
        while (!th_searcher_run(searcher, (th_search_clock){tick, &now_us},
                                now_us + g_rand_int_range(chance, 0, 9)))
            pauses++;

        g_auto(th_search_result) found = th_searcher_result(searcher);
        th_searcher_free(searcher);
        ck_assert_int_gt(pauses, 30);
        ck_assert(json_equal(found.action, at_once));
    }
}
END_TEST

/* The bot's go is over after so many actions, or with 0 never. */
static int64_t count_bot_actions(const char *mode, int needed)
{
    g_autofree char *script = g_strdup_printf(
        "return { mode = '%s', perfect_information = true, setup = function(s) s.n = 0 end,"
        "actions = function() return { { label = 'a', action = { a = 1 } } } end,"
        "may_finish = function(_, seat) return seat == 1 end, evaluate = function() return 0 end,"
        "act = function(s, seat) s.n = s.n + 1; if s.n == %d then game.finish(seat) end end,"
        "common_view = function(s) return { n = s.n } end }",
        mode, needed);
    g_autoptr(th_config) config =
        search_config(json_pack("{ss s{ss} si si s{ss si}}", "ruleset", "t", "script", "t", script,
                                "seats", 1, "bots", 1, "bot", "type", "search", "playouts", 2));
    g_autoptr(th_offline) offline = search_game(config, "1");
    th_error error;

    if (g_str_equal(mode, "sequential"))
        ck_assert(th_offline_apply(
            offline, (th_input){TH_INPUT_FINISH, .seat = 1, .finish.on = true}, &error));

    json_auto_t *view = th_game_common_view(th_offline_game(offline));
    return th_get_integer(view, "n");
}

START_TEST(a_bot_that_can_never_finish_acts_once_and_a_long_go_is_played_out)
{
    ck_assert_int_eq(count_bot_actions("sequential", 0), 1);
    ck_assert_int_eq(count_bot_actions("simultaneous", 0), 1);
    ck_assert_int_eq(count_bot_actions("sequential", 30), 30);
    ck_assert_int_eq(count_bot_actions("simultaneous", 30), 30);
}
END_TEST

/* Each ends in an action that offers 1, 2 and 3; the best is 2. */
#define CHOICE                                                                                     \
    "local rules = { seats = 2, perfect_information = true, may_finish = function() end } "        \
    "function rules.actions() local t = {} for n = 1, 3 do "                                       \
    "t[n] = { label = 'n', action = { n = n } } end return t end "

static int64_t choose_number(const char *script, uint64_t seed)
{
    g_autoptr(th_config) config = search_config_of(script);
    g_autoptr(th_offline) offline = search_game(config, "1");
    json_auto_t *action = choose(offline, 1, 200, seed);

    return th_get_integer(action, "n");
}

START_TEST(a_constant_that_goes_into_the_state_is_copied_as_in_a_game)
{
    static const char script[] = CHOICE
        "local START = { count = 0 } "
        "function rules.act(s, seat, a) "
        "  if seat == 1 then s.one, s.other, s.n = START, START, a.n return game.finish(1) end "
        "  s.one.count = s.one.count + 1 "
        "  game.over((s.one.count == 1 and s.other.count == 0) == (s.n == 2) and 1 or 2) "
        "end return rules";

    for (uint64_t seed = 0; seed < 5; seed++)
        ck_assert_int_eq(choose_number(script, seed), 2);
}
END_TEST

/* The last does no harm in a search, so only one that is checked notices it. */
START_TEST(a_search_ends_where_the_rules_do_not)
{
    static const char *const flaws[][2] = {{"while true do end", "budget of 100000 steps"},
                                           {"leak = 1", "outside the state table"},
                                           {"s.f = print", "cannot be saved"}};
    g_autofree char *script = g_strdup_printf(
        CHOICE "function rules.act(s, seat) %s game.finish(seat) end return rules", flaws[_i][0]);
    g_autoptr(th_config) config = search_config(json_pack(
        "{ss s{ss} s{si}}", "ruleset", "t", "script", "t", script, "budget", "steps", 100000));
    g_autoptr(th_offline) offline = search_game(config, "1");
    g_autoptr(th_game) copy = th_game_copy(th_offline_game(offline), 0);
    g_auto(th_search_result) found =
        th_search(&(th_search_request){copy, 1, 10, 1, .is_checked = _i == 2});

    ck_assert(!found.is_found);
    ck_assert_msg(strstr(found.failure, flaws[_i][1]), "%s", found.failure);
}
END_TEST

START_TEST(a_playout_by_the_rules_own_bot_is_the_same_with_checks_and_without)
{
    g_autoptr(th_config) config =
        search_config(parse("{'ruleset': '%s', 'seats': 4}", _i ? "spades" : "hearts"));
    g_autoptr(th_offline) offline = search_game(config, "1");
    json_t *states[2];

    for (int is_checked = 0; is_checked < 2; is_checked++) {
        g_autoptr(th_game) copy = th_game_copy(th_offline_game(offline), 7);
        th_copy_begin_search(copy, is_checked);
        for (int turn = 0; turn < 60; turn++)
            th_copy_play_turn(copy, th_copy_advance(copy, 0), (th_picker){0});
        ck_assert_pstr_eq(th_game_failure(copy), NULL);
        ck_assert_int_ge(th_game_turn(copy), 50);
        states[is_checked] = th_copy_state(copy);
    }
    ck_assert(json_equal(states[0], states[1]));
    json_decref(states[0]);
    json_decref(states[1]);
}
END_TEST

START_TEST(a_search_names_what_is_wrong_with_the_rules_own_bot)
{
    static const char *const flaws[][2] = {{"{ n = 9 }", "the action {\"n\":9}, which is refused"},
                                           {"9", "in the rules' choose"}};
    g_autofree char *script = g_strdup_printf(
        CHOICE "function rules.choose() return %s end "
               "function rules.act(s, seat, a) if a.n == 9 then game.refuse('No.') end "
               "  game.finish(seat) end return rules",
        flaws[_i][0]);
    g_autoptr(th_config) config = search_config_of(script);
    g_autoptr(th_offline) offline = search_game(config, "1");
    g_autoptr(th_game) copy = th_game_copy(th_offline_game(offline), 0);
    g_auto(th_search_result) found = th_search(&(th_search_request){copy, 1, 10, 1});

    ck_assert(!found.is_found);
    ck_assert_msg(strstr(found.failure, flaws[_i][1]), "%s", found.failure);
}
END_TEST

START_TEST(a_seat_gives_up_its_own_points_for_more_of_its_partners)
{
    static const char script[] = CHOICE
        "rules.seats, rules.teams = 4, { { 1, 3 }, { 2, 4 } } "
        "function rules.setup(s) s.points = { 0, 0, 0, 0 } end "
        "function rules.act(s, seat, a) game.finish(seat) "
        "  if game.turn() == 1 then s.points[a.n == 2 and 3 or 1] = a.n == 2 and 10 or a.n end end "
        "function rules.evaluate(s, seat) return s.points[seat] end "
        "rules.resample = %s return rules";
    g_autofree char *text = g_strdup_printf(script, _i ? "function() end" : "nil");

    for (uint64_t seed = 0; seed < 5; seed++)
        ck_assert_int_eq(choose_number(text, seed), 2);
}
END_TEST

/* 1 and 3 win one time in six, and lose otherwise. */
START_TEST(a_gamble_is_judged_by_its_odds_and_not_by_one_roll)
{
    static const char script[] =
        CHOICE "function rules.act(s, seat, a) game.finish(seat) "
               "  if a.n ~= 2 then game.over(math.random(6) == 1 and seat or 3 - seat) end end "
               "function rules.evaluate() return 0 end return rules";

    for (uint64_t seed = 0; seed < 30; seed++)
        ck_assert_int_eq(choose_number(script, seed), 2);
}
END_TEST

START_TEST(a_heavy_offer_is_tried_first)
{
    static const char script[] =
        "return { seats = 2, perfect_information = true, may_finish = function() end, "
        "actions = function() local t = {} for n = 1, 100 do "
        "  t[n] = { label = 'n', action = { n = n }, weight = n == 77 and 50 or nil } end return t "
        "end, "
        "act = function(_, seat) game.finish(seat) if game.turn() == 3 then game.over() end end }";
    g_autoptr(th_config) config = search_config_of(script);
    g_autoptr(th_offline) offline = search_game(config, "1");

    for (uint64_t seed = 0; seed < 5; seed++) {
        json_auto_t *action = choose(offline, 1, 1, seed);
        ck_assert_int_eq(th_get_integer(action, "n"), 77);
    }
}
END_TEST

void add_search_tests(TCase *tests)
{
    tcase_add_test(tests, a_constant_that_goes_into_the_state_is_copied_as_in_a_game);
    tcase_add_loop_test(tests, a_search_ends_where_the_rules_do_not, 0, 3);
    tcase_add_loop_test(tests, a_playout_by_the_rules_own_bot_is_the_same_with_checks_and_without,
                        0, 2);
    tcase_add_loop_test(tests, a_search_names_what_is_wrong_with_the_rules_own_bot, 0, 2);
    tcase_add_loop_test(tests, a_seat_gives_up_its_own_points_for_more_of_its_partners, 0, 2);
    tcase_add_test(tests, a_gamble_is_judged_by_its_odds_and_not_by_one_roll);
    tcase_add_test(tests, a_heavy_offer_is_tried_first);
    tcase_add_loop_test(tests, pauses_do_not_change_what_a_search_finds, 0, 2);
    tcase_add_test(tests, a_bot_that_can_never_finish_acts_once_and_a_long_go_is_played_out);
    tcase_add_test(tests, a_choice_depends_on_no_hidden_card_and_no_coming_roll);
    tcase_add_test(tests, at_hearts_it_depends_on_no_other_hand);
    tcase_add_test(tests, at_tictactoe_it_gives_nothing_away_that_minimax_would_keep);
}
