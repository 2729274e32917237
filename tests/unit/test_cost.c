/* What crowds and moves cost. */
#include "base/json.h"
#include "game/traits.h"
#include "rig.h"
#include "rules/catalog.h"
#include "session/output.h"

#define SPECTATORS 1000

static int views_drawn;

static json_t *count_view(const void *state G_GNUC_UNUSED, int seat G_GNUC_UNUSED)
{
    return json_pack("{si}", "drawn", ++views_drawn);
}

/* Arena's shortcut would draw its own view, and not the one that counts. */
static void *create_without_shortcuts(th_game *game, const json_t *options)
{
    void *state = th_ruleset_find(&th_builtin_catalog, "arena")->create(game, options);

    th_game_set_traits(game, *th_game_traits(game), NULL);
    return state;
}

static void count_first_views(void *count, const char *bytes, size_t length)
{
    *(int *)count += g_strstr_len(bytes, (gssize)length, "\"drawn\":1}") != NULL;
}

static void send_text(th_session *session, const char *method, const char *params)
{
    json_auto_t *request =
        parse("{'jsonrpc': '2.0', 'method': '%s', 'params': {%s}}", method, params);
    g_autofree char *text = th_json_text(request);

    th_session_receive(session, text, strlen(text));
}

START_TEST(a_thousand_spectators_share_one_drawing_of_the_view)
{
    g_autoptr(rig) r = rig_new("'games': [{'name': 'g', 'ruleset': 'arena', 'start': 'now'}]");
    th_ruleset counting = *th_ruleset_find(&th_builtin_catalog, "arena");
    th_catalog catalog = th_builtin_catalog;
    const th_ruleset *rulesets[] = {&counting, NULL};
    GPtrArray *crowd = g_ptr_array_new_with_free_func((GDestroyNotify)th_session_free);
    int told = 0;

    counting.create = create_without_shortcuts;
    counting.view = count_view;
    catalog.rulesets = rulesets;
    r->environment.catalog = &catalog;
    ck_assert(rig_start(r));
    for (int i = 0; i < SPECTATORS; i++) {
        g_autofree char *name = g_strdup_printf("'name': 's%d'", i);
        g_ptr_array_add(
            crowd, th_session_new(r->server, (th_link){count_first_views, .context = &told}, NULL));
        send_text(crowd->pdata[i], "auth.guest", name);
        send_text(crowd->pdata[i], "game.watch", "'game': 'g'");
    }
    rig_wait(r, 1000);
    views_drawn = told = 0;
    json_decref(rig_call(r, 0, "admin.end_turn", "'game': 'g'"));
    rig_wait(r, 1000);
    ck_assert_int_eq(told, SPECTATORS);
    ck_assert_int_le(views_drawn, 2);
    g_ptr_array_unref(crowd);
    rig_crash(r);
}
END_TEST

#define DUEL                                                                                       \
    "'games': [{'name': 'g', 'ruleset': 'arena', 'mode': 'sequential', 'options': {'fighters': "   \
    "{'name': 'F', 'hp': 9999}}}]"

static void sit_down(rig *r)
{
    ck_assert(rig_start(r));
    for (int who = 0; who < RIG_CLIENTS; who++) {
        json_decref(rig_call(r, who, "auth.guest", who ? "'name': 'Ben'" : "'name': 'Ann'"));
        json_decref(rig_call(r, who, "game.join", "'game': 'g'"));
    }
    rig_wait(r, 1000);
}

/* The players take turns. */
static void guard(rig *r, int turn)
{
    g_autofree char *params =
        g_strdup_printf("'game': 'g', 'turn': %d, 'action': {'type': 'guard'}", turn);

    json_decref(rig_call(r, (turn - 1) % 2, "game.act", params));
}

START_TEST(a_move_that_ends_its_turn_is_told_with_one_view)
{
    g_autoptr(rig) r = rig_new(DUEL);

    sit_down(r);
    g_string_truncate(r->clients[1].heard, 0);
    guard(r, 1);
    g_auto(GStrv) lines = g_strsplit(r->clients[1].heard->str, "\n", -1);
    assert_has(lines[0], "turn.ended");
    assert_has(lines[1], "\"turn\":1,\"events\":[{\"type\":\"guard\"");
    assert_has(lines[1], "[\"guarding\"]");
    assert_has(lines[2], "turn.started");
}
END_TEST

START_TEST(output_with_shared_chunks_reads_as_if_they_were_copied)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    g_autoptr(GBytes) chunk = g_bytes_new_static("<shared>", strlen("<shared>"));
    g_autoptr(GString) model = g_string_new(NULL);
    g_autoptr(GString) scratch = g_string_new(NULL);
    g_autoptr(GPtrArray) spares = th_output_spares_new();
    th_output output = {spares};

    for (int round = 0; round < 500; round++) {
        for (int piece = g_rand_int_range(chance, 0, 6); piece > 0; piece--) {
            bool shared = g_rand_boolean(chance);
            if (shared)
                th_output_share(&output, chunk);
            else
                g_string_append(th_output_text(&output), "own");
            g_string_append(model, shared ? "<shared>" : "own");
        }
        ck_assert_str_eq(th_output_flatten(&output, scratch)->str, model->str);
        if (round % 5 == 4) {
            th_output_clear(&output);
            g_string_truncate(model, 0);
        }
    }
}
END_TEST

static void keep_last_events(void *last, const char *bytes, size_t length)
{
    const char *line =
        g_strstr_len(bytes, (gssize)length, "{\"jsonrpc\":\"2.0\",\"method\":\"game.events");

    if (line)
        json_object_update_new(
            last, json_loadb(line, length - (size_t)(line - bytes), JSON_DISABLE_EOF_CHECK, NULL));
}

START_TEST(a_long_view_and_long_events_arrive_whole)
{
    g_autoptr(rig) r =
        rig_new("'games': [{'name': 'g', 'ruleset': 'arena', 'start': 'now', 'bots': 40}]");
    json_auto_t *last = json_object();

    ck_assert(rig_start(r));
    th_session *spectator =
        th_session_new(r->server, (th_link){keep_last_events, .context = last}, NULL);
    send_text(spectator, "auth.guest", "'name': 'Ann'");
    send_text(spectator, "game.watch", "'game': 'g'");
    rig_wait(r, 0);
    json_decref(rig_call(r, 0, "auth.guest", "'name': 'Ben'"));
    json_decref(rig_call(r, 0, "admin.end_turn", "'game': 'g'"));
    json_auto_t *state = rig_call(r, 0, "game.state", "'game': 'g'");
    json_auto_t *history = rig_call(r, 0, "game.history", "'game': 'g'");
    const json_t *told = json_object_get(last, "params");
    ck_assert_uint_gt(json_array_size(json_object_get(told, "events")), 20);
    ck_assert(json_equal(json_object_get(told, "events"), json_object_get(history, "events")));
    ck_assert(json_equal(json_object_get(told, "view"), json_object_get(state, "view")));
    th_session_free(spectator);
}
END_TEST

void add_cost_tests(TCase *tests)
{
    tcase_add_test(tests, output_with_shared_chunks_reads_as_if_they_were_copied);
    tcase_add_test(tests, a_long_view_and_long_events_arrive_whole);
    tcase_add_test(tests, a_move_that_ends_its_turn_is_told_with_one_view);
    tcase_add_test(tests, a_thousand_spectators_share_one_drawing_of_the_view);
}
