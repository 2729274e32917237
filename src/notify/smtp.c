#include "notify/smtp.h"

#include <string.h>

#ifdef HAVE_CURL
#include <curl/curl.h>

#define TIMEOUT_SECONDS 30L

typedef struct {
    const char *unsent;
    atomic_bool *stopping;
    bool has_recipient; /* the talk has got that far */
    long refusal;       /* the first reply that was one, or 0 */
} talk;

static size_t give(char *buffer, size_t size, size_t count, void *context)
{
    talk *t = context;
    size_t length = strnlen(t->unsent, size * count);

    memcpy(buffer, t->unsent, length);
    t->unsent += length;
    return length;
}

static int check_stopping(void *t, curl_off_t a G_GNUC_UNUSED, curl_off_t b G_GNUC_UNUSED,
                          curl_off_t c G_GNUC_UNUSED, curl_off_t d G_GNUC_UNUSED)
{
    return *((talk *)t)->stopping;
}

/* libcurl has one error for a refused sender and a refused recipient, and keeps only the last
 * reply. */
static int overhear(CURL *curl G_GNUC_UNUSED, curl_infotype type, const char *line, size_t length,
                    void *context)
{
    talk *t = context;

    if (type == CURLINFO_HEADER_OUT && length > 4 && memcmp(line, "RCPT", 4) == 0) {
        t->has_recipient = true;
        t->refusal = 0;
    }
    if (type == CURLINFO_HEADER_IN && length > 3 && !t->refusal && (*line == '4' || *line == '5'))
        t->refusal = g_ascii_digit_value(line[0]) * 100 + g_ascii_digit_value(line[1]) * 10 +
                     g_ascii_digit_value(line[2]);
    return 0;
}

static void set_up(CURL *curl, const th_mail_settings *settings, talk *t)
{
    curl_easy_setopt(curl, CURLOPT_URL, settings->relay);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_USE_SSL,
                     (long)(settings->tls ? CURLUSESSL_ALL : CURLUSESSL_NONE));
    if (settings->ca_file)
        curl_easy_setopt(curl, CURLOPT_CAINFO, settings->ca_file);
    curl_easy_setopt(curl, CURLOPT_USERNAME, settings->user);
    curl_easy_setopt(curl, CURLOPT_PASSWORD, settings->password);
    curl_easy_setopt(curl, CURLOPT_MAIL_FROM, settings->from);
    curl_easy_setopt(curl, CURLOPT_UPLOAD, 1L);
    curl_easy_setopt(curl, CURLOPT_READFUNCTION, give);
    curl_easy_setopt(curl, CURLOPT_READDATA, t);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, TIMEOUT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, check_stopping);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, t);
    curl_easy_setopt(curl, CURLOPT_DEBUGFUNCTION, overhear);
    curl_easy_setopt(curl, CURLOPT_DEBUGDATA, t);
    curl_easy_setopt(curl, CURLOPT_VERBOSE, 1L);
}

th_smtp_result th_smtp_send(const th_mail_settings *settings, const char *to, const char *message,
                            atomic_bool *stopping)
{
    th_smtp_result result = {TH_SMTP_SENT};
    talk t = {message, stopping};
    CURL *curl = curl_easy_init();
    struct curl_slist *recipients = curl_slist_append(NULL, to);

    set_up(curl, settings, &t);
    curl_easy_setopt(curl, CURLOPT_MAIL_RCPT, recipients);

    CURLcode code = curl_easy_perform(curl);
    curl_easy_cleanup(curl);
    curl_slist_free_all(recipients);
    if (code == CURLE_OK)
        return result;
    result.outcome = !t.has_recipient || !t.refusal ? TH_SMTP_DOWN
                     : t.refusal < 500              ? TH_SMTP_DEFERRED
                                                    : TH_SMTP_REFUSED;
    if (t.refusal)
        g_snprintf(result.problem, sizeof result.problem, "the relay answered %ld (%s)", t.refusal,
                   curl_easy_strerror(code));
    else
        g_strlcpy(result.problem, curl_easy_strerror(code), sizeof result.problem);
    return result;
}
#else
/* No config can have a relay. */
th_smtp_result th_smtp_send(const th_mail_settings *settings G_GNUC_UNUSED,
                            const char *to G_GNUC_UNUSED, const char *message G_GNUC_UNUSED,
                            atomic_bool *stopping G_GNUC_UNUSED)
{
    return (th_smtp_result){TH_SMTP_DOWN, "it was built without libcurl"};
}
#endif
