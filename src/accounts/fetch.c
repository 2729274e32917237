#include "accounts/fetch.h"

#include <glib.h>
#include <turnhost/settings.h>

#ifdef HAVE_CURL
#include <curl/curl.h>

#define TIMEOUT_SECONDS 10L
#define MAX_ANSWER_BYTES (1 << 20)

static size_t take_bytes(const char *bytes, size_t size, size_t count, void *answer)
{
    return g_string_append_len(answer, bytes, (gssize)(size * count))->len > MAX_ANSWER_BYTES
               ? 0
               : size * count;
}

static int is_stopping(void *stopping, curl_off_t a G_GNUC_UNUSED, curl_off_t b G_GNUC_UNUSED,
                       curl_off_t c G_GNUC_UNUSED, curl_off_t d G_GNUC_UNUSED)
{
    return *(atomic_bool *)stopping;
}

static void *init_curl(void *unused G_GNUC_UNUSED)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    return NULL;
}

void th_fetch_prepare(void)
{
    static GOnce once = G_ONCE_INIT;

    g_once(&once, init_curl, NULL);
}

static CURLcode perform(const th_fetch *fetch, GString *answer, long *status)
{
    CURL *curl = curl_easy_init();

    curl_easy_setopt(curl, CURLOPT_URL, fetch->url);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "turnhost/" PACKAGE_VERSION);
    curl_easy_setopt(curl, CURLOPT_USERNAME, fetch->user);
    curl_easy_setopt(curl, CURLOPT_PASSWORD, fetch->password);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, TIMEOUT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_bytes);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, answer);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, is_stopping);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, fetch->stopping);
    if (fetch->form)
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, fetch->form);
    /* Plain text is only for loopback, and must not leave it. */
    if (g_ascii_strncasecmp(fetch->url, "https:", 6) != 0)
        curl_easy_setopt(curl, CURLOPT_PROXY, "");

    CURLcode code = curl_easy_perform(curl);
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, status);
    curl_easy_cleanup(curl);
    return code;
}

json_t *th_fetch_json(const th_fetch *fetch, th_error *error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    long status = 0;
    CURLcode code = perform(fetch, text, &status);
    json_auto_t *answer = json_loadb(text->str, text->len, 0, NULL);
    const char *refusal = th_get_text(answer, "error");

    if (code != CURLE_OK)
        th_fail(error, TH_UNAVAILABLE, "%.200s: %s", fetch->url,
                code == CURLE_WRITE_ERROR ? "it sent over 1 MiB" : curl_easy_strerror(code));
    else if (refusal && status < 500)
        th_fail(error, TH_UNAUTHENTICATED, "%.200s answered %.60s%s", fetch->url, refusal,
                g_str_equal(refusal, "invalid_client") ? "; client_id or secret_file is wrong"
                                                       : "");
    else if (status != 200 || !json_is_object(answer))
        th_fail(error, TH_UNAVAILABLE, "%.200s answered with status %ld%s", fetch->url, status,
                status == 200 ? ", and no JSON object" : "");
    else
        return json_incref(answer);
    return NULL;
}
#else
/* No config can have a provider. */
void th_fetch_prepare(void)
{
}

json_t *th_fetch_json(const th_fetch *fetch G_GNUC_UNUSED, th_error *error)
{
    th_fail(error, TH_UNAVAILABLE, "this server was built without libcurl");
    return NULL;
}
#endif
