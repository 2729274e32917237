/* Fails each write and sync of a short game in turn. Whatever happens, the clients are told only
 * what is true, and the game ends as it does with no fault at all. */
#include "../support/disk.h"
#include "base/json.h"
#include "instance/journal.h"
#include "rig.h"

#define CONFIG                                                                                     \
    "'games': {'name': 'g', 'ruleset': 'arena', 'bots': 1, 'seed': 1}, 'server': "                 \
    "{'unload_after': 0}"

/* None of these is harmless to repeat, so one that took effect though it was refused would show. */
static const struct {
    int who;
    const char *method, *params;
} script[] = {
    {0, "auth.guest", "'name': 'ann'"},
    {1, "auth.guest", "'name': 'ben'"},
    {0, "game.join", "'game': 'g'"},
    {1, "game.join", "'game': 'g'"},
    {0, "game.act", "'game': 'g', 'turn': 1, 'action': {'type': 'attack', 'target': 'Rogue'}"},
    {1, "game.chat", "'game': 'g', 'text': 'hello'"},
    {0, "game.finish", "'game': 'g', 'turn': 1"},
    {1, "game.finish", "'game': 'g', 'turn': 1"},
    {1, "game.act", "'game': 'g', 'turn': 2, 'action': {'type': 'summon'}"},
    {0, "admin.end_turn", "'game': 'g'"},
};

typedef struct {
    rig *r;
    bool power_cut;
    char *tokens[RIG_CLIENTS];
    int faults;
} trial;

static void recover(trial *t)
{
    ck_assert(disk_has_failed());
    t->faults++;
    if (t->r->server && !t->power_cut) {
        disk_mend();
        rig_wait(t->r, 1000);
        return;
    }
    rig_crash(t->r);
    if (t->power_cut)
        disk_lose_unsynced();
    disk_mend();
    ck_assert(rig_start(t->r));
    for (int who = 0; who < RIG_CLIENTS && t->tokens[who]; who++) {
        g_autofree char *params = g_strdup_printf("'token': '%s'", t->tokens[who]);
        json_decref(rig_call(t->r, who, "auth.resume", params));
    }
}

static void run_step(trial *t, size_t step)
{
    int who = script[step].who;

    for (int i = 0; i < RIG_CLIENTS; i++)
        g_string_truncate(t->r->clients[i].heard, 0);
    rig_send(t->r, who, script[step].method, script[step].params);
    json_auto_t *answer = rig_answer(t->r, who);
    json_auto_t *result = json_incref(json_object_get(answer, "result"));
    if (!result) {
        ck_assert_int_eq(th_get_integer(json_object_get(answer, "error"), "code"), TH_UNAVAILABLE);
        for (int i = 0; i < RIG_CLIENTS; i++)
            ck_assert_ptr_null(strstr(t->r->clients[i].heard->str, "\"method\""));
        recover(t);
        result = rig_call(t->r, who, script[step].method, script[step].params);
    }
    if (th_get_text(result, "token"))
        t->tokens[who] = g_strdup(th_get_text(result, "token"));
}

/* The game's view and history, or NULL if the script had fewer operations than `failing`. */
static json_t *run_script(int failing, bool power_cut, int *faults)
{
    g_autoptr(rig) r = rig_new(CONFIG);
    trial t = {r, power_cut};
    g_auto(th_record) record = {0};
    th_error error;

    disk_plan(failing, power_cut);
    if (!rig_start(r))
        recover(&t);
    for (size_t step = 0; step < G_N_ELEMENTS(script); step++)
        run_step(&t, step);
    bool reached = failing == 0 || t.faults > 0 || disk_has_failed();
    disk_mend();

    json_auto_t *state = rig_call(r, 0, "game.state", "'game': 'g'");
    json_auto_t *history = rig_call(r, 0, "game.history", "'game': 'g'");
    /* An outage takes time, and some events say when they came. */
    for (size_t i = 0; i < json_array_size(json_object_get(history, "events")); i++)
        json_object_del(json_array_get(json_object_get(history, "events"), i), "at");
    th_db *db = th_store_begin_read(r->environment.store);
    ck_assert(th_db_get_game(db, 1, &record));
    ck_assert_msg(th_journal_verify(db, r->environment.catalog, &record, &error), "%s",
                  error.message);
    ck_assert(th_store_end(r->environment.store, db, &error));
    *faults += t.faults;
    for (int who = 0; who < RIG_CLIENTS; who++)
        g_free(t.tokens[who]);
    return reached ? json_pack("[O O O]", json_object_get(state, "turn"),
                               json_object_get(state, "view"), history)
                   : NULL;
}

START_TEST(every_failed_write_and_power_cut_leaves_the_same_game)
{
    int faults = 0;
    json_auto_t *expected = run_script(0, false, &faults);

    for (int failing = 1;; failing++) {
        json_auto_t *got = run_script(failing, _i, &faults);
        if (!got)
            break;
        g_autofree char *text = th_json_text(got);
        ck_assert_msg(json_equal(got, expected), "operation %d: %.2000s", failing, text);
    }
    ck_assert_int_gt(faults, 100);
}
END_TEST

START_TEST(the_health_check_fails_while_a_commit_hangs)
{
    g_autoptr(rig) r = rig_new(CONFIG);
    th_error error;

    ck_assert(rig_start(r));
    rig_send(r, 0, "auth.guest", "'name': 'ann'");
    /* The rig runs no job unless it is asked to, so the commit stays under way. */
    th_server_pass(r->server);
    rig_advance(r, 9 * TH_SECOND_MS * 1000);
    th_server_pass(r->server);
    ck_assert(th_server_check_health(r->server, &error));
    rig_advance(r, 2 * TH_SECOND_MS * 1000);
    th_server_pass(r->server);
    ck_assert(!th_server_check_health(r->server, &error));
    json_decref(rig_answer(r, 0));
    ck_assert(th_server_check_health(r->server, &error));
}
END_TEST

void add_fault_tests(TCase *tests)
{
    tcase_add_test(tests, the_health_check_fails_while_a_commit_hangs);
    tcase_add_loop_test(tests, every_failed_write_and_power_cut_leaves_the_same_game, 0, 2);
}
