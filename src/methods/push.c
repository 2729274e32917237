/* Browsers' subscriptions to Web Push. notify/pusher.h sends to them. */
#include "store/push.h"
#include "methods/methods.h"
#include "notify/push_crypto.h"

static bool has_push(th_call *call)
{
    return call->config->push.hosts->len > 0 ||
           th_call_fail(call, TH_FORBIDDEN, "This server sends no pushes; ask its admin.");
}

/* Makes it the first time. For g_free. */
static char *get_key(th_call *call)
{
    char *key = th_db_get_push_key(call->db);

    if (key)
        return key;
    key = th_push_new_key();
    th_db_put_push_key(call->db, key);
    th_call_announce_push_key(call);
    return key;
}

static bool give_key(th_call *call)
{
    if (!has_push(call))
        return false;

    g_autofree char *key = get_key(call);
    g_autofree char *public_key = th_push_public_key(key);
    return th_reply(call, json_pack("{ss?}", "key", public_key));
}

static bool check_device(th_call *call, const th_device *device)
{
    th_error *error = th_call_error(call);
    g_autofree char *origin = th_push_origin(device->endpoint);

    if (!origin)
        return th_fail_parameter(error, "endpoint", "must be an https URL, without a user name.");
    if (!device->public_key || !th_push_is_public_key(device->public_key) || !device->secret ||
        !th_push_is_secret(device->secret))
        return th_fail_parameter(error, "keys",
                                 "must have p256dh, a point on P-256, and auth, of 16 bytes; both "
                                 "in base64url.");
    return th_push_allows_endpoint(&call->config->push, device->endpoint) ||
           th_call_fail(
               call, TH_FORBIDDEN,
               "This server does not post to %.100s; its admin can add that to push.hosts.",
               origin);
}

static bool subscribe(th_call *call)
{
    const json_t *keys = json_object_get(call->params, "keys");
    const char *page = th_get_text(call->params, "site");
    g_autofree char *site = page ? th_push_origin(page) : NULL;
    th_device device = {0,
                        call->who->player,
                        call->who->token,
                        th_get_text(call->params, "endpoint"),
                        th_get_text(keys, "p256dh"),
                        th_get_text(keys, "auth"),
                        site,
                        call->now.wall_ms};

    if (!has_push(call) || !check_device(call, &device))
        return false;
    g_free(get_key(call));
    th_db_put_device(call->db, &device);
    return true;
}

static bool unsubscribe(th_call *call)
{
    th_db_delete_device(call->db, call->who->player, th_get_text(call->params, "endpoint"));
    return true;
}

#define ENDPOINT                                                                                   \
    {                                                                                              \
        "endpoint", .min = 1, .max = TH_MAX_ENDPOINT                                               \
    }

const th_method th_push_methods[] = {
    {"push.key", give_key, .place = TH_IN_COMMIT,
     .summary = "The server's public key, with which a browser subscribes."},
    {"push.subscribe", subscribe, .place = TH_IN_COMMIT,
     .params = {ENDPOINT,
                {"keys", TH_P_OBJECT},
                {"expirationTime", TH_P_ANY, true},
                {"site", .optional = true, .max = 300}},
     .summary = "Has news pushed to a browser, until this token ends."},
    {"push.unsubscribe", unsubscribe, .place = TH_IN_COMMIT, .params = {ENDPOINT},
     .summary = "Ends the pushes to a browser."},
    {0},
};
