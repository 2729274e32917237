/* The runtime and its clocks. */
#include "../support/disk.h"
#include "instance/journal.h"
#include "rig.h"

#define GAMES                                                                                      \
    "'games': [{'name': 'basic', 'ruleset': 'arena', 'start': 'now', 'timer': {'type': 'basic', "  \
    "'length': '1h'}}, "                                                                           \
    "{'name': 'slots', 'ruleset': 'arena', 'start': 'now', 'timer': {'type': 'calendar', "         \
    "'every': '1h'}}]"

static rig *start(void)
{
    rig *r = rig_new(GAMES);

    ck_assert(rig_start(r));
    return r;
}

static void assert_turns(rig *r, int basic, int slots)
{
    /* A listing loads no game, so it shows only what the alarms did by themselves. */
    json_auto_t *list = rig_call(r, 0, "admin.games", "");

    ck_assert_int_eq(th_get_integer(json_array_get(json_object_get(list, "games"), 0), "turn"),
                     basic);
    ck_assert_int_eq(th_get_integer(json_array_get(json_object_get(list, "games"), 1), "turn"),
                     slots);
}

static void step_wall(rig *r, int64_t ms)
{
    r->clocks.wall_us += ms * 1000;
    rig_wait(r, 0);
}

START_TEST(a_step_forward_brings_one_slot_and_no_elapsed_time)
{
    g_autoptr(rig) r = start();

    rig_wait(r, 10 * TH_MINUTE_MS);
    ck_assert_int_eq(rig_number(r, "admin.status", "", "loaded"), 0);
    step_wall(r, 5 * TH_HOUR_MS);
    assert_turns(r, 1, 2);
    rig_wait(r, 50 * TH_MINUTE_MS - 1);
    assert_turns(r, 1, 2);
    rig_wait(r, 1);
    assert_turns(r, 2, 3);
}
END_TEST

START_TEST(a_step_back_delays_the_slot_and_is_announced)
{
    g_autoptr(rig) r = start();

    json_decref(rig_call(r, 0, "auth.guest", "'name': 'ann'"));
    json_decref(rig_call(r, 0, "game.watch", "'game': 'basic'"));
    step_wall(r, -30 * TH_MINUTE_MS);
    assert_has(r->clients[0].heard->str,
               "\"deadline\":1799058600000,\"left\":3600000,\"reason\":\"clock\"");
    rig_wait(r, TH_HOUR_MS);
    assert_turns(r, 2, 1);
    rig_wait(r, 30 * TH_MINUTE_MS);
    assert_turns(r, 2, 2);
}
END_TEST

START_TEST(a_step_is_remembered_across_a_crash)
{
    g_autoptr(rig) r = start();

    rig_wait(r, 10 * TH_MINUTE_MS);
    step_wall(r, -TH_DAY_MS);
    rig_crash(r);
    r->clocks.monotonic_us = 0;
    ck_assert(rig_start(r));
    ck_assert_int_eq(rig_number(r, "admin.show", "'game': 'basic'", "left"), 50 * TH_MINUTE_MS);
}
END_TEST

START_TEST(days_of_downtime_end_in_one_eot_after_the_grace)
{
    g_autoptr(rig) r = start();

    rig_crash(r);
    r->clocks.wall_us += 3 * TH_DAY_MS * 1000;
    ck_assert(rig_start(r));
    rig_wait(r, 2 * TH_MINUTE_MS - 1);
    assert_turns(r, 1, 1);
    rig_wait(r, 30 * TH_MINUTE_MS);
    assert_turns(r, 2, 2);
}
END_TEST

#define BANK_MS TH_DAY_MS
#define GRACE_MS (2 * TH_MINUTE_MS)

static rig *start_bank(void)
{
    rig *r = rig_new("'games': {'name': 'g', 'ruleset': 'arena', 'seats': 1, 'bots': 1, "
                     "'away_after': 0, 'timer': {'type': 'bank', 'initial': '1d'}}");

    ck_assert(rig_start(r));
    json_decref(rig_call(r, 0, "auth.guest", "'name': 'ann'"));
    json_decref(rig_call(r, 0, "game.join", "'game': 'g'"));
    return r;
}

static int64_t bank_ms(rig *r)
{
    json_auto_t *state = rig_call(r, 1, "admin.show", "'game': 'g'");

    return json_integer_value(json_array_get(json_object_get(state, "clocks"), 0));
}

static void stop(rig *r)
{
    th_server_stop(r->server);
    jobs_run_all(r->jobs, r->server);
    rig_crash(r);
}

START_TEST(a_slow_start_costs_a_bank_nothing_then_or_at_the_next)
{
    g_autoptr(rig) r = start_bank();

    stop(r);
    r->lag_us = 100000;
    ck_assert(rig_start(r));
    r->lag_us = 0;
    ck_assert_int_eq(bank_ms(r), BANK_MS);
    rig_wait(r, 2 * GRACE_MS);

    int64_t left_ms = bank_ms(r);
    ck_assert_int_lt(left_ms, BANK_MS);
    stop(r);
    r->clocks.wall_us += TH_HOUR_MS * 1000;
    ck_assert(rig_start(r));
    ck_assert_int_eq(bank_ms(r), left_ms);
}
END_TEST

START_TEST(a_stop_does_not_charge_a_bank_for_a_failed_disk)
{
    disk_plan(0, false);
    g_autoptr(rig) r = start_bank();

    disk_break(1, true);
    rig_send(r, 0, "game.chat", "'game': 'g', 'text': 'hello'");
    rig_wait(r, TH_MINUTE_MS);
    ck_assert(disk_has_failed());
    disk_mend();
    stop(r);
    ck_assert(rig_start(r));
    ck_assert_int_eq(bank_ms(r), BANK_MS);
}
END_TEST

START_TEST(an_order_past_the_deadline_is_late_before_the_alarm_has_rung)
{
    g_autoptr(rig) r = start();

    json_decref(rig_call(r, 0, "auth.guest", "'name': 'ann'"));
    json_decref(rig_call(r, 0, "game.join", "'game': 'basic'"));
    rig_advance(r, TH_HOUR_MS * 1000);
    rig_send(r, 0, "game.act", "'game': 'basic', 'turn': 1, 'action': {'type': 'guard'}");
    json_auto_t *answer = rig_answer(r, 0);
    ck_assert_int_eq(th_get_integer(json_object_get(answer, "error"), "code"), TH_STALE_TURN);
}
END_TEST

START_TEST(two_finishes_in_one_instant_both_count_and_wait_for_the_commit)
{
    g_autoptr(rig) r = rig_new("'games': {'name': 'g', 'ruleset': 'arena'}");

    ck_assert(rig_start(r));
    for (int who = 0; who < 2; who++) {
        json_decref(rig_call(r, who, "auth.guest", who ? "'name': 'ben'" : "'name': 'ann'"));
        json_decref(rig_call(r, who, "game.join", "'game': 'g'"));
    }
    for (int who = 0; who < 2; who++) {
        g_string_truncate(r->clients[who].heard, 0);
        rig_send(r, who, "game.finish", "'game': 'g', 'turn': 1");
    }
    th_server_pass(r->server);
    jobs_run(r->jobs, 0);
    th_server_pass(r->server);
    ck_assert_uint_eq(r->jobs->len, 1);
    ck_assert_uint_eq(r->clients[0].heard->len + r->clients[1].heard->len, 0);
    ck_assert_int_eq(rig_number(r, "admin.show", "'game': 'g'", "turn"), 2);
}
END_TEST

START_TEST(a_load_replays_little_however_old_the_game_is)
{
    g_autoptr(rig) r = start();
    g_auto(th_record) record = {0};

    th_error error;

    /* Followed, it never unloads, so only its age can bring a snapshot. */
    json_decref(rig_call(r, 0, "auth.guest", "'name': 'ann'"));
    json_decref(rig_call(r, 0, "game.watch", "'game': 'basic'"));
    rig_wait(r, 30 * TH_DAY_MS);
    th_db *db = th_store_begin_read(r->environment.store);
    th_db_get_game(db, 1, &record);
    g_autoptr(th_journal) journal = th_journal_read(db, &record, TH_FROM_SNAPSHOT);
    ck_assert(th_store_end(r->environment.store, db, &error));
    g_autoptr(th_game) game = th_journal_replay(journal, r->environment.catalog, &error);
    ck_assert_int_eq(th_game_turn(game), 721);
    ck_assert_int_le(th_journal_length(journal), 460);
}
END_TEST

START_TEST(a_guest_is_pruned_with_their_last_token)
{
    g_autoptr(rig) r = rig_new("'accounts': {'token_lifetime': '1d'}");

    ck_assert(rig_start(r));
    json_decref(rig_call(r, 0, "auth.guest", "'name': 'ann'"));
    for (size_t left = 2; left-- > 0;) {
        rig_wait(r, 13 * TH_HOUR_MS);
        json_auto_t *list = rig_call(r, 1, "admin.accounts", "");
        ck_assert_uint_eq(json_array_size(json_object_get(list, "accounts")), left);
    }
}
END_TEST

void add_clock_tests(TCase *tests)
{
    tcase_add_test(tests, a_guest_is_pruned_with_their_last_token);
    tcase_add_test(tests, a_load_replays_little_however_old_the_game_is);
    tcase_add_test(tests, a_step_forward_brings_one_slot_and_no_elapsed_time);
    tcase_add_test(tests, a_step_back_delays_the_slot_and_is_announced);
    tcase_add_test(tests, a_step_is_remembered_across_a_crash);
    tcase_add_test(tests, days_of_downtime_end_in_one_eot_after_the_grace);
    tcase_add_test(tests, a_slow_start_costs_a_bank_nothing_then_or_at_the_next);
    tcase_add_test(tests, a_stop_does_not_charge_a_bank_for_a_failed_disk);
    tcase_add_test(tests, an_order_past_the_deadline_is_late_before_the_alarm_has_rung);
    tcase_add_test(tests, two_finishes_in_one_instant_both_count_and_wait_for_the_commit);
}
