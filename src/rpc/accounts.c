/* An admin's say over players. */
#include "base/text.h"
#include "rpc/session.h"
#include "store/mail.h"
#include "store/moderation.h"

#define PAGE 1000

json_t *th_describe_player(const th_call *call, const th_player *player)
{
    return json_pack(
        "{ss sb sb sb so* so*}", "name", player->name, "guest", !player->password, "admin",
        player->admin, "banned", player->banned, "moderator",
        player->moderator ? json_true() : NULL, "muted_until",
        player->muted_until_ms > call->now.wall_ms ? json_integer(player->muted_until_ms) : NULL);
}

/* Fills the call's player, with only a name if there is no such player. */
static bool look_up(th_call *call)
{
    g_autofree char *name = th_name_clean(th_get_text(call->params, "name"), &call->step.error);

    if (name && !th_call_find_player(call, name))
        call->player.name = g_strdup(name);
    return name != NULL;
}

static bool find(th_call *call)
{
    return look_up(call) &&
           (call->player.id ||
            th_call_fail(call, TH_NOT_FOUND, "There is no player \"%s\".", call->player.name));
}

static bool is_free(th_call *call)
{
    return look_up(call) &&
           (!call->player.id ||
            th_call_fail(call, TH_CONFLICT, "The name \"%s\" is taken.", call->player.name)) &&
           th_call_check_new_name(call, call->player.name, 0);
}

static bool signs_out(const th_call *call)
{
    return call->player.banned || call->hashing;
}

static th_ended_by cause_of(const th_call *call)
{
    return call->player.banned ? TH_ENDED_BY_BAN : TH_ENDED_BY_PASSWORD;
}

/* A banned player's tokens stay, and are refused: they are all that an unbanned guest has to come
 * back by. */
static bool apply_to_sessions(th_call *call)
{
    const th_player *player = &call->player;

    th_call_log_deed(call, call->text, player->name);
    if (signs_out(call))
        th_server_sign_out(call->server, player->id, NULL, cause_of(call));
    else
        th_server_refresh_player(call->server, player);
    if (call->number)
        th_call_await_updates(call);
    return th_reply(call, th_describe_player(call, player));
}

static bool store(th_call *call, const char *deed)
{
    th_db_put_player(call->db, &call->player);
    if (call->hashing) {
        th_db_end_tokens(call->db, call->player.id, NULL);
        th_db_end_codes(call->db, call->player.id, TH_MAIL_RESET);
    }
    if (signs_out(call))
        th_call_announce_sign_out(call, call->player.id, NULL, cause_of(call));
    else
        th_call_announce_player(call, &call->player);
    g_free(call->text);
    call->text = g_strdup(deed);
    return th_call_then(call, TH_ON_LOOP, apply_to_sessions);
}

/* The call's number says that it has to wait for the player's games. */
static void update_games(th_call *call, th_update_kind kind)
{
    th_db_add_updates(call->db, call->player.id, kind);
    call->number = true;
}

static bool store_account(th_call *call)
{
    return is_free(call) && th_call_take_hash(call) && store(call, "added");
}

static bool store_password(th_call *call)
{
    return find(call) && th_call_take_hash(call) && store(call, "set the password of");
}

static bool hash_password(th_call *call)
{
    if (!th_call_may_hash(call))
        return false;
    th_call_hash(call, NULL, NULL, th_get_text(call->params, "password"));
    return th_call_then(call, TH_IN_COMMIT, call->player.id ? store_password : store_account);
}

static bool add(th_call *call)
{
    return is_free(call) && th_call_then(call, TH_ON_LOOP, hash_password);
}

static bool set_password(th_call *call)
{
    return find(call) && th_call_then(call, TH_ON_LOOP, hash_password);
}

static bool find_account(th_call *call, const char *role)
{
    return find(call) && (call->player.password ||
                          th_call_fail(call, TH_CONFLICT, "%s is a guest; %s needs a password.",
                                       call->player.name, role));
}

static bool set_admin(th_call *call)
{
    if (!find_account(call, "an admin"))
        return false;
    call->player.admin = th_get_boolean(call->params, "on");
    return store(call, call->player.admin ? "made an admin of" : "took the admin's rights from");
}

static bool set_moderator(th_call *call)
{
    if (!find_account(call, "a moderator"))
        return false;
    call->player.moderator = th_get_boolean(call->params, "on");
    return store(call, call->player.moderator ? "made a moderator of"
                                              : "took the moderator's rights from");
}

static bool rename_player(th_call *call)
{
    g_autofree char *name = th_name_clean(th_get_text(call->params, "to"), &call->step.error);

    if (!name || !find(call))
        return false;

    g_autofree char *deed = g_strdup_printf("renamed %s to", call->player.name);
    g_auto(th_player) holder = {0};
    if (th_db_player_by_name(call->db, name, call->now.wall_ms, &holder) &&
        holder.id != call->player.id)
        return th_call_fail(call, TH_CONFLICT, "The name \"%s\" is taken.", name);
    if (!th_call_check_new_name(call, name, call->player.id))
        return false;
    g_free(call->player.name);
    call->player.name = g_steal_pointer(&name);
    update_games(call, TH_UPDATE_NAME);
    return store(call, deed);
}

static bool show(th_call *call)
{
    return find(call) && th_reply(call, th_call_describe_account(call));
}

static bool export_player(th_call *call)
{
    return find(call) && th_call_export_player(call);
}

static bool delete_player(th_call *call)
{
    return find(call) && th_call_delete_player(call);
}

static bool set_banned(th_call *call)
{
    if (!find(call))
        return false;
    call->player.banned = th_get_boolean(call->params, "on");
    if (call->player.banned)
        update_games(call, TH_UPDATE_ACCESS);
    return store(call, call->player.banned ? "banned" : "unbanned");
}

static void list_player(const th_player *player, void *call)
{
    json_array_append_new(((th_call *)call)->json, th_describe_player(call, player));
}

static bool list(th_call *call)
{
    const char *after = th_get_text(call->params, "after");
    json_t *accounts = call->json = json_array();
    th_db *db = th_batch_begin_read(call->batch);

    th_db_list_players(db, after ? after : "", PAGE, list_player, call);
    th_batch_end_read(call->batch, db);
    return th_reply(call, json_pack("{sO ss?}", "accounts", accounts, "next",
                                    th_get_text(json_array_get(accounts, PAGE - 1), "name")));
}

const th_method th_account_methods[] = {
    {"admin.accounts", list, TH_ADMINS, .place = TH_ON_WORKER,
     .params = {{"after", .optional = true, .max = TH_MAX_NAME}}, .summary = "A page of accounts."},
    {"admin.account_add", add, TH_ADMINS, .place = TH_ON_WORKER,
     .params = {{"name"}, TH_NEW_PASSWORD("password")}, .summary = "Makes an account."},
    {"admin.account_password", set_password, TH_ADMINS, .place = TH_ON_WORKER,
     .params = {{"name"}, TH_NEW_PASSWORD("password")}, .summary = "Sets an account's password."},
    {"admin.account_admin", set_admin, TH_ADMINS, .place = TH_IN_COMMIT,
     .params = {{"name"}, {"on", TH_P_BOOLEAN}},
     .summary = "Gives or takes the rights of an admin."},
    {"admin.account_ban", set_banned, TH_ADMINS, .place = TH_IN_COMMIT,
     .params = {{"name"}, {"on", TH_P_BOOLEAN}}, .summary = "Bans a player, or lifts that."},
    {"admin.account_moderator", set_moderator, TH_ADMINS, .place = TH_IN_COMMIT,
     .params = {{"name"}, {"on", TH_P_BOOLEAN}},
     .summary = "Gives or takes the rights of a moderator."},
    {"admin.account_show", show, TH_ADMINS, .place = TH_ON_WORKER, .params = {{"name"}},
     .summary = "An account, with its recent sign-ins."},
    {"admin.account_rename", rename_player, TH_ADMINS, .place = TH_IN_COMMIT,
     .params = {{"name"}, {"to"}}, .summary = "Gives a player another name."},
    {"admin.account_export", export_player, TH_ADMINS, .place = TH_ON_WORKER,
     .params = {{"name"}, {"after", .optional = true, .min = 2, .max = 64}},
     .summary = "A page of all that the server has about a player."},
    {"admin.account_delete", delete_player, TH_ADMINS, .place = TH_IN_COMMIT, .params = {{"name"}},
     .summary = "Deletes a player's account, name and chat, for good."},
    {0},
};
