#include "contest/score.h"
#include "searching.h"
#include "support.h"

static void take_action(th_offline *offline, json_t *action)
{
    th_error error;

    ck_assert(
        th_offline_apply(offline,
                         (th_input){TH_INPUT_ACT, .seat = th_game_active(th_offline_game(offline)),
                                    .act.action = action},
                         &error));
    json_decref(action);
}

/* Both by the tree search and by alpha-beta. */
START_TEST(in_a_small_game_it_keeps_the_value_that_minimax_gives)
{
    g_autofree char *path =
        g_build_filename(g_getenv("TURNHOST_SOURCE"), "tests/games/maze.lua", NULL);
    int choices = 0;

    for (int number = 1; number <= 60; number++) {
        g_autoptr(th_config) config = search_config(json_pack(
            "{ss s{si sb}}", "ruleset", path, "options", "number", number, "evaluates", _i));
        g_autoptr(th_offline) offline = search_game(config, "1");
        for (int seat; (seat = th_game_active(th_offline_game(offline)));) {
            json_auto_t *view = th_offline_view(th_offline_game(offline), seat);
            const json_t *values = json_object_get(view, "values");
            json_t *action =
                search_action(offline, (th_search_request){NULL, seat, 2000, (uint64_t)number});
            json_int_t chosen = json_integer_value(
                json_array_get(values, (size_t)th_get_integer(action, "step") - 1));
            for (size_t i = 0; i < json_array_size(values); i++) {
                ck_assert_int_ge(chosen, json_integer_value(json_array_get(values, i)));
                choices += chosen > json_integer_value(json_array_get(values, i));
            }
            take_action(offline, action);
        }
    }
    ck_assert_int_gt(choices, 50);
}
END_TEST

static char *chess_move(const char *fen, int level, uint64_t seed)
{
    g_autoptr(th_config) config =
        search_config(json_pack("{ss ss}", "ruleset", "chess", "setup", fen));
    g_autoptr(th_offline) offline = search_game(config, "1");
    json_auto_t *action = search_action(offline, (th_search_request){NULL, 1, .seed = seed, level});

    return g_strconcat(th_get_text(action, "from"), th_get_text(action, "to"), NULL);
}

START_TEST(level_1_takes_a_defended_pawn_with_its_queen_and_level_2_sees_the_answer)
{
    static const char fen[] = "6k1/5ppp/2p5/3p4/8/8/5PPP/3Q2K1 w";

    for (uint64_t seed = 0; seed < 5; seed++) {
        g_autofree char *greedy = chess_move(fen, 1, seed);
        g_autofree char *careful = chess_move(fen, 2, seed);
        ck_assert_str_eq(greedy, "d1d5");
        ck_assert_str_ne(careful, "d1d5");
    }
}
END_TEST

/* Action n looks good only after exactly n actions. */
START_TEST(a_low_level_looks_as_many_actions_ahead_as_its_number)
{
    g_autoptr(th_config) config = search_config_of(
        "return { seats = 2, perfect_information = true, may_finish = function() end,"
        "setup = function(s) s.count = 0 end,"
        "actions = function(s) local t = {} for n = 1, s.first and 2 or 5 do"
        "  t[n] = { label = n .. [[]], action = { n = n } } end return t end,"
        "act = function(s, seat, a) s.first = s.first or a.n s.count = s.count + 1"
        "  game.finish(seat) end,"
        "evaluate = function(s, seat) return seat == 1 and s.first == s.count and 1 or 0 end }");
    g_autoptr(th_offline) offline = search_game(config, "1");
    json_auto_t *action = search_action(offline, (th_search_request){NULL, 1, .level = _i});

    ck_assert_int_eq(th_get_integer(action, "n"), _i);
}
END_TEST

START_TEST(it_gives_up_its_queen_only_where_that_mates)
{
    g_autofree char *move = chess_move("r1r3k1/5ppp/8/8/8/8/4QPPP/4R1K1 w", 4, 1);
    g_autofree char *smothering = chess_move("5r1k/6pp/7N/3Q4/8/8/6PP/6K1 w", 4, 1);

    ck_assert_str_ne(move, "e2e8");
    ck_assert_str_eq(smothering, "d5g8");
}
END_TEST

START_TEST(the_lowest_level_takes_a_win)
{
    g_autoptr(th_config) config = search_config(parse("{'ruleset': 'connect4'}"));
    g_autoptr(th_offline) offline = search_game(config, "1");

    for (int move = 0; move < 6; move++)
        take_action(offline, json_pack("{si}", "column", move % 2 ? 4 : 7));
    for (uint64_t seed = 0; seed < 10; seed++) {
        json_auto_t *action = search_action(offline, (th_search_request){NULL, 1, 1, seed, 1});
        ck_assert_int_eq(th_get_integer(action, "column"), 7);
    }
}
END_TEST

/* Each has a bit for the squares of X, and above those for O's. */
START_TEST(positions_have_the_same_hash_only_if_they_are_the_same)
{
    g_autoptr(th_config) config = search_config(parse("{'ruleset': 'tictactoe'}"));
    g_autoptr(th_offline) offline = search_game(config, "1");
    g_autoptr(th_game) root = th_game_copy(th_offline_game(offline), 0);
    g_autoptr(th_game) copy = th_game_copy(root, 0);
    g_autoptr(GHashTable) boards = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

    th_copy_begin_search(copy, _i);
    for (int line = 0; line < 9 * 9 * 9; line++) {
        int board = 0;
        th_copy_assign(copy, root);
        for (int rest = line, seat = 1, moves = 0;
             moves < 3 && !((board | board >> 9) >> rest % 9 & 1); moves++, rest /= 9) {
            json_auto_t *action =
                json_pack("{si si}", "row", rest % 9 / 3 + 1, "column", rest % 3 + 1);
            ck_assert(th_copy_move(copy, seat, action));
            board |= 1 << (rest % 9 + 9 * (seat - 1));
            seat = th_copy_advance(copy, seat);
        }
        g_hash_table_insert(boards, g_memdup2(&(uint64_t){th_copy_hash(copy)}, sizeof(uint64_t)),
                            NULL);
        g_hash_table_add(seen, GINT_TO_POINTER(board));
        ck_assert_int_eq(g_hash_table_size(boards), g_hash_table_size(seen));
    }
    ck_assert_int_eq(g_hash_table_size(seen), 9 + 9 * 8 + 9 * 8 * 7 / 2);
}
END_TEST

static json_t *play_turns(th_game *copy, uint64_t seed, int turns)
{
    th_copy_reseed(copy, seed);
    for (int seat; turns-- > 0 && (seat = th_copy_advance(copy, 0));)
        th_copy_play_turn(copy, seat, (th_picker){0});
    ck_assert_ptr_null(th_game_failure(copy));
    return json_pack("[o o I i O?]", th_offline_view(copy, 1), th_offline_view(copy, 2),
                     (json_int_t)th_game_turn(copy), th_actor_up(copy), th_game_winners(copy));
}

START_TEST(a_copy_that_is_put_back_plays_on_as_a_new_one)
{
    static const char *const entries[] = {"{'ruleset': 'arena', 'mode': 'sequential', 'seats': 3}",
                                          "{'ruleset': 'arena', 'seats': 3}",
                                          "{'ruleset': 'hearts'}",
                                          "{'ruleset': 'werewolf', 'seats': 6}"};
    g_autoptr(th_config) config = search_config(parse("%s", entries[_i]));
    g_autoptr(th_offline) offline = search_game(config, "1");
    g_autoptr(th_game) root = th_game_copy(th_offline_game(offline), 0);
    g_autoptr(th_game) copy = th_game_copy(root, 0);

    for (int round = 0; round < 12; round++) {
        g_autoptr(th_game) fresh = th_game_copy(root, 0);
        th_copy_assign(copy, root);

        json_auto_t *expected = play_turns(fresh, (uint64_t)round, 5 * round);
        json_auto_t *got = play_turns(copy, (uint64_t)round, 5 * round);
        ck_assert(json_equal(got, expected));
    }
}
END_TEST

START_TEST(a_score_has_wilsons_interval_and_an_elo_difference)
{
    json_auto_t *some = th_score_describe(75, 100);
    json_auto_t *all = th_score_describe(10, 10);

    ck_assert_double_eq_tol(json_real_value(json_array_get(json_object_get(some, "interval"), 0)),
                            0.6570, 1e-4);
    ck_assert_double_eq_tol(json_real_value(json_array_get(json_object_get(some, "interval"), 1)),
                            0.8245, 1e-4);
    ck_assert_int_eq(th_get_integer(some, "elo"), 191);
    ck_assert(json_is_null(json_object_get(all, "elo")));
    ck_assert_double_eq_tol(json_real_value(json_array_get(json_object_get(all, "interval"), 0)),
                            0.7225, 1e-4);
}
END_TEST

void add_strength_tests(TCase *tests)
{
    tcase_add_loop_test(tests, in_a_small_game_it_keeps_the_value_that_minimax_gives, 0, 2);
    tcase_add_test(tests, level_1_takes_a_defended_pawn_with_its_queen_and_level_2_sees_the_answer);
    tcase_add_loop_test(tests, a_low_level_looks_as_many_actions_ahead_as_its_number, 1, 4);
    tcase_add_test(tests, it_gives_up_its_queen_only_where_that_mates);
    tcase_add_test(tests, the_lowest_level_takes_a_win);
    tcase_add_loop_test(tests, positions_have_the_same_hash_only_if_they_are_the_same, 0, 2);
    tcase_add_loop_test(tests, a_copy_that_is_put_back_plays_on_as_a_new_one, 0, 4);
    tcase_add_test(tests, a_score_has_wilsons_interval_and_an_elo_difference);
}
