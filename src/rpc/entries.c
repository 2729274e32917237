/* Changing a config's game that is on another node. The call's result is what the log is to say. */
#include "rpc/session.h"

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

const th_method th_entry_methods[] = {
    {"config:create", change, TH_ADMINS, .place = TH_IN_NEW_GAME,
     .params = {{"as"}, {"entry", TH_P_OBJECT}}},
    {"config:update", change, TH_ADMINS, TH_ANY_GAME, .params = {{"entry", TH_P_OBJECT, true}}},
    {0},
};

typedef struct {
    th_server *server;
    const th_logger *log;
    th_entries_done *done;
    void *context;
} forwarded_change;

static void on_changed(void *context, const json_t *result, const th_error *error)
{
    g_autofree forwarded_change *c = context;
    size_t index;
    json_t *line;

    json_array_foreach(json_object_get(result, "log"), index, line) {
        th_log(c->log ? c->log : &c->server->log,
               (th_level)CLAMP(th_get_integer(line, "level"), TH_DEBUG, TH_ERROR), "%s",
               th_get_text(line, "line"));
    }
    if (c->log && th_get_text(result, "created"))
        th_log(c->log, TH_INFO, "%s: created", th_get_text(result, "created"));
    c->done(c->context, error);
}

void th_entries_forward(void *server, th_entry_change change, const th_logger *log,
                        th_entries_done *done, void *context)
{
    th_server_ask(
        server, change.creates ? "config:create" : "config:update",
        json_pack("{ss sO*}", change.creates ? "as" : "game", change.name, "entry", change.entry),
        on_changed,
        g_memdup2(&(forwarded_change){server, log, done, context}, sizeof(forwarded_change)));
}
