/* The bank timer against a model that looks at every seat each time. The model is also what the
 * first release did, so a game must come out alike to the last stored number. */
#include "rules/catalog.h"
#include "support.h"
#include "timer/timers.h"

#define SEATS 5

enum { ABSENT, STOPPED, RUNNING };

static int64_t item(const json_t *object, const char *key, int seat, int64_t fallback)
{
    const json_t *value = json_array_get(json_object_get(object, key), (size_t)seat - 1);

    return value ? json_integer_value(value) : fallback;
}

static int64_t model_left_ms(const th_turn *turn, int seat)
{
    int64_t ms = item(turn->lasting, "left", seat, th_get_duration_ms(turn->settings, "initial"));

    if (item(turn->memory, "parts", seat, ABSENT) == RUNNING)
        ms -= turn->elapsed_ms - th_get_integer(turn->memory, "charged");
    return MAX(ms, 0);
}

static th_deadline model_decide(const th_turn *turn)
{
    json_t *banks = json_array();
    json_t *parts = json_array();
    int64_t least_ms = INT64_MAX;
    int64_t most_ms = 0;

    for (int seat = 1; seat <= th_seat_count(turn->game); seat++) {
        int64_t ms = model_left_ms(turn, seat);
        if (ms == 0 && th_seat_is_waited_for(turn->game, seat))
            th_seat_finish(turn->game, seat);
        bool running = th_seat_is_waited_for(turn->game, seat);
        bool took_part = running || ms == 0 || item(turn->memory, "parts", seat, ABSENT) != ABSENT;
        least_ms = running ? MIN(least_ms, ms) : least_ms;
        most_ms = running ? MAX(most_ms, ms) : most_ms;
        ms += turn->ending && took_part ? th_get_duration_ms(turn->settings, "increment") : 0;
        json_array_append_new(banks, json_integer(ms));
        json_array_append_new(parts, json_integer(running && !turn->ending ? RUNNING : took_part));
    }
    json_object_set_new(turn->lasting, "left", banks);
    json_object_set_new(turn->memory, "parts", parts);
    json_object_set_new(turn->memory, "charged", json_integer(turn->elapsed_ms));
    if (most_ms == 0)
        return (th_deadline){turn->all_finished ? TH_ENDS_NOW : TH_ENDS_NEVER, 0, "bank"};
    return (th_deadline){TH_ENDS_AFTER, turn->elapsed_ms + most_ms, "bank", least_ms};
}

static th_input any_input(GRand *chance, int64_t turn)
{
    static const th_input_type types[] = {TH_INPUT_FINISH,    TH_INPUT_FINISH, TH_INPUT_FINISH,
                                          TH_INPUT_AUTOPILOT, TH_INPUT_PAUSE,  TH_INPUT_EXTEND};
    th_input_type type = types[g_rand_int_range(chance, 0, G_N_ELEMENTS(types))];

    int seat =
        th_input_source_of(type) == TH_FROM_SEAT ? g_rand_int_range(chance, 1, SEATS + 1) : 0;
    int64_t ms = g_rand_int_range(chance, 1, 2000);

    return input_of(type, seat, turn, ms,
                    g_rand_int_range(chance, 0, 4) < (type == TH_INPUT_FINISH ? 3 : 1));
}

START_TEST(banks_run_as_if_every_seat_were_looked_at_after_every_input)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(_i);
    th_timer model = th_bank_timer;
    th_catalog catalog = th_builtin_catalog;
    g_autofree char *settings = g_strdup_printf(
        "'seats': %d, 'mode': '%s', 'options': {'fighters': {'name': 'F', 'hp': 99999}}, "
        "'forfeit': false, 'timer': {'type': 'bank', 'initial': '9s', 'increment': '2s'}",
        SEATS, _i % 2 ? "sequential" : "simultaneous");

    model.decide = model_decide;
    model.seat_left_ms = model_left_ms;
    catalog.timers = (const th_timer *[]){&model, NULL};

    g_autoptr(table) real = table_new(settings, SEATS);
    g_autoptr(table) naive = table_with(&catalog, settings, SEATS);
    for (int round = 0; round < 1500; round++) {
        th_input input = any_input(chance, th_game_turn(real->game));
        int64_t ms = g_rand_int_range(chance, 0, 1500);
        ck_assert_int_eq(submit(real, input), submit(naive, input));
        wait_ms(real, ms);
        wait_ms(naive, ms);

        json_auto_t *shown = th_game_seat_clocks(real->game, real->now);
        json_auto_t *expected = th_game_seat_clocks(naive->game, naive->now);
        ck_assert(json_equal(shown, expected));
        if (round % 10 > 0)
            continue;
        json_auto_t *saved = th_game_save(real->game);
        json_auto_t *modelled = th_game_save(naive->game);
        ck_assert(json_equal(saved, modelled));
        if (round % 50 == 0)
            reload(real, saved);
    }
    ck_assert_str_eq(real->told->str, naive->told->str);
    ck_assert_int_gt(th_game_turn(real->game), 20);
}
END_TEST

void add_bank_tests(TCase *tests)
{
    tcase_add_loop_test(tests, banks_run_as_if_every_seat_were_looked_at_after_every_input, 0, 4);
}
