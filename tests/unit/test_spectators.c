/* What a crowd costs. */
#include "base/json.h"
#include "rig.h"
#include "rules/catalog.h"

#define SPECTATORS 1000

static int views_drawn;

static json_t *count_view(const void *state G_GNUC_UNUSED, int seat G_GNUC_UNUSED)
{
    return json_pack("{si}", "drawn", ++views_drawn);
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

    counting.view = count_view;
    catalog.rulesets = rulesets;
    r->world.catalog = &catalog;
    ck_assert(rig_start(r));
    for (int i = 0; i < SPECTATORS; i++) {
        g_autofree char *name = g_strdup_printf("'name': 's%d'", i);
        g_ptr_array_add(
            crowd,
            th_session_new(r->server, (th_link){count_first_views, NULL, NULL, &told}, NULL));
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

void add_spectator_tests(TCase *tests)
{
    tcase_add_test(tests, a_thousand_spectators_share_one_drawing_of_the_view);
}
