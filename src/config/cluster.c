#include "config/cluster.h"

#include "base/address.h"
#include "base/text.h"

#include <string.h>

#define DEFAULT_LEASE_SECONDS 5
#define DIGEST_DIGITS 12

const th_setting th_cluster_table[] = {
    {TH_FIELD(th_cluster_settings, name, TH_TEXT), .required = true, .min = 1, .max = TH_MAX_ID},
    {TH_FIELD(th_cluster_settings, address, TH_TEXT), .required = true, .min = 1, .max = 64},
    {TH_FIELD(th_cluster_settings, listen, TH_TEXT), .min = 1, .max = 64},
    {TH_FIELD(th_cluster_settings, port, TH_INTEGER), .max = 65535, .fallback = "6990"},
    {TH_FIELD(th_cluster_settings, weight, TH_INTEGER), .max = 100, .fallback = "1"},
    {"lease", TH_DURATION, TH_MEMBER(th_cluster_settings, lease_ms), .min = TH_SECOND_MS,
     .max = 10 * TH_MINUTE_MS, .fallback = G_STRINGIFY(DEFAULT_LEASE_SECONDS) "s"},
    {0},
};

bool th_is_database_uri(const char *text)
{
    return g_str_has_prefix(text, "postgresql://") || g_str_has_prefix(text, "postgres://");
}

static void check_database(const char *database, th_check *check)
{
    if (!th_is_database_uri(database))
        th_check_fail(check, "server.database",
                      "must be a URI that begins with postgresql://; leave it out for SQLite");
#ifndef HAVE_POSTGRES
    th_check_fail(check, "server.database", "needs a turnhost that was built with libpq");
#endif
}

void th_cluster_settings_check(th_cluster_settings *settings, const json_t *root, th_check *check)
{
    const char *database = th_get_text(json_object_get(root, "server"), "database");
    struct in6_addr address;

    if (database)
        check_database(database, check);
    if (!json_object_get(root, "cluster"))
        *settings =
            (th_cluster_settings){.weight = 1, .lease_ms = DEFAULT_LEASE_SECONDS * TH_SECOND_MS};
    else if (!database)
        th_check_fail(check, "cluster", "needs server.database, which its nodes share");
    if (settings->name && !th_is_id(settings->name))
        th_check_fail(check, "cluster.name", "must be " TH_ID_RULE);
    if (settings->address &&
        (!th_address_parse(settings->address, &address) ||
         strcmp(settings->address, "0.0.0.0") == 0 || IN6_IS_ADDR_UNSPECIFIED(&address)))
        th_check_fail(check, "cluster.address",
                      "must be the IP address at which the other nodes reach this one");
    if (settings->listen && !th_address_parse(settings->listen, &address))
        th_check_fail(check, "cluster.listen", "must be an IP address");
}

void th_cluster_settings_clear(th_cluster_settings *settings)
{
    g_free(settings->name);
    g_free(settings->address);
    g_free(settings->listen);
}

static int add_to_digest(const char *bytes, size_t length, void *checksum)
{
    g_checksum_update(checksum, (const guchar *)bytes, (gssize)length);
    return 0;
}

char *th_cluster_digest(const json_t *settings, const json_t *presets, const GString *games)
{
    static const char *const own[] = {"state_dir", "user",     "log",
                                      "log_level", "announce", "database"};
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    json_auto_t *shared = json_deep_copy(settings);

    json_object_del(shared, "cluster");
    json_object_del(shared, "listen");
    for (size_t i = 0; i < G_N_ELEMENTS(own); i++)
        json_object_del(json_object_get(shared, "server"), own[i]);
    json_dump_callback(shared, add_to_digest, checksum, JSON_SORT_KEYS);
    json_dump_callback(presets, add_to_digest, checksum, JSON_SORT_KEYS);
    add_to_digest(games->str, games->len, checksum);
    return g_strndup(g_checksum_get_string(checksum), DIGEST_DIGITS);
}
