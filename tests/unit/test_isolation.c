/* No player, game or disk holds up another. Whatever is slow here is a job that is not run. */
#include "rig.h"

#include <sqlite3.h>

#define GAME(name) "{'name': '" name "', 'ruleset': 'arena', 'seats': 3, 'start': 'now'}"
#define TWO_GAMES "'games': [" GAME("a") ", " GAME("b") "]"

#define CHAT_A "'game': 'a', 'text': 'hello'"
#define CHAT_B "'game': 'b', 'text': 'hello'"

/* Ann sits in game a, and Ben in b. */
static rig *sit_down(const char *limits)
{
    g_autofree char *settings = g_strdup_printf(
        TWO_GAMES ", 'limits': {'requests_per_second': 0, 'chat_per_minute': 0%s}", limits);
    rig *r = rig_new(settings);

    r->address = "192.0.2.1";
    ck_assert(rig_start(r));
    for (int who = 0; who < RIG_CLIENTS; who++) {
        json_decref(rig_call(r, who, "auth.guest", who ? "'name': 'Ben'" : "'name': 'Ann'"));
        json_decref(rig_call(r, who, "game.join", who ? "'game': 'b'" : "'game': 'a'"));
    }
    rig_wait(r, 1000);
    for (int who = 0; who < RIG_CLIENTS; who++)
        g_string_truncate(r->clients[who].heard, 0);
    return r;
}

/* Takes the jobs that are waiting away from the rig, which then runs only later ones. */
static GPtrArray *hold_jobs(rig *r)
{
    GPtrArray *held = g_ptr_array_new();

    th_server_pass(r->server);
    g_ptr_array_extend(held, r->jobs, NULL, NULL);
    g_ptr_array_set_size(r->jobs, 0);
    return held;
}

static void run_held(rig *r, GPtrArray *held)
{
    while (held->len > 0)
        jobs_run(held, 0);
    th_server_pass(r->server);
}

static int count_in(const client *c, const char *part)
{
    int count = 0;

    for (const char *at = c->heard->str; (at = strstr(at, part)); at++)
        count++;
    return count;
}

static int refusal_code(rig *r, int who, const char *method, const char *params)
{
    rig_send(r, who, method, params);
    json_auto_t *answer = rig_answer(r, who);
    return (int)th_get_integer(json_object_get(answer, "error"), "code");
}

START_TEST(only_what_depends_on_a_commit_waits_for_it)
{
    g_autoptr(rig) r = sit_down("");

    rig_send(r, 0, "game.chat", CHAT_A);
    g_autoptr(GPtrArray) step = hold_jobs(r);
    run_held(r, step);
    g_autoptr(GPtrArray) commit = hold_jobs(r);
    ck_assert_uint_eq(commit->len, 1);
    json_decref(rig_call(r, 1, "game.state", "'game': 'b'"));
    json_decref(rig_call(r, 1, "game.history", "'game': 'b'"));
    json_decref(rig_call(r, 1, "game.list", ""));
    rig_send(r, 1, "game.state", "'game': 'a'");
    rig_wait(r, 0);
    ck_assert_int_eq(count_in(&r->clients[0], "\n"), 0);
    ck_assert_int_eq(count_in(&r->clients[1], "\n"), 3);
    run_held(r, commit);
    assert_has(r->clients[0].heard->str, "hello");
    ck_assert_int_eq(count_in(&r->clients[1], "\n"), 4);
}
END_TEST

START_TEST(pipelined_moves_share_a_commit_and_are_answered_in_order)
{
    g_autoptr(rig) r = sit_down("");
    g_autoptr(GPtrArray) commit = NULL;

    for (int i = 0; i < 10; i++) {
        rig_send(r, 0, i % 2 ? "game.unfinish" : "game.chat",
                 i % 2 ? "'game': 'b', 'turn': 1" : CHAT_A);
        if (i == 0) {
            g_autoptr(GPtrArray) step = hold_jobs(r);
            run_held(r, step);
            commit = hold_jobs(r);
        }
        rig_wait(r, 0);
        ck_assert(!th_session_is_busy(r->clients[0].session));
    }
    run_held(r, commit);
    g_autoptr(GPtrArray) second = hold_jobs(r);
    ck_assert_uint_eq(second->len, 1);
    run_held(r, second);

    const char *at = r->clients[0].heard->str;
    for (int i = 0; i < 10; i++) {
        ck_assert_ptr_nonnull(at = strstr(at, "\"id\":1,"));
        at += strlen("\"id\":1,");
        ck_assert(g_str_has_prefix(at, i % 2 ? "\"error\"" : "\"result\""));
    }
}
END_TEST

START_TEST(an_unloaded_game_keeps_its_deadlines_while_other_games_steps_never_end)
{
    g_autoptr(rig) r = rig_new("'server': {'unload_after': 0}, 'games': {'name': 'g', 'ruleset': "
                               "'arena', 'start': 'now', 'timer': {'type': 'basic', 'length': "
                               "'1s'}}, 'presets': {'name': 'p', 'ruleset': 'arena'}");
    g_autoptr(GPtrArray) sessions = g_ptr_array_new_with_free_func((GDestroyNotify)th_session_free);
    static const char create[] =
        "{\"jsonrpc\":\"2.0\",\"method\":\"admin.create\",\"params\":{\"preset\":\"p\"}}";

    ck_assert(rig_start(r));
    for (int i = 0; i < 100; i++) {
        g_ptr_array_add(sessions, th_session_new(r->server, (th_link){0}, NULL));
        th_session_receive(sessions->pdata[i], create, strlen(create));
    }
    g_autoptr(GPtrArray) stuck = hold_jobs(r);
    ck_assert_uint_eq(stuck->len, 100);
    rig_wait(r, 10 * TH_SECOND_MS);
    ck_assert_int_eq(rig_number(r, "admin.show", "'game': 'g'", "turn"), 11);
}
END_TEST

START_TEST(a_failure_that_lies_with_one_game_halts_only_that_game)
{
    g_autoptr(rig) r = sit_down("");
    g_autofree char *path = g_build_filename(r->folder, TH_DATABASE_NAME, NULL);
    sqlite3 *db;

    sqlite3_open(path, &db);
    ck_assert_int_eq(sqlite3_exec(db,
                                  "CREATE TRIGGER refuse BEFORE INSERT ON leaves WHEN new.game = "
                                  "(SELECT key FROM games WHERE id = 'a') "
                                  "BEGIN SELECT raise(ABORT, 'no'); END",
                                  NULL, NULL, NULL),
                     SQLITE_OK);
    sqlite3_close(db);
    rig_send(r, 1, "game.chat", CHAT_B);
    ck_assert_int_eq(refusal_code(r, 0, "game.chat", CHAT_A), TH_UNAVAILABLE);
    assert_has(r->clients[1].heard->str, "\"result\":{}");
    assert_has(r->clients[0].heard->str, "game.halted");
    ck_assert_ptr_null(strstr(r->clients[0].heard->str, "hello"));
    json_decref(rig_call(r, 1, "game.chat", CHAT_B));
}
END_TEST

static void connect_again(rig *r, client *c, const char *token)
{
    g_autofree char *text = g_strdup_printf(
        "{\"jsonrpc\":\"2.0\",\"method\":\"auth.resume\",\"params\":{\"token\":\"%s\"}}", token);

    *c = (client){.heard = g_string_new(NULL)};
    rig_connect(r, c);
    th_session_receive(c->session, text, strlen(text));
    rig_wait(r, 0);
}

static void send_batch(th_session *session, const char *method, int count)
{
    g_autoptr(GString) text = g_string_new(NULL);

    for (int i = 0; i < count; i++)
        g_string_append_printf(
            text, "%c{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"%s\",\"params\":{\"game\":\"a\"}}",
            i ? ',' : '[', method);
    g_string_append_c(text, ']');
    th_session_receive(session, text->str, text->len);
}

#define CONNECTIONS 8

typedef struct {
    rig *r;
    client clients[CONNECTIONS];
} crowd;

/* All of one further player's. */
static void gather(crowd *c, const char *limits)
{
    c->r = sit_down(limits);

    json_auto_t *guest = rig_call(c->r, 0, "auth.guest", "'name': 'Eve'");
    for (int i = 0; i < CONNECTIONS; i++)
        connect_again(c->r, &c->clients[i], th_get_text(guest, "token"));
}

static void disperse(crowd *c)
{
    for (int i = 0; i < CONNECTIONS; i++) {
        th_session_free(c->clients[i].session);
        g_string_free(c->clients[i].heard, TRUE);
    }
    rig_free(c->r);
}

START_TEST(a_players_connections_take_turns_at_a_few_workers)
{
    crowd c;

    gather(&c, "");
    for (int i = 0; i < CONNECTIONS; i++)
        send_batch(c.clients[i].session, "game.forecast", 100);
    g_autoptr(GPtrArray) held = hold_jobs(c.r);
    ck_assert_uint_eq(held->len, 4);
    json_decref(rig_call(c.r, 1, "game.state", "'game': 'a'"));
    run_held(c.r, held);
    rig_wait(c.r, 0);
    for (int i = 0; i < CONNECTIONS; i++)
        ck_assert_int_eq(count_in(&c.clients[i], "\"forecast\""), 100);
    disperse(&c);
}
END_TEST

START_TEST(work_stops_for_a_player_who_does_not_read_and_goes_on_when_they_do)
{
    size_t unread = 0;
    crowd c;

    gather(&c, ", 'unsent_output': 100000");
    for (int i = 0; i < CONNECTIONS; i++) {
        c.clients[i].is_stalled = true;
        send_batch(c.clients[i].session, "game.state", 100);
    }
    rig_wait(c.r, 1000);
    for (int i = 0; i < CONNECTIONS; i++)
        unread += c.clients[i].heard->len;
    ck_assert_uint_gt(unread, 50000);
    ck_assert_uint_lt(unread, 100000);
    for (int i = 0; i < CONNECTIONS; i++) {
        c.clients[i].is_stalled = false;
        th_session_drained(c.clients[i].session);
        rig_wait(c.r, 0);
        json_auto_t *answers = json_loads(c.clients[i].heard->str, 0, NULL);
        ck_assert_uint_eq(json_array_size(answers), 100);
    }
    disperse(&c);
}
END_TEST

START_TEST(a_players_unread_notifications_are_bounded_across_their_connections)
{
    g_autofree char *line = g_strdup_printf("'game': 'a', 'text': '%0900d'", 0);
    size_t unread = 0;
    crowd c;

    gather(&c, ", 'unsent_output': 100000");
    for (int i = 0; i < CONNECTIONS; i++) {
        c.clients[i].is_stalled = i > 0;
        send_batch(c.clients[i].session, "game.watch", 1);
    }
    json_decref(rig_call(c.r, 1, "game.join", "'game': 'a'"));
    for (int i = 0; i < 50; i++)
        json_decref(rig_call(c.r, 1, "game.chat", line));
    for (int i = 1; i < CONNECTIONS; i++)
        unread += c.clients[i].is_dropped ? 0 : c.clients[i].heard->len;
    ck_assert_uint_gt(unread, 0);
    ck_assert_uint_lt(unread, 102000);
    ck_assert_int_eq(count_in(&c.clients[0], "\"chat\""), 50);
    disperse(&c);
}
END_TEST

START_TEST(a_player_who_stores_too_much_is_slowed_to_the_rate)
{
    g_autoptr(rig) r = sit_down(", 'stored_per_hour': 360000");
    g_autofree char *line = g_strdup_printf("'game': 'a', 'text': '%0300d'", 0);
    int sent = 0;

    for (; !th_session_is_busy(r->clients[0].session); rig_wait(r, 0), sent++)
        rig_send(r, 0, "game.chat", line);
    ck_assert_int_lt(sent, 360000 / 600);
    ck_assert_int_eq(count_in(&r->clients[0], "\"result\""), sent - 1);
    json_decref(rig_call(r, 1, "game.chat", CHAT_B));
    rig_wait(r, 10 * TH_SECOND_MS);
    ck_assert_int_eq(count_in(&r->clients[0], "\"result\""), sent);
}
END_TEST

START_TEST(one_whom_waiting_would_not_help_is_refused_and_can_still_read)
{
    g_autoptr(rig) r = sit_down(", 'stored_per_hour': 1000");
    g_autofree char *line = g_strdup_printf("'game': 'a', 'text': '%01000d'", 0);

    json_decref(rig_call(r, 0, "game.chat", line));
    ck_assert_int_eq(refusal_code(r, 0, "game.chat", CHAT_A), TH_RATE_LIMITED);
    json_decref(rig_call(r, 0, "game.history", "'game': 'a'"));
    rig_wait(r, TH_HOUR_MS);
    json_decref(rig_call(r, 0, "game.chat", CHAT_A));
}
END_TEST

START_TEST(a_batch_is_still_carried_out_after_its_connection_has_gone)
{
    g_autoptr(rig) r = sit_down("");
    static const char batch[] =
        "[{\"jsonrpc\":\"2.0\",\"method\":\"game.state\",\"params\":{\"game\":\"a\"}},"
        "{\"jsonrpc\":\"2.0\",\"method\":\"game.chat\",\"params\":{\"game\":\"a\",\"text\":\"bye\"}"
        "}]";

    json_decref(rig_call(r, 1, "game.watch", "'game': 'a'"));
    th_session_receive(r->clients[0].session, batch, strlen(batch));
    g_clear_pointer(&r->clients[0].session, th_session_free);
    rig_wait(r, 1000);
    assert_has(r->clients[1].heard->str, "\"bye\"");
}
END_TEST

void add_isolation_tests(TCase *tests)
{
    tcase_add_test(tests, only_what_depends_on_a_commit_waits_for_it);
    tcase_add_test(tests, pipelined_moves_share_a_commit_and_are_answered_in_order);
    tcase_add_test(tests, an_unloaded_game_keeps_its_deadlines_while_other_games_steps_never_end);
    tcase_add_test(tests, a_failure_that_lies_with_one_game_halts_only_that_game);
    tcase_add_test(tests, a_players_connections_take_turns_at_a_few_workers);
    tcase_add_test(tests, work_stops_for_a_player_who_does_not_read_and_goes_on_when_they_do);
    tcase_add_test(tests, a_players_unread_notifications_are_bounded_across_their_connections);
    tcase_add_test(tests, a_player_who_stores_too_much_is_slowed_to_the_rate);
    tcase_add_test(tests, one_whom_waiting_would_not_help_is_refused_and_can_still_read);
    tcase_add_test(tests, a_batch_is_still_carried_out_after_its_connection_has_gone);
}
