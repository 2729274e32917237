/* server.info, and auth.*: the ways in. */
#include "base/secret.h"
#include "base/text.h"
#include "rpc/internal.h"
#include "rpc/password.h"

#define TOKEN_BYTES 32

static const char *address_of(const th_call *call)
{
    return call->session->address ? call->session->address : "admin socket";
}

static bool info(th_call *call)
{
    const th_config *config = call->server->world.config;
    json_t *presets = json_array();
    const char *name;
    json_t *entry;

    json_object_foreach(config->presets, name, entry) {
        json_array_append_new(presets, json_pack("{ss ss ss ss sI sI}", "name", name, "title",
                                                 th_get_text(entry, "title"), "ruleset",
                                                 th_get_text(entry, "ruleset"), "mode",
                                                 th_get_text(entry, "mode"), "seats",
                                                 (json_int_t)th_get_integer(entry, "seats"), "bots",
                                                 (json_int_t)th_get_integer(entry, "bots")));
    }
    return th_reply(call, json_pack("{ss ss si sI so sb sb}", "name", config->server.name,
                                    "version", PACKAGE_VERSION, "protocol", TH_PROTOCOL_VERSION,
                                    "now", (json_int_t)th_host_now(call->server->host).wall_ms,
                                    "presets", presets, "guests", config->accounts.guests,
                                    "registration", config->accounts.registration));
}

/* Signs the session in on a token, new if it is NULL, whose lifetime starts afresh. */
static bool admit(th_call *call, const th_player *player, const char *token)
{
    const th_world *world = &call->server->world;
    g_autofree char *own = token ? g_strdup(token) : th_secret_new(TOKEN_BYTES);
    g_autofree char *hash = th_secret_hash(own);

    if (player->banned)
        return th_fail(&call->error, TH_FORBIDDEN, "This player is banned from this server.");
    th_store_put_token(world->store, hash, player->id,
                       th_host_now(call->server->host).wall_ms +
                           world->config->accounts.token_lifetime_ms);
    th_session_sign_in(call->session, player, hash);
    th_log(&world->log, TH_INFO, "%s signed in from %s", player->name, address_of(call));
    return th_reply(call, json_pack("{ss ss}", "player", player->name, "token", own));
}

static bool find_by_name(th_call *call, const char *name, th_player *player)
{
    return th_store_player_by_name(call->server->world.store, name,
                                   th_host_now(call->server->host).wall_ms, player);
}

static bool refuse_taken(th_call *call, const char *name)
{
    return th_fail(
        &call->error, TH_CONFLICT,
        "The name \"%s\" is taken. If it is yours, use auth.resume with its token, or auth.login.",
        name);
}

static bool charge_signup(th_call *call)
{
    const char *address = call->session->address;
    int64_t wait_ms = address ? th_buckets_take(call->server->signups, address,
                                                th_host_now(call->server->host).steady_ms)
                              : 0;

    return wait_ms == 0 || th_call_wait(call, wait_ms, "new players from your address");
}

static bool guest(th_call *call)
{
    g_auto(th_player) player = {0};

    if (!call->server->world.config->accounts.guests)
        return th_fail(&call->error, TH_FORBIDDEN, "This server takes no guests.");
    g_autofree char *name = th_name_clean(th_get_text(call->params, "name"), &call->error);
    if (!name)
        return false;
    if (find_by_name(call, name, &player))
        return refuse_taken(call, name);
    if (!charge_signup(call))
        return false;
    player.name = g_steal_pointer(&name);
    th_store_put_player(call->server->world.store, &player);
    return admit(call, &player, NULL);
}

static bool resume(th_call *call)
{
    const char *token = th_get_text(call->params, "token");
    g_autofree char *hash = th_secret_hash(token);
    g_auto(th_player) player = {0};

    if (!th_store_player_by_token(call->server->world.store, hash,
                                  th_host_now(call->server->host).wall_ms, &player))
        return th_fail(&call->error, TH_UNAUTHENTICATED,
                       "That token is unknown, or has ended; sign in again.");
    return admit(call, &player, token);
}

static bool register_name(th_call *call)
{
    g_auto(th_player) player = {0};

    if (!call->server->world.config->accounts.registration)
        return th_fail(&call->error, TH_FORBIDDEN,
                       "This server takes no registrations; ask its admin for an account.");
    g_autofree char *name = th_name_clean(th_get_text(call->params, "name"), &call->error);
    if (!name)
        return false;
    if (find_by_name(call, name, &player) &&
        (player.password || player.id != call->session->who.player))
        return refuse_taken(call, name);
    if (!call->job)
        return th_job_has_room(call) && (player.id || charge_signup(call)) &&
               th_job_start(call, NULL, NULL, th_get_text(call->params, "password"));
    if (!th_job_has_hash(call))
        return false;
    if (!player.name)
        player.name = g_steal_pointer(&name);
    player.password = g_strdup(call->job->hash);
    th_store_put_player(call->server->world.store, &player);
    return admit(call, &player, NULL);
}

/* Each try counts as a failure until it succeeds, so that tries in parallel gain nothing. Once a
 * name has run out of tries, each address still has a few of its own at it: guessing is slowed,
 * but only the owner's own mistakes can keep the owner out. */
static bool charge_try(th_call *call, const char *name)
{
    th_server *server = call->server;
    int64_t now_ms = th_host_now(server->host).steady_ms;
    g_autofree char *key = th_name_key(name);
    g_autofree char *both = g_strconcat(address_of(call), "\n", key, NULL);
    int64_t wait_ms = th_buckets_take(server->failures_by_address, address_of(call), now_ms);

    if (wait_ms == 0) {
        int64_t name_ms = th_buckets_take(server->failures_by_name, key, now_ms);
        int64_t both_ms = th_buckets_take(server->failures_by_both, both, now_ms);
        wait_ms = MIN(name_ms, both_ms);
        if (wait_ms > 0)
            th_buckets_refund(server->failures_by_address, address_of(call));
    }
    return wait_ms == 0 || th_call_wait(call, wait_ms, "failed sign-ins");
}

/* Whether the finished job proved the player's password as it is now. */
static bool settle_try(th_call *call, const char *name, const th_player *player)
{
    th_server *server = call->server;
    g_autofree char *key = th_name_key(name);
    g_autofree char *both = g_strconcat(address_of(call), "\n", key, NULL);

    if (!player->password || !call->job || !call->job->matches ||
        g_strcmp0(call->job->stored, player->password) != 0) {
        /* An unknown name may be a password typed in the wrong place. */
        th_log(&server->world.log, TH_WARNING, "a wrong password for %s, from %s",
               player->name ? player->name : "an unknown name", address_of(call));
        return th_fail(&call->error, TH_UNAUTHENTICATED, "The name or the password is wrong.");
    }
    th_buckets_refund(server->failures_by_address, address_of(call));
    th_buckets_refund(server->failures_by_name, key);
    th_buckets_refund(server->failures_by_both, both);
    return true;
}

static bool login(th_call *call)
{
    g_autofree char *name = th_name_clean(th_get_text(call->params, "name"), &call->error);
    g_auto(th_player) player = {0};

    if (!name || (!call->job && (!th_job_has_room(call) || !charge_try(call, name))))
        return false;
    if (find_by_name(call, name, &player) && player.password && !call->job)
        return th_job_start(call, player.password, th_get_text(call->params, "password"), NULL);
    return settle_try(call, name, &player) && admit(call, &player, NULL);
}

static bool change_password(th_call *call)
{
    th_server *server = call->server;
    g_auto(th_player) player = {0};

    if (!th_store_player_by_id(server->world.store, call->session->who.player, &player) ||
        !player.password)
        return th_fail(&call->error, TH_FORBIDDEN,
                       "A guest has no password; auth.register gives your name one.");
    if (!call->job)
        return th_job_has_room(call) && charge_try(call, player.name) &&
               th_job_start(call, player.password, th_get_text(call->params, "old"),
                            th_get_text(call->params, "new"));
    if (!settle_try(call, player.name, &player) || !th_job_has_hash(call))
        return false;
    g_free(player.password);
    player.password = g_strdup(call->job->hash);
    th_store_put_player(server->world.store, &player);
    th_server_end_other_tokens(server, player.id, call->session->who.token);
    return true;
}

static bool status(th_call *call)
{
    const th_identity *who = &call->session->who;
    g_auto(th_player) player = {0};

    th_store_player_by_id(call->server->world.store, who->player, &player);
    return th_reply(call, json_pack("{ss sb sb}", "player", who->name, "guest", !player.password,
                                    "admin", who->admin));
}

static bool logout(th_call *call)
{
    g_autofree char *token = g_strdup(call->session->who.token);
    int64_t player = call->session->who.player;

    th_session_sign_in(call->session, NULL, NULL);
    th_server_end_token(call->server, player, token);
    return true;
}

const th_method th_auth_methods[] = {
    {"server.info", info, TH_ANYBODY, .diskless = true},
    {"auth.guest", guest, TH_ANYBODY, .params = {{"name"}}},
    {"auth.register", register_name, TH_ANYBODY, .params = {{"name"}, TH_NEW_PASSWORD("password")}},
    {"auth.login", login, TH_ANYBODY, .params = {{"name"}, {"password", .max = TH_MAX_PASSWORD}}},
    {"auth.resume", resume, TH_ANYBODY, .params = {{"token"}}},
    {"auth.password", change_password,
     .params = {{"old", .max = TH_MAX_PASSWORD}, TH_NEW_PASSWORD("new")}},
    {"auth.status", status},
    {"auth.logout", logout},
    {0},
};
