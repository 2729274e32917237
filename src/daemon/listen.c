/* Joins the network to the server: each connection is one session. */
#include "daemon/daemon.h"
#include "net/tls.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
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

/* An address that others on the network could use, for g_free. */
static char *find_lan_address(void)
{
    struct ifaddrs *all = NULL;
    char text[INET_ADDRSTRLEN] = "localhost";

    getifaddrs(&all);
    for (const struct ifaddrs *one = all; one; one = one->ifa_next) {
        if (one->ifa_addr && one->ifa_addr->sa_family == AF_INET && one->ifa_flags & IFF_RUNNING &&
            !(one->ifa_flags & IFF_LOOPBACK)) {
            inet_ntop(AF_INET, &((const struct sockaddr_in *)(const void *)one->ifa_addr)->sin_addr,
                      text, sizeof text);
            break;
        }
    }
    g_clear_pointer(&all, freeifaddrs);
    return g_strdup(text);
}

static void announce(th_server *server, const th_logger *log, const th_listen_settings *settings,
                     int port, const char *fingerprint)
{
    const char *protocol = th_protocol_names[settings->protocol];
    g_autofree char *host = settings->address ? g_strdup(settings->address) : find_lan_address();
    g_autofree char *command =
        fingerprint ? g_strdup_printf("openssl s_client -quiet -connect [%s]:%d", host, port)
                    : g_strdup_printf("nc %s %d", host, port);

    th_log(log, TH_INFO, "listening for %s%s on port %d of %s; connect with: %s", protocol,
           fingerprint ? " over TLS" : "", port,
           settings->address ? settings->address : "every interface", command);
    if (fingerprint)
        th_log(log, TH_INFO, "the certificate on port %d has the SHA-256 fingerprint %s", port,
               fingerprint);
    th_server_add_listener(server, json_pack("{ss ss? si sb ss?}", "protocol", protocol, "address",
                                             settings->address, "port", port, "tls", settings->tls,
                                             "fingerprint", fingerprint));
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
    int port = settings->tls && !tls
                   ? -1
                   : th_net_listen(net, settings->address, settings->port, tls, error);

    if (port >= 0)
        announce(server, &world->log, settings, port, fingerprint);
    return port >= 0;
}

th_net *th_listen(struct event_base *base, th_server *server, const th_world *world,
                  th_error *error)
{
    const th_config *config = world->config;
    th_net_handler handler = {on_open,     th_refusal_line, is_busy,   on_message,
                              on_overflow, on_finished,     on_closed, server};
    th_net_limits limits = {(size_t)config->limits.message_size,
                            (size_t)config->limits.unsent_output, most_connections(world),
                            config->limits.connections_per_address};
    th_net *net = th_net_new(base, handler, limits, world->log);
    g_autofree char *admin = g_build_filename(config->server.state_dir, TH_ADMIN_SOCKET, NULL);
    bool open = true;

    for (guint i = 0; open && i < config->listen->len; i++)
        open = open_listener(net, server, world,
                             &g_array_index(config->listen, th_listen_settings, i), error);
    if (open && th_net_listen_local(net, admin, error))
        return net;
    th_net_free(net);
    return NULL;
}
