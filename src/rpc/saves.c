/* Saving and loading games. */
#include "host/saves.h"

#include "base/text.h"
#include "rpc/internal.h"

#include <string.h>

static bool check_name(th_call *call)
{
    return th_is_id(th_get_text(call->params, "name")) ||
           th_fail(&call->error, TH_INVALID_PARAMS, "A save's \"name\" is " TH_ID_RULE ".");
}

static bool save(th_call *call)
{
    const char *name = th_get_text(call->params, "name");

    if (!check_name(call))
        return false;
    th_save_write(call->room, 0, name);
    return th_reply(call,
                    json_pack("{ss ss sI}", "name", name, "game", th_room_record(call->room)->id,
                              "turn", (json_int_t)th_game_turn(th_room_game(call->room))));
}

static bool list(th_call *call)
{
    return th_reply(call, json_pack("{so}", "saves", th_save_list(call->server->host, 0)));
}

static bool export_game(th_call *call)
{
    return th_reply(call, th_save_export(call->room));
}

static bool reply_loaded(th_call *call, th_room *room, const char *replaced)
{
    json_t *shown = th_room_describe(room);

    json_object_set_new(shown, "replaced", json_pack("s?", replaced));
    return th_reply(call, shown);
}

static bool import_document(th_call *call, json_t *document)
{
    th_room *room =
        th_save_import(call->server->host, document, th_get_text(call->params, "as"), &call->error);

    return room && reply_loaded(call, room, NULL);
}

static bool import_game(th_call *call)
{
    return import_document(call, json_object_get(call->params, "save"));
}

/* A save goes back over the game that it came from, whose position is saved in turn. */
static bool load(th_call *call)
{
    th_host *host = call->server->host;
    json_auto_t *document =
        check_name(call) ? th_save_read(host, 0, th_get_text(call->params, "name"), &call->error)
                         : NULL;
    const char *as = th_get_text(call->params, "as");
    const char *own = th_get_text(document, "game");

    if (!document)
        return false;
    th_room *room =
        own && (!as || strcmp(as, own) == 0) ? th_room_open(host, own, &call->error) : NULL;
    if (!room)
        return import_document(call, document);
    g_autofree char *kept = th_room_game(room) ? g_strdup_printf("%.50s.before-load", own) : NULL;
    return th_save_restore(room, document, kept, &call->error) && reply_loaded(call, room, kept);
}

const th_method th_save_methods[] = {
    {"admin.save", save, TH_ADMINS, TH_LIVE_GAME, .params = {{"name"}}},
    {"admin.saves", list, TH_ADMINS},
    {"admin.load", load, TH_ADMINS, .params = {{"name"}, {"as", .optional = true}}},
    {"admin.export", export_game, TH_ADMINS, TH_LIVE_GAME},
    {"admin.import", import_game, TH_ADMINS,
     .params = {{"save", TH_P_OBJECT}, {"as", .optional = true}}},
    {0},
};
