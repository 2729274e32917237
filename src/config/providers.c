#include "config/providers.h"

#include "base/address.h"
#include "base/text.h"
#include "config/paths.h"

#include <string.h>

const th_setting th_provider_table[] = {
    {TH_FIELD(th_provider, name, TH_TEXT), .required = true, .min = 1, .max = 40},
    {TH_FIELD(th_provider, issuer, TH_TEXT), .required = true, .min = 1, .max = 500},
    {TH_FIELD(th_provider, client_id, TH_TEXT), .required = true, .min = 1, .max = 500},
    {TH_FIELD(th_provider, secret_file, TH_TEXT), .required = true, .min = 1, .max = TH_MAX_PATH},
    {0},
};

bool th_url_is_private(const char *url)
{
    g_autoptr(GUri) uri = url && th_text_is_plain(url) && !strpbrk(url, " \\")
                              ? g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL)
                              : NULL;
    const char *host = uri && !g_uri_get_userinfo(uri) ? g_uri_get_host(uri) : NULL;
    struct in6_addr address;

    if (!host || !*host || g_uri_get_fragment(uri))
        return false;
    return g_str_equal(g_uri_get_scheme(uri), "https") ||
           (g_str_equal(g_uri_get_scheme(uri), "http") &&
            (g_ascii_strcasecmp(host, "localhost") == 0 ||
             (th_address_parse(host, &address) && th_address_is_loopback(address))));
}

static void clear_provider(void *data)
{
    th_provider *provider = data;
    char *texts[] = {provider->name, provider->issuer, provider->client_id, provider->secret_file,
                     provider->secret};

    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
}

static void check_provider(th_provider *provider, const GArray *earlier, th_check *check)
{
    char *issuer = g_strstrip(provider->issuer);

    g_strstrip(provider->name);
    g_strstrip(provider->client_id);
    if (g_str_has_suffix(issuer, "/"))
        issuer[strlen(issuer) - 1] = '\0';
    if (!th_url_is_private(issuer) || strchr(issuer, '?') || strstr(issuer, "/.well-known/"))
        th_check_fail(check, "issuer",
                      "must be as in https://id.example.org, without /.well-known; http is only "
                      "for loopback");
    else if (th_provider_of(earlier, issuer))
        th_check_fail(check, "issuer", "is that of an earlier provider");
    if (th_provider_named(earlier, provider->name))
        th_check_fail(check, "name", "is that of an earlier provider");
    provider->secret = th_path_read_secret(provider->secret_file, "secret_file", check);
    if (provider->secret && !*g_strstrip(provider->secret))
        th_check_fail(check, "secret_file", "must have the client's secret in its first line");
}

GArray *th_providers_read(const json_t *list, const char *folder, th_check *check)
{
    GArray *providers = g_array_new(FALSE, FALSE, sizeof(th_provider));
    size_t index;
    json_t *item;

    g_array_set_clear_func(providers, clear_provider);
#if !defined(HAVE_CURL) || !defined(HAVE_CJOSE)
    if (json_array_size(list) > 0)
        th_check_fail(check, "accounts.providers",
                      "needs a turnhost that was built with libcurl and cjose");
#endif
    json_array_foreach(list, index, item) {
        th_provider provider = {0};
        th_settings_read(th_provider_table, item, &provider);
        if (!provider.name || !provider.issuer || !provider.client_id || !provider.secret_file) {
            clear_provider(&provider);
            continue;
        }
        th_path_make_absolute(&provider.secret_file, folder);
        th_check_enter(check, "accounts.providers[%zu]", index);
        check_provider(&provider, providers, check);
        th_check_leave(check);
        g_array_append_val(providers, provider);
    }
    return providers;
}

const th_provider *th_provider_named(const GArray *providers, const char *name)
{
    for (guint i = 0; i < providers->len; i++) {
        if (g_ascii_strcasecmp(g_array_index(providers, th_provider, i).name, name) == 0)
            return &g_array_index(providers, th_provider, i);
    }
    return NULL;
}

const th_provider *th_provider_of(const GArray *providers, const char *issuer)
{
    for (guint i = 0; i < providers->len; i++) {
        if (g_str_equal(g_array_index(providers, th_provider, i).issuer, issuer))
            return &g_array_index(providers, th_provider, i);
    }
    return NULL;
}
