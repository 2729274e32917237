#include "rig.h"

#include "base/json.h"
#include "rules/catalog.h"

void rig_advance(rig *r, int64_t us)
{
    r->clocks = (th_clocks){r->clocks.wall_us + us, r->clocks.monotonic_us + us};
}

static th_clocks read_clocks(void *context, bool needs_wall G_GNUC_UNUSED)
{
    rig *r = context;

    rig_advance(r, r->lag_us);
    return r->clocks;
}

static void hear(void *c, const char *bytes, size_t length)
{
    g_string_append_len(((client *)c)->heard, bytes, (gssize)length);
}

static size_t count_unread(void *context)
{
    const client *c = context;

    return c->is_stalled ? c->heard->len : 0;
}

static void drop(void *c)
{
    ((client *)c)->is_dropped = true;
}

void rig_connect(rig *r, client *c)
{
    c->session = th_session_new(
        r->server, (th_link){hear, .unsent = count_unread, .drop = drop, .context = c}, r->address);
}

rig *rig_new(const char *settings)
{
    json_auto_t *root = parse("{%s}", settings);
    g_autoptr(th_check) check = th_check_new(EPOCH_MS);
    rig *r = g_new0(rig, 1);

    r->folder = make_folder();
    r->config = th_config_from_json(root, r->folder, &th_builtin_catalog, check);
    ck_assert_ptr_nonnull(r->config);
    r->environment =
        (th_environment){r->config, &th_builtin_catalog, .read_clocks = read_clocks, .context = r};
    r->jobs = g_ptr_array_new();
    r->clocks = (th_clocks){EPOCH_MS * 1000, 5000000};
    for (int i = 0; i < RIG_CLIENTS; i++)
        r->clients[i].heard = g_string_new(NULL);
    return r;
}

bool rig_start(rig *r)
{
    g_autofree char *path = g_build_filename(r->folder, TH_DATABASE_NAME, NULL);
    th_error error;

    r->environment.store = th_store_open(path, TH_DB_WRITER, &error);
    r->server = r->environment.store ? jobs_start_server(r->jobs, r->environment) : NULL;
    for (int i = 0; r->server && i < RIG_CLIENTS; i++)
        rig_connect(r, &r->clients[i]);
    if (!r->server)
        rig_crash(r);
    return r->server != NULL;
}

void rig_crash(rig *r)
{
    for (int i = 0; i < RIG_CLIENTS; i++)
        g_clear_pointer(&r->clients[i].session, th_session_free);
    if (r->server)
        jobs_free_server(r->jobs, g_steal_pointer(&r->server));
    g_clear_pointer(&r->environment.store, th_store_close);
}

void rig_free(rig *r)
{
    rig_crash(r);
    for (int i = 0; i < RIG_CLIENTS; i++)
        g_string_free(r->clients[i].heard, TRUE);
    g_ptr_array_unref(r->jobs);
    th_config_unref(r->config);
    remove_folder(r->folder);
    g_free(r);
}

void rig_wait(rig *r, int64_t ms)
{
    int64_t left_us = ms * 1000;

    for (;;) {
        jobs_run_all(r->jobs, r->server);

        int64_t idle_us = th_server_idle_us(r->server);
        int64_t step_us = MIN(idle_us, left_us);
        rig_advance(r, step_us);
        left_us -= step_us;
        if (idle_us > step_us)
            return;
    }
}

void rig_send(rig *r, int who, const char *method, const char *params)
{
    json_auto_t *request =
        parse("{'jsonrpc': '2.0', 'id': 1, 'method': '%s', 'params': {%s}}", method, params);
    g_autofree char *text = th_json_text(request);

    th_session_receive(r->clients[who].session, text, strlen(text));
}

json_t *rig_answer(rig *r, int who)
{
    const GString *heard = r->clients[who].heard;
    size_t before = heard->len;

    jobs_run_all(r->jobs, r->server);
    const char *answer = g_strrstr(heard->str + before, "{\"jsonrpc\":\"2.0\",\"id\"");
    ck_assert_ptr_nonnull(answer);
    return json_loads(answer, JSON_DISABLE_EOF_CHECK, NULL);
}

json_t *rig_call(rig *r, int who, const char *method, const char *params)
{
    rig_send(r, who, method, params);
    json_auto_t *answer = rig_answer(r, who);
    ck_assert_msg(json_object_get(answer, "result"), "%s: %s", method,
                  th_get_text(json_object_get(answer, "error"), "message"));
    return json_incref(json_object_get(answer, "result"));
}

int64_t rig_number(rig *r, const char *method, const char *params, const char *key)
{
    json_auto_t *result = rig_call(r, 0, method, params);

    return th_get_integer(result, key);
}
