/* Reading the config, at the start and again. */
#include "base/check.h"
#include "base/json.h"
#include "daemon/daemon.h"

#include <string.h>

th_config *th_daemon_read_config(const th_options *options, const th_catalog *catalog,
                                 GString *mistakes)
{
    g_autoptr(th_check) check = th_check_new(g_get_real_time() / 1000);
    g_autoptr(th_config) config =
        th_config_load(options->config, options->state_dir, catalog, check);
    th_error error;

    if (config && config->server.database && !th_store_check_uri(config->server.database, &error)) {
        th_check_fail(check, "server.database", "%s", error.message);
        g_clear_pointer(&config, th_config_unref);
    }

    g_autoptr(th_listeners) listeners =
        config ? th_listeners_prepare(config, false, NULL, &error) : NULL;

    if (listeners)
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

void th_daemon_take_listeners(th_daemon *d, th_listeners *listeners, const th_logger *log)
{
    th_config *config = d->config;
    json_t *described = th_listeners_open(listeners, d->listeners, d->net, config, log);

    d->listeners = listeners;
    g_clear_pointer(&d->discovery, th_discovery_stop);
    if (config->server.announce)
        d->discovery = th_discovery_start(config->server.name, described, log);
    th_server_set_listeners(d->server, described);
    th_webhook_sender_configure(d->webhooks, config->webhooks);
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

/* Of the cluster group, only the weight can change. */
static void hold_cluster(const th_logger *log, const th_config *old, th_config *new)
{
    static const char *const keys[] = {"name", "address", "listen", "port", "lease"};
    int weight = old->cluster.name && new->cluster.name ? new->cluster.weight : old->cluster.weight;

    if (!old->cluster.name || !new->cluster.name)
        hold(log, old->settings, new->settings, "", "cluster");
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        hold(log, json_object_get(old->settings, "cluster"),
             json_object_get(new->settings, "cluster"), "cluster.", keys[i]);
    th_cluster_settings_clear(&new->cluster);
    new->cluster = (th_cluster_settings){g_strdup(old->cluster.name),
                                         g_strdup(old->cluster.address),
                                         g_strdup(old->cluster.listen),
                                         old->cluster.port,
                                         weight,
                                         old->cluster.lease_ms};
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

static void tell_changed_views(const th_logger *log, const json_t *old, json_t *new)
{
    const char *ruleset;
    json_t *digest;

    json_object_foreach(new, ruleset, digest) {
        if (json_object_get(old, ruleset) && th_json_differs(old, new, ruleset))
            th_log(log, TH_INFO, "the view of %s: changed", ruleset);
    }
}

static void compare(const th_logger *log, const th_config *old, th_config *new)
{
    static const char *const groups[] = {"server", "accounts", "limits", "cluster", "mail"};
    static const char *const others[] = {"listen", "webhooks"};
    const json_t *server = json_object_get(old->settings, "server");

    hold(log, old->settings, new->settings, "", "plugins");
    hold(log, server, json_object_get(new->settings, "server"), "server.", "state_dir");
    hold(log, server, json_object_get(new->settings, "server"), "server.", "user");
    hold(log, server, json_object_get(new->settings, "server"), "server.", "database");
    hold_cluster(log, old, new);
    for (size_t i = 0; i < G_N_ELEMENTS(groups); i++)
        tell_differences(log, json_object_get(old->settings, groups[i]),
                         json_object_get(new->settings, groups[i]), groups[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        if (th_json_differs(old->settings, new->settings, others[i]))
            th_log(log, TH_INFO, "%s: changed", others[i]);
    }
    tell_differences(log, old->presets, new->presets, "presets");
    tell_changed_views(log, old->views.digests, new->views.digests);
}

typedef struct {
    th_reload_done *done;
    void *context;
} waiter;

/* A worker reads the file and all that it names. The loop then puts that into effect, and the games
 * take their entries as steps. */
typedef struct th_reload {
    th_step step;
    th_daemon *daemon;
    GArray *waiters;
    th_config *config;
    th_listeners *listeners;
    GString *mistakes;
    json_t *report;
    th_logger log; /* adds its lines to the report */
} th_reload;

static void start_next(th_daemon *d)
{
    if (d->reload || !d->next_reload)
        return;
    d->reload = g_steal_pointer(&d->next_reload);
    th_runtime_submit(th_server_runtime(d->server), &d->reload->step);
}

/* error is NULL after a success. */
static void finish(th_reload *r, const th_error *error)
{
    th_daemon *d = r->daemon;

    for (guint i = 0; i < r->waiters->len; i++) {
        const waiter *w = &g_array_index(r->waiters, waiter, i);
        w->done(w->context, error ? NULL : json_incref(r->report), error);
    }
    g_array_unref(r->waiters);
    g_clear_pointer(&r->config, th_config_unref);
    g_clear_pointer(&r->listeners, th_listeners_free);
    g_string_free(r->mistakes, TRUE);
    json_decref(r->report);
    g_clear_pointer(&d->reload, g_free);
    start_next(d);
}

static void refuse(th_reload *r)
{
    g_auto(GStrv) lines = g_strsplit(
        r->mistakes->len ? g_strchomp(r->mistakes->str) : r->step.error.message, "\n", -1);
    g_autofree char *joined = g_strjoinv(" / ", lines);
    th_error error;

    for (char **line = lines; *line; line++)
        th_log(&r->daemon->environment.log, TH_ERROR, "not reloaded: %s", *line);
    th_fail(&error, TH_CONFLICT, "Nothing was changed: %s", joined);
    finish(r, &error);
}

static void on_applied(void *context, const th_error *error)
{
    th_reload *r = context;

    if (error) {
        th_log(&r->daemon->environment.log, TH_ERROR,
               "the config's games are only partly reloaded: %s", error->message);
        finish(r, error);
        return;
    }
    th_config_drop_games(r->config);
    th_log(&r->daemon->environment.log, TH_INFO, "reloaded the config");
    finish(r, NULL);
}

static void add_to_report(void *context, th_level level, const char *line)
{
    const th_reload *r = context;

    if (level >= TH_INFO)
        json_array_append_new(
            json_object_get(r->report, level == TH_INFO ? "changed" : "unchanged"),
            json_string(line));
    th_log_line(&r->daemon->environment.log, level, line);
}

static void on_read(th_step *step)
{
    th_reload *r = (th_reload *)step;
    th_daemon *d = r->daemon;

    if (!step->ok || !th_server_is_healthy(d->server, &step->error)) {
        refuse(r);
        return;
    }
    g_autoptr(th_config) old = d->config;
    d->config = th_config_ref(r->config);
    r->report = json_pack("{s[] s[]}", "changed", "unchanged");
    r->log = (th_logger){add_to_report, r};
    th_log_configure(&d->sink, &d->options, d->config);
    compare(&r->log, old, d->config);
    th_daemon_take_listeners(d, g_steal_pointer(&r->listeners), &r->log);
    th_server_configure(d->server, d->config, (th_entries_request){&r->log, on_applied, r});
}

/* Only a reload changes the daemon's config and listeners, and they run one at a time. */
static bool read_again(th_step *step, th_batch *batch G_GNUC_UNUSED)
{
    th_reload *r = (th_reload *)step;
    const th_daemon *d = r->daemon;
    th_options options = {d->options.config, d->config->server.state_dir};

    r->config = th_daemon_read_config(&options, d->catalog, r->mistakes);
    r->listeners =
        r->config ? th_listeners_prepare(r->config, true, d->listeners, &step->error) : NULL;
    return r->listeners && th_listeners_sign(r->listeners, r->config, &step->error);
}

void th_daemon_reload(void *context, th_reload_done *done, void *waiting)
{
    th_daemon *d = context;

    if (!d->next_reload) {
        d->next_reload = g_new(th_reload, 1);
        *d->next_reload = (th_reload){{read_again, .done = on_read, .priority = TH_BACKGROUND},
                                      d,
                                      g_array_new(FALSE, FALSE, sizeof(waiter)),
                                      .mistakes = g_string_new(NULL)};
    }
    if (done)
        g_array_append_vals(d->next_reload->waiters, &(waiter){done, waiting}, 1);
    start_next(d);
}
