/* Reading the config, at the start and again. */
#include "base/check.h"
#include "base/json.h"
#include "daemon/daemon.h"

#include <string.h>
#ifdef HAVE_MALLOC_TRIM
#include <malloc.h>
#endif

th_config *th_daemon_read_config(const th_options *options, const th_catalog *catalog,
                                 GString *mistakes)
{
    g_autoptr(th_check) check = th_check_new(g_get_real_time() / 1000);
    g_autoptr(th_config) config =
        th_config_load(options->config, options->state_dir, catalog, check);
    th_error error;
    g_autoptr(th_doors) doors = config ? th_doors_prepare(config, false, NULL, &error) : NULL;

    if (doors)
        return g_steal_pointer(&config);
    if (config) {
        g_autofree char *key = error.detail < 0
                                   ? g_strdup("listen")
                                   : g_strdup_printf("listen[%d].tls", (int)error.detail);
        th_check_fail(check, key, "%s", error.message);
    }
    g_autofree char *report = th_check_report(check);
    g_string_append(mistakes, report);
    return NULL;
}

void th_daemon_take_doors(th_daemon *d, th_doors *doors)
{
    th_config *config = d->config;
    json_t *listeners = th_doors_open(doors, d->doors, d->net, config, &d->world.log);

    d->doors = doors;
    g_clear_pointer(&d->discovery, th_discovery_stop);
    if (config->server.announce)
        d->discovery = th_discovery_start(config->server.name, listeners, &d->world.log);
    th_server_set_listeners(d->server, listeners);
    th_courier_configure(d->courier, config->webhooks);

    /* The store has them now, and a long list would outweigh the games themselves. */
    g_string_free(config->games, TRUE);
    config->games = g_string_new(NULL);
#ifdef HAVE_MALLOC_TRIM
    malloc_trim(0);
#endif
}

/* A setting that only a start can apply goes back to what is in force. */
static void hold(const th_logger *log, const json_t *old, json_t *new, const char *group,
                 const char *key)
{
    if (!th_json_differs(old, new, key))
        return;
    th_log(log, TH_WARNING, "%s%s cannot change until the daemon is restarted", group, key);
    if (json_object_set(new, key, json_object_get(old, key)) != 0)
        json_object_del(new, key);
}

static void tell_differences(const th_logger *log, json_t *old, json_t *new, const char *group)
{
    const char *key;
    json_t *value;

    json_object_foreach(new, key, value) {
        if (th_json_differs(old, new, key))
            th_log(log, TH_INFO, "%s.%s: %s", group, key,
                   json_object_get(old, key) ? "changed" : "added");
    }
    json_object_foreach(old, key, value) {
        if (!json_object_get(new, key))
            th_log(log, TH_INFO, "%s.%s: removed", group, key);
    }
}

static void compare(const th_logger *log, const th_config *old, th_config *new)
{
    static const char *const groups[] = {"server", "accounts", "limits"};
    static const char *const lists[] = {"listen", "webhooks"};
    const json_t *server = json_object_get(old->settings, "server");

    hold(log, old->settings, new->settings, "", "plugins");
    hold(log, server, json_object_get(new->settings, "server"), "server.", "state_dir");
    hold(log, server, json_object_get(new->settings, "server"), "server.", "user");
    for (size_t i = 0; i < G_N_ELEMENTS(groups); i++)
        tell_differences(log, json_object_get(old->settings, groups[i]),
                         json_object_get(new->settings, groups[i]), groups[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        if (th_json_differs(old->settings, new->settings, lists[i]))
            th_log(log, TH_INFO, "%s: changed", lists[i]);
    }
    tell_differences(log, old->presets, new->presets, "presets");
}

static json_t *refuse(const th_daemon *d, GString *mistakes, th_error *error)
{
    g_auto(GStrv) lines = g_strsplit(g_strchomp(mistakes->str), "\n", -1);
    g_autofree char *joined = g_strjoinv(" / ", lines);

    for (char **line = lines; *line; line++)
        th_log(&d->world.log, TH_ERROR, "not reloaded: %s", *line);
    th_fail(error, TH_CONFLICT, "Nothing was changed: %s", joined);
    return NULL;
}

json_t *th_daemon_reload(void *context, th_error *error)
{
    th_daemon *d = context;
    g_autoptr(GString) mistakes = g_string_new(NULL);
    th_options options = {d->options.config, d->config->server.state_dir};
    g_autoptr(th_config) config = th_daemon_read_config(&options, d->catalog, mistakes);
    g_autoptr(th_doors) doors = config ? th_doors_prepare(config, true, d->doors, error) : NULL;

    if (!doors || !th_doors_sign(doors, config, error) || !th_server_is_healthy(d->server, error))
        return refuse(d, g_string_append(mistakes, config ? error->message : ""), error);

    json_t *report = json_pack("{s[] s[]}", "changed", "unchanged");
    g_autoptr(th_config) old = d->config;
    d->world.config = d->config = g_steal_pointer(&config);
    th_log_configure(&d->sink, &d->options, d->config);
    th_log_report(&d->sink, report);
    compare(&d->world.log, old, d->config);
    th_server_configure(d->server, d->config);
    th_daemon_take_doors(d, g_steal_pointer(&doors));
    th_log_report(&d->sink, NULL);
    th_log(&d->world.log, TH_INFO, "reloaded the config");
    return report;
}
