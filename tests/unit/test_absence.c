/* Players who stall, vanish or give up, on a clock that the tests move. */
#include "base/json.h"
#include "rig.h"
#include "support.h"

#include <stdlib.h>

#define STURDY "'options': {'fighters': {'name': 'F', 'hp': 1000000}}, "
#define IN_TURN STURDY "'mode': 'sequential', "

static void set_online(table *t, int seat, bool on)
{
    submit(t, (th_input){TH_INPUT_PRESENCE, .seat = seat, .presence.on = on});
}

static table *all_online(const char *settings, int players)
{
    table *t = table_new(settings, players);

    for (int seat = 1; seat <= players; seat++)
        set_online(t, seat, true);
    return t;
}

static th_reason propose(table *t, int seat, const char *kind, int target)
{
    return submit(t, (th_input){TH_INPUT_PROPOSE, .seat = seat, .propose.kind = kind,
                                .propose.target = target});
}

static th_reason vote(table *t, int seat, bool yes)
{
    int64_t id = th_game_proposal_id(t->game, TH_PROPOSE_REMOVE);

    return submit(t, (th_input){TH_INPUT_VOTE, .seat = seat, .vote.proposal = id, .vote.yes = yes});
}

static bool has_flag(const table *t, int seat, unsigned flag)
{
    return th_game_roster(t->game)->seats[seat].flags & flag;
}

static void restart_from_a_save(table *t)
{
    json_auto_t *saved = th_game_save(t->game);

    reload(t, saved);
}

static json_t *ranks_of(const table *t)
{
    json_auto_t *result = th_game_result(t->game, TH_MAX_SEATS);
    json_t *ranks = json_array();

    for (size_t i = 0; i < json_array_size(json_object_get(result, "seats")); i++)
        json_array_append(
            ranks, json_object_get(json_array_get(json_object_get(result, "seats"), i), "rank"));
    return ranks;
}

START_TEST(one_who_stalls_for_three_days_is_removed_by_all_the_others)
{
    g_autoptr(table) t = all_online(IN_TURN "'seats': 3", 3);

    wait_ms(t, 3 * TH_DAY_MS - 1);
    ck_assert_int_eq(propose(t, 2, "remove", 1), TH_CONFLICT);
    wait_ms(t, 1);
    ck_assert_int_eq(propose(t, 2, "remove", 3), TH_CONFLICT);
    ck_assert_int_eq(propose(t, 2, "remove", 1), TH_OK);
    restart_from_a_save(t);
    ck_assert_int_eq(vote(t, 1, false), TH_FORBIDDEN);
    ck_assert_int_eq(th_game_active(t->game), 1);
    vote(t, 3, true);
    ck_assert(has_flag(t, 1, TH_SEAT_LAPSED));
    ck_assert_int_eq(th_game_active(t->game), 2);
}
END_TEST

START_TEST(a_removal_is_void_once_its_seat_finishes)
{
    g_autoptr(table) t = all_online(IN_TURN "'seats': 3", 3);

    wait_ms(t, 3 * TH_DAY_MS);
    propose(t, 2, "remove", 1);
    finish(t, 1);
    ck_assert_int_eq(vote(t, 3, true), TH_NOT_FOUND);
}
END_TEST

START_TEST(a_pause_a_deadline_and_time_before_a_join_do_not_count_towards_removal)
{
    g_autoptr(table) timed = all_online(IN_TURN "'timer': {'max_length': '1w'}", 2);
    g_autoptr(table) t =
        all_online(STURDY "'seats': 3, 'start': 'now', 'timer': {'min_players': 3}", 2);

    wait_ms(timed, 4 * TH_DAY_MS);
    ck_assert_int_eq(propose(timed, 2, "remove", 1), TH_CONFLICT);
    submit(t, (th_input){TH_INPUT_PAUSE, .pause.on = true});
    wait_ms(t, 4 * TH_DAY_MS);
    submit(t, (th_input){.type = TH_INPUT_PAUSE});
    ck_assert_int_eq(propose(t, 2, "remove", 1), TH_CONFLICT);
    wait_ms(t, 4 * TH_DAY_MS);
    join(t, 3);
    ck_assert_int_eq(propose(t, 2, "remove", 1), TH_CONFLICT);
    assert_has(t->error.message, "waiting for you too");
    finish(t, 2);
    ck_assert_int_eq(propose(t, 2, "remove", 3), TH_CONFLICT);
    ck_assert_int_eq(propose(t, 2, "remove", 1), TH_OK);
}
END_TEST

START_TEST(two_who_are_late_do_not_shield_each_other_online_or_not)
{
    g_autoptr(table) t = all_online(STURDY "'seats': 3, 'on_lapse': 'resign'", 3);

    set_online(t, 2, _i);
    set_online(t, 3, _i);
    finish(t, 1);
    wait_ms(t, 3 * TH_DAY_MS);
    propose(t, 1, "remove", 2);
    propose(t, 1, "remove", 3);
    assert_json(ranks_of(t), "[1, 3, 2]");
}
END_TEST

/* Seat 2 is offline throughout, and seat 1 takes a random time over each of its turns. */
START_TEST(absence_that_loses_the_game_is_the_sum_of_the_time_awaited)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed((guint32)_i);
    g_autoptr(table) t = all_online(
        IN_TURN "'away_after': '25m', 'on_away': 'resign', 'timer': {'max_length': '10m'}", 2);
    int64_t awaited_ms = 0;

    set_online(t, 2, false);
    while (!th_game_is_over(t->game)) {
        int64_t step_ms = TH_MINUTE_MS;
        bool is_awaited = th_game_active(t->game) == 2;
        ck_assert_int_lt(awaited_ms, 25 * TH_MINUTE_MS);
        wait_ms(t, step_ms);
        awaited_ms += is_awaited ? step_ms : 0;
        if (th_game_active(t->game) == 1 && g_rand_int_range(chance, 0, 6) == 0)
            finish(t, 1);
        restart_from_a_save(t);
    }
    ck_assert_int_eq(awaited_ms, 25 * TH_MINUTE_MS);
    assert_json(ranks_of(t), "[1, 2]");
}
END_TEST

START_TEST(playing_on_does_not_hurry_a_calendar_or_a_basic_timer)
{
    static const char *const timers[] = {"'type': 'calendar'",
                                         "'type': 'calendar', 'end_early': true",
                                         "'type': 'basic', 'length': '1d'", "'max_length': '1d'"};
    g_autofree char *settings =
        g_strdup_printf(STURDY "'seats': 1, 'bots': 1, 'timer': {%s}", timers[_i]);
    g_autoptr(table) t = all_online(settings, 1);

    submit(t, (th_input){TH_INPUT_AUTOPILOT, .seat = 1, .autopilot.on = true});
    wait_ms(t, 10 * TH_SECOND_MS);
    ck_assert_int_eq(th_game_turn(t->game), _i < 3 ? 1 : 11);
}
END_TEST

START_TEST(a_seat_that_is_out_before_its_first_go_leaves_no_way_to_abort)
{
    g_autoptr(table) t = all_online(
        "'mode': 'sequential', 'seats': 3, 'abort_unplayed': true, 'options': {'fighters': "
        "[{'name': 'A', 'hp': 999, 'attack': 9}, {'name': 'B', 'hp': 999}, {'name': 'C', 'hp': "
        "1}]}",
        3);

    act(t, 1, "{'type': 'attack', 'target': 'C'}");
    finish(t, 2);
    submit(t, (th_input){TH_INPUT_RESIGN, .seat = 1});
    assert_json(ranks_of(t), "[3, 1, 2]");
}
END_TEST

START_TEST(an_abort_is_caused_by_who_resigns_unless_they_were_kept_waiting)
{
    g_autoptr(table) t = all_online(IN_TURN "'abort_unplayed': true", 2);

    wait_ms(t, 30 * TH_SECOND_MS - 1 + _i);
    submit(t, (th_input){TH_INPUT_RESIGN, .seat = 2});
    ck_assert(th_game_was_aborted(t->game));
    ck_assert_int_eq(has_flag(t, 1, TH_SEAT_DESERTED), _i);
    ck_assert_int_eq(has_flag(t, 2, TH_SEAT_DESERTED), !_i);
}
END_TEST

START_TEST(removing_one_who_has_never_moved_aborts_the_game_and_blames_them)
{
    g_autoptr(table) t = all_online(IN_TURN "'abort_unplayed': true", 2);

    wait_ms(t, 3 * TH_DAY_MS);
    ck_assert_int_eq(propose(t, 2, "remove", 1), TH_OK);
    ck_assert(th_game_was_aborted(t->game));
    ck_assert(has_flag(t, 1, TH_SEAT_DESERTED) && !has_flag(t, 2, TH_SEAT_DESERTED));
}
END_TEST

START_TEST(one_who_left_the_game_to_a_bot_shares_no_draw)
{
    g_autoptr(table) t =
        all_online(STURDY "'seats': 3, 'missed_turns': 1, 'timer': {'max_length': '1m'}", 3);

    finish(t, 1);
    finish(t, 2);
    wait_ms(t, TH_MINUTE_MS);
    if (_i)
        finish(t, 3);
    for (int seat = 1; seat <= 2 + _i; seat++)
        propose(t, seat, "draw", 0);

    g_autofree char *showings = th_game_showings(t->game);
    ck_assert_str_eq(showings, _i ? "111" : "112");
    assert_json(ranks_of(t), _i ? "[1, 1, 1]" : "[1, 1, 3]");
}
END_TEST

START_TEST(bots_that_outlive_the_last_player_get_no_rank)
{
    g_autoptr(table) t = all_online(STURDY "'seats': 1, 'bots': 2", 1);

    submit(t, (th_input){TH_INPUT_RESIGN, .seat = 1});
    assert_json(ranks_of(t), "[3, null, null]");
}
END_TEST

#define PRESET "'presets': [{'name': 'p', 'ruleset': 'arena', 'mode': 'sequential'}]"

static rig *two_accounts(void)
{
    rig *r = rig_new(PRESET ", 'limits': {'sign_in_time': 0}");

    r->address = "127.0.0.1";
    ck_assert(rig_start(r));
    json_decref(rig_call(r, 0, "auth.register", "'name': 'Ann', 'password': 'long enough'"));
    json_decref(rig_call(r, 1, "auth.register", "'name': 'Ben', 'password': 'long enough'"));
    return r;
}

static char *find_game(rig *r, int who, const char *status)
{
    g_autofree char *params = g_strdup_printf("'status': '%s'", status);
    json_auto_t *listing = rig_call(r, who, "game.list", params);

    return g_strdup(th_get_text(json_array_get(json_object_get(listing, "games"), 0), "game"));
}

/* Both seek, and Ann resigns at once. Returns how many seconds it took them to be paired. */
static int meet_and_abort(rig *r)
{
    g_autofree char *game = NULL;
    int seconds = 0;

    for (int who = 0; who < 2; who++)
        json_decref(rig_call(r, who, "match.seek", "'preset': 'p'"));
    for (rig_wait(r, 200); !(game = find_game(r, 0, "running")); rig_wait(r, TH_SECOND_MS))
        ck_assert_int_lt(++seconds, 100);

    g_autofree char *params = g_strdup_printf("'game': '%s'", game);
    json_decref(rig_call(r, 0, "game.resign", params));
    return seconds;
}

START_TEST(one_who_aborts_waits_twice_as_long_each_time_until_it_is_forgiven)
{
    g_autoptr(rig) r = two_accounts();

    ck_assert_int_eq(meet_and_abort(r), 0);
    for (int wait = 15; wait <= 60; wait *= 2)
        ck_assert_int_le(abs(meet_and_abort(r) - wait), 1);
    rig_wait(r, 2 * TH_DAY_MS);
    ck_assert_int_eq(meet_and_abort(r), 0);
    ck_assert_int_le(abs(meet_and_abort(r) - 15), 1);
}
END_TEST

START_TEST(a_finished_game_stays_while_any_of_its_players_exists)
{
    g_autoptr(rig) r = two_accounts();

    meet_and_abort(r);
    json_decref(rig_call(r, 0, "account.delete", "'password': 'long enough'"));
    rig_advance(r, 89 * TH_DAY_MS * 1000);
    json_decref(rig_call(r, 1, "auth.login", "'name': 'Ben', 'password': 'long enough'"));
    rig_advance(r, 2 * TH_DAY_MS * 1000);
    rig_wait(r, 2 * TH_HOUR_MS);

    g_autofree char *kept = find_game(r, 1, "over");
    ck_assert_ptr_nonnull(kept);
    json_decref(rig_call(r, 1, "account.delete", "'password': 'long enough'"));
    rig_wait(r, 2 * TH_HOUR_MS);
    json_decref(rig_call(r, 1, "auth.guest", "'name': 'Cat'"));
    ck_assert_ptr_null(find_game(r, 1, "over"));
}
END_TEST

START_TEST(a_guest_whose_token_has_expired_leaves_a_waiting_game)
{
    g_autoptr(rig) r = rig_new("'games': [{'name': 'g', 'ruleset': 'arena'}], 'limits': "
                               "{'sign_in_time': 0}, 'accounts': {'token_lifetime': '1h'}");

    r->address = "127.0.0.1";
    ck_assert(rig_start(r));
    json_decref(rig_call(r, 0, "auth.guest", "'name': 'Ann'"));
    json_decref(rig_call(r, 0, "game.join", "'game': 'g'"));
    rig_wait(r, 3 * TH_HOUR_MS);
    json_decref(rig_call(r, 1, "auth.guest", "'name': 'Ben'"));

    json_auto_t *state = rig_call(r, 1, "game.join", "'game': 'g'");
    ck_assert_int_eq(th_get_integer(state, "seat"), 1);
}
END_TEST

void add_absence_tests(TCase *tests)
{
    tcase_add_test(tests, one_who_stalls_for_three_days_is_removed_by_all_the_others);
    tcase_add_test(tests, a_removal_is_void_once_its_seat_finishes);
    tcase_add_test(tests, a_pause_a_deadline_and_time_before_a_join_do_not_count_towards_removal);
    tcase_add_loop_test(tests, two_who_are_late_do_not_shield_each_other_online_or_not, 0, 2);
    tcase_add_loop_test(tests, absence_that_loses_the_game_is_the_sum_of_the_time_awaited, 0, 3);
    tcase_add_loop_test(tests, playing_on_does_not_hurry_a_calendar_or_a_basic_timer, 0, 4);
    tcase_add_test(tests, a_seat_that_is_out_before_its_first_go_leaves_no_way_to_abort);
    tcase_add_loop_test(tests, an_abort_is_caused_by_who_resigns_unless_they_were_kept_waiting, 0,
                        2);
    tcase_add_loop_test(tests, one_who_left_the_game_to_a_bot_shares_no_draw, 0, 2);
    tcase_add_test(tests, removing_one_who_has_never_moved_aborts_the_game_and_blames_them);
    tcase_add_test(tests, bots_that_outlive_the_last_player_get_no_rank);
    tcase_add_test(tests, one_who_aborts_waits_twice_as_long_each_time_until_it_is_forgiven);
    tcase_add_test(tests, a_finished_game_stays_while_any_of_its_players_exists);
    tcase_add_test(tests, a_guest_whose_token_has_expired_leaves_a_waiting_game);
}
