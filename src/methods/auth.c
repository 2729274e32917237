/* server.info, and auth.*: the ways in. */
#include "accounts/players.h"
#include "accounts/tokens.h"
#include "base/secret.h"
#include "config/choices.h"
#include "methods/methods.h"
#include "protocol/messages.h"
#include "protocol/state.h"
#include "session/state.h"

static json_t *list_providers(const th_config *config)
{
    json_t *names = json_array();

    for (guint i = 0; i < config->accounts.providers->len; i++)
        json_array_append_new(
            names, json_string(g_array_index(config->accounts.providers, th_provider, i).name));
    return names;
}

static bool info(th_call *call)
{
    const th_config *config = call->config;
    json_t *presets = json_array();
    const char *name;
    json_t *entry;

    json_object_foreach(config->presets, name, entry) {
        json_array_append_new(
            presets,
            json_pack("{ss ss ss ss sI sI ss? sO so sb ss}", "name", name, "title",
                      th_get_text(entry, "title"), "ruleset", th_get_text(entry, "ruleset"), "mode",
                      th_get_text(entry, "mode"), "seats",
                      (json_int_t)th_get_integer(entry, "seats"), "bots",
                      (json_int_t)th_get_integer(entry, "bots"), "description",
                      th_get_text(entry, "description"), "timer", json_object_get(entry, "timer"),
                      "choices", th_choices_describe(entry), "rated",
                      th_get_boolean(entry, "rated"), "made_by", th_entry_maker(entry)));
        json_object_update_new(json_array_get(presets, json_array_size(presets) - 1),
                               th_describe_seating(entry));
        json_object_update_new(
            json_array_get(presets, json_array_size(presets) - 1),
            json_pack("{sO*}", "min_reliability", json_object_get(entry, "min_reliability")));
    }
    return th_reply(
        call, json_pack("{ss ss si sI so sb sb ss? sb sb sb so}", "name", config->server.name,
                        "version", PACKAGE_VERSION, "protocol", TH_PROTOCOL_VERSION, "now",
                        (json_int_t)call->now.wall_ms, "presets", presets, "guests",
                        config->accounts.guests, "registration", config->accounts.registration,
                        "motd", config->server.motd, "mail", config->mail.relay != NULL, "push",
                        config->push.hosts->len > 0, "passwords", config->accounts.passwords,
                        "providers", list_providers(config)));
}

static th_arrival arrival_of(const th_call *call)
{
    return (th_arrival){call->who->address, strchr(call->method->name, '.') + 1,
                        th_get_text(call->params, "token"), call->now.wall_ms};
}

bool th_call_admit(th_call *call, const th_player *player, const char *way)
{
    th_arrival arrival = {call->who->address, way, th_get_text(call->params, "token"),
                          call->now.wall_ms};
    g_autofree char *token =
        th_tokens_issue(call->db, call->config, &arrival, player, th_call_error(call));

    if (!token)
        return false;
    g_autofree char *token_hash = th_secret_hash(token);
    th_call_sign_in(call, player, token_hash);
    th_call_log(call, "%s signed in from %s", player->name,
                arrival.address ? arrival.address : "admin socket");
    return th_reply(call, json_pack("{ss ss}", "player", player->name, "token", token));
}

static bool admit(th_call *call, th_player *player, const char *hash G_GNUC_UNUSED)
{
    return th_call_admit(call, player, arrival_of(call).way);
}

/* Fills player: with only the name, or with the caller if they are a guest who registers their own.
 */
static bool claim_name(th_call *call, bool registers, th_player *player)
{
    g_autofree char *name = th_name_clean(th_get_text(call->params, "name"), th_call_error(call));
    th_arrival arrival = arrival_of(call);

    if (!name)
        return false;
    if (!th_db_player_by_name(call->db, name, call->now.wall_ms, player))
        player->name = g_strdup(name);
    else if (!registers || !th_player_is_guest(player) || player->id != call->who->player)
        return th_call_fail(call, TH_CONFLICT,
                            "The name \"%s\" is taken. If it is yours, use auth.resume with its "
                            "token, or auth.login.",
                            name);
    return th_tokens_check_arrival(call->db, &arrival, player->id, th_call_error(call)) &&
           (player->id || th_players_check_name(call->db, name, 0, false, call->now.wall_ms,
                                                th_call_error(call)));
}

static bool charge_signup(th_call *call)
{
    const char *address = call->who->address;
    int64_t wait_ms =
        address ? th_buckets_take(call->server->signups, address, call->now.steady_ms) : 0;

    return wait_ms == 0 ||
           th_call_fail_for_now(call, wait_ms, "new players from your address", "signups_per_hour");
}

bool th_call_name_newcomer(th_call *call, th_player *player)
{
    return claim_name(call, false, player) && charge_signup(call);
}

static bool guest(th_call *call)
{
    g_auto(th_player) player = {0};

    if (!call->config->accounts.guests)
        return th_call_fail(call, TH_FORBIDDEN, "This server takes no guests.");
    if (!th_call_name_newcomer(call, &player))
        return false;
    th_db_put_player(call->db, &player);
    return admit(call, &player, NULL);
}

static bool resume(th_call *call)
{
    g_autofree char *hash = th_secret_hash(th_get_text(call->params, "token"));
    g_auto(th_player) player = {0};

    if (!th_db_player_by_token(call->db, hash, call->now.wall_ms, &player))
        return th_call_fail(call, TH_UNAUTHENTICATED,
                            "That token is unknown, or has ended; sign in again.");
    return admit(call, &player, NULL);
}

static bool add_account(th_call *call, th_player *player, const char *hash)
{
    if (!claim_name(call, true, player))
        return false;
    player->password = g_strdup(hash);
    th_db_put_player(call->db, player);
    return admit(call, player, NULL);
}

static bool register_name(th_call *call)
{
    g_auto(th_player) player = {0};

    if (!call->config->accounts.registration)
        return th_call_fail(call, TH_FORBIDDEN,
                            "This server takes no registrations; ask its admin for an account.");
    return claim_name(call, true, &player) &&
           th_call_hash(call, th_get_text(call->params, "password"), add_account) &&
           (player.id || charge_signup(call));
}

static bool login(th_call *call)
{
    g_autofree char *name = th_name_clean(th_get_text(call->params, "name"), th_call_error(call));

    return name && th_call_log_in(call, name, th_get_text(call->params, "password"), admit);
}

static bool store_password(th_call *call, th_player *player, const char *hash)
{
    th_tokens_change_password(call->db, player, hash, call->who->token);
    th_call_sign_out(call, player->id, call->who->token, TH_ENDED_BY_PASSWORD);
    return true;
}

static bool change_password(th_call *call)
{
    return th_call_prove_caller(call, th_get_text(call->params, "old"),
                                th_get_text(call->params, "new"), store_password);
}

static bool status(th_call *call)
{
    g_auto(th_player) player = {0};

    return th_players_read_caller(call->db, call->who->player, &player, th_call_error(call)) &&
           th_reply(call, json_pack("{ss sb sb so*}", "player", call->who->name, "guest",
                                    th_player_is_guest(&player), "admin", call->who->admin,
                                    "moderator", call->who->moderator ? json_true() : NULL));
}

/* A guest who has no token left is gone, and their games must hear of that. */
static bool logout(th_call *call)
{
    th_db_end_token(call->db, call->who->token);
    th_call_sign_in(call, NULL, NULL);
    th_call_sign_out(call, call->who->player, call->who->token, TH_ENDED_BY_LOGOUT);
    th_call_await_updates(call, call->who->player);
    return true;
}

#define OWN_TOKEN                                                                                  \
    {                                                                                              \
        "token", .optional = true, .min = TH_TOKEN_BYTES, .max = 4 * (int64_t)TH_TOKEN_BYTES       \
    }

const th_method th_auth_methods[] = {
    {"server.info", info, TH_ANYBODY, .place = TH_ON_LOOP, .diskless = true,
     .summary = "The server's name, version and time, and its presets."},
    {"auth.guest", guest, TH_ANYBODY, .place = TH_IN_COMMIT, .params = {{"name"}, OWN_TOKEN},
     .summary = "Signs in with a name alone."},
    {"auth.register", register_name, TH_ANYBODY, .place = TH_IN_READ,
     .params = {{"name"}, TH_NEW_PASSWORD("password"), OWN_TOKEN},
     .summary = "Makes an account, and signs in."},
    {"auth.login", login, TH_ANYBODY, .place = TH_IN_READ,
     .params = {{"name"}, {"password", .max = TH_MAX_PASSWORD}},
     .summary = "Signs in with a password."},
    {"auth.resume", resume, TH_ANYBODY, .place = TH_IN_COMMIT, .params = {{"token"}},
     .summary = "Signs in with a token."},
    {"auth.password", change_password, .place = TH_IN_READ,
     .params = {{"old", .max = TH_MAX_PASSWORD}, TH_NEW_PASSWORD("new")},
     .summary = "Changes one's password, and ends one's other tokens."},
    {"auth.status", status, .place = TH_IN_READ, .summary = "Who is signed in."},
    {"auth.logout", logout, .place = TH_IN_COMMIT, .summary = "Ends this token."},
    {0},
};
