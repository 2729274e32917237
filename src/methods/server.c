/* The server as a whole, and which games it has. */
#include "base/qr.h"
#include "cluster/cluster.h"
#include "methods/methods.h"
#include "protocol/messages.h"
#include "session/state.h"
#include "store/nodes.h"
#include "store/tournaments.h"

static bool reply_status(th_call *call)
{
    const th_server *server = call->server;
    json_t *games = call->state;

    return th_reply(
        call, json_pack("{ss ss si sI sI sb sO si si sO}", "name", call->config->server.name,
                        "version", PACKAGE_VERSION, "protocol", TH_PROTOCOL_VERSION, "now",
                        (json_int_t)call->now.wall_ms, "started", (json_int_t)server->started_ms,
                        "writable", !json_is_null(games), "games", games, "loaded",
                        (int)th_runtime_loaded_count(server->runtime), "connections",
                        (int)server->sessions.length, "listeners", server->listeners));
}

static bool status(th_call *call)
{
    th_call_keep(call, th_count_games(call->batch), (GDestroyNotify)json_decref);
    return th_call_then(call, TH_ON_LOOP, reply_status);
}

/* The state is the number of games in each shard. */
static bool reply_nodes(th_call *call)
{
    const th_server *server = call->server;
    const int64_t *games = call->state;
    json_int_t total = 0;

    for (size_t shard = 0; shard < TH_SHARDS; shard++)
        total += games[shard];
    if (server->cluster)
        return th_reply(call,
                        json_pack("{so}", "nodes", th_cluster_describe(server->cluster, games)));
    return th_reply(call, json_pack("{s[{sn sb sn sn ss sn sb si sI si si}]}", "nodes", "name",
                                    "self", true, "address", "port", "version", PACKAGE_VERSION,
                                    "config", "reachable", true, "shards", TH_SHARDS, "games",
                                    total, "loaded", (int)th_runtime_loaded_count(server->runtime),
                                    "connections", (int)server->sessions.length));
}

static bool nodes(th_call *call)
{
    th_db_count_shard_games(call->db, th_call_keep(call, g_new0(int64_t, TH_SHARDS), g_free));
    return th_call_then(call, TH_ON_LOOP, reply_nodes);
}

static void on_reloaded(void *waiter, json_t *report, const th_error *error)
{
    th_call *call = waiter;

    call->step.ok = th_reply(call, report);
    if (!report)
        call->step.error = *error;
    th_call_resume(call);
}

static bool reload(th_call *call)
{
    const th_reloader *reloader = &call->server->reloader;

    if (!reloader->start)
        return th_call_fail(call, TH_CONFLICT, "This server has no config file.");
    reloader->start(reloader->context, on_reloaded, call);
    th_call_suspend(call);
    return true;
}

static bool create(th_call *call)
{
    const char *id = th_get_text(call->params, "as");

    if (id && !th_is_id(id))
        return th_call_fail(call, TH_INVALID_PARAMS, "A game's id is " TH_ID_RULE ".");
    json_auto_t *codes = th_call_make_game(call, 0, id);
    return codes && th_call_catch_up(call) && th_reply_shown_with(call, codes);
}

static bool delete_game(th_call *call)
{
    const th_record *record = th_call_record(call);

    th_instance_log(call->instance, TH_INFO, "deleted, by %s", th_call_author(call));
    th_reply(call, json_pack("{ss}", "game", record->id));
    th_db_void_board(th_append_db(th_instance_append(call->instance)), record->key);
    th_instance_delete(call->instance);
    return true;
}

static bool draw_qr_code(th_call *call)
{
    g_auto(GStrv) rows = th_qr_rows(th_get_text(call->params, "text"));
    json_t *list = json_array();

    for (GStrv row = rows; row && *row; row++)
        json_array_append_new(list, json_string(*row));
    return th_reply(call, json_pack("{so}", "rows", list));
}

const th_method th_server_methods[] = {
    {"server.qr_code", draw_qr_code, TH_ANYBODY, .place = TH_IN_READ,
     .params = {{"text", .min = 1, .max = 300}}, .summary = "A QR code of a link."},
    {"admin.status", status, TH_ADMINS, .place = TH_ON_WORKER, .diskless = true,
     .summary = "How the server stands."},
    {"admin.nodes", nodes, TH_ADMINS, .place = TH_IN_READ, .summary = "The nodes of the cluster."},
    {"admin.reload", reload, TH_ADMINS, .place = TH_ON_LOOP, .summary = "Reads the config again."},
    {"admin.games", th_list_games, TH_ADMINS, .place = TH_IN_READ,
     .params = {{"status", .optional = true},
                {"after", .optional = true},
                {"limit", TH_P_INTEGER, true, 1, 1000}},
     .summary = "A page of games."},
    {"admin.create", create, TH_ADMINS, .place = TH_IN_NEW_GAME, .overlaps = true,
     .params = {{"preset"},
                {"as", .optional = true},
                {"title", .optional = true, .min = 1, .max = TH_MAX_TITLE},
                {"options", TH_P_OBJECT, true},
                {"players", TH_P_NAMES, true},
                {"setup", TH_P_ANY, true},
                TH_GUEST_PARAMS},
     .summary = "Makes a game from a preset."},
    {"admin.delete", delete_game, TH_ADMINS, TH_ANY_GAME, .summary = "Deletes a game."},
    {0},
};
