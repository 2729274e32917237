/* The server as a whole, and which games it has. */
#include "base/text.h"
#include "rpc/internal.h"

static bool status(th_call *call)
{
    th_server *server = call->server;
    th_error unused;
    bool up = th_host_is_up(server->host, &unused);
    json_t *games = up ? json_object() : json_null();

    th_host_sync(server->host);
    for (th_status kind = TH_WAITING; up && kind <= TH_HALTED; kind++)
        json_object_set_new(games, th_status_names[kind],
                            json_integer(th_store_count_games(server->world.store, (int)kind)));
    return th_reply(
        call, json_pack("{ss ss si sI sI sb so si si sO}", "name",
                        server->world.config->server.name, "version", PACKAGE_VERSION, "protocol",
                        TH_PROTOCOL_VERSION, "now", (json_int_t)th_host_now(server->host).wall_ms,
                        "started", (json_int_t)server->started_ms, "writable", up, "games", games,
                        "loaded", (int)th_host_loaded_count(server->host), "connections",
                        (int)server->sessions.length, "listeners", server->listeners));
}

static bool reload(th_call *call)
{
    const th_world *world = &call->server->world;

    if (!world->reload)
        return th_fail(&call->error, TH_CONFLICT, "This server has no config file.");
    json_t *report = world->reload(world->context, &call->error);
    return report && th_reply(call, report);
}

static bool create(th_call *call)
{
    const char *id = th_get_text(call->params, "as");
    json_auto_t *entry = th_call_preset(call);

    if (!entry)
        return false;
    if (id && !th_is_id(id))
        return th_fail(&call->error, TH_INVALID_PARAMS, "A game's id is " TH_ID_RULE ".");
    if (id && th_store_game_key(call->server->world.store, id))
        return th_fail(&call->error, TH_CONFLICT, "There is a game \"%s\" already.", id);
    call->room = th_room_create(call->server->host, id, entry, th_get_text(entry, "password"), 0,
                                th_call_author(call));
    return th_call_then(call, th_reply_shown);
}

static bool delete_game(th_call *call)
{
    const th_record *record = th_room_record(call->room);
    int64_t key = record->key;

    th_log(&call->server->world.log, TH_INFO, "%s: deleted, by %s", record->id,
           th_call_author(call));
    th_reply(call, json_pack("{ss}", "game", record->id));
    th_room_delete(call->room);
    for (GList *link = call->server->sessions.head; link; link = link->next) {
        if (th_session_following(link->data, key))
            th_session_unfollow(link->data, key);
    }
    return true;
}

const th_method th_admin_methods[] = {
    {"admin.status", status, TH_ADMINS, .diskless = true},
    {"admin.reload", reload, TH_ADMINS},
    {"admin.games", th_list_games, TH_ADMINS,
     .params = {{"status", .optional = true},
                {"after", .optional = true},
                {"limit", TH_P_INTEGER, true, 1, 1000}}},
    {"admin.create", create, TH_ADMINS,
     .params = {{"preset"},
                {"as", .optional = true},
                {"title", .optional = true, .min = 1, .max = TH_MAX_TITLE}}},
    {"admin.delete", delete_game, TH_ADMINS, TH_ANY_GAME},
    {0},
};
