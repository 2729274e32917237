/* What games do by themselves is at their own player's cost. */
#include "rig.h"

#define ALLOWANCE 200000

static rig *sign_in(const char *presets)
{
    g_autofree char *settings = g_strdup_printf(
        "'limits': {'requests_per_second': 0, 'stored_per_hour': %d}, 'presets': [%s]", ALLOWANCE,
        presets);
    rig *r = rig_new(settings);

    r->address = "192.0.2.1";
    ck_assert(rig_start(r));
    for (int who = 0; who < RIG_CLIENTS; who++)
        json_decref(rig_call(r, who, "auth.guest", who ? "'name': 'Ben'" : "'name': 'Ann'"));
    return r;
}

/* Returns the parameter that names the game, for g_free. */
static char *sit_down(rig *r, int who, const char *preset)
{
    json_auto_t *made = rig_call(r, who, "game.create", preset);
    char *game = g_strdup_printf("'game': '%s'", th_get_text(made, "game"));

    json_decref(rig_call(r, who, "game.join", game));
    return game;
}

static void send_with(rig *r, int who, const char *method, const char *game, const char *more)
{
    g_autofree char *params = g_strconcat(game, ", ", more, NULL);

    rig_send(r, who, method, params);
}

/* One job at a time, in the order in which they came, as on one core. */
static void run_until_heard(rig *r, int who, const char *part)
{
    for (th_server_pass(r->server); !strstr(r->clients[who].heard->str, part);
         th_server_pass(r->server)) {
        if (r->jobs->len > 0)
            jobs_run(r->jobs, 0);
    }
    g_string_truncate(r->clients[who].heard, 0);
}

static void move(rig *r, int who, const char *game)
{
    g_string_truncate(r->clients[who].heard, 0);
    send_with(r, who, "game.act", game, "'turn': 1, 'action': {'column': 4}");
    run_until_heard(r, who, "\"result\"");
}

/* By the test's clock, which moves as it is read. The seed makes the search the same each time. */
static int64_t time_for_a_cheap_search_us(int hard_games)
{
    g_autoptr(rig) r = sign_in(
        "{'name': 'hard', 'ruleset': 'connect4.lua', 'seats': 1, 'bots': 1, 'bot': {'type': "
        "'search', 'playouts': 1000000, 'max_time': '5s'}}, {'name': 'cheap', 'ruleset': "
        "'connect4.lua', 'seats': 1, 'bots': 1, 'bot': {'type': 'search', 'playouts': 10}, "
        "'seed': 1}");
    g_autoptr(GPtrArray) hard = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *cheap = sit_down(r, 1, "'preset': 'cheap'");

    for (int i = 0; i < hard_games; i++)
        g_ptr_array_add(hard, sit_down(r, 0, "'preset': 'hard'"));
    r->lag_us = 200;
    for (int i = 0; i < hard_games; i++)
        move(r, 0, hard->pdata[i]);
    move(r, 1, cheap);

    int64_t began_us = r->clocks.monotonic_us;
    run_until_heard(r, 1, "\"turn\":3");

    int64_t took_us = r->clocks.monotonic_us - began_us;
    ck_assert_ptr_null(strstr(r->clients[0].heard->str, "\"turn\":3"));
    rig_wait(r, 0);
    assert_has(r->clients[0].heard->str, "\"turn\":3");
    ck_assert_int_eq(th_runtime_timings(th_server_runtime(r->server))->fallbacks, 0);
    return took_us;
}

START_TEST(a_search_waits_no_longer_for_twenty_of_another_players_than_for_one)
{
    int64_t beside_one_us = time_for_a_cheap_search_us(1);

    ck_assert_int_le(time_for_a_cheap_search_us(20), beside_one_us * 5 / 4);
}
END_TEST

static bool add_length(const th_line *line, void *bytes)
{
    *(size_t *)bytes += strlen(line->tag) + strlen(line->body);
    return true;
}

static size_t count_journal_bytes(const rig *r)
{
    th_db *db = th_store_begin_read(r->environment.store);
    size_t bytes = 0;
    th_error error;

    for (int64_t key = th_db_last_key(db); key > 0; key--) {
        for (th_log_kind kind = 0; kind < TH_LOG_KINDS; kind++)
            th_db_read_lines(db, key, kind, 0, add_length, &bytes);
    }
    ck_assert(th_store_end(r->environment.store, db, &error));
    return bytes;
}

START_TEST(games_on_autopilot_keep_to_the_allowance_and_leave_room_for_requests)
{
    g_autoptr(rig) r = sign_in(
        "{'name': 'p', 'ruleset': 'arena', 'seats': 1, 'bots': 1, 'play_on': true, 'options': "
        "{'fighters': [{'name': 'A', 'hp': 1000000, 'attack': 1}, {'name': 'B', 'hp': 1000000, "
        "'attack': 1}]}}");
    g_autofree char *game = NULL;

    for (int i = 0; i < 3; i++) {
        g_free(game);
        game = sit_down(r, 0, "'preset': 'p'");
        send_with(r, 0, "game.autopilot", game, "'on': true");
        rig_wait(r, 0);
    }
    /* A look at a game brings on no turn either. */
    for (int seconds = 0; seconds < 1800; seconds += 2) {
        rig_wait(r, 2 * TH_SECOND_MS);
        json_decref(rig_call(r, 1, "game.state", game));
    }
    /* Half of the allowance at once, and half an hour's. */
    ck_assert_uint_lt(count_journal_bytes(r), ALLOWANCE + ALLOWANCE / 20);
    ck_assert_uint_gt(count_journal_bytes(r), ALLOWANCE * 3 / 4);
    send_with(r, 0, "game.autopilot", game, "'on': false");

    json_auto_t *answer = rig_answer(r, 0);
    ck_assert_ptr_nonnull(json_object_get(answer, "result"));
}
END_TEST

void add_share_tests(TCase *tests)
{
    tcase_add_test(tests, a_search_waits_no_longer_for_twenty_of_another_players_than_for_one);
    tcase_add_test(tests, games_on_autopilot_keep_to_the_allowance_and_leave_room_for_requests);
}
