/* A config's game that is on another node is changed by a call like any other, from a session of
 * the server's own. Its result is what the log is to say. */
#include "base/json.h"
#include "rpc/remote.h"

static void collect(void *lines, th_level level, const char *line)
{
    json_array_append_new(lines, json_pack("{si ss}", "level", level, "line", line));
}

static bool change(th_call *call)
{
    static const th_level least = TH_INFO;
    json_auto_t *entry = json_deep_copy(json_object_get(call->params, "entry"));
    const char *name = call->id ? call->id : th_get_text(call->params, "as");
    json_t *lines = json_array();
    th_logger log = call->batch->log;

    call->batch->log = (th_logger){collect, lines, &least};

    bool is_created = th_entries_change(call->instance, (th_entry_change){name, entry, !call->id});
    call->batch->log = log;
    return th_reply(call, json_pack("{so ss*}", "log", lines, "created", is_created ? name : NULL));
}

const th_method th_node_methods[] = {
    {"config:create", change, TH_ADMINS, .place = TH_IN_NEW_GAME,
     .params = {{"as"}, {"entry", TH_P_OBJECT}}},
    {"config:update", change, TH_ADMINS, TH_ANY_GAME, .params = {{"entry", TH_P_OBJECT, true}}},
    {0},
};

typedef struct {
    th_server *server;
    th_session *session;
    const th_logger *log;
    th_entries_done *done;
    void *context;
    json_t *answer;
} forwarded_change;

static void take_answer(void *context, const char *bytes, size_t length)
{
    forwarded_change *c = context;

    c->answer = json_loadb(bytes, length, 0, NULL);
    g_queue_push_tail(&c->server->remote->changes, c);
}

void th_changes_forward(void *server, th_entry_change change, const th_logger *log,
                        th_entries_done *done, void *context)
{
    forwarded_change *c = g_new(forwarded_change, 1);

    *c = (forwarded_change){
        server, th_session_new_internal(server, (th_link){take_answer, .context = c}, NULL), log,
        done, context};
    c->session->message =
        json_pack("{ss si ss s{ss sO*}}", "jsonrpc", "2.0", "id", 1, "method",
                  change.creates ? "config:create" : "config:update", "params",
                  change.creates ? "as" : "game", change.name, "entry", change.entry);
    th_session_wake(c->session);
}

static void finish(const forwarded_change *c)
{
    const json_t *result = json_object_get(c->answer, "result");
    const json_t *refusal = json_object_get(c->answer, "error");
    th_error error;
    size_t index;
    json_t *line;

    json_array_foreach(json_object_get(result, "log"), index, line) {
        th_log(c->log ? c->log : &c->server->log,
               (th_level)CLAMP(th_get_integer(line, "level"), TH_DEBUG, TH_ERROR), "%s",
               th_get_text(line, "line"));
    }
    if (c->log && th_get_text(result, "created"))
        th_log(c->log, TH_INFO, "%s: created", th_get_text(result, "created"));
    if (refusal)
        th_fail(&error, (th_reason)th_get_integer(refusal, "code"), "%s",
                th_get_text(refusal, "message"));
    c->done(c->context, refusal ? &error : NULL);
}

void th_changes_pass(th_server *server)
{
    for (forwarded_change *c; (c = g_queue_pop_head(&server->remote->changes)); g_free(c)) {
        th_session_free(c->session);
        finish(c);
        json_decref(c->answer);
    }
}
