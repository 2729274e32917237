/* A config's listeners: their sockets, certificates and site. */
#include "base/json.h"
#include "config/paths.h"
#include "daemon/daemon.h"
#include "net/tls.h"

#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* Kept from players, for the database, time zones, webhooks and the admin. */
#define SPARE_DESCRIPTORS 32

typedef struct {
    char *address;
    int port;   /* as the config has it */
    int socket; /* -1 while an old door is in its way */
    SSL_CTX *tls;
    char *fingerprint;
    char *told; /* what the log has said of it */
} door;

struct th_doors {
    GArray *list; /* door, one for each of the config's listeners */
    th_site *site;
};

static void clear_door(void *data)
{
    door *d = data;

    if (d->socket >= 0)
        close(d->socket);
    SSL_CTX_free(d->tls);
    g_free(d->address);
    g_free(d->fingerprint);
    g_free(d->told);
}

void th_doors_free(th_doors *doors)
{
    g_array_unref(doors->list);
    g_clear_pointer(&doors->site, th_site_free);
    g_free(doors);
}

/* The client, the rulesets' own views, and a list of those for the client to go by. */
static bool load_site(th_site *site, const th_config *config, th_error *error)
{
    g_autofree char *folder = th_web_folder();
    const char *name;
    json_t *path;

    if (!th_site_add_folder(site, folder, error))
        return false;
    json_object_foreach(config->views, name, path) {
        g_autofree char *served = g_strconcat("views/", name, NULL);
        if (!th_site_add_file(site, served, json_string_value(path), error))
            return false;
    }
    json_auto_t *views = th_site_list(site, "views/");
    g_autofree char *text = th_json_text(views);
    th_site_add_text(site, "views.json", text);
    return true;
}

/* The last door of the list is new. Of several on port 0, the nth takes after the nth. */
static bool find_socket(GArray *list, const th_doors *old, th_error *error)
{
    door *d = &g_array_index(list, door, list->len - 1);
    bool blocked = false;
    int earlier = 0;

    for (guint i = 0; i + 1 < list->len; i++)
        earlier += g_array_index(list, door, i).port == d->port &&
                   g_strcmp0(g_array_index(list, door, i).address, d->address) == 0;
    for (guint i = 0; old && i < old->list->len; i++) {
        const door *other = &g_array_index(old->list, door, i);
        if (other->port == d->port && g_strcmp0(other->address, d->address) == 0 &&
            earlier-- == 0 && other->socket >= 0)
            return (d->socket = dup(other->socket)) >= 0 ||
                   th_fail(error, TH_UNAVAILABLE, "there are too many open files");
        blocked |= d->port && other->port == d->port && other->socket >= 0;
    }
    d->socket = th_tcp_listen(d->address, d->port, error);
    return d->socket >= 0 || blocked;
}

th_doors *th_doors_prepare(const th_config *config, bool bind, const th_doors *old, th_error *error)
{
    g_autoptr(th_doors) doors = g_new(th_doors, 1);
    bool web = false;

    *doors = (th_doors){g_array_new(FALSE, FALSE, sizeof(door)), th_site_new()};
    g_array_set_clear_func(doors->list, clear_door);
    for (guint i = 0; i < config->listen->len; i++) {
        const th_listen_settings *settings = &g_array_index(config->listen, th_listen_settings, i);
        door d = {g_strdup(settings->address), settings->port, -1,
                  settings->certificate ? th_tls_load(settings->certificate, settings->key, error)
                                        : NULL};
        g_array_append_val(doors->list, d);
        web |= settings->protocol == TH_PROTOCOL_HTTP;
        if ((settings->certificate && !d.tls) || (bind && !find_socket(doors->list, old, error))) {
            error->detail = i;
            return NULL;
        }
    }
    if (!web || load_site(doors->site, config, error))
        return g_steal_pointer(&doors);
    error->detail = -1;
    return NULL;
}

bool th_doors_sign(th_doors *doors, const th_config *config, th_error *error)
{
    g_autofree char *own = g_build_filename(config->server.state_dir, "self-signed.pem", NULL);

    for (guint i = 0; i < doors->list->len; i++) {
        door *d = &g_array_index(doors->list, door, i);
        if (g_array_index(config->listen, th_listen_settings, i).self_signed &&
            !(th_tls_make_self_signed(own, error) && (d->tls = th_tls_load(own, own, error))))
            return false;
    }
    return true;
}

/* Raises the limit on descriptors as far as it goes, and keeps connections well below it. */
static th_net_limits limits_of(const th_config *config, const th_logger *log)
{
    const th_limits *limits = &config->limits;
    struct rlimit files;

    getrlimit(RLIMIT_NOFILE, &files);
    if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max}) == 0)
        files.rlim_cur = files.rlim_max;
    int possible =
        (int)MIN(files.rlim_cur, INT32_MAX) - SPARE_DESCRIPTORS - 2 * (int)config->listen->len;
    possible = MAX(possible, 1);
    if (limits->connections / 2 > possible && log)
        th_log(log, TH_INFO, "the limit on open files allows %d connections; raise it for more",
               possible);
    return (th_net_limits){(size_t)limits->message_size,
                           (size_t)limits->unsent_output,
                           limits->connections ? MIN(limits->connections, possible) : possible,
                           limits->connections_per_address,
                           limits->request_time_ms,
                           limits->ping_interval_ms};
}

static json_t *open_door(door *d, const th_listen_settings *settings, th_net *net, GHashTable *told,
                         const th_logger *log)
{
    th_error error;

    if (d->socket < 0 && (d->socket = th_tcp_listen(d->address, d->port, &error)) < 0) {
        th_log(log, TH_ERROR, "%s", error.message);
        return NULL;
    }
    int port = th_tcp_port(d->socket);
    d->fingerprint = d->tls ? th_certificate_fingerprint(SSL_CTX_get0_certificate(d->tls)) : NULL;
    d->told = g_strdup_printf("%s on port %d of %s%s%s", th_protocol_names[settings->protocol],
                              port, d->address ? d->address : "every interface",
                              d->tls ? " with the certificate " : "", d->tls ? d->fingerprint : "");
    th_net_listen(net, d->socket,
                  (th_door){g_steal_pointer(&d->tls), settings->protocol == TH_PROTOCOL_HTTP,
                            settings->metrics, g_ptr_array_ref(settings->allowed_origins),
                            g_array_ref(settings->trusted_proxies)});
    if (!g_hash_table_remove(told, d->told))
        th_announce(log, settings, port, d->fingerprint);
    return json_pack("{ss ss? si sb ss?}", "protocol", th_protocol_names[settings->protocol],
                     "address", d->address, "port", port, "tls", settings->tls, "fingerprint",
                     d->fingerprint);
}

json_t *th_doors_open(th_doors *doors, th_doors *old, th_net *net, const th_config *config,
                      const th_logger *log)
{
    g_autoptr(GHashTable) told = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    json_t *listeners = json_array();

    for (guint i = 0; old && i < old->list->len; i++) {
        if (g_array_index(old->list, door, i).told)
            g_hash_table_add(told, g_steal_pointer(&g_array_index(old->list, door, i).told));
    }
    th_net_retire_listeners(net);
    th_net_set_limits(net, limits_of(config, old ? NULL : log));
    th_net_set_site(net, g_steal_pointer(&doors->site));
    g_clear_pointer(&old, th_doors_free);
    for (guint i = 0; i < doors->list->len; i++)
        json_array_append_new(listeners,
                              open_door(&g_array_index(doors->list, door, i),
                                        &g_array_index(config->listen, th_listen_settings, i), net,
                                        told, log));

    g_autoptr(GList) closed = g_hash_table_get_keys(told);
    for (const GList *one = closed; one; one = one->next)
        th_log(log, TH_INFO, "closed to new connections: %s", (char *)one->data);
    return listeners;
}
