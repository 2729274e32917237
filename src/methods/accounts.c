/* An admin's say over players. */
#include "accounts/identities.h"
#include "accounts/players.h"
#include "accounts/tokens.h"
#include "base/secret.h"
#include "methods/methods.h"

#define PAGE 1000

static bool find(th_call *call, th_player *player)
{
    g_autofree char *name = th_name_clean(th_get_text(call->params, "name"), th_call_error(call));

    return name && (th_db_player_by_name(call->db, name, call->now.wall_ms, player) ||
                    th_call_fail(call, TH_NOT_FOUND, "There is no player \"%s\".", name));
}

/* Gives the player the name that is under a key, unless it is another's. */
static bool give_name(th_call *call, const char *key, th_player *player)
{
    g_autofree char *name = th_name_clean(th_get_text(call->params, key), th_call_error(call));
    g_auto(th_player) holder = {0};

    if (name && th_db_player_by_name(call->db, name, call->now.wall_ms, &holder) &&
        holder.id != player->id)
        return th_call_fail(call, TH_CONFLICT, "The name \"%s\" is taken.",
                            player->id ? name : holder.name);
    if (!name || !th_players_check_name(call->db, name, player->id, true, call->now.wall_ms,
                                        th_call_error(call)))
        return false;
    g_free(player->name);
    player->name = g_steal_pointer(&name);
    return true;
}

static bool reply_changed(th_call *call, const th_player *player, const char *change)
{
    th_call_log_staff(call, "%s %s", change, player->name);
    return th_reply(call, th_player_describe(player, call->now.wall_ms));
}

/* A banned player's tokens stay, and are refused: they are all that an unbanned guest has to come
 * back by. */
static bool store(th_call *call, th_player *player, const char *change)
{
    th_db_put_player(call->db, player);
    th_call_refresh_player(call, player);
    if (player->banned)
        th_call_sign_out(call, player->id, NULL, TH_ENDED_BY_BAN);
    return reply_changed(call, player, change);
}

static bool store_account(th_call *call, th_player *player, const char *hash)
{
    player->password = g_strdup(hash);
    return give_name(call, "name", player) && store(call, player, "added");
}

static bool add(th_call *call)
{
    g_auto(th_player) player = {0};

    return give_name(call, "name", &player) &&
           th_call_hash(call, th_get_text(call->params, "password"), store_account);
}

static bool store_password(th_call *call, th_player *player, const char *hash)
{
    if (!find(call, player))
        return false;
    th_tokens_change_password(call->db, player, hash, NULL);
    th_call_sign_out(call, player->id, NULL, TH_ENDED_BY_PASSWORD);
    return reply_changed(call, player, "set the password of");
}

static bool set_password(th_call *call)
{
    g_auto(th_player) player = {0};

    return find(call, &player) &&
           th_call_hash(call, th_get_text(call->params, "password"), store_password);
}

static bool find_account(th_call *call, th_player *player, const char *role)
{
    return find(call, player) &&
           (!th_player_is_guest(player) ||
            th_call_fail(call, TH_CONFLICT, "%s is a guest; %s needs a password.", player->name,
                         role));
}

static bool set_admin(th_call *call)
{
    g_auto(th_player) player = {0};

    if (!find_account(call, &player, "an admin"))
        return false;
    player.admin = th_get_boolean(call->params, "on");
    return store(call, &player, player.admin ? "made an admin of" : "took the admin's rights from");
}

static bool set_moderator(th_call *call)
{
    g_auto(th_player) player = {0};

    if (!find_account(call, &player, "a moderator"))
        return false;
    player.moderator = th_get_boolean(call->params, "on");
    return store(call, &player,
                 player.moderator ? "made a moderator of" : "took the moderator's rights from");
}

static void update_games(th_call *call, int64_t player, th_update_kind kind)
{
    th_db_add_updates(call->db, player, kind);
    th_call_await_updates(call, player);
}

static bool rename_player(th_call *call)
{
    g_auto(th_player) player = {0};

    if (!find(call, &player))
        return false;
    g_autofree char *change = g_strdup_printf("renamed %s to", player.name);
    if (!give_name(call, "to", &player))
        return false;
    update_games(call, player.id, TH_UPDATE_NAME);
    return store(call, &player, change);
}

static bool set_program(th_call *call)
{
    g_auto(th_player) player = {0};

    if (!find(call, &player))
        return false;
    player.is_program = th_get_boolean(call->params, "on");
    update_games(call, player.id, TH_UPDATE_NAME);
    return store(call, &player,
                 player.is_program ? "marked as a program" : "took the mark of a program from");
}

static bool add_outsider(th_call *call, const th_identity_key *key, th_player *player)
{
    if (json_object_get(call->params, "name") && !give_name(call, "name", player))
        return false;
    if (!player->name)
        player->name = th_players_make_up_name(call->db, call->now.wall_ms);
    th_identities_link(call->db, key, player);
    th_call_log_staff(call, "added %s", player->name);
    return true;
}

static bool give_token(th_call *call)
{
    th_identity_key key = {TH_OWN_ISSUER, th_get_text(call->params, "external")};
    th_arrival arrival = {.now_ms = call->now.wall_ms};
    g_auto(th_player) player = {0};

    if (!th_identities_find(call->db, &key, &player) && !add_outsider(call, &key, &player))
        return false;

    g_autofree char *token =
        th_tokens_issue(call->db, call->config, &arrival, &player, th_call_error(call));
    if (!token)
        return false;
    g_autofree char *code = th_secret_new(TH_TOKEN_BYTES);
    th_tickets_put(call->db, code, &key, call->now.wall_ms);
    th_tickets_put(call->db, token, &key, call->now.wall_ms);
    return th_reply(call,
                    json_pack("{ss ss ss}", "player", player.name, "token", token, "code", code));
}

static bool set_banned(th_call *call)
{
    g_auto(th_player) player = {0};

    if (!find(call, &player))
        return false;
    player.banned = th_get_boolean(call->params, "on");
    if (player.banned)
        update_games(call, player.id, TH_UPDATE_ACCESS);
    return store(call, &player, player.banned ? "banned" : "unbanned");
}

static bool show(th_call *call)
{
    g_auto(th_player) player = {0};

    return find(call, &player) &&
           th_reply(call,
                    th_player_describe_account(call->db, call->config, &player, call->now.wall_ms));
}

static bool export_player(th_call *call)
{
    g_auto(th_player) player = {0};

    return find(call, &player) && th_call_export_player(call, &player);
}

static bool delete_player(th_call *call)
{
    g_auto(th_player) player = {0};

    if (!find(call, &player))
        return false;
    th_call_log_staff(call, "deleted %s", player.name);
    return th_call_delete_player(call, &player);
}

typedef struct {
    json_t *accounts;
    int64_t now_ms;
} listing;

static void list_player(const th_player *player, void *context)
{
    json_array_append_new(((listing *)context)->accounts,
                          th_player_describe(player, ((listing *)context)->now_ms));
}

static bool list(th_call *call)
{
    const char *after = th_get_text(call->params, "after");
    listing page = {json_array(), call->now.wall_ms};

    th_db_list_players(call->db, after ? after : "", PAGE, list_player, &page);
    return th_reply(call, json_pack("{so ss?}", "accounts", page.accounts, "next",
                                    th_get_text(json_array_get(page.accounts, PAGE - 1), "name")));
}

const th_method th_account_methods[] = {
    {"admin.accounts", list, TH_ADMINS, .place = TH_IN_READ,
     .params = {{"after", .optional = true, .max = TH_MAX_NAME}}, .summary = "A page of accounts."},
    {"admin.account_add", add, TH_ADMINS, .place = TH_IN_READ,
     .params = {{"name"}, TH_NEW_PASSWORD("password")}, .summary = "Makes an account."},
    {"admin.account_password", set_password, TH_ADMINS, .place = TH_IN_READ,
     .params = {{"name"}, TH_NEW_PASSWORD("password")}, .summary = "Sets an account's password."},
    {"admin.account_admin", set_admin, TH_ADMINS, .place = TH_IN_COMMIT,
     .params = {{"name"}, {"on", TH_P_BOOLEAN}},
     .summary = "Gives or takes the rights of an admin."},
    {"admin.account_ban", set_banned, TH_ADMINS, .place = TH_IN_COMMIT,
     .params = {{"name"}, {"on", TH_P_BOOLEAN}}, .summary = "Bans a player, or lifts that."},
    {"admin.account_moderator", set_moderator, TH_ADMINS, .place = TH_IN_COMMIT,
     .params = {{"name"}, {"on", TH_P_BOOLEAN}},
     .summary = "Gives or takes the rights of a moderator."},
    {"admin.account_bot", set_program, TH_ADMINS, .place = TH_IN_COMMIT,
     .params = {{"name"}, {"on", TH_P_BOOLEAN}},
     .summary = "Marks a player as a program, or lifts that."},
    {"admin.token", give_token, TH_ADMINS, .place = TH_IN_COMMIT,
     .params = {{"external", .min = 1, .max = TH_MAX_SUBJECT}, {"name", .optional = true}},
     .summary = "A token for the player with an outside id, who is made if need be."},
    {"admin.account_show", show, TH_ADMINS, .place = TH_IN_READ, .params = {{"name"}},
     .summary = "An account, with its recent sign-ins."},
    {"admin.account_rename", rename_player, TH_ADMINS, .place = TH_IN_COMMIT,
     .params = {{"name"}, {"to"}}, .summary = "Gives a player another name."},
    {"admin.account_export", export_player, TH_ADMINS, .place = TH_IN_READ, .reads_standings = true,
     .params = {{"name"}, {"after", .optional = true, .min = 2, .max = 64}},
     .summary = "A page of all that the server has about a player."},
    {"admin.account_delete", delete_player, TH_ADMINS, .place = TH_IN_COMMIT, .params = {{"name"}},
     .summary = "Deletes a player's account, name and chat, for good."},
    {0},
};
