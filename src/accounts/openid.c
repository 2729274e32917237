#include "accounts/openid.h"

#include "accounts/fetch.h"
#include "accounts/id_token.h"
#include "base/time.h"

#include <pthread.h>
#include <string.h>

/* The keys are fetched for each sign-in, so one that is rotated out stops working at once. */
#define METADATA_MS (10 * TH_MINUTE_MS)

struct th_openid {
    pthread_mutex_t lock;
    json_t *known; /* by issuer: its "metadata", and "at" what time that was fetched */
    atomic_bool stopping;
};

th_openid *th_openid_new(void)
{
    th_openid *openid = g_new0(th_openid, 1);

    pthread_mutex_init(&openid->lock, NULL);
    openid->known = json_object();
    return openid;
}

void th_openid_free(th_openid *openid)
{
    pthread_mutex_destroy(&openid->lock);
    json_decref(openid->known);
    g_free(openid);
}

void th_openid_stop(th_openid *openid)
{
    openid->stopping = true;
}

static bool check_metadata(const json_t *metadata, const char *issuer, th_error *error)
{
    static const char *const endpoints[] = {"authorization_endpoint", "token_endpoint", "jwks_uri"};
    const char *own = th_get_text(metadata, "issuer");
    g_autofree char *slashed = g_strconcat(issuer, "/", NULL);
    bool is_https = g_ascii_strncasecmp(issuer, "https:", 6) == 0;

    if (g_strcmp0(own, issuer) != 0 && g_strcmp0(own, slashed) != 0)
        return th_fail(error, TH_UNAVAILABLE,
                       "it says that its issuer is \"%.200s\", and the config says otherwise",
                       own ? own : "");
    for (size_t i = 0; i < G_N_ELEMENTS(endpoints); i++) {
        const char *url = th_get_text(metadata, endpoints[i]);
        if (!th_url_is_private(url) || (is_https && g_ascii_strncasecmp(url, "https:", 6) != 0))
            return th_fail(error, TH_UNAVAILABLE, "its %s is no https URL", endpoints[i]);
    }
    return true;
}

static json_t *recall(th_openid *openid, const th_openid_attempt *attempt)
{
    pthread_mutex_lock(&openid->lock);

    const json_t *known = json_object_get(openid->known, attempt->provider->issuer);
    bool is_fresh = ABS(attempt->now_ms - th_get_integer(known, "at")) < METADATA_MS;
    json_t *metadata = is_fresh ? json_deep_copy(json_object_get(known, "metadata")) : NULL;
    pthread_mutex_unlock(&openid->lock);
    return metadata;
}

static json_t *discover(th_openid *openid, const th_openid_attempt *attempt, th_error *error)
{
    const char *issuer = attempt->provider->issuer;
    g_autofree char *url = g_strconcat(issuer, "/.well-known/openid-configuration", NULL);
    json_auto_t *metadata = recall(openid, attempt);

    if (metadata)
        return json_incref(metadata);
    metadata = th_fetch_json(&(th_fetch){url, .stopping = &openid->stopping}, error);
    if (!metadata || !check_metadata(metadata, issuer, error))
        return NULL;
    pthread_mutex_lock(&openid->lock);
    json_object_set_new(openid->known, issuer,
                        json_pack("{so sI}", "metadata", json_deep_copy(metadata), "at",
                                  (json_int_t)attempt->now_ms));
    pthread_mutex_unlock(&openid->lock);
    return json_incref(metadata);
}

/* 64 hexadecimal digits, for g_free. */
static char *derive(const th_openid_attempt *attempt, const char *purpose)
{
    g_autofree char *text =
        g_strjoin("\n", purpose, attempt->provider->issuer, attempt->redirect_uri, NULL);

    return g_compute_hmac_for_string(G_CHECKSUM_SHA256, (const guchar *)attempt->ticket,
                                     strlen(attempt->ticket), text, -1);
}

/* RFC 7636's S256. */
static char *challenge_for(const char *verifier)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    guint8 digest[32];

    g_checksum_update(checksum, (const guchar *)verifier, -1);
    g_checksum_get_digest(checksum, digest, &(gsize){sizeof digest});

    char *text = g_base64_encode(digest, sizeof digest);
    return g_strdelimit(g_strdelimit(g_strdelimit(text, "+", '-'), "/", '_'), "=", '\0');
}

static void add_field(GString *form, const char *name, const char *value)
{
    g_string_append_uri_escaped(
        g_string_append(g_string_append(g_string_append_c(form, '&'), name), "="), value, NULL,
        FALSE);
}

char *th_openid_begin(th_openid *openid, const th_openid_attempt *attempt, th_error *error)
{
    json_auto_t *metadata = discover(openid, attempt, error);
    g_autofree char *state = derive(attempt, "state");
    g_autofree char *nonce = derive(attempt, "nonce");
    g_autofree char *verifier = derive(attempt, "verifier");
    g_autofree char *challenge = challenge_for(verifier);

    if (!metadata)
        return NULL;
    GString *url = g_string_new(th_get_text(metadata, "authorization_endpoint"));
    g_string_append(url, strchr(url->str, '?') ? "&response_type=code" : "?response_type=code");
    add_field(url, "client_id", attempt->provider->client_id);
    add_field(url, "redirect_uri", attempt->redirect_uri);
    add_field(url, "scope", "openid profile");
    add_field(url, "state", state);
    add_field(url, "nonce", nonce);
    add_field(url, "code_challenge", challenge);
    add_field(url, "code_challenge_method", "S256");
    return g_string_free(url, FALSE);
}

bool th_openid_has_state(const th_openid_attempt *attempt, const char *state)
{
    g_autofree char *own = derive(attempt, "state");

    return g_str_equal(own, state);
}

/* A provider that lists no ways takes this one. */
static bool takes_basic(const json_t *metadata)
{
    const json_t *ways = json_object_get(metadata, "token_endpoint_auth_methods_supported");
    bool is_listed = json_array_size(ways) == 0;

    for (size_t i = 0; i < json_array_size(ways); i++)
        is_listed |=
            g_strcmp0(json_string_value(json_array_get(ways, i)), "client_secret_basic") == 0;
    return is_listed;
}

static json_t *trade(th_openid *openid, const th_openid_attempt *attempt, const json_t *metadata,
                     const char *code, th_error *error)
{
    const th_provider *provider = attempt->provider;
    g_autoptr(GString) form = g_string_new("grant_type=authorization_code");
    g_autofree char *user = NULL;
    g_autofree char *password = NULL;
    g_autofree char *verifier = derive(attempt, "verifier");

    add_field(form, "code", code);
    add_field(form, "redirect_uri", attempt->redirect_uri);
    add_field(form, "code_verifier", verifier);
    if (takes_basic(metadata)) {
        /* RFC 6749 has both escaped, also in the header. */
        user = g_uri_escape_string(provider->client_id, NULL, FALSE);
        password = g_uri_escape_string(provider->secret, NULL, FALSE);
    } else {
        add_field(form, "client_id", provider->client_id);
        add_field(form, "client_secret", provider->secret);
    }
    return th_fetch_json(&(th_fetch){th_get_text(metadata, "token_endpoint"), form->str, user,
                                     password, &openid->stopping},
                         error);
}

json_t *th_openid_finish(th_openid *openid, const th_openid_attempt *attempt, const char *code,
                         th_error *error)
{
    json_auto_t *metadata = discover(openid, attempt, error);
    json_auto_t *tokens = metadata ? trade(openid, attempt, metadata, code, error) : NULL;
    json_auto_t *keys = tokens ? th_fetch_json(&(th_fetch){th_get_text(metadata, "jwks_uri"),
                                                           .stopping = &openid->stopping},
                                               error)
                               : NULL;
    g_autofree char *nonce = derive(attempt, "nonce");
    th_id_expected expected = {keys, th_get_text(metadata, "issuer"), attempt->provider->client_id,
                               nonce, attempt->now_ms};

    return keys ? th_id_token_read(th_get_text(tokens, "id_token"), &expected, error) : NULL;
}
