/* Joins the network to the server: each connection is one session. */
#include "base/json.h"
#include "config/paths.h"
#include "daemon/daemon.h"
#include "net/tls.h"

#include <sys/resource.h>

/* Kept from players, for the database, time zones, listeners and the admin. */
#define SPARE_DESCRIPTORS 24

static void link_send(void *connection, const char *bytes, size_t length)
{
    th_connection_send(connection, bytes, length);
}

static void link_close(void *connection)
{
    th_connection_close(connection);
}

static void link_resume(void *connection)
{
    th_connection_resume(connection);
}

static void *on_open(void *server, th_connection *connection, const char *address)
{
    return th_session_new(server, (th_link){link_send, link_close, link_resume, connection},
                          address);
}

static bool is_busy(void *session)
{
    return th_session_is_busy(session);
}

static void on_message(void *session, const char *text, size_t length)
{
    th_session_receive(session, text, length);
}

static void on_only_message(void *session, const char *token, const char *text, size_t length)
{
    th_session_receive_only(session, token, text, length);
}

static void on_overflow(void *session, size_t limit)
{
    th_session_overflow(session, limit);
}

static void on_finished(void *session)
{
    th_session_finish(session);
}

static void on_closed(void *session)
{
    th_session_free(session);
}

/* Raises the limit on descriptors as far as it goes, and keeps connections well below it. */
static int most_connections(const th_world *world)
{
    int wanted = world->config->limits.connections;
    struct rlimit limit;

    getrlimit(RLIMIT_NOFILE, &limit);
    if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max}) == 0)
        limit.rlim_cur = limit.rlim_max;
    int possible =
        (int)MIN(limit.rlim_cur, INT32_MAX) - SPARE_DESCRIPTORS - (int)world->config->listen->len;
    possible = MAX(possible, 1);
    if (wanted / 2 > possible)
        th_log(&world->log, TH_INFO,
               "the limit on open files allows %d connections; raise it for more", possible);
    return wanted ? MIN(wanted, possible) : possible;
}

static SSL_CTX *load_tls(const th_config *config, const th_listen_settings *settings,
                         th_error *error)
{
    g_autofree char *own = g_build_filename(config->server.state_dir, "self-signed.pem", NULL);

    if (!settings->self_signed)
        return th_tls_load(settings->certificate, settings->key, error);
    return th_tls_make_self_signed(own, error) ? th_tls_load(own, own, error) : NULL;
}

bool th_listen_check(const th_config *config, th_error *error)
{
    for (guint i = 0; i < config->listen->len; i++) {
        const th_listen_settings *settings = &g_array_index(config->listen, th_listen_settings, i);
        SSL_CTX *tls = settings->certificate ? load_tls(config, settings, error) : NULL;
        if (settings->certificate && !tls) {
            error->detail = i;
            return false;
        }
        SSL_CTX_free(tls);
    }
    return true;
}

static bool open_listener(th_net *net, th_server *server, const th_world *world,
                          const th_listen_settings *settings, th_error *error)
{
    SSL_CTX *tls = settings->tls ? load_tls(world->config, settings, error) : NULL;
    g_autofree char *fingerprint = tls ? th_tls_fingerprint(tls) : NULL;

    if (settings->tls && !tls)
        return false;
    th_door door = {tls, settings->protocol == TH_PROTOCOL_HTTP,
                    g_ptr_array_ref(settings->allowed_origins),
                    g_array_ref(settings->trusted_proxies)};
    int port = th_net_listen(net, settings->address, settings->port, door, error);
    if (port < 0)
        return false;
    th_announce(&world->log, settings, port, fingerprint);
    th_server_add_listener(server, json_pack("{ss ss? si sb ss?}", "protocol",
                                             th_protocol_names[settings->protocol], "address",
                                             settings->address, "port", port, "tls", settings->tls,
                                             "fingerprint", fingerprint));
    return true;
}

/* The client, the rulesets' own views, and a list of those for the client to go by. */
static bool load_site(th_net *net, const th_config *config, th_error *error)
{
    th_site *site = th_site_new();
    bool wanted = false;
    const char *name;
    json_t *path;

    th_net_set_site(net, site);
    for (guint i = 0; i < config->listen->len; i++)
        wanted |= g_array_index(config->listen, th_listen_settings, i).protocol == TH_PROTOCOL_HTTP;
    if (!wanted)
        return true;
    g_autofree char *folder = th_web_folder();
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

th_net *th_listen(struct event_base *base, th_server *server, const th_world *world,
                  th_error *error)
{
    const th_config *config = world->config;
    th_net_handler handler = {on_open,     th_refusal_line, is_busy,   on_message, on_only_message,
                              on_overflow, on_finished,     on_closed, server};
    th_net_limits limits = {(size_t)config->limits.message_size,
                            (size_t)config->limits.unsent_output,
                            most_connections(world),
                            config->limits.connections_per_address,
                            config->limits.request_time_ms,
                            config->limits.ping_interval_ms};
    th_net *net = th_net_new(base, handler, limits, world->log);
    g_autofree char *admin = g_build_filename(config->server.state_dir, TH_ADMIN_SOCKET, NULL);
    bool open = load_site(net, config, error);

    for (guint i = 0; open && i < config->listen->len; i++)
        open = open_listener(net, server, world,
                             &g_array_index(config->listen, th_listen_settings, i), error);
    if (open && th_net_listen_local(net, admin, error))
        return net;
    th_net_free(net);
    return NULL;
}
