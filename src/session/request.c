/* Holds a request to what its method declares. */
#include "base/text.h"
#include "protocol/messages.h"
#include "session/state.h"

/* A client may send this many seconds' worth of requests at once. */
#define BURST_SECONDS 2

const th_method *th_request_method(const th_session *session, const json_t *request)
{
    const char *name = th_get_text(request, "method");

    if (name && session->proxy && strchr(name, ':'))
        return g_hash_table_lookup(session->server->tasks, name);
    return name ? g_hash_table_lookup(session->server->methods, name) : NULL;
}

th_rate th_request_rate(const th_limits *limits)
{
    return (th_rate){limits->requests_per_second * BURST_SECONDS, BURST_SECONDS * TH_SECOND_MS};
}

/* One-shot sessions share the rate of one connection: a player's, or else an address's. */
bool th_call_charge_request(th_call *call)
{
    th_session *session = call->session;
    int64_t now_ms = call->now.steady_ms;
    int64_t wait_ms = 0;

    if (session->one_shot)
        wait_ms = th_buckets_take(call->server->one_shot_requests, session->share->key, now_ms);
    else if (call->who->address && !session->relay)
        wait_ms =
            th_bucket_take(&session->requests, th_request_rate(&call->config->limits), now_ms);
    return wait_ms == 0 || th_call_fail_for_now(call, wait_ms, "requests", "requests_per_second");
}

bool th_call_check_access(th_call *call)
{
    const th_session *session = call->session;
    const th_identity *who = session->who;
    th_access access = call->method->access;

    if (access == TH_ANYBODY || (access != TH_PLAYERS && !who->address))
        return true;
    if (!who->player && session->one_shot)
        return th_server_is_healthy(call->server, &call->step.error) &&
               th_call_fail(
                   call, TH_UNAUTHENTICATED, "%s",
                   session->bad_token
                       ? "That token is unknown, or has ended; sign in again."
                       : "Sign in first, and send the token as \"Authorization: Bearer TOKEN\".");
    if (!who->player)
        return th_call_fail(
            call, TH_UNAUTHENTICATED,
            "Sign in first, with auth.guest, auth.login, auth.register or auth.resume.");
    return access == TH_PLAYERS || who->admin || (access == TH_MODERATORS && who->moderator) ||
           th_call_fail(call, TH_FORBIDDEN, "Only %s may do that.",
                        access == TH_ADMINS ? "an admin" : "a moderator");
}

static bool refuse_unknown(th_call *call, const char *name)
{
    g_autofree const char **known =
        (const char **)g_hash_table_get_keys_as_array(call->server->methods, NULL);
    g_autofree char *advice = th_word_advice(name, known);

    return th_call_fail(call, TH_METHOD_NOT_FOUND, "There is no method \"%.64s\"; %s", name,
                        advice);
}

static bool check_params(th_call *call)
{
    const th_method *method = call->method;
    json_t *params = json_object_get(call->flow.request, "params");

    /* Some libraries say "no parameters" with null or an empty list. */
    if (json_is_null(params) || (json_is_array(params) && json_array_size(params) == 0))
        params = NULL;
    if (params && !json_is_object(params))
        return th_call_fail(call, TH_INVALID_PARAMS,
                            "Parameters are named: \"params\" must be an object.");
    call->params = params;
    if (method->access != TH_ADMINS && th_marker_is_in(params))
        return th_call_fail(call, TH_INVALID_PARAMS,
                            "A text may not have digits between U+0002 and U+0003.");
    return th_check_params(method->name, method->params, method->target != TH_NO_GAME, params,
                           &call->step.error);
}

/* By names, so that a new method is covered too. A game's password is a shared one, and no
 * account's. */
static bool has_account_password(const th_call *call)
{
    const char *name = call->method->name;

    return g_str_equal(name, "auth.password") ||
           (json_object_get(call->params, "password") && !g_str_has_prefix(name, "game."));
}

static bool check_passwords_are_on(th_call *call)
{
    return call->config->accounts.passwords ||
           !(has_account_password(call) || g_str_equal(call->method->name, "auth.forgot")) ||
           th_call_fail(call, TH_FORBIDDEN,
                        "This server takes no passwords; its players sign in elsewhere.");
}

static bool check_secrecy(th_call *call)
{
    return !call->session->link.is_exposed || !has_account_password(call) ||
           th_call_fail(call, TH_FORBIDDEN,
                        "A password needs TLS here, since this connection crosses the internet in "
                        "plain text. Connect with TLS (https), or ask the admin to set it up.");
}

bool th_call_check(th_call *call)
{
    const json_t *request = call->flow.request;

    if (!th_is_fit_id(json_object_get(request, "id")))
        return th_call_fail(call, TH_INVALID_REQUEST, "\"id\" must be a string or a number.");
    if (!th_call_charge_request(call))
        return false;
    if (g_strcmp0(th_get_text(request, "jsonrpc"), "2.0") != 0 ||
        (!call->method && !th_get_text(request, "method")))
        return th_call_fail(
            call, TH_INVALID_REQUEST,
            "A request is an object with \"jsonrpc\": \"2.0\", a \"method\", an \"id\" "
            "and perhaps \"params\".");
    if (!call->method)
        return refuse_unknown(call, th_get_text(request, "method"));
    return th_call_check_access(call) && check_params(call) && check_passwords_are_on(call) &&
           check_secrecy(call) &&
           (call->method->diskless || th_server_is_healthy(call->server, &call->step.error));
}
