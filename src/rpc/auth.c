/* server.info, and auth.*: the ways in. A call's text is the name that it is about, cleaned. */
#include "base/lookalike.h"
#include "base/secret.h"
#include "base/text.h"
#include "config/choices.h"
#include "protocol/messages.h"
#include "rpc/session.h"
#include "store/mail.h"
#include "store/moderation.h"

#include <string.h>

#define TOKEN_BYTES 32
#define OWN_TOKEN                                                                                  \
    {                                                                                              \
        "token", .optional = true, .min = TOKEN_BYTES, .max = 4 * TOKEN_BYTES                      \
    }

static const char *address_of(const th_call *call)
{
    return call->who->address ? call->who->address : "admin socket";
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
    }
    return th_reply(call, json_pack("{ss ss si sI so sb sb ss? sb}", "name", config->server.name,
                                    "version", PACKAGE_VERSION, "protocol", TH_PROTOCOL_VERSION,
                                    "now", (json_int_t)call->now.wall_ms, "presets", presets,
                                    "guests", config->accounts.guests, "registration",
                                    config->accounts.registration, "motd", config->server.motd,
                                    "mail", config->mail.relay != NULL));
}

static bool sign_in(th_call *call)
{
    g_autofree char *hash = th_secret_hash(th_get_text(call->json, "token"));

    th_call_hold_notifications(call);
    th_session_sign_in(call->session, &call->player, hash);
    th_log(&call->server->log, TH_INFO, "%s signed in from %s", call->player.name,
           address_of(call));
    return th_reply(call, g_steal_pointer(&call->json));
}

static bool is_address_welcome(th_call *call)
{
    return !th_db_is_address_banned(call->db, call->who->address) ||
           th_call_fail(call, TH_FORBIDDEN, "Your address is banned from this server.");
}

/* In the commit: gives the call's player a token, new if it is NULL, whose lifetime starts afresh.
 */
static bool admit(th_call *call, const char *token)
{
    g_autofree char *own = token ? g_strdup(token) : th_secret_new(TOKEN_BYTES);
    g_autofree char *hash = th_secret_hash(own);

    if (call->player.banned)
        return th_call_fail(call, TH_FORBIDDEN, "This player is banned from this server.");
    if (!is_address_welcome(call))
        return false;
    if (call->who->address && call->config->accounts.keep_addresses_ms)
        th_db_add_sign_in(call->db, call->player.id, call->who->address,
                          strchr(call->method->name, '.') + 1, call->now.wall_ms);
    th_db_put_token(call->db, hash, call->player.id,
                    call->now.wall_ms + call->config->accounts.token_lifetime_ms);
    json_decref(call->json);
    call->json = json_pack("{ss ss}", "player", call->player.name, "token", own);
    return th_call_then(call, TH_ON_LOOP, sign_in);
}

static bool clean_name(th_call *call)
{
    call->text = th_name_clean(th_get_text(call->params, "name"), &call->step.error);
    return call->text != NULL;
}

static bool refuse_taken(th_call *call)
{
    return th_call_fail(
        call, TH_CONFLICT,
        "The name \"%s\" is taken. If it is yours, use auth.resume with its token, or auth.login.",
        call->text);
}

/* An admin may give out all but a deleted player's. */
static bool is_reserved(const th_call *call, const char *name)
{
    static const char *const reserved[] = {"admin", "administrator", "moderator", "server",
                                           "system"};

    for (size_t i = 0; call->method->access != TH_ADMINS && i < G_N_ELEMENTS(reserved); i++) {
        if (th_name_imitates(name, reserved[i]))
            return true;
    }
    return th_name_imitates(name, TH_FORMER_PLAYER);
}

bool th_call_check_new_name(th_call *call, const char *name, int64_t player)
{
    g_auto(th_player) other = {0};
    th_db *db = th_call_begin_read(call);
    bool is_taken = th_db_player_by_lookalike(db, name, player, call->now.wall_ms, &other);

    th_call_end_read(call, db);
    if (is_reserved(call, name))
        return th_call_fail(call, TH_CONFLICT,
                            "The name \"%s\" is kept for the server; choose another.", name);
    return !is_taken || th_call_fail(call, TH_CONFLICT,
                                     "The name \"%s\" looks too much like \"%s\"; choose another.",
                                     name, other.name);
}

/* The call's number says whether it has been charged. */
static bool charge_signup(th_call *call)
{
    const char *address = call->who->address;
    int64_t wait_ms = address && !call->number
                          ? th_buckets_take(call->server->signups, address, call->now.steady_ms)
                          : 0;

    call->number = wait_ms == 0;
    return wait_ms == 0 ||
           th_call_fail_for_now(call, wait_ms, "new players from your address", "signups_per_hour");
}

static bool store_player(th_call *call)
{
    if (!call->player.name)
        call->player.name = g_strdup(call->text);
    th_db_put_player(call->db, &call->player);
    return true;
}

/* In the commit. A client that makes up its own token can come back by it if the answer is lost. */
static bool may_use_token(th_call *call)
{
    const char *token = th_get_text(call->params, "token");
    g_autofree char *hash = token ? th_secret_hash(token) : NULL;
    th_player holder = {0};

    if (!token)
        return true;
    if (token[strspn(token, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_")])
        return th_fail_parameter(&call->step.error, "token",
                                 "must be letters, digits, '-' and '_'.");

    bool is_free = !th_db_player_by_token(call->db, hash, call->now.wall_ms, &holder) ||
                   holder.id == call->player.id;
    th_player_clear(&holder);
    return is_free || th_call_fail(call, TH_CONFLICT, "That token is in use; make up another.");
}

static bool add_guest(th_call *call)
{
    if (th_call_find_player(call, call->text))
        return refuse_taken(call);
    return is_address_welcome(call) && th_call_check_new_name(call, call->text, 0) &&
           may_use_token(call) && charge_signup(call) && store_player(call) &&
           admit(call, th_get_text(call->params, "token"));
}

static bool guest(th_call *call)
{
    if (!call->config->accounts.guests)
        return th_call_fail(call, TH_FORBIDDEN, "This server takes no guests.");
    return clean_name(call) && th_call_then(call, TH_IN_COMMIT, add_guest);
}

static bool resume(th_call *call)
{
    const char *token = th_get_text(call->params, "token");
    g_autofree char *hash = th_secret_hash(token);

    th_player_clear(&call->player);
    if (!th_db_player_by_token(call->db, hash, call->now.wall_ms, &call->player))
        return th_call_fail(call, TH_UNAUTHENTICATED,
                            "That token is unknown, or has ended; sign in again.");
    return admit(call, token);
}

/* A guest may register their own name. */
static bool may_register(th_call *call)
{
    if (!th_call_find_player(call, call->text))
        return th_call_check_new_name(call, call->text, 0);
    return (!call->player.password && call->player.id == call->who->player) || refuse_taken(call);
}

static bool add_account(th_call *call)
{
    return is_address_welcome(call) && may_register(call) && may_use_token(call) &&
           th_call_take_hash(call) && store_player(call) &&
           admit(call, th_get_text(call->params, "token"));
}

static bool hash_first_password(th_call *call)
{
    if (!th_call_may_hash(call) || (!call->player.id && !charge_signup(call)))
        return false;
    th_call_hash(call, NULL, NULL, th_get_text(call->params, "password"));
    return th_call_then(call, TH_IN_COMMIT, add_account);
}

static bool register_name(th_call *call)
{
    if (!call->config->accounts.registration)
        return th_call_fail(call, TH_FORBIDDEN,
                            "This server takes no registrations; ask its admin for an account.");
    return clean_name(call) && may_register(call) &&
           th_call_then(call, TH_ON_LOOP, hash_first_password);
}

static bool refuse_password(th_call *call)
{
    /* An unknown name may be a password typed in the wrong place. */
    th_log(&call->server->log, TH_WARNING, "a wrong password for %s, from %s",
           call->player.name ? call->player.name : "an unknown name", address_of(call));
    return th_call_fail(call, TH_UNAUTHENTICATED,
                        th_get_text(call->params, "name") ? "The name or the password is wrong."
                                                          : "The password is wrong.");
}

/* In the commit: whether the password that was proved is still the player's. */
static bool is_still_proved(th_call *call)
{
    th_call_find_player(call, call->text);
    return g_strcmp0(call->hashing->work.stored, call->player.password) == 0;
}

static bool end_other_sessions(th_call *call)
{
    th_server_sign_out(call->server, call->player.id, call->who->token, TH_ENDED_BY_PASSWORD);
    return true;
}

static bool use_proof(th_call *call)
{
    if (!is_still_proved(call))
        return th_call_then(call, TH_ON_LOOP, refuse_password);
    if (!call->hashing->work.wanted)
        return call->sequel ? call->sequel(call) : admit(call, NULL);
    if (!th_call_take_hash(call) || !store_player(call))
        return false;
    th_db_end_tokens(call->db, call->player.id, call->who->token);
    th_db_end_codes(call->db, call->player.id, TH_MAIL_RESET);
    th_call_announce_sign_out(call, call->player.id, call->who->token, TH_ENDED_BY_PASSWORD);
    return th_call_then(call, TH_ON_LOOP, end_other_sessions);
}

static bool judge_password(th_call *call)
{
    if (!call->hashing->work.matches)
        return refuse_password(call);
    th_guesses_refund(call->server->guesses, address_of(call), call->text);
    return th_call_then(call, TH_IN_COMMIT, use_proof);
}

/* For auth.login, and for auth.password, which also has a new one to hash. */
static bool try_password(th_call *call)
{
    const char *wanted = th_get_text(call->params, "new");

    if (!th_call_may_hash(call))
        return false;
    int64_t wait_ms =
        th_guesses_take(call->server->guesses, address_of(call), call->text, call->now.steady_ms);
    if (wait_ms > 0)
        return th_call_fail_for_now(call, wait_ms, "failed sign-ins",
                                    call->who->address ? "failed_logins_per_hour" : NULL);
    if (!call->player.password)
        return refuse_password(call);
    th_call_hash(call, call->player.password,
                 th_get_text(call->params, wanted ? "old" : "password"), wanted);
    return th_call_then(call, TH_ON_LOOP, judge_password);
}

static bool login(th_call *call)
{
    if (!clean_name(call))
        return false;
    th_call_find_player(call, call->text);
    return th_call_then(call, TH_ON_LOOP, try_password);
}

bool th_call_prove_password(th_call *call, th_stage *sequel)
{
    if (!call->player.password)
        return th_call_fail(call, TH_FORBIDDEN,
                            "A guest has no password; auth.register gives your name one.");
    call->text = g_strdup(call->player.name);
    call->sequel = sequel;
    return th_call_then(call, TH_ON_LOOP, try_password);
}

static bool change_password(th_call *call)
{
    return th_call_read_caller(call) && th_call_prove_password(call, NULL);
}

static bool status(th_call *call)
{
    return th_call_read_caller(call) &&
           th_reply(call, json_pack("{ss sb sb so*}", "player", call->who->name, "guest",
                                    !call->player.password, "admin", call->who->admin, "moderator",
                                    call->who->moderator ? json_true() : NULL));
}

/* A guest who has no token left is gone, and their games must hear of that. */
static bool sign_out(th_call *call)
{
    th_session_sign_in(call->session, NULL, NULL);
    th_server_sign_out(call->server, call->who->player, call->who->token, TH_ENDED_BY_LOGOUT);
    if (!call->player.id)
        th_call_await_updates(call);
    return true;
}

static bool logout(th_call *call)
{
    th_db_end_token(call->db, call->who->token);
    th_player_clear(&call->player);
    th_db_player_by_id(call->db, call->who->player, &call->player);
    th_call_announce_sign_out(call, call->who->player, call->who->token, TH_ENDED_BY_LOGOUT);
    return th_call_then(call, TH_ON_LOOP, sign_out);
}

const th_method th_auth_methods[] = {
    {"server.info", info, TH_ANYBODY, .place = TH_ON_LOOP, .diskless = true,
     .summary = "The server's name, version and time, and its presets."},
    {"auth.guest", guest, TH_ANYBODY, .place = TH_ON_LOOP, .params = {{"name"}, OWN_TOKEN},
     .summary = "Signs in with a name alone."},
    {"auth.register", register_name, TH_ANYBODY, .place = TH_ON_WORKER,
     .params = {{"name"}, TH_NEW_PASSWORD("password"), OWN_TOKEN},
     .summary = "Makes an account, and signs in."},
    {"auth.login", login, TH_ANYBODY, .place = TH_ON_WORKER,
     .params = {{"name"}, {"password", .max = TH_MAX_PASSWORD}},
     .summary = "Signs in with a password."},
    {"auth.resume", resume, TH_ANYBODY, .place = TH_IN_COMMIT, .params = {{"token"}},
     .summary = "Signs in with a token."},
    {"auth.password", change_password, .place = TH_ON_WORKER,
     .params = {{"old", .max = TH_MAX_PASSWORD}, TH_NEW_PASSWORD("new")},
     .summary = "Changes one's password, and ends one's other tokens."},
    {"auth.status", status, .place = TH_ON_WORKER, .summary = "Who is signed in."},
    {"auth.logout", logout, .place = TH_IN_COMMIT, .summary = "Ends this token."},
    {0},
};
