#include "config/mail.h"

#include "base/address.h"
#include "config/paths.h"
#include "config/webhooks.h"

#include <string.h>

#define ATOM "[A-Za-z0-9#$&'*+/=?^_{|}~-]+"
#define LABEL "[A-Za-z0-9]([A-Za-z0-9-]*[A-Za-z0-9])?"

const th_setting th_mail_table[] = {
    {TH_FIELD(th_mail_settings, relay, TH_TEXT), .required = true, .min = 1, .max = 300},
    {TH_FIELD(th_mail_settings, from, TH_TEXT), .required = true, .min = 1, .max = TH_MAX_EMAIL},
    {TH_FIELD(th_mail_settings, link, TH_TEXT), .required = true, .min = 1, .max = 300},
    {TH_FIELD(th_mail_settings, tls, TH_BOOLEAN), .fallback = "true"},
    {TH_FIELD(th_mail_settings, ca_file, TH_TEXT), .min = 1, .max = TH_MAX_PATH},
    {TH_FIELD(th_mail_settings, user, TH_TEXT), .min = 1, .max = 256},
    {TH_FIELD(th_mail_settings, password_file, TH_TEXT), .min = 1, .max = TH_MAX_PATH},
    {"gather", TH_DURATION, TH_MEMBER(th_mail_settings, gather_ms), .max = 86400000,
     .fallback = "15m"},
    {0},
};

bool th_is_email(const char *text)
{
    return strlen(text) <= TH_MAX_EMAIL &&
           g_regex_match_simple("^" ATOM "(\\." ATOM ")*@" LABEL "(\\." LABEL ")*$", text,
                                G_REGEX_DOLLAR_ENDONLY, 0);
}

/* Whether nobody between here and the relay can read what is sent to it. */
static bool is_private(const th_mail_settings *settings)
{
    g_autofree char *scheme = NULL;
    g_autofree char *host = NULL;
    struct in6_addr address;
    th_network loopback;

    if (settings->tls)
        return true;
    if (!g_uri_split_network(settings->relay, G_URI_FLAGS_NONE, &scheme, &host, NULL, NULL))
        return false;
    th_network_parse("127.0.0.0/8", &loopback);
    return g_str_equal(scheme, "smtps") || g_ascii_strcasecmp(host, "localhost") == 0 ||
           (th_address_parse(host, &address) &&
            (IN6_IS_ADDR_LOOPBACK(&address) || th_network_holds(&loopback, address)));
}

void th_mail_settings_check(th_mail_settings *settings, const char *folder, th_check *check)
{
    if (!settings->relay)
        return;
#ifndef HAVE_CURL
    th_check_fail(check, "mail", "needs a turnhost that was built with libcurl");
#endif
    if (!g_regex_match_simple("^smtps?://[^\\s/@?#]+/?$", settings->relay, G_REGEX_CASELESS, 0))
        th_check_fail(check, "mail.relay",
                      "must be as in smtp://mail.example.org:587, or smtps:// for port 465");
    if (settings->from && !th_is_email(settings->from))
        th_check_fail(check, "mail.from", "must be a bare address, as in games@example.org");
    th_check_web_url(check, "mail.link", settings->link);
    if (!settings->user != !settings->password_file)
        th_check_fail(check, "mail", "needs both user and password_file, or neither");
    if (settings->user && !is_private(settings))
        th_check_fail(check, "mail.tls",
                      "false would send the password over the network in plain text; remove it, or "
                      "use a relay on loopback");
    th_path_make_absolute(&settings->ca_file, folder);
    th_path_make_absolute(&settings->password_file, folder);
    th_path_check_certificates(settings->ca_file, "mail.ca_file", check);
    if (settings->password_file)
        settings->password =
            th_path_read_secret(settings->password_file, "mail.password_file", check);
}

void th_mail_settings_clear(th_mail_settings *settings)
{
    char *texts[] = {settings->relay,         settings->from,     settings->link,   settings->user,
                     settings->password_file, settings->password, settings->ca_file};

    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
}
