#include "notify/post.h"

#include <glib.h>
#include <string.h>
#include <turnhost/settings.h>

#ifdef HAVE_CURL
#include <curl/curl.h>

#define TIMEOUT_SECONDS 15L
#define MAX_REPLY_BYTES 4096

static size_t take_reply(const char *bytes, size_t size, size_t count, void *reply)
{
    g_string_truncate(g_string_append_len(reply, bytes, (gssize)(size * count)), MAX_REPLY_BYTES);
    return size * count;
}

static int check_stopping(void *stopping, curl_off_t a G_GNUC_UNUSED, curl_off_t b G_GNUC_UNUSED,
                          curl_off_t c G_GNUC_UNUSED, curl_off_t d G_GNUC_UNUSED)
{
    return *(atomic_bool *)stopping;
}

static struct curl_slist *make_headers(const json_t *hook, const char *body)
{
    const char *secret = th_get_text(hook, "secret");
    struct curl_slist *headers =
        curl_slist_append(curl_slist_append(NULL, "Content-Type: application/json"), "Expect:");

    if (!secret)
        return headers;
    g_autofree char *digest = g_compute_hmac_for_string(G_CHECKSUM_SHA256, (const guchar *)secret,
                                                        strlen(secret), body, -1);
    g_autofree char *line = g_strconcat("X-Turnhost-Signature: sha256=", digest, NULL);
    return curl_slist_append(headers, line);
}

/* Without a version, Discord serves an old one, whose waits are in milliseconds. Without "wait", it
 * reports no error for a message that it has not saved. */
static char *url_of(const json_t *hook)
{
    GString *url = g_string_new(th_get_text(hook, "url"));

    if (strcmp(th_get_text(hook, "format"), "discord") != 0)
        return g_string_free(url, FALSE);
    g_string_replace(url, "/api/webhooks/", "/api/v10/webhooks/", 1);
    g_string_replace(url, "wait=false", "wait=true", 1);
    if (!strstr(url->str, "wait=true"))
        g_string_append(url, strchr(url->str, '?') ? "&wait=true" : "?wait=true");
    return g_string_free(url, FALSE);
}

void th_post_init(void)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
}

/* Takes curl, which has its body, and headers. */
static th_post_result perform(CURL *curl, const char *url, struct curl_slist *headers,
                              atomic_bool *stopping)
{
    th_post_result result = {0};
    g_autoptr(GString) reply = g_string_new(NULL);
    curl_off_t retry_after = 0;

    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "turnhost/" PACKAGE_VERSION);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, TIMEOUT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_reply);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, reply);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, check_stopping);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, stopping);
    result.problem = curl_easy_strerror(curl_easy_perform(curl));
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &result.status);
    curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &retry_after);
    /* A status below 200 only says that the real one is to come. */
    result.status = result.status < 200 ? 0 : result.status;
    curl_easy_cleanup(curl);
    curl_slist_free_all(headers);

    /* Discord's body has the fraction of a second that the header lacks. */
    json_auto_t *said = json_loads(reply->str, 0, NULL);
    double exact = json_real_value(json_object_get(said, "retry_after"));
    result.retry_after_seconds = exact > 0 ? exact : (double)retry_after;
    return result;
}

th_post_result th_post(const json_t *hook, const char *body, atomic_bool *stopping)
{
    CURL *curl = curl_easy_init();
    g_autofree char *url = url_of(hook);

    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body);
    return perform(curl, url, make_headers(hook, body), stopping);
}

typedef struct {
    const th_push_settings *settings;
    int allowed, refused;
} guard;

/* The check is of the very address that is dialled, so no answer of DNS can get round it. */
static curl_socket_t open_socket(void *context, curlsocktype purpose G_GNUC_UNUSED,
                                 struct curl_sockaddr *peer)
{
    guard *g = context;
    const void *address = &peer->addr;
    int port = ntohs(peer->family == AF_INET6 ? ((const struct sockaddr_in6 *)address)->sin6_port
                                              : ((const struct sockaddr_in *)address)->sin_port);

    if (!th_push_allows_address(g->settings, th_address_of(address), port)) {
        g->refused++;
        return CURL_SOCKET_BAD;
    }
    g->allowed++;
    return socket(peer->family, peer->socktype | SOCK_CLOEXEC, peer->protocol);
}

th_post_result th_post_push(const th_push_settings *settings, const char *url,
                            const char *const *headers, const GByteArray *body,
                            atomic_bool *stopping)
{
    CURL *curl = curl_easy_init();
    struct curl_slist *list = curl_slist_append(NULL, "Expect:");
    guard g = {settings};

    for (; *headers; headers++)
        list = curl_slist_append(list, *headers);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body->data);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE, (long)body->len);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_OPENSOCKETFUNCTION, open_socket);
    curl_easy_setopt(curl, CURLOPT_OPENSOCKETDATA, &g);
    if (settings->ca_file)
        curl_easy_setopt(curl, CURLOPT_CAINFO, settings->ca_file);

    th_post_result result = perform(curl, url, list, stopping);
    if (g.refused > 0 && g.allowed == 0)
        return (th_post_result){.problem = "its address is not a public one, nor in push.hosts",
                                .is_refused = true};
    return result;
}
#else
/* No config can have a webhook, or a host to push to. */
void th_post_init(void)
{
}

th_post_result th_post(const json_t *hook G_GNUC_UNUSED, const char *body G_GNUC_UNUSED,
                       atomic_bool *stopping G_GNUC_UNUSED)
{
    return (th_post_result){.problem = "it was built without libcurl"};
}

th_post_result th_post_push(const th_push_settings *settings G_GNUC_UNUSED,
                            const char *url G_GNUC_UNUSED, const char *const *headers G_GNUC_UNUSED,
                            const GByteArray *body G_GNUC_UNUSED, atomic_bool *stopping)
{
    return th_post(NULL, NULL, stopping);
}
#endif
