#include "config/config.h"

#include "base/check.h"
#include "base/json.h"
#include "config/file.h"

#include <netdb.h>
#include <string.h>

#define MAX_PATH 4096
#define MAX_LIMIT 1000000000
#define MAX_ENTRIES 200000

const char *const th_protocol_names[] = {"lines", NULL};

#define SERVER_DURATION(key, value)                                                                \
    {                                                                                              \
#key, TH_DURATION, TH_MEMBER(th_server_settings, key##_ms), .fallback = (value)            \
    }

static const th_setting server_settings[] = {
    {TH_FIELD(th_server_settings, name, TH_TEXT), .min = 1, .max = 100, .fallback = "turnhost"},
    {TH_FIELD(th_server_settings, state_dir, TH_TEXT), .min = 1, .max = MAX_PATH,
     .fallback = "state"},
    SERVER_DURATION(restart_grace, "2m"),
    SERVER_DURATION(unload_after, "1m"),
    SERVER_DURATION(keep_finished, "90d"),
    SERVER_DURATION(keep_lobbies, "7d"),
    {0},
};

static const th_setting account_settings[] = {
    {TH_FIELD(th_account_settings, guests, TH_BOOLEAN), .fallback = "true"},
    {TH_FIELD(th_account_settings, registration, TH_BOOLEAN), .fallback = "true"},
    {"token_lifetime", TH_DURATION, TH_MEMBER(th_account_settings, token_lifetime_ms),
     .min = TH_SECOND_MS, .fallback = "90d"},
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
    LIMIT(signups_per_hour, MAX_LIMIT, "60"),
    LIMIT(failed_logins_per_hour, MAX_LIMIT, "30"),
    LIMIT(password_queue, MAX_LIMIT, "64"),
    LIMIT(games_per_player, MAX_LIMIT, "50"),
    LIMIT(games_per_connection, MAX_LIMIT, "200"),
    LIMIT(orders_per_turn, 100000, "500"),
    LIMIT(chat_length, MAX_LIMIT, "1000"),
    LIMIT(chat_per_minute, 1000000, "30"),
    {0},
};

static const th_setting tls_settings[] = {
    {TH_FIELD(th_listen_settings, certificate, TH_TEXT), .min = 1, .max = MAX_PATH},
    {TH_FIELD(th_listen_settings, key, TH_TEXT), .min = 1, .max = MAX_PATH},
    {TH_FIELD(th_listen_settings, self_signed, TH_BOOLEAN), .fallback = "false"},
    {0},
};

static const th_setting listen_settings[] = {
    {TH_FIELD(th_listen_settings, protocol, TH_CHOICE), .choices = th_protocol_names,
     .fallback = "lines"},
    {TH_FIELD(th_listen_settings, address, TH_TEXT), .min = 1, .max = 64},
    {TH_FIELD(th_listen_settings, port, TH_INTEGER), .required = true, .max = 65535},
    {"tls", TH_GROUP, .members = tls_settings},
    {0},
};

const th_setting th_config_settings[] = {
    {TH_FIELD(th_config, server, TH_GROUP), .members = server_settings, .fallback = "{}"},
    {TH_FIELD(th_config, accounts, TH_GROUP), .members = account_settings, .fallback = "{}"},
    {TH_FIELD(th_config, limits, TH_GROUP), .members = limit_settings, .fallback = "{}"},
    {"listen", TH_GROUP, .list = 64, .members = listen_settings, .fallback = "[{\"port\": 6981}]"},
    {"games", TH_GROUP, .list = MAX_ENTRIES},
    {"presets", TH_GROUP, .list = 1000},
    {0},
};

static void make_absolute(char **path, const char *folder)
{
    g_autofree char *given = *path;

    *path = given ? g_canonicalize_filename(given, folder) : NULL;
}

static void clear_listener(void *data)
{
    th_listen_settings *listener = data;

    g_free(listener->address);
    g_free(listener->certificate);
    g_free(listener->key);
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

static GArray *read_listeners(const json_t *list, const char *folder, th_check *check)
{
    GArray *listeners = g_array_new(FALSE, FALSE, sizeof(th_listen_settings));
    size_t index;
    json_t *item;

    g_array_set_clear_func(listeners, clear_listener);
    json_array_foreach(list, index, item) {
        th_listen_settings listener = {.tls = json_object_get(item, "tls")};
        th_settings_read(listen_settings, item, &listener);
        th_settings_read(tls_settings, json_object_get(item, "tls"), &listener);
        make_absolute(&listener.certificate, folder);
        make_absolute(&listener.key, folder);
        th_check_enter(check, "listen[%zu]", index);
        check_listener(&listener, listeners, check);
        th_check_leave(check);
        g_array_append_val(listeners, listener);
    }
    return listeners;
}

static void keep_game(th_config *config, json_t *entry)
{
    th_json_append(config->games, entry);
    g_string_append_c(config->games, '\n');
}

static void keep_preset(th_config *config, json_t *entry)
{
    json_object_set(config->presets, th_get_text(entry, "name"), entry);
}

static void read_entries(th_config *config, json_t *root, const char *key,
                         const th_catalog *catalog, th_check *check,
                         void (*keep)(th_config *config, json_t *entry))
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    json_t *list = json_object_get(root, key);
    size_t index;
    json_t *entry;

    json_array_foreach(list, index, entry) {
        th_check_enter(check, "%s[%zu]", key, index);
        th_spec_check(catalog, entry, TH_FROM_OUTSIDE, check);
        const char *name = th_get_text(entry, "name");
        if (name && !g_hash_table_add(names, g_strdup(name)))
            th_check_fail(check, "name", "\"%s\" is taken by an earlier entry; choose another",
                          name);
        else if (name)
            keep(config, entry);
        json_array_set_new(list, index, json_null());
        th_check_leave(check);
    }
}

json_t *th_config_next_game(const th_config *config, size_t *offset)
{
    const char *line = config->games->str + *offset;
    size_t length = strcspn(line, "\n");

    *offset += length + (length > 0);
    return length > 0 ? json_loadb(line, length, 0, NULL) : NULL;
}

/* Beside the config, or else among the data that comes with turnhost. */
static json_t *read_data_file(const char *name, th_check *check, const void *folder)
{
    const char *const folders[] = {folder, DATA_FOLDERS};

    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *path = g_canonicalize_filename(name, folders[i]);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return th_config_file_read(path, check);
    }
    th_check_fail(check, NULL, "there is no file \"%s\" in %s or in %s", name, folders[0],
                  folders[1]);
    return NULL;
}

th_config *th_config_from_json(json_t *root, const char *folder, const th_catalog *catalog,
                               th_check *check)
{
    g_autoptr(th_config) config = g_new0(th_config, 1);

    th_check_settings(check, th_config_settings, root);
    th_settings_read(th_config_settings, root, config);
    make_absolute(&config->server.state_dir, folder);
    config->listen = read_listeners(json_object_get(root, "listen"), folder, check);
    th_check_set_reader(check, read_data_file, folder);
    config->games = g_string_new(NULL);
    config->presets = json_object();
    read_entries(config, root, "games", catalog, check, keep_game);
    read_entries(config, root, "presets", catalog, check, keep_preset);
    th_check_set_reader(check, NULL, NULL);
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

char *th_config_find_state_dir(const char *path, th_check *check)
{
    json_auto_t *root = th_config_file_read(path, check);
    g_autofree char *folder = folder_of(path);

    if (!root)
        return NULL;
    th_check_settings(check, th_config_settings, root);
    return g_canonicalize_filename(th_get_text(json_object_get(root, "server"), "state_dir"),
                                   folder);
}

void th_config_free(th_config *config)
{
    g_free(config->server.name);
    g_free(config->server.state_dir);
    g_array_unref(config->listen);
    g_string_free(config->games, TRUE);
    json_decref(config->presets);
    g_free(config);
}
