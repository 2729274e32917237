/* Random play, in every mode and order: what must hold after each input. */
#include "base/json.h"
#include "protocol/seats.h"
#include "rules/catalog.h"
#include "support.h"

static char *random_settings(int variant, int seed)
{
    static const char *const timers[] = {"{'type': 'basic', 'length': 2}",
                                         "{'max_length': 5, 'warnings': [1]}",
                                         "{'type': 'threshold', 'percent': 40, 'grace': 1}",
                                         "{'type': 'calendar', 'every': 3, 'end_early': true}"};

    return g_strdup_printf("'mode': '%s', 'scheduler': {'order': '%s', 'ties': 'alternate'}, "
                           "'timer': %s, 'seed': %d, 'seats': 4, "
                           "'bots': 1, 'start': '%s', 'away_after': 4, 'options': {'party': %d}",
                           th_mode_names[variant % 2], th_order_names[variant / 2],
                           timers[seed % 4], seed, seed % 3 ? "now" : "full", 1 + seed % 3);
}

static th_input random_input(const table *t, GRand *chance)
{
    static const th_input_type types[] = {
        TH_INPUT_JOIN,     TH_INPUT_JOIN,   TH_INPUT_LEAVE,  TH_INPUT_PRESENCE,  TH_INPUT_START,
        TH_INPUT_FINISH,   TH_INPUT_FINISH, TH_INPUT_FINISH, TH_INPUT_AUTOPILOT, TH_INPUT_CHAT,
        TH_INPUT_END_TURN, TH_INPUT_PAUSE,  TH_INPUT_EXTEND, TH_INPUT_RESTART};
    int seat = g_rand_int_range(chance, 1, 5);
    th_input_type type = g_rand_int_range(chance, 0, 100)
                             ? types[g_rand_int_range(chance, 0, G_N_ELEMENTS(types))]
                             : TH_INPUT_RESIGN;
    bool rarely_on = type == TH_INPUT_PAUSE || type == TH_INPUT_AUTOPILOT;

    return input_of(type, seat, th_game_turn(t->game), 500,
                    (g_rand_int_range(chance, 0, 4) > 0) != rarely_on);
}

static void check_counts(const table *t)
{
    const th_roster *roster = th_game_roster(t->game);
    g_autoptr(GString) text = g_string_new(NULL);
    th_write_seats(text, t->game, NULL);
    json_auto_t *seats = json_loads(text->str, 0, NULL);
    int awaited = 0;
    int finished = 0;
    size_t index;
    json_t *seat;

    json_array_foreach(seats, index, seat) {
        int64_t number = th_get_integer(seat, "seat");
        bool playing = th_get_boolean(seat, "alive") && !th_get_boolean(seat, "away") &&
                       strcmp(th_get_text(seat, "control"), "player") == 0;
        ck_assert(playing || !th_get_boolean(seat, "awaited"));
        ck_assert_int_eq(roster->pending[number / 8] >> number % 8 & 1,
                         th_get_boolean(seat, "awaited") && !th_get_boolean(seat, "finished"));
        awaited += th_get_boolean(seat, "awaited");
        finished += th_get_boolean(seat, "finished");
    }
    ck_assert_int_eq(roster->awaited, awaited);
    ck_assert_int_eq(roster->finished, finished);
}

static void assert_saved_as(const table *t, const json_t *expected)
{
    json_auto_t *saved = th_game_save(t->game);

    ck_assert(json_equal(saved, expected));
}

/* twin is saved and loaded all the time, and is never asked a question. */
static void take_step(table *t, table *twin, GRand *chance, int pause_below_ms)
{
    th_input input = random_input(t, chance);
    json_auto_t *before = th_game_save(t->game);
    json_auto_t *action = g_rand_boolean(chance) ? pick_action(t, input.seat, chance) : NULL;
    int64_t pause_ms = g_rand_int_range(chance, 0, pause_below_ms);

    if (action) {
        json_auto_t *preview = th_game_preview(t->game, input.seat, action, &t->error);
        ck_assert_ptr_nonnull(preview);
        input = (th_input){TH_INPUT_ACT, .seat = input.seat, .act.turn = th_game_turn(t->game),
                           .act.action = action};
    }
    assert_saved_as(twin, before);
    reload(twin, before);
    th_reason reason = submit(t, input);
    ck_assert_int_eq(submit(twin, input), reason);
    ck_assert_msg(!action || reason == TH_OK, "%s", t->error.message);
    if (reason != TH_OK)
        assert_saved_as(t, before);
    check_counts(t);
    wait_ms(t, pause_ms);
    wait_ms(twin, pause_ms);
}

START_TEST(saving_asking_and_being_refused_change_nothing)
{
    for (int seed = 0; seed < 6; seed++) {
        g_autoptr(GRand) chance = g_rand_new_with_seed((guint32)seed);
        g_autofree char *settings = random_settings(_i, seed);
        g_autoptr(table) t = table_new(settings, 2);
        g_autoptr(table) twin = table_new(settings, 2);
        for (int step = 0; step < 120 && !th_game_is_over(t->game); step++)
            take_step(t, twin, chance, 400);
        ck_assert_int_gt(th_game_turn(t->game), 1);
        ck_assert(json_equal(t->events, twin->events));
        ck_assert_str_eq(t->told->str, twin->told->str);
    }
}
END_TEST

START_TEST(saving_changes_nothing_for_those_who_are_absent)
{
    static const char *const timers[] = {"{'type': 'basic', 'length': 2}",
                                         "{'type': 'bank', 'initial': 3, 'increment': 1}"};
    static const char *const policies[] = {
        "'on_away': 'resign'", "'on_away': 'bot'", "'on_away': 'resign', 'abort_unplayed': true",
        "'missed_turns': 2, 'on_lapse': 'resign'", "'missed_turns': 1, 'forfeit': false"};

    for (int seed = 0; seed < 8; seed++) {
        g_autoptr(GRand) chance = g_rand_new_with_seed((guint32)seed);
        g_autofree char *settings =
            g_strdup_printf("'mode': '%s', 'timer': %s, %s, 'away_after': 2, 'seed': %d",
                            th_mode_names[seed % 2], timers[seed / 2 % 2], policies[_i], seed);
        g_autoptr(table) t = table_new(settings, 4);
        g_autoptr(table) twin = table_new(settings, 4);
        for (int step = 0; step < 60 && !th_game_is_over(t->game); step++)
            take_step(t, twin, chance, step % 6 == 5 ? 2000 : 1);
        ck_assert_msg(json_equal(t->events, twin->events), "seed %d", seed);
    }
}
END_TEST

START_TEST(a_save_counts_those_who_came_and_left)
{
    g_autoptr(table) t = table_new("'seats': 3", 2);

    ck_assert_int_eq(submit(t, (th_input){TH_INPUT_LEAVE, .seat = 2}), TH_OK);
    json_auto_t *saved = th_game_save(t->game);
    reload(t, saved);
    join(t, 9);
    ck_assert_int_eq(th_game_roster(t->game)->seats[2].arrival, 3);
}
END_TEST

/* A save keeps when each seat was last seen, but not who was first within that millisecond. */
START_TEST(seats_that_vanish_together_fare_alike_after_a_save)
{
    static const char *const settings[] = {
        "'seats': 3, 'away_after': 4, 'on_away': 'resign'",
        "'seats': 3, 'away_after': 4, 'on_away': 'resign', 'abort_unplayed': true"};
    g_autofree char *seeded = g_strconcat(settings[_i], ", 'seed': 1", NULL);
    g_autoptr(table) t = table_new(seeded, 3);
    g_autoptr(table) twin = table_new(seeded, 3);

    for (int seat = 1; seat <= 3; seat++)
        submit(t, (th_input){TH_INPUT_PRESENCE, .seat = seat, .presence.on = true});
    for (int seat = 2; seat >= 1; seat--)
        ck_assert_int_eq(submit(t, (th_input){TH_INPUT_PRESENCE, .seat = seat}), TH_OK);

    json_auto_t *saved = th_game_save(t->game);
    reload(twin, saved);
    wait_ms(t, 4000);
    wait_ms(twin, 4000);
    ck_assert(th_game_is_over(t->game));
    ck_assert(json_equal(t->events, twin->events));

    json_auto_t *ended = th_game_save(t->game);
    assert_saved_as(twin, ended);
}
END_TEST

START_TEST(an_edited_save_is_refused_or_plays_safely)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    g_autofree char *settings = random_settings(_i, 1);
    g_autoptr(table) t = table_new(settings, 2);
    int accepted = 0;

    wait_ms(t, 1000);
    json_auto_t *saved = th_game_save(t->game);
    for (int i = 0; i < 600; i++) {
        g_autoptr(th_check) check = th_check_new(EPOCH_MS);
        json_auto_t *edited = json_deep_copy(saved);
        spoil(edited, chance);
        th_game *game = th_game_load(&th_builtin_catalog, edited, TH_FROM_OUTSIDE, check);
        ck_assert_int_eq(game == NULL, th_check_count(check) > 0);
        if (!game)
            continue;
        accepted++;
        th_game_free(t->game);
        t->game = game;
        submit(t, (th_input){.type = TH_INPUT_RESTART});
        join(t, 9);
        json_decref(th_game_actions(t->game, 1, NULL, &t->error));
        act(t, 1, "{'type': 'summon'}");
        submit(t, (th_input){.type = TH_INPUT_END_TURN});
        submit(t, (th_input){TH_INPUT_RESIGN, .seat = 2});
        check_counts(t);
    }
    ck_assert(accepted > 50 && accepted < 550);
}
END_TEST

void add_replay_tests(TCase *tests)
{
    tcase_add_loop_test(tests, saving_asking_and_being_refused_change_nothing, 0, 6);
    tcase_add_loop_test(tests, saving_changes_nothing_for_those_who_are_absent, 0, 5);
    tcase_add_test(tests, a_save_counts_those_who_came_and_left);
    tcase_add_loop_test(tests, seats_that_vanish_together_fare_alike_after_a_save, 0, 2);
    tcase_add_loop_test(tests, an_edited_save_is_refused_or_plays_safely, 0, 2);
}
