#include "config/config.h"

#include "base/check.h"
#include "base/json.h"
#include "config/choices.h"
#include "config/file.h"
#include "config/paths.h"
#include "config/plugins.h"
#include "config/seasons.h"
#include "config/webhooks.h"
#include "game/game.h"

#include <pwd.h>
#include <string.h>

#define MAX_LIMIT 1000000000
#define MAX_ENTRIES 200000
#define KEEP_WITHOUT_PLAYERS_MS (90 * TH_DAY_MS)

#define SERVER_DURATION(key, value)                                                                \
    {                                                                                              \
#key, TH_DURATION, TH_MEMBER(th_server_settings, key##_ms), .fallback = (value)            \
    }

static const char *const log_targets[] = {"stderr", "syslog", NULL};

static const th_setting server_settings[] = {
    {TH_FIELD(th_server_settings, name, TH_TEXT), .min = 1, .max = 100, .fallback = "turnhost"},
    {TH_FIELD(th_server_settings, state_dir, TH_TEXT), .min = 1, .max = TH_MAX_PATH,
     .fallback = "state"},
    {TH_FIELD(th_server_settings, user, TH_TEXT), .min = 1, .max = 64},
    {TH_FIELD(th_server_settings, database, TH_TEXT), .min = 1, .max = 2000},
    {TH_FIELD(th_server_settings, log, TH_CHOICE), .choices = log_targets, .fallback = "stderr"},
    {TH_FIELD(th_server_settings, log_level, TH_CHOICE), .choices = th_level_names,
     .fallback = "info"},
    {TH_FIELD(th_server_settings, announce, TH_BOOLEAN), .fallback = "false"},
    SERVER_DURATION(restart_grace, "2m"),
    SERVER_DURATION(unload_after, "1m"),
    SERVER_DURATION(keep_finished, NULL),
    SERVER_DURATION(keep_lobbies, "7d"),
    {TH_FIELD(th_server_settings, motd, TH_TEXT), .min = 1, .max = 1000},
    {"stop_notice", TH_DURATION, TH_MEMBER(th_server_settings, stop_notice_ms), .max = TH_MINUTE_MS,
     .fallback = "0"},
    {0},
};

static const th_setting account_settings[] = {
    {TH_FIELD(th_account_settings, guests, TH_BOOLEAN), .fallback = "true"},
    {TH_FIELD(th_account_settings, registration, TH_BOOLEAN), .fallback = "true"},
    {TH_FIELD(th_account_settings, passwords, TH_BOOLEAN), .fallback = "true"},
    {"providers", TH_GROUP, .list = 16, .members = th_provider_table},
    {"token_lifetime", TH_DURATION, TH_MEMBER(th_account_settings, token_lifetime_ms),
     .min = TH_SECOND_MS, .fallback = "90d"},
    {"keep_addresses", TH_DURATION, TH_MEMBER(th_account_settings, keep_addresses_ms),
     .fallback = "30d"},
    {0},
};

#define LIMIT(key, most, value)                                                                    \
    {                                                                                              \
        TH_FIELD(th_limits, key, TH_INTEGER), .max = (most), .fallback = (value)                   \
    }

static const th_setting limit_settings[] = {
    LIMIT(message_size, MAX_LIMIT, "65536"),
    LIMIT(json_depth, 1000, "32"),
    LIMIT(batch_length, MAX_LIMIT, "100"),
    LIMIT(unsent_output, MAX_LIMIT, "16777216"),
    LIMIT(requests_per_second, 1000000, "50"),
    LIMIT(connections, MAX_LIMIT, "20000"),
    LIMIT(connections_per_address, MAX_LIMIT, "64"),
    {"sign_in_time", TH_DURATION, TH_MEMBER(th_limits, sign_in_time_ms), .fallback = "2m"},
    {"request_time", TH_DURATION, TH_MEMBER(th_limits, request_time_ms), .fallback = "30s"},
    {"ping_interval", TH_DURATION, TH_MEMBER(th_limits, ping_interval_ms), .fallback = "25s"},
    LIMIT(signups_per_hour, MAX_LIMIT, "60"),
    LIMIT(failed_logins_per_hour, MAX_LIMIT, "30"),
    LIMIT(password_queue, MAX_LIMIT, "64"),
    LIMIT(games_per_player, MAX_LIMIT, "50"),
    LIMIT(games_per_connection, MAX_LIMIT, "200"),
    LIMIT(orders_per_turn, 100000, "500"),
    LIMIT(chat_length, MAX_LIMIT, "1000"),
    LIMIT(chat_per_minute, 1000000, "30"),
    LIMIT(stored_per_hour, MAX_LIMIT, "33554432"),
    {0},
};

const th_setting th_config_settings[] = {
    {TH_FIELD(th_config, server, TH_GROUP), .members = server_settings, .fallback = "{}"},
    {TH_FIELD(th_config, accounts, TH_GROUP), .members = account_settings, .fallback = "{}"},
    {TH_FIELD(th_config, limits, TH_GROUP), .members = limit_settings, .fallback = "{}"},
    {TH_FIELD(th_config, cluster, TH_GROUP), .members = th_cluster_table},
    {TH_FIELD(th_config, mail, TH_GROUP), .members = th_mail_table},
    {TH_FIELD(th_config, push, TH_GROUP), .members = th_push_table, .fallback = "{}"},
    {"listen", TH_GROUP, .list = 64, .members = th_listen_table,
     .fallback = "[{\"protocol\": \"http\", \"address\": \"127.0.0.1\", \"port\": 6980}, "
                 "{\"address\": \"127.0.0.1\", \"port\": 6981}]"},
    {"webhooks", TH_GROUP, .list = 64, .members = th_webhook_table},
    {"plugins", TH_TEXT, .min = 1, .max = TH_MAX_PATH, .list = 64},
    {"games", TH_GROUP, .list = MAX_ENTRIES},
    {"presets", TH_GROUP, .list = 1000},
    {0},
};

static void keep_game(th_config *config, json_t *entry)
{
    th_json_append(config->games, entry);
    g_string_append_c(config->games, '\n');
}

/* A preset without choices gets its defaults here, so that its games can share one entry. */
static void keep_preset(th_config *config, json_t *entry)
{
    json_object_set_new(config->presets, th_get_text(entry, "name"),
                        json_object_get(entry, "choices") ? json_incref(entry)
                                                          : th_entry_with_defaults(entry));
}

static void read_entries(th_config *config, json_t *root, const char *key, th_data_files *files,
                         th_check *check, void (*keep)(th_config *config, json_t *entry))
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    json_t *list = json_object_get(root, key);
    size_t index;
    json_t *entry;

    json_array_foreach(list, index, entry) {
        th_check_enter(check, "%s[%zu]", key, index);
        bool is_sound = th_spec_check(config->catalog, entry, TH_FROM_OUTSIDE, check);
        th_error refusal;
        th_entry_check_league(entry, keep == keep_preset, check);
        if (is_sound && !th_entry_check_setup(config->catalog, entry, &refusal))
            th_check_fail(check, "setup", "%s",
                          *refusal.parameter ? th_error_problem(&refusal) : refusal.message);
        if (json_object_get(entry, "choices") && keep == keep_game)
            th_check_fail(check, "choices", "is only for a preset");
        else if (json_object_get(entry, "choices") && is_sound)
            th_choices_check(config->catalog, entry, check);
        const char *name = th_get_text(entry, "name");
        if (name && !g_hash_table_add(names, g_strdup(name)))
            th_check_fail(check, "name", "\"%s\" is taken by an earlier entry; choose another",
                          name);
        else if (name)
            keep(config, entry);
        th_data_find_views(files, entry, check);
        json_array_set_new(list, index, json_null());
        th_check_leave(check);
    }
}

void th_config_drop_games(th_config *config)
{
    g_string_free(config->games, TRUE);
    config->games = g_string_new(NULL);
}

json_t *th_config_next_game(const th_config *config, size_t *offset)
{
    const char *line = config->games->str + *offset;
    size_t length = strcspn(line, "\n");

    *offset += length + (length > 0);
    return length > 0 ? json_loadb(line, length, 0, NULL) : NULL;
}

/* Whoever turns passwords off wants only the players who are known elsewhere. */
static void close_to_guests(json_t *accounts)
{
    if (json_is_false(json_object_get(accounts, "passwords")))
        json_object_update_missing_new(accounts, json_pack("{sb}", "guests", false));
}

th_config *th_config_from_json(json_t *root, const char *folder, const th_catalog *catalog,
                               th_check *check)
{
    g_autoptr(th_config) config = th_config_ref(g_new0(th_config, 1));
    g_auto(th_data_files) files = {folder, .views = &config->views};

    th_check_keys(check, th_config_settings, root,
                  " If an earlier version took it, see turnhost-changes(7).");
    close_to_guests(json_object_get(root, "accounts"));
    th_check_settings(check, th_config_settings, root);
    th_settings_read(th_config_settings, root, config);
    config->accounts.providers = th_providers_read(
        json_object_get(json_object_get(root, "accounts"), "providers"), folder, check);
    config->server.keeps_played =
        !json_object_get(json_object_get(root, "server"), "keep_finished");
    if (config->server.keeps_played)
        config->server.keep_finished_ms = KEEP_WITHOUT_PLAYERS_MS;
    th_path_make_absolute(&config->server.state_dir, folder);
    config->listen = th_listen_read(json_object_get(root, "listen"), folder, check);
    config->catalog = th_plugins_load(catalog, json_object_get(root, "plugins"), folder, check);
    files.catalog = config->catalog;
    th_check_set_reader(check, th_data_read, &files);
    config->games = g_string_new(NULL);
    config->presets = json_object();
    config->views = th_config_views_new();
    read_entries(config, root, "games", &files, check, keep_game);
    read_entries(config, root, "presets", &files, check, keep_preset);
    th_check_set_reader(check, NULL, NULL);
    json_object_del(root, "games");
    json_object_del(root, "presets");
    config->settings = json_incref(root);
    config->webhooks = json_object_get(root, "webhooks");
    th_webhooks_check(config->webhooks, check);
    th_mail_settings_check(&config->mail, folder, check);
    th_push_settings_check(&config->push, json_object_get(root, "push"), folder, check);
    th_cluster_settings_check(&config->cluster, root, check);
    if (config->cluster.name)
        config->digest = th_cluster_digest(root, config->presets, config->games);
    if (config->server.user && !getpwnam(config->server.user))
        th_check_fail(check, "server.user", "there is no user \"%s\" on this system",
                      config->server.user);
    return th_check_count(check) == 0 ? g_steal_pointer(&config) : NULL;
}

static char *folder_of(const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);

    return g_path_get_dirname(absolute);
}

th_config *th_config_load(const char *path, const char *state_dir, const th_catalog *catalog,
                          th_check *check)
{
    json_auto_t *root = th_config_file_read(path, check);
    g_autofree char *folder = folder_of(path);
    th_config *config = root ? th_config_from_json(root, folder, catalog, check) : NULL;

    if (config && state_dir) {
        g_free(config->server.state_dir);
        config->server.state_dir = g_canonicalize_filename(state_dir, NULL);
    }
    return config;
}

json_t *th_config_find_server(const char *path, th_check *check)
{
    json_auto_t *root = th_config_file_read(path, check);
    g_autofree char *folder = folder_of(path);

    if (!root)
        return NULL;
    th_check_settings(check, th_config_settings, root);

    json_t *server = json_object_get(root, "server");
    g_autofree char *state_dir = g_canonicalize_filename(th_get_text(server, "state_dir"), folder);
    json_object_set_new(server, "state_dir", json_string_nocheck(state_dir));
    return json_incref(server);
}

th_config *th_config_ref(th_config *config)
{
    config->references++;
    return config;
}

void th_config_unref(th_config *config)
{
    if (--config->references > 0)
        return;
    g_free(config->server.name);
    g_free(config->server.state_dir);
    g_array_unref(config->listen);
    g_array_unref(config->accounts.providers);
    g_string_free(config->games, TRUE);
    json_decref(config->presets);
    th_config_views_clear(&config->views);
    g_clear_pointer(&config->catalog, th_plugins_free);
    json_decref(config->settings);
    g_free(config->server.user);
    g_free(config->server.database);
    th_cluster_settings_clear(&config->cluster);
    th_mail_settings_clear(&config->mail);
    th_push_settings_clear(&config->push);
    g_free(config->server.motd);
    g_free(config->digest);
    g_free(config);
}
