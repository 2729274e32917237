/* Signing in as somebody who is known elsewhere: by a provider, or by a link from a site's back
 * end. */
#include "accounts/identities.h"
#include "accounts/fetch.h"
#include "accounts/players.h"
#include "accounts/tokens.h"
#include "base/secret.h"
#include "methods/methods.h"
#include "session/state.h"

/* Calls that may wait for providers at once. */
#define MAX_WAITING 256

static const th_provider *find_provider(th_call *call)
{
    const char *name = th_get_text(call->params, "provider");
    const th_provider *provider = th_provider_named(call->config->accounts.providers, name);

    if (!provider)
        th_call_fail(call, TH_NOT_FOUND, "This server has no provider \"%.40s\".", name);
    return provider;
}

static th_openid_attempt attempt_of(th_call *call, const char *ticket)
{
    return (th_openid_attempt){find_provider(call), ticket,
                               th_get_text(call->params, "redirect_uri"), call->now.wall_ms};
}

/* Only an admin can mend most of these, so the log has them too. */
static bool report(th_call *call)
{
    const th_error *problem = call->state;
    const char *name = find_provider(call)->name;
    int64_t now_ms = th_server_steady_ms(call->server);

    if (th_buckets_take(call->server->complaints, problem->message, now_ms) == 0)
        th_log(&call->server->log, TH_WARNING, "a sign-in by %s failed: %s", name,
               problem->message);
    return th_call_fail(call, problem->reason, "The sign-in by %s has failed: %s.", name,
                        problem->message);
}

static bool fail_later(th_call *call, const th_error *problem)
{
    th_call_keep(call, g_memdup2(problem, sizeof *problem), g_free);
    return th_call_then(call, TH_ON_LOOP, report);
}

static bool ask_provider(th_call *call, th_handler *next)
{
    const char *address = call->who->address;

    if (!find_provider(call))
        return false;

    int64_t wait_ms =
        address ? th_buckets_take(call->server->provider_calls, address, call->now.steady_ms) : 0;
    if (wait_ms > 0 || call->server->fetcher.calls >= MAX_WAITING)
        return th_call_fail_for_now(call, MAX(wait_ms, TH_SECOND_MS), "sign-ins", NULL);
    th_fetch_prepare();
    return th_call_then(call, TH_ON_FETCHER, next);
}

static bool make_url(th_call *call)
{
    g_autofree char *ticket = th_secret_new(TH_TOKEN_BYTES);
    th_openid_attempt attempt = attempt_of(call, ticket);
    th_error problem;
    g_autofree char *url = th_openid_begin(call->server->openid, &attempt, &problem);

    return url ? th_reply(call, json_pack("{ss ss}", "url", url, "ticket", ticket))
               : fail_later(call, &problem);
}

static bool begin(th_call *call)
{
    return ask_provider(call, make_url);
}

/* What the provider calls them, if that would do as a name; for g_free. */
static char *suggest_name(const json_t *claims)
{
    static const char *const keys[] = {"preferred_username", "nickname", "name"};
    char *name = NULL;
    th_error unused;

    for (size_t i = 0; !name && i < G_N_ELEMENTS(keys); i++) {
        const char *given = th_get_text(claims, keys[i]);
        name = given && !strchr(given, '@') ? th_name_clean(given, &unused) : NULL;
    }
    return name;
}

static bool takes_newcomers(th_call *call)
{
    return call->config->accounts.registration ||
           th_call_fail(call, TH_FORBIDDEN, "This server takes no new players; ask its admin.");
}

/* The call's state is the claims. */
static bool store_ticket(th_call *call)
{
    const char *ticket = th_get_text(call->params, "ticket");
    th_identity_key key = {find_provider(call)->issuer, th_get_text(call->state, "sub")};
    g_autofree char *name = suggest_name(call->state);
    bool links = th_get_boolean(call->params, "link");
    g_auto(th_player) player = {0};

    if (!th_tickets_put(call->db, ticket, &key, call->now.wall_ms))
        return th_call_fail(call, TH_CONFLICT, "That sign-in is finished already; begin another.");
    if (links || !th_identities_find(call->db, &key, &player))
        return (links || takes_newcomers(call)) &&
               th_reply(call, json_pack("{sn ss?}", "player", "name", name));
    th_tickets_use(call->db, ticket);
    return th_call_admit(call, &player, "provider");
}

static void free_claims(void *claims)
{
    json_decref(claims);
}

static bool trade_code(th_call *call)
{
    th_openid_attempt attempt = attempt_of(call, th_get_text(call->params, "ticket"));
    th_error problem;
    json_t *claims = th_openid_finish(call->server->openid, &attempt,
                                      th_get_text(call->params, "code"), &problem);

    if (!claims)
        return fail_later(call, &problem);
    th_call_keep(call, claims, free_claims);
    return th_call_then(call, TH_IN_COMMIT, store_ticket);
}

static bool finish(th_call *call)
{
    th_openid_attempt attempt = attempt_of(call, th_get_text(call->params, "ticket"));

    if (attempt.provider && !th_openid_has_state(&attempt, th_get_text(call->params, "state")))
        return th_call_fail(call, TH_UNAUTHENTICATED,
                            "That answer belongs to another sign-in; begin again.");
    return ask_provider(call, trade_code);
}

/* A link's code is no provider's ticket, nor the other way round. */
static bool read_ticket(th_call *call, const char *parameter, th_ticket *ticket)
{
    return th_tickets_read(call->db, th_get_text(call->params, parameter), call->now.wall_ms,
                           ticket, th_call_error(call)) &&
           (g_str_equal(parameter, "code") == g_str_equal(ticket->issuer, TH_OWN_ISSUER) ||
            th_fail_parameter(th_call_error(call), parameter, "is of another kind of sign-in."));
}

static bool add_player(th_call *call)
{
    g_auto(th_ticket) ticket = {0};
    g_auto(th_player) player = {0};

    if (!read_ticket(call, "ticket", &ticket))
        return false;

    th_identity_key key = {ticket.issuer, ticket.subject};
    if (!th_identities_find(call->db, &key, &player)) {
        if (!takes_newcomers(call) || !th_call_name_newcomer(call, &player))
            return false;
        th_identities_link(call->db, &key, &player);
    }
    th_tickets_use(call->db, th_get_text(call->params, "ticket"));
    return th_call_admit(call, &player, "provider");
}

/* If the link had the token itself, that must not outlive it in a browser's history. */
static bool follow_link(th_call *call)
{
    const char *code = th_get_text(call->params, "code");
    g_autofree char *hash = th_secret_hash(code);
    g_auto(th_ticket) ticket = {0};
    g_auto(th_player) player = {0};

    if (!read_ticket(call, "code", &ticket) ||
        !th_players_read_caller(
            call->db,
            th_db_find_identity(call->db, &(th_identity_key){ticket.issuer, ticket.subject}),
            &player, th_call_error(call)))
        return false;
    th_tickets_use(call->db, code);
    th_db_end_token(call->db, hash);
    return th_call_admit(call, &player, "link");
}

static bool store_link(th_call *call, th_player *player, const char *hash G_GNUC_UNUSED)
{
    g_auto(th_ticket) ticket = {0};

    if (th_player_is_guest(player) && !call->config->accounts.registration)
        return th_call_fail(call, TH_FORBIDDEN,
                            "This server makes no new accounts; ask its admin.");
    if (!read_ticket(call, "ticket", &ticket) ||
        !th_identities_add(call->db, &(th_identity_key){ticket.issuer, ticket.subject}, player,
                           th_call_error(call)))
        return false;
    th_tickets_use(call->db, th_get_text(call->params, "ticket"));
    th_call_log(call, "%s linked an account at %s", player->name, ticket.issuer);
    return true;
}

static bool link_provider(th_call *call)
{
    return th_call_confirm_caller(call, store_link);
}

static bool unlink_provider(th_call *call)
{
    const th_provider *provider = find_provider(call);
    g_auto(th_player) player = {0};

    return provider &&
           th_players_read_caller(call->db, call->who->player, &player, th_call_error(call)) &&
           th_identities_remove(call->db, call->config, provider->issuer, &player,
                                th_call_error(call));
}

#define SECRET(name)                                                                               \
    {                                                                                              \
        name, .min = TH_TOKEN_BYTES, .max = 4 * (int64_t)TH_TOKEN_BYTES                            \
    }
#define REDIRECT_URI                                                                               \
    {                                                                                              \
        "redirect_uri", .min = 1, .max = 2000                                                      \
    }

const th_method th_identity_methods[] = {
    {"auth.provider_begin", begin, TH_ANYBODY, .place = TH_ON_LOOP,
     .params = {{"provider"}, REDIRECT_URI},
     .summary = "The URL at which one signs in with a provider."},
    {"auth.provider_finish", finish, TH_ANYBODY, .place = TH_ON_LOOP,
     .params = {{"provider"},
                REDIRECT_URI,
                SECRET("ticket"),
                {"state", .max = 1000},
                {"code", .min = 1, .max = 8000},
                {"link", TH_P_BOOLEAN, true}},
     .summary = "Signs in with what the provider has sent back."},
    {"auth.provider_register", add_player, TH_ANYBODY, .place = TH_IN_COMMIT,
     .params = {SECRET("ticket"), {"name"}},
     .summary = "Chooses a name after a first sign-in with a provider."},
    {"auth.code", follow_link, TH_ANYBODY, .place = TH_IN_COMMIT,
     .params = {{"code", .min = 1, .max = 128}},
     .summary = "Signs in once, with a code from admin.token."},
    {"account.link", link_provider, .place = TH_IN_READ,
     .params = {SECRET("ticket"), {"password", .optional = true, .max = TH_MAX_PASSWORD}},
     .summary = "Lets one sign in with a provider from now on."},
    {"account.unlink", unlink_provider, .place = TH_IN_COMMIT, .params = {{"provider"}},
     .summary = "Stops one signing in with a provider."},
    {0},
};
