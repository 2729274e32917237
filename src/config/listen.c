#include "config/listen.h"

#include "base/address.h"
#include "config/paths.h"

#include <netdb.h>
#include <string.h>

#define MAX_LISTED 256

/* They are in the header of every answer. */
#define MAX_ANCESTORS 16

const char *const th_protocol_names[] = {"lines", "http", NULL};

static const th_setting tls_settings[] = {
    {TH_FIELD(th_listen_settings, certificate, TH_TEXT), .min = 1, .max = TH_MAX_PATH},
    {TH_FIELD(th_listen_settings, key, TH_TEXT), .min = 1, .max = TH_MAX_PATH},
    {TH_FIELD(th_listen_settings, self_signed, TH_BOOLEAN), .fallback = "false"},
    {0},
};

const th_setting th_listen_table[] = {
    {TH_FIELD(th_listen_settings, protocol, TH_CHOICE), .choices = th_protocol_names,
     .fallback = "lines"},
    {TH_FIELD(th_listen_settings, address, TH_TEXT), .min = 1, .max = 64},
    {TH_FIELD(th_listen_settings, port, TH_INTEGER), .required = true, .max = 65535},
    {"tls", TH_GROUP, .members = tls_settings},
    {.name = "metrics", .type = TH_BOOLEAN, TH_MEMBER(th_listen_settings, metrics)},
    {"allowed_origins", TH_TEXT, .min = 1, .max = 300, .list = MAX_LISTED},
    {"frame_ancestors", TH_TEXT, .min = 1, .max = 300, .list = MAX_ANCESTORS},
    {"trusted_proxies", TH_TEXT, .min = 1, .max = 64, .list = MAX_LISTED},
    {0},
};

static void clear_listener(void *data)
{
    th_listen_settings *listener = data;

    g_free(listener->address);
    g_free(listener->certificate);
    g_free(listener->key);
    g_ptr_array_unref(listener->allowed_origins);
    g_array_unref(listener->trusted_proxies);
    g_free(listener->frame_ancestors);
}

static bool is_numeric_address(const char *address)
{
    struct addrinfo hints = {.ai_flags = AI_NUMERICHOST};
    struct addrinfo *found;

    if (getaddrinfo(address, NULL, &hints, &found) != 0)
        return false;
    freeaddrinfo(found);
    return true;
}

static void check_listener(const th_listen_settings *listener, const GArray *earlier,
                           th_check *check)
{
    bool has_files = listener->certificate && listener->key;

    if (listener->address && !is_numeric_address(listener->address))
        th_check_fail(check, "address",
                      "must be an IP address, such as \"127.0.0.1\" or \"::1\"; leave it out for "
                      "every interface");
    if (listener->tls &&
        (listener->self_signed ? listener->certificate || listener->key : !has_files))
        th_check_fail(check, "tls", "needs either both certificate and key, or self_signed = true");
    for (guint i = 0; listener->port && i < earlier->len; i++) {
        const th_listen_settings *other = &g_array_index(earlier, th_listen_settings, i);
        if (other->port == listener->port && (!other->address || !listener->address ||
                                              strcmp(other->address, listener->address) == 0))
            th_check_fail(check, "port", "%d is taken by an earlier listener; choose another",
                          listener->port);
    }
}

/* As a browser spells it, for g_free; or NULL. */
static char *spell_origin(const char *text)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    g_autoptr(GUri) uri = g_uri_parse(trimmed, G_URI_FLAGS_NONE, NULL);

    if (strcmp(trimmed, "*") == 0)
        return g_steal_pointer(&trimmed);
    if (!uri || !g_uri_get_host(uri) || !g_uri_get_host(uri)[0] || strchr(trimmed, '*') ||
        strlen(g_uri_get_path(uri)) > 1)
        return NULL;
    const char *scheme = g_uri_get_scheme(uri);
    int port = g_uri_get_port(uri);
    bool usual = port == (strcmp(scheme, "https") == 0 ? 443 : 80);
    return g_uri_join(G_URI_FLAGS_NONE, scheme, NULL, g_uri_get_host(uri), usual ? -1 : port, "",
                      NULL, NULL);
}

static void read_guards(const json_t *item, th_listen_settings *listener, th_check *check)
{
    static const char *const http_only[] = {"allowed_origins", "frame_ancestors", "metrics"};
    th_network network;
    size_t index;
    json_t *text;

    listener->allowed_origins = g_ptr_array_new_with_free_func(g_free);
    listener->trusted_proxies = g_array_new(FALSE, FALSE, sizeof network);
    for (size_t i = 0; listener->protocol != TH_PROTOCOL_HTTP && i < G_N_ELEMENTS(http_only); i++) {
        if (json_object_get(item, http_only[i]))
            th_check_fail(check, http_only[i], "is only for a listener with protocol = \"http\"");
    }
    json_array_foreach(json_object_get(item, "allowed_origins"), index, text) {
        char *origin = spell_origin(json_string_value(text));
        if (origin)
            g_ptr_array_add(listener->allowed_origins, origin);
        else
            th_check_fail(check, "allowed_origins",
                          "\"%s\" must be a scheme and a host with no path, such as "
                          "\"https://example.org\"; or \"*\" for any",
                          json_string_value(text));
    }
    json_array_foreach(json_object_get(item, "trusted_proxies"), index, text) {
        if (th_network_parse(json_string_value(text), &network))
            g_array_append_val(listener->trusted_proxies, network);
        else
            th_check_fail(check, "trusted_proxies",
                          "\"%s\" must be an IP address or a network, such as \"127.0.0.1\" or "
                          "\"10.0.0.0/8\"",
                          json_string_value(text));
    }
}

static char *read_ancestors(const json_t *list, th_check *check)
{
    GString *sources = g_string_new(NULL);
    size_t index;
    json_t *text;

    json_array_foreach(list, index, text) {
        g_autofree char *origin = spell_origin(json_string_value(text));
        if (origin && g_regex_match_simple("^[a-z][a-z0-9+.-]*://[a-z0-9.-]+(:[0-9]+)?$", origin,
                                           G_REGEX_CASELESS | G_REGEX_DOLLAR_ENDONLY, 0))
            g_string_append_printf(sources, "%s%s", sources->len ? " " : "", origin);
        else
            th_check_fail(check, "frame_ancestors",
                          "\"%s\" must be a scheme and a host in ASCII with no path, such as "
                          "\"https://example.org\"",
                          json_string_value(text));
    }
    return g_string_free(sources, sources->len == 0);
}

GArray *th_listen_read(const json_t *list, const char *folder, th_check *check)
{
    GArray *listeners = g_array_new(FALSE, FALSE, sizeof(th_listen_settings));
    size_t index;
    json_t *item;

    g_array_set_clear_func(listeners, clear_listener);
    json_array_foreach(list, index, item) {
        th_listen_settings listener = {.tls = json_object_get(item, "tls")};
        th_settings_read(th_listen_table, item, &listener);
        th_settings_read(tls_settings, json_object_get(item, "tls"), &listener);
        th_path_make_absolute(&listener.certificate, folder);
        th_path_make_absolute(&listener.key, folder);
        th_check_enter(check, "listen[%zu]", index);
        check_listener(&listener, listeners, check);
        read_guards(item, &listener, check);
        listener.frame_ancestors = read_ancestors(json_object_get(item, "frame_ancestors"), check);
        th_check_leave(check);
        g_array_append_val(listeners, listener);
    }
    return listeners;
}
