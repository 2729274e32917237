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
    int socket; /* -1 while an old listener is in its way */
    SSL_CTX *tls;
    char *fingerprint;
    char *told; /* what the log has said of it */
} listener;

struct th_listeners {
    GArray *list; /* listener, one for each of the config's listeners */
    th_site *site;
};

static void clear_listener(void *data)
{
    listener *l = data;

    if (l->socket >= 0)
        close(l->socket);
    SSL_CTX_free(l->tls);
    g_free(l->address);
    g_free(l->fingerprint);
    g_free(l->told);
}

void th_listeners_free(th_listeners *listeners)
{
    g_array_unref(listeners->list);
    g_clear_pointer(&listeners->site, th_site_free);
    g_free(listeners);
}

/* What a browser needs to install the client, under the server's name. */
static void add_manifest(th_site *site, const th_config *config)
{
    json_auto_t *manifest = json_pack(
        "{ss ss ss ss ss s[{ss ss ss} {ss ss ss}]}", "name", config->server.name, "start_url", "./",
        "display", "standalone", "theme_color", "#1f6f6b", "background_color", "#f3eee3", "icons",
        "src", "icon-192.png", "sizes", "192x192", "type", "image/png", "src", "icon-512.png",
        "sizes", "512x512", "type", "image/png");
    g_autofree char *text = th_json_text(manifest);

    th_site_add_text(site, "manifest.json", text);
}

/* The client, the views that are in no game's folder, and lists of all views for the client to go
 * by. */
static bool load_site(th_site *site, const th_config *config, th_error *error)
{
    g_autofree char *folder = th_web_folder();
    const char *name;
    json_t *path;

    if (!th_site_add_folder(site, folder, error))
        return false;
    json_object_foreach(config->views.loose, name, path) {
        g_autofree char *served = g_strconcat("views/", name, NULL);
        if (!th_site_add_file(site, served, json_string_value(path), error))
            return false;
    }
    json_auto_t *views = th_site_list(site, "views/");
    g_autofree char *text = th_json_text(views);
    g_autofree char *folders = th_json_text(config->views.folders);
    th_site_add_text(site, "views.json", text);
    th_site_add_text(site, "folders.json", folders);
    add_manifest(site, config);
    return true;
}

/* The last listener of the list is new. Of several on port 0, the nth takes after the nth. */
static bool find_socket(GArray *list, const th_listeners *old, th_error *error)
{
    listener *l = &g_array_index(list, listener, list->len - 1);
    bool blocked = false;
    int earlier = 0;

    for (guint i = 0; i + 1 < list->len; i++)
        earlier += g_array_index(list, listener, i).port == l->port &&
                   g_strcmp0(g_array_index(list, listener, i).address, l->address) == 0;
    for (guint i = 0; old && i < old->list->len; i++) {
        const listener *other = &g_array_index(old->list, listener, i);
        if (other->port == l->port && g_strcmp0(other->address, l->address) == 0 &&
            earlier-- == 0 && other->socket >= 0)
            return (l->socket = dup(other->socket)) >= 0 ||
                   th_fail(error, TH_UNAVAILABLE, "there are too many open files");
        blocked |= l->port && other->port == l->port && other->socket >= 0;
    }
    l->socket = th_tcp_listen(l->address, l->port, error);
    return l->socket >= 0 || blocked;
}

th_listeners *th_listeners_prepare(const th_config *config, bool bind, const th_listeners *old,
                                   th_error *error)
{
    g_autoptr(th_listeners) listeners = g_new(th_listeners, 1);
    bool web = false;

    *listeners = (th_listeners){g_array_new(FALSE, FALSE, sizeof(listener)), th_site_new()};
    g_array_set_clear_func(listeners->list, clear_listener);
    for (guint i = 0; i < config->listen->len; i++) {
        const th_listen_settings *settings = &g_array_index(config->listen, th_listen_settings, i);
        listener l = {g_strdup(settings->address), settings->port, -1,
                      settings->certificate
                          ? th_tls_load(settings->certificate, settings->key, error)
                          : NULL};
        g_array_append_val(listeners->list, l);
        web |= settings->protocol == TH_PROTOCOL_HTTP;
        if ((settings->certificate && !l.tls) ||
            (bind && !find_socket(listeners->list, old, error))) {
            error->detail = i;
            return NULL;
        }
    }
    if (!web || load_site(listeners->site, config, error))
        return g_steal_pointer(&listeners);
    error->detail = -1;
    return NULL;
}

bool th_listeners_sign(th_listeners *listeners, const th_config *config, th_error *error)
{
    g_autofree char *own = g_build_filename(config->server.state_dir, "self-signed.pem", NULL);

    for (guint i = 0; i < listeners->list->len; i++) {
        listener *l = &g_array_index(listeners->list, listener, i);
        if (g_array_index(config->listen, th_listen_settings, i).self_signed &&
            !(th_tls_make_self_signed(own, error) && (l->tls = th_tls_load(own, own, error))))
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

static json_t *open_listener(listener *l, const th_listen_settings *settings, th_net *net,
                             GHashTable *told, const th_logger *log)
{
    th_error error;

    if (l->socket < 0 && (l->socket = th_tcp_listen(l->address, l->port, &error)) < 0) {
        th_log(log, TH_ERROR, "%s", error.message);
        return NULL;
    }
    int port = th_tcp_port(l->socket);
    json_t *expires =
        l->tls ? json_integer(th_certificate_expiry_ms(SSL_CTX_get0_certificate(l->tls))) : NULL;
    l->fingerprint = l->tls ? th_certificate_fingerprint(SSL_CTX_get0_certificate(l->tls)) : NULL;
    l->told = g_strdup_printf("%s on port %d of %s%s%s", th_protocol_names[settings->protocol],
                              port, l->address ? l->address : "every interface",
                              l->tls ? " with the certificate " : "", l->tls ? l->fingerprint : "");
    th_net_listen(net, l->socket,
                  (th_listener_options){
                      g_steal_pointer(&l->tls), settings->protocol == TH_PROTOCOL_HTTP,
                      settings->metrics, g_ptr_array_ref(settings->allowed_origins),
                      g_array_ref(settings->trusted_proxies), g_strdup(settings->frame_ancestors)});
    if (!g_hash_table_remove(told, l->told))
        th_announce_listener(log, settings, port, l->fingerprint);
    return json_pack("{ss ss? si sb ss? so*}", "protocol", th_protocol_names[settings->protocol],
                     "address", l->address, "port", port, "tls", settings->tls, "fingerprint",
                     l->fingerprint, "expires", expires);
}

json_t *th_listeners_open(th_listeners *listeners, th_listeners *old, th_net *net,
                          const th_config *config, const th_logger *log)
{
    g_autoptr(GHashTable) told = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    json_t *described = json_array();

    for (guint i = 0; old && i < old->list->len; i++) {
        if (g_array_index(old->list, listener, i).told)
            g_hash_table_add(told, g_steal_pointer(&g_array_index(old->list, listener, i).told));
    }
    th_net_retire_listeners(net);
    th_net_set_limits(net, limits_of(config, old ? NULL : log));
    th_net_set_site(net, g_steal_pointer(&listeners->site));
    g_clear_pointer(&old, th_listeners_free);
    for (guint i = 0; i < listeners->list->len; i++)
        json_array_append_new(described,
                              open_listener(&g_array_index(listeners->list, listener, i),
                                            &g_array_index(config->listen, th_listen_settings, i),
                                            net, told, log));

    g_autoptr(GList) closed = g_hash_table_get_keys(told);
    for (const GList *one = closed; one; one = one->next)
        th_log(log, TH_INFO, "closed to new connections: %s", (char *)one->data);
    return described;
}
