/* The clocks that long games need. The tests begin on a Monday, at 10:00 UTC. */
#include "base/json.h"
#include "support.h"

#define STURDY "'options': {'fighters': {'name': 'F', 'hp': 1000000}}, "

static int64_t deadline_ms(const table *t)
{
    return th_alarm_wall_ms(th_clock_deadline(th_game_clock(t->game)), t->now) - EPOCH_MS;
}

static void restart_from_a_save(table *t)
{
    json_auto_t *saved = th_game_save(t->game);

    reload(t, saved);
}

static bool is_bot_played(const table *t, int seat)
{
    return th_seat_is_bot_played(&th_game_roster(t->game)->seats[seat]);
}

START_TEST(the_first_turn_has_its_own_length)
{
    static const struct {
        const char *timer;
        int first_hours, second_hours;
    } cases[] = {{"'type': 'basic', 'length': '1h'", 20, 21},
                 {"'max_length': '1h'", 20, 21},
                 {"'type': 'threshold', 'max_length': '1h'", 20, 21},
                 {"'type': 'calendar'", 38, 62}};
    g_autofree char *settings =
        g_strdup_printf("'timer': {%s, 'first_turn': '20h'}", cases[_i].timer);
    g_autoptr(table) t = table_new(settings, 2);

    ck_assert_int_eq(deadline_ms(t), cases[_i].first_hours * TH_HOUR_MS);
    wait_ms(t, deadline_ms(t));
    ck_assert_int_eq(deadline_ms(t), cases[_i].second_hours * TH_HOUR_MS);
}
END_TEST

START_TEST(a_game_begins_at_its_time_and_not_before)
{
    static const char *const spellings[] = {"2027-01-04T12:00:00Z", "2027-01-04 13:00:00+01:00",
                                            " 2027/1/4 1 pm europe/berlin ",
                                            "2027-01-04t12:00 UTC"};
    g_autofree char *settings = g_strdup_printf("'start_at': '%s'", spellings[_i]);
    g_autoptr(table) t = table_new(settings, 2);

    ck_assert_int_eq(submit(t, (th_input){TH_INPUT_START, .seat = 1}), TH_CONFLICT);
    wait_ms(t, 2 * TH_HOUR_MS - 1);
    restart_from_a_save(t);
    ck_assert_int_eq(th_game_status(t->game), TH_WAITING);
    wait_ms(t, 1);
    ck_assert_int_eq(th_game_turn(t->game), 1);
}
END_TEST

START_TEST(a_set_time_that_finds_nobody_waits_for_the_first)
{
    g_autoptr(table) t = table_new("'seats': 5, 'start_at': '2027-01-04T11:00:00Z'", 0);

    wait_ms(t, TH_DAY_MS);
    ck_assert_int_eq(th_game_status(t->game), TH_WAITING);
    join(t, 1);
    ck_assert_int_eq(th_game_status(t->game), TH_RUNNING);
}
END_TEST

START_TEST(a_seat_that_misses_turns_lapses_until_it_acts)
{
    g_autoptr(table) t = table_new(STURDY "'missed_turns': 2, 'timer': {'max_length': '1h'}", 3);

    for (int turn = 1; turn <= 2; turn++) {
        ck_assert(!is_bot_played(t, 3));
        finish(t, 1);
        act(t, 2, "{'type': 'guard'}");
        wait_ms(t, TH_HOUR_MS);
        restart_from_a_save(t);
    }
    ck_assert(!is_bot_played(t, 2) && is_bot_played(t, 3));
    finish(t, 1);
    finish(t, 2);
    ck_assert_int_eq(th_game_turn(t->game), 4);
    ck_assert_int_eq(act(t, 3, "{'type': 'fly'}"), TH_ILLEGAL_ACTION);
    ck_assert(is_bot_played(t, 3));
    ck_assert_int_eq(act(t, 3, "{'type': 'guard'}"), TH_OK);
    ck_assert_int_eq(th_game_roster(t->game)->awaited, 3);
}
END_TEST

START_TEST(in_sequence_only_ones_own_goes_can_be_missed)
{
    g_autoptr(table) t = table_new(
        STURDY "'mode': 'sequential', 'missed_turns': 2, 'timer': {'max_length': '1h'}", 2);

    for (int round = 1; round <= 2; round++) {
        finish(t, 1);
        ck_assert(!is_bot_played(t, 2));
        wait_ms(t, TH_HOUR_MS);
    }
    finish(t, 1);
    ck_assert_int_eq(th_game_active(t->game), 1);
    ck_assert_int_eq(finish(t, 2), TH_OK);
    finish(t, 1);
    ck_assert_int_eq(th_game_active(t->game), 2);
}
END_TEST

START_TEST(quiet_hours_stop_the_clock_through_a_pause_and_a_save)
{
    g_autoptr(table) t =
        table_new("'timer': {'type': 'threshold', 'percent': 50, 'grace': '1h', 'max_length': "
                  "'14h', 'quiet': {'from': '11 pm', 'to': '08:00'}}",
                  2);

    ck_assert_int_eq(deadline_ms(t), 23 * TH_HOUR_MS);
    wait_ms(t, 12 * TH_HOUR_MS);
    submit(t, (th_input){TH_INPUT_PAUSE, .pause.on = true});
    wait_ms(t, 3 * TH_HOUR_MS);
    submit(t, (th_input){.type = TH_INPUT_PAUSE});
    restart_from_a_save(t);
    ck_assert_int_eq(deadline_ms(t), 24 * TH_HOUR_MS);
    finish(t, 1);
    ck_assert_int_eq(deadline_ms(t), 23 * TH_HOUR_MS);
    wait_ms(t, 8 * TH_HOUR_MS - 1);
    ck_assert_int_eq(th_game_turn(t->game), 1);
    wait_ms(t, 1);
    ck_assert_int_eq(th_game_turn(t->game), 2);
}
END_TEST

/* The model reads the wall clock every quarter of an hour. */
static bool is_quiet(GTimeZone *zone, int64_t ms, int from, int to, int weekday)
{
    g_autoptr(GDateTime) utc = g_date_time_new_from_unix_utc(ms / 1000);
    g_autoptr(GDateTime) local = g_date_time_to_timezone(utc, zone);
    int hour = g_date_time_get_hour(local);
    int today = g_date_time_get_day_of_week(local);

    if (hour >= from && (hour < to || to <= from))
        return today != weekday;
    return to <= from && hour < to && (today + 5) % 7 + 1 != weekday;
}

START_TEST(quiet_hours_agree_with_a_model_across_clock_changes)
{
    static const char *const days[] = {"mon", "tue", "wed", "thu", "fri", "sat", "sun"};
    const int64_t step_ms = 15 * TH_MINUTE_MS;
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);

    for (int i = 0; i < 200; i++) {
        const char *name = i % 2 ? "Europe/Berlin" : "Australia/Lord_Howe";
        g_autoptr(GTimeZone) zone = g_time_zone_new_identifier(name);
        int from = g_rand_int_range(chance, 4, 24);
        int to = g_rand_int_range(chance, 4, 24);
        int loud = g_rand_int_range(chance, 1, 8);
        json_auto_t *settings =
            parse("{'from': '%d:00', 'to': '%d:00', 'timezone': '%s', 'days': []}", from, to, name);
        for (int day = 1; day <= 7; day++)
            json_array_append_new(json_object_get(settings, "days"),
                                  day == loud ? NULL : json_string(days[day - 1]));
        g_autoptr(th_quiet) quiet = th_quiet_new(settings);
        int64_t start_ms = EPOCH_MS + (i % 4 < 2 ? 78 : 265) * TH_DAY_MS +
                           g_rand_int_range(chance, 0, 3000) * step_ms;
        int64_t counted_ms = g_rand_int_range(chance, 1, 300) * step_ms;
        int64_t end_ms = start_ms;
        for (int64_t left_ms = counted_ms; left_ms > 0; end_ms += step_ms)
            left_ms -= is_quiet(zone, end_ms, from, to, loud) ? 0 : step_ms;
        ck_assert_int_eq(th_quiet_after_ms(quiet, start_ms, counted_ms), end_ms);
        ck_assert_int_eq(th_quiet_between_ms(quiet, start_ms, end_ms),
                         end_ms - start_ms - counted_ms);
    }
}
END_TEST

#define BANK                                                                                       \
    "'forfeit': false, 'timer': {'type': 'bank', 'initial': '60s', 'increment': '10s', 'max': "    \
    "'65s'}"
#define assert_clocks(t, expected) assert_json(th_game_seat_clocks((t)->game, (t)->now), expected)

START_TEST(a_bank_runs_only_for_the_seat_that_is_up)
{
    g_autoptr(table) t = table_new(STURDY "'mode': 'sequential', " BANK, 2);

    wait_ms(t, 25000);
    assert_clocks(t, "[35000, 60000]");
    finish(t, 1);
    wait_ms(t, 1000);
    finish(t, 2);
    restart_from_a_save(t);
    assert_clocks(t, "[45000, 65000]");
    submit(t, (th_input){TH_INPUT_PAUSE, .pause.on = true});
    wait_ms(t, TH_HOUR_MS);
    submit(t, (th_input){.type = TH_INPUT_PAUSE});
    submit(t, (th_input){TH_INPUT_EXTEND, .extend.ms = 5000});
    wait_ms(t, 49999);
    ck_assert_int_eq(th_game_active(t->game), 1);
    wait_ms(t, 1);
    assert_clocks(t, "[10000, 65000]");
    ck_assert_int_eq(th_game_active(t->game), 2);
}
END_TEST

START_TEST(a_seat_whose_bank_runs_out_is_finished_for_good)
{
    g_autoptr(table) t = table_new(STURDY BANK, 3);

    finish(t, 1);
    wait_ms(t, 40000);
    finish(t, 2);
    wait_ms(t, 10000);
    finish(t, 3);
    assert_clocks(t, "[65000, 30000, 20000]");
    wait_ms(t, 20000);
    ck_assert_int_eq(submit(t, (th_input){TH_INPUT_FINISH, .seat = 3, .finish.turn = 2}),
                     TH_NOT_YOUR_TURN);
    finish(t, 1);
    ck_assert_int_eq(deadline_ms(t), 80000);
    wait_ms(t, 10000);
    assert_clocks(t, "[55000, 10000, 10000]");
    ck_assert_int_eq(th_game_turn(t->game), 3);
}
END_TEST

START_TEST(downtime_empties_no_bank_and_empty_banks_do_not_spin)
{
    g_autoptr(table) t =
        table_new(STURDY "'forfeit': false, 'timer': {'type': 'bank', 'initial': '60s'}", 2);
    g_auto(th_outcome) outcome = {0};

    t->now = (th_time){t->now.wall_ms + TH_DAY_MS, t->now.steady_ms + TH_DAY_MS};
    ck_assert(th_game_apply(t->game,
                            &(th_input){TH_INPUT_RESTART, t->now, .restart.grace_ms = 30000,
                                        .restart.down_ms = TH_DAY_MS},
                            &outcome, &t->error));
    assert_clocks(t, "[60000, 60000]");
    wait_ms(t, 30000);
    assert_clocks(t, "[60000, 60000]");
    wait_ms(t, 70000);
    ck_assert_int_eq(th_game_turn(t->game), 12);
}
END_TEST

void add_long_game_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_first_turn_has_its_own_length, 0, 4);
    tcase_add_loop_test(tests, a_game_begins_at_its_time_and_not_before, 0, 4);
    tcase_add_test(tests, a_set_time_that_finds_nobody_waits_for_the_first);
    tcase_add_test(tests, a_seat_that_misses_turns_lapses_until_it_acts);
    tcase_add_test(tests, in_sequence_only_ones_own_goes_can_be_missed);
    tcase_add_test(tests, quiet_hours_stop_the_clock_through_a_pause_and_a_save);
    tcase_add_test(tests, quiet_hours_agree_with_a_model_across_clock_changes);
    tcase_add_test(tests, a_bank_runs_only_for_the_seat_that_is_up);
    tcase_add_test(tests, a_seat_whose_bank_runs_out_is_finished_for_good);
    tcase_add_test(tests, downtime_empties_no_bank_and_empty_banks_do_not_spin);
}
