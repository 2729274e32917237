#include "notify/smtp.h"

#include "base/text.h"

#include <string.h>

#ifdef HAVE_CURL
#include <curl/curl.h>

#define CONNECT_SECONDS 30L

/* RFC 5321, 4.5.3.2: a relay may think for ten minutes about a mail that it has been given. To give
 * up sooner and send it again would have it delivered twice. */
#define REPLY_SECONDS 600L
#define TOTAL_SECONDS 1800L

typedef enum { BEFORE_RECIPIENT, AT_RECIPIENT, AT_TEXT } stage;

typedef struct {
    const char *unsent;
    atomic_bool *stopping;
    stage stage;       /* how far the talk has got */
    char refusal[160]; /* the first line that was one, or "" */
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

static bool begins_with(const char *line, size_t length, const char *word)
{
    return length >= strlen(word) && memcmp(line, word, strlen(word)) == 0;
}

/* libcurl has one error for a refused sender and a refused recipient, and keeps only the last
 * reply. */
static int overhear(CURL *curl G_GNUC_UNUSED, curl_infotype type, const char *line, size_t length,
                    void *context)
{
    talk *t = context;

    if (type == CURLINFO_HEADER_OUT && begins_with(line, length, "RCPT ")) {
        t->stage = AT_RECIPIENT;
        t->refusal[0] = '\0';
    }
    if (type == CURLINFO_HEADER_OUT && begins_with(line, length, "DATA\r"))
        t->stage = AT_TEXT;
    if (type == CURLINFO_HEADER_IN && length > 3 && !*t->refusal && (*line == '4' || *line == '5'))
        g_snprintf(t->refusal, sizeof t->refusal, "%.*s", (int)length, line);
    return 0;
}

/* libcurl greets the relay with the URL's path, and without one with the machine's bare name. RFC
 * 5321, 4.1.1.1 wants a domain, or an address in brackets. */
static char *url_of(const th_mail_settings *settings)
{
    g_autofree char *host = NULL;

    g_uri_split_network(settings->link, G_URI_FLAGS_ENCODED, NULL, &host, NULL, NULL);

    g_autofree char *name = g_hostname_is_ip_address(host)
                                ? g_strdup_printf("[%s%s]", strchr(host, ':') ? "IPv6:" : "", host)
                                : g_hostname_to_ascii(host);
    g_autofree char *path = g_uri_escape_string(name ? name : host, NULL, FALSE);
    return g_strconcat(settings->relay, g_str_has_suffix(settings->relay, "/") ? "" : "/", path,
                       NULL);
}

/* Many a 5xx is about us, and ends when an admin mends something: 53x asks for a login or for TLS
 * (RFC 4954), and a relay reports a bad sender or a ban on relaying at RCPT. There, only the
 * statuses of RFC 3463 for the recipient's address and mailbox count, or without a status the codes
 * that RFC 5321 has for those. */
static bool is_for_good(const talk *t)
{
    if (t->stage == AT_TEXT)
        return g_regex_match_simple("^5[^3]", t->refusal, 0, 0);
    if (g_regex_match_simple("^5...5\\.\\d+\\.\\d", t->refusal, 0, 0))
        return g_regex_match_simple("^5[^3]..5\\.(1\\.(?![78]\\b)|2\\.)", t->refusal, 0, 0);
    return g_regex_match_simple("^(501|55[0136])", t->refusal, 0, 0);
}

static th_smtp_result judge(talk *t, CURLcode code)
{
    th_smtp_result result = {TH_SMTP_DEFERRED};
    g_autofree char *said = th_text_escape(g_strchomp(t->refusal));

    if (t->stage == BEFORE_RECIPIENT)
        result.outcome = TH_SMTP_DOWN;
    else if (is_for_good(t))
        result.outcome = TH_SMTP_REFUSED;
    else if (!*t->refusal && !*t->unsent)
        result.outcome = TH_SMTP_UNANSWERED;
    if (*said)
        g_snprintf(result.problem, sizeof result.problem, "the relay answered %s", said);
    else
        g_strlcpy(result.problem, curl_easy_strerror(code), sizeof result.problem);
    return result;
}

static void set_up(CURL *curl, const th_mail_settings *settings, talk *t)
{
    g_autofree char *url = url_of(settings);

    curl_easy_setopt(curl, CURLOPT_URL, url);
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
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_SERVER_RESPONSE_TIMEOUT, REPLY_SECONDS);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, TOTAL_SECONDS);
    /* Otherwise the cleanup sends QUIT, and waits for the answer with no way to stop it. */
    curl_easy_setopt(curl, CURLOPT_FORBID_REUSE, 1L);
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
    talk t = {message, stopping};
    CURL *curl = curl_easy_init();
    struct curl_slist *recipients = curl_slist_append(NULL, to);

    set_up(curl, settings, &t);
    curl_easy_setopt(curl, CURLOPT_MAIL_RCPT, recipients);

    CURLcode code = curl_easy_perform(curl);
    curl_easy_cleanup(curl);
    curl_slist_free_all(recipients);
    return code == CURLE_OK ? (th_smtp_result){TH_SMTP_SENT} : judge(&t, code);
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
