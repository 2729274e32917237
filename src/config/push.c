#include "config/push.h"

#include "config/paths.h"

#include <string.h>

#define HTTPS_PORT 443

/* No user name, escape or backslash, about which two readers of URLs could disagree. */
#define NAME "[a-z0-9-]+(\\.[a-z0-9-]+)*"
#define ENDPOINT "^https://(" NAME "|\\[[0-9a-f:.]+\\])(:\\d{1,5})?([/?][!\"$-\\[\\]-~]*)?$"
#define HOST "^(\\*|(\\*\\.)?" NAME "|\\[[0-9a-f:.]+\\])(:\\d{1,5})?$"

/* An entry of the list. */
typedef struct {
    char *pattern; /* NULL for a network */
    th_network network;
    int port; /* or -1 for any */
} host;

const th_setting th_push_table[] = {
    {"hosts", TH_TEXT, .min = 1, .max = 260, .list = 256,
     .fallback = "[\"fcm.googleapis.com\", \"*.push.services.mozilla.com\", \"*.push.apple.com\", "
                 "\"*.notify.windows.com\"]"},
    {TH_FIELD(th_push_settings, contact, TH_TEXT), .min = 1, .max = 300},
    {TH_FIELD(th_push_settings, ca_file, TH_TEXT), .min = 1, .max = TH_MAX_PATH},
    {0},
};

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_CASELESS | G_REGEX_DOLLAR_ENDONLY, 0);
}

static void clear_host(void *one)
{
    g_free(((host *)one)->pattern);
}

static bool add_host(GArray *hosts, const char *given)
{
    g_autofree char *text = g_strstrip(g_ascii_strdown(given, -1));
    g_autofree char *name = NULL;
    host h = {.port = -1};

    if (!th_network_parse(text, &h.network)) {
        g_autofree char *url = g_strconcat("//", text, NULL);
        if (!matches(HOST, text) ||
            !g_uri_split(url, G_URI_FLAGS_NONE, NULL, NULL, &name, &h.port, NULL, NULL, NULL, NULL))
            return false;
        h.pattern = th_network_parse(name, &h.network) ? NULL : g_steal_pointer(&name);
    }
    g_array_append_val(hosts, h);
    return true;
}

void th_push_settings_check(th_push_settings *settings, const json_t *group, const char *folder,
                            th_check *check)
{
    size_t index;
    json_t *one;

    settings->hosts = g_array_new(FALSE, FALSE, sizeof(host));
    g_array_set_clear_func(settings->hosts, clear_host);
    json_array_foreach(json_object_get(group, "hosts"), index, one) {
        if (!add_host(settings->hosts, json_string_value(one)))
            th_check_fail(check, "push.hosts",
                          "each must be as push.example.org, *.example.org, 10.0.0.7 or "
                          "10.0.0.0/8, not \"%s\"",
                          json_string_value(one));
    }
#ifndef HAVE_CURL
    g_array_set_size(settings->hosts, 0);
#endif
    if (settings->contact && !matches("^(mailto:\\S+@|https://)\\S+$", settings->contact))
        th_check_fail(check, "push.contact", "must begin with mailto: or https://");
    th_path_make_absolute(&settings->ca_file, folder);
    th_path_check_certificates(settings->ca_file, "push.ca_file", check);
}

void th_push_settings_clear(th_push_settings *settings)
{
    g_free(settings->contact);
    g_free(settings->ca_file);
    g_clear_pointer(&settings->hosts, g_array_unref);
}

/* Its host in lower case, for g_free; or NULL. */
static char *split_endpoint(const char *endpoint, int *port)
{
    g_autofree char *name = NULL;

    if (!matches(ENDPOINT, endpoint) ||
        !g_uri_split_network(endpoint, G_URI_FLAGS_ENCODED, NULL, &name, port, NULL))
        return NULL;
    *port = *port < 0 ? HTTPS_PORT : *port;
    return g_ascii_strdown(name, -1);
}

char *th_push_origin(const char *endpoint)
{
    int port;
    g_autofree char *name = split_endpoint(endpoint, &port);

    return name ? g_uri_join(G_URI_FLAGS_NONE, "https", NULL, name, port == HTTPS_PORT ? -1 : port,
                             "", NULL, NULL)
                : NULL;
}

/* Besides the private ones: those that mean this host, many hosts, or an IPv4 address within. */
static bool is_on_the_internet(struct in6_addr address)
{
    static const char *const others[] = {"0.0.0.0/8",   "192.0.0.0/24", "198.18.0.0/15",
                                         "224.0.0.0/3", "2001::/32",    "2002::/16"};
    th_network network;
    bool is_public = th_address_is_public(address) &&
                     (IN6_IS_ADDR_V4MAPPED(&address) || (th_network_parse("2000::/3", &network) &&
                                                         th_network_holds(&network, address)));

    for (size_t i = 0; is_public && i < G_N_ELEMENTS(others); i++)
        is_public = th_network_parse(others[i], &network) && !th_network_holds(&network, address);
    return is_public;
}

/* "localhost" names the loopback addresses. No other name says where it may lead. */
static bool names_address(const th_push_settings *settings, struct in6_addr address, int port)
{
    for (guint i = 0; i < settings->hosts->len; i++) {
        const host *h = &g_array_index(settings->hosts, host, i);
        if ((h->port < 0 || h->port == port) &&
            (h->pattern ? g_str_equal(h->pattern, "localhost") && th_address_is_loopback(address)
                        : th_network_holds(&h->network, address)))
            return true;
    }
    return false;
}

bool th_push_allows_address(const th_push_settings *settings, struct in6_addr address, int port)
{
    return is_on_the_internet(address) || names_address(settings, address, port);
}

bool th_push_allows_endpoint(const th_push_settings *settings, const char *endpoint)
{
    int port;
    g_autofree char *name = split_endpoint(endpoint, &port);
    struct in6_addr address;
    bool is_address = name && th_address_parse(name, &address);

    if (!name || (is_address && !th_push_allows_address(settings, address, port)))
        return false;
    for (guint i = 0; i < settings->hosts->len; i++) {
        const host *h = &g_array_index(settings->hosts, host, i);
        if ((h->port < 0 || h->port == port) &&
            (h->pattern ? g_pattern_match_simple(h->pattern, name)
                        : is_address && th_network_holds(&h->network, address)))
            return true;
    }
    return false;
}
