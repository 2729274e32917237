/* An admin's say over players. */
#include "base/text.h"
#include "rpc/internal.h"
#include "rpc/password.h"

#define PAGE 1000

static json_t *describe(const th_player *player)
{
    return json_pack("{ss sb sb sb}", "name", player->name, "guest", !player->password, "admin",
                     player->admin, "banned", player->banned);
}

/* Fills player, with only a name if there is no such player. */
static bool look_up(th_call *call, th_player *player)
{
    g_autofree char *name = th_name_clean(th_get_text(call->params, "name"), &call->error);

    if (name && !th_store_player_by_name(call->server->world.store, name,
                                         th_host_now(call->server->host).wall_ms, player))
        player->name = g_strdup(name);
    return name != NULL;
}

static bool find(th_call *call, th_player *player)
{
    return look_up(call, player) &&
           (player->id ||
            th_fail(&call->error, TH_NOT_FOUND, "There is no player \"%s\".", player->name));
}

static bool store(th_call *call, th_player *player, const char *deed)
{
    th_store_put_player(call->server->world.store, player);
    th_log(&call->server->world.log, TH_INFO, "an admin %s %s", deed, player->name);
    return th_reply(call, describe(player));
}

static bool give_password(th_call *call, th_player *player, const char *deed)
{
    if (!call->job)
        return th_job_has_room(call) &&
               th_job_start(call, NULL, NULL, th_get_text(call->params, "password"));
    if (!th_job_has_hash(call))
        return false;
    g_free(player->password);
    player->password = g_strdup(call->job->hash);
    store(call, player, deed);
    th_server_end_other_tokens(call->server, player->id, NULL);
    return true;
}

static bool add(th_call *call)
{
    g_auto(th_player) player = {0};

    if (!look_up(call, &player))
        return false;
    if (player.id)
        return th_fail(&call->error, TH_CONFLICT, "The name \"%s\" is taken.", player.name);
    return give_password(call, &player, "added");
}

static bool set_password(th_call *call)
{
    g_auto(th_player) player = {0};

    return find(call, &player) && give_password(call, &player, "set the password of");
}

static bool set_admin(th_call *call)
{
    g_auto(th_player) player = {0};

    if (!find(call, &player))
        return false;
    if (!player.password)
        return th_fail(&call->error, TH_CONFLICT, "%s is a guest; an admin needs a password.",
                       player.name);
    player.admin = th_get_boolean(call->params, "on");
    for (GList *link = call->server->sessions.head; link; link = link->next) {
        th_session *session = link->data;
        if (session->who.player == player.id)
            th_session_sign_in(session, &player, session->who.token);
    }
    return store(call, &player, player.admin ? "made an admin of" : "took the admin's rights from");
}

static bool set_banned(th_call *call)
{
    g_auto(th_player) player = {0};

    if (!find(call, &player))
        return false;
    player.banned = th_get_boolean(call->params, "on");
    store(call, &player, player.banned ? "banned" : "unbanned");
    /* The tokens stay, and are refused: they are all that an unbanned guest has to come back by. */
    if (player.banned)
        th_server_sign_out(call->server, player.id);
    return true;
}

static void list_player(const th_player *player, void *list)
{
    json_array_append_new(list, describe(player));
}

static bool list(th_call *call)
{
    const char *after = th_get_text(call->params, "after");
    json_t *accounts = json_array();

    th_store_list_players(call->server->world.store, after ? after : "", PAGE, list_player,
                          accounts);
    return th_reply(call, json_pack("{so ss?}", "accounts", accounts, "next",
                                    th_get_text(json_array_get(accounts, PAGE - 1), "name")));
}

const th_method th_account_methods[] = {
    {"admin.accounts", list, TH_ADMINS,
     .params = {{"after", .optional = true, .max = TH_MAX_NAME}}},
    {"admin.account_add", add, TH_ADMINS, .params = {{"name"}, TH_NEW_PASSWORD("password")}},
    {"admin.account_password", set_password, TH_ADMINS,
     .params = {{"name"}, TH_NEW_PASSWORD("password")}},
    {"admin.account_admin", set_admin, TH_ADMINS, .params = {{"name"}, {"on", TH_P_BOOLEAN}}},
    {"admin.account_ban", set_banned, TH_ADMINS, .params = {{"name"}, {"on", TH_P_BOOLEAN}}},
    {0},
};
