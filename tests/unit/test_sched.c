#include "sched/script.h"
#include "support.h"

static void collect(const th_script_step *step, void *sequence)
{
    json_array_append_new(sequence, json_pack("s?", step->name));
}

START_TEST(every_script_gives_its_sequence)
{
    json_auto_t *cases = load_cases("scheduler.json");
    size_t index;
    json_t *item;

    json_array_foreach(cases, index, item) {
        g_autoptr(th_check) check = th_check_new(0);
        json_auto_t *sequence = json_array();
        th_script_run(json_object_get(item, "script"), check, collect, sequence);
        ck_assert_msg(json_equal(sequence, json_object_get(item, "sequence")), "%s",
                      th_get_text(item, "name"));
    }
}
END_TEST

static th_sched *two_equals(th_ties ties)
{
    th_sched *sched = th_sched_new(&(th_sched_options){TH_PACED, ties, 100, 100}, 7);

    for (th_actor actor = 1; actor <= 2; actor++)
        th_sched_change(sched, (th_change){TH_OP_ADD, actor, 100});
    return sched;
}

START_TEST(the_coin_is_fair_and_has_no_memory)
{
    g_autoptr(th_sched) sched = two_equals(TH_TIES_COIN);
    th_actor last = 0;
    int first = 0;
    int repeats = 0;

    for (int round = 0; round < 10000; round++) {
        th_actor winner = th_sched_next(sched).actor;
        first += winner == 1;
        repeats += winner == last;
        last = winner;
        th_sched_next(sched);
        th_sched_next(sched);
    }
    ck_assert_int_lt(abs(first - 5000), 200);
    ck_assert_int_lt(abs(repeats - 5000), 200);
}
END_TEST

START_TEST(equals_take_turns_at_going_first)
{
    g_autoptr(th_sched) sched = two_equals(TH_TIES_ALTERNATE);

    for (size_t round = 0; round < 50; round++)
        ck_assert_int_ne(th_sched_peek(sched, 3 * round).actor,
                         th_sched_peek(sched, 3 * round + 3).actor);
}
END_TEST

START_TEST(the_order_holds_where_the_tick_wraps_round)
{
    th_sched_options options = {TH_METER, TH_TIES_ADDED, 1000, 7};
    g_autoptr(th_sched) young = th_sched_new(&options, 0);
    g_autoptr(th_check) check = th_check_new(0);

    for (th_actor actor = 1; actor <= 5; actor++)
        th_sched_change(young, (th_change){TH_OP_ADD, actor, 3 * actor});
    json_auto_t *saved = th_sched_save(young);
    json_object_set_new(saved, "tick", json_integer(_i ? INT64_MAX - 500 : -500));
    g_autoptr(th_sched) old = th_sched_load(&options, saved, check);
    for (int i = 0; i < 200; i++)
        ck_assert_int_eq(th_sched_next(old).actor, th_sched_next(young).actor);
}
END_TEST

START_TEST(extreme_changes_overflow_nothing)
{
    g_autoptr(th_sched) sched =
        th_sched_new(&(th_sched_options){TH_PACED, TH_TIES_ADDED, 100, 1}, 0);

    th_sched_change(sched, (th_change){TH_OP_ADD, 1, 1});
    for (int i = 0; i < 1000; i++)
        th_sched_change(sched, (th_change){TH_OP_SHIFT, 1, INT32_MIN});
    th_sched_change(sched, (th_change){TH_OP_ADD, 2, INT32_MAX});
    ck_assert_int_eq(th_sched_threshold(sched), (int64_t)TH_MAX_SPEED * TH_METER_UNIT);
    ck_assert_int_eq(th_sched_meter(sched, 1), -2000000 * th_sched_threshold(sched));
    ck_assert_int_eq(th_sched_next(sched).actor, 2);
}
END_TEST

void add_sched_tests(TCase *tests)
{
    tcase_add_test(tests, every_script_gives_its_sequence);
    tcase_add_test(tests, the_coin_is_fair_and_has_no_memory);
    tcase_add_test(tests, equals_take_turns_at_going_first);
    tcase_add_loop_test(tests, the_order_holds_where_the_tick_wraps_round, 0, 2);
    tcase_add_test(tests, extreme_changes_overflow_nothing);
}
