/* Listening, and deciding whom to let in. */
#include "net/internal.h"

#include <arpa/inet.h>
#include <errno.h>

#include <fcntl.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

#define ACCEPT_PAUSE_US 200000
#define COMPLAINT_INTERVAL_US ((int64_t)60 * G_USEC_PER_SEC)

/* A silent peer is probed after a minute, and given up after two. */
#define KEEPALIVE_IDLE_SECONDS 60
#define KEEPALIVE_INTERVAL_SECONDS 15
#define KEEPALIVE_PROBES 4

static void stop_listener(th_listener *l)
{
    if (!l->acceptor)
        return;
    g_dataset_destroy(l->acceptor);
    if (l->bound)
        evhttp_del_accept_socket(l->http, l->bound);
    else
        evconnlistener_free(l->acceptor);
    l->acceptor = NULL;
    event_del(l->pause);
    if (l->path)
        unlink(l->path);
}

static void clear_door(th_door *door)
{
    SSL_CTX_free(door->tls);
    g_clear_pointer(&door->allowed_origins, g_ptr_array_unref);
    g_clear_pointer(&door->trusted_proxies, g_array_unref);
}

static void free_listener(void *data)
{
    th_listener *l = data;

    stop_listener(l);
    g_clear_pointer(&l->http, evhttp_free);
    event_free(l->pause);
    clear_door(&l->door);
    g_free(l->path);
    g_free(l);
}

th_net *th_net_new(struct event_base *base, th_net_handler handler, th_net_limits limits,
                   th_logger log)
{
    th_net *net = g_new(th_net, 1);

    *net = (th_net){.base = base,
                    .handler = handler,
                    .limits = limits,
                    .log = log,
                    .listeners = g_ptr_array_new_with_free_func(free_listener),
                    .by_address = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return net;
}

void th_net_stop_listening(th_net *net)
{
    for (guint i = 0; i < net->listeners->len; i++)
        stop_listener(net->listeners->pdata[i]);
    for (GList *link = net->connections.head; link; link = link->next) {
        if (!((th_connection *)link->data)->framing)
            th_connection_reap_in(link->data, 0);
    }
}

void th_net_set_site(th_net *net, th_site *site)
{
    g_clear_pointer(&net->site, th_site_free);
    net->site = site;
}

size_t th_net_connection_count(const th_net *net)
{
    return net->connections.length;
}

void th_net_free(th_net *net)
{
    while (net->connections.head)
        th_connection_free(net->connections.head->data);
    g_ptr_array_unref(net->listeners);
    g_hash_table_unref(net->by_address);
    th_net_set_site(net, NULL);
    g_free(net);
}

void th_net_complain(th_net *net, const char *what, const char *why)
{
    int64_t now_us = g_get_monotonic_time();

    if (net->complained_us == 0 || now_us - net->complained_us >= COMPLAINT_INTERVAL_US) {
        net->complained_us = now_us;
        th_log(&net->log, TH_WARNING, "%s: %s", what, why);
    }
}

static void set_option(int socket, int level, int name, int value)
{
    setsockopt(socket, level, name, &value, sizeof value);
}

void th_net_tune(int socket)
{
    set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
    set_option(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
#ifdef TCP_KEEPIDLE
    set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, KEEPALIVE_IDLE_SECONDS);
    set_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, KEEPALIVE_INTERVAL_SECONDS);
    set_option(socket, IPPROTO_TCP, TCP_KEEPCNT, KEEPALIVE_PROBES);
#endif
#ifdef TCP_USER_TIMEOUT
    /* Probes stop while there is output that the peer has not acknowledged. */
    set_option(socket, IPPROTO_TCP, TCP_USER_TIMEOUT,
               1000 * (KEEPALIVE_IDLE_SECONDS + KEEPALIVE_INTERVAL_SECONDS * KEEPALIVE_PROBES));
#endif
}

static int count(th_net *net, const char *address, int change)
{
    int held = GPOINTER_TO_INT(g_hash_table_lookup(net->by_address, address)) + change;

    if (held > 0)
        g_hash_table_insert(net->by_address, g_strdup(address), GINT_TO_POINTER(held));
    else
        g_hash_table_remove(net->by_address, address);
    return held;
}

const char *th_net_admit(th_connection *connection, const char *address)
{
    th_net *net = connection->net;
    int held = address ? count(net, address, 1) : 0;
    const char *why = NULL;

    net->remote += !connection->admitted;
    connection->admitted = true;
    connection->address = g_strdup(address);
    if (net->limits.connections && net->remote > net->limits.connections)
        why = "The server has as many connections as it can take.";
    else if (net->limits.connections_per_address && held > net->limits.connections_per_address)
        why = "There are too many connections from your address.";
    if (why) {
        g_autofree char *what = g_strconcat("turned away ", address ? address : "a proxy", NULL);
        th_net_complain(net, what, why);
    }
    return why;
}

void th_net_release(th_connection *connection)
{
    connection->net->remote -= connection->admitted;
    if (connection->address)
        count(connection->net, connection->address, -1);
    g_clear_pointer(&connection->address, g_free);
}

static void on_accept(struct evconnlistener *acceptor G_GNUC_UNUSED, evutil_socket_t socket,
                      struct sockaddr *peer, int length G_GNUC_UNUSED, void *data)
{
    const th_listener *l = data;
    th_connection *connection = th_connection_new(l, socket);
    g_autofree char *address = l->path ? NULL : th_address_group(th_address_of(peer));
    const char *why = connection && address ? th_net_admit(connection, address) : NULL;

    if (!connection) {
        close(socket);
    } else if (why) {
        g_autofree char *line = l->net->handler.refusal(why);
        th_connection_turn_away(connection, line);
    } else {
        if (address)
            th_net_tune(socket);
        th_connection_start(connection, &th_lines_framing);
    }
}

static void on_pause_over(evutil_socket_t socket G_GNUC_UNUSED, short what G_GNUC_UNUSED,
                          void *data)
{
    evconnlistener_enable(((th_listener *)data)->acceptor);
}

/* With no descriptor to accept into, the socket stays ready, and the loop would spin on it. data
 * is no help, since evhttp puts its own there. */
static void on_accept_error(struct evconnlistener *acceptor, void *data G_GNUC_UNUSED)
{
    int cause = errno;
    th_listener *l = g_dataset_get_data(acceptor, "owner");

    th_net_complain(l->net, "cannot accept a connection", g_strerror(cause));
    evconnlistener_disable(acceptor);
    evtimer_add(l->pause, &(struct timeval){.tv_usec = ACCEPT_PAUSE_US});
}

/* The socket must be listening. */
static void add_listener(th_net *net, int socket, th_door door, const char *path)
{
    th_listener *l = g_new(th_listener, 1);

    evutil_make_socket_nonblocking(socket);
    evutil_make_socket_closeonexec(socket);
    *l = (th_listener){net,
                       evconnlistener_new(net->base, on_accept, l,
                                          LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC, 0, socket),
                       evtimer_new(net->base, on_pause_over, l), door, g_strdup(path)};
    g_dataset_set_data(l->acceptor, "owner", l);
    evconnlistener_set_error_cb(l->acceptor, on_accept_error);
    if (door.http)
        th_http_listen(l);
    g_ptr_array_add(net->listeners, l);
}

/* A listening socket, or minus the errno. */
static int open_tcp(const char *address, int port, bool both_families)
{
    struct addrinfo hints = {.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV,
                             .ai_socktype = SOCK_STREAM};
    g_autofree char *service = g_strdup_printf("%d", port);
    struct addrinfo *found;

    if (getaddrinfo(address, service, &hints, &found) != 0)
        return -EAFNOSUPPORT;
    int fd = socket(found->ai_family, SOCK_STREAM, 0);
    int result = fd < 0 ? -errno : fd;
    if (fd >= 0) {
        set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1);
        if (found->ai_family == AF_INET6)
            set_option(fd, IPPROTO_IPV6, IPV6_V6ONLY, !both_families);
        if (bind(fd, found->ai_addr, found->ai_addrlen) != 0 || listen(fd, SOMAXCONN) != 0) {
            result = -errno;
            close(fd);
        }
    }
    freeaddrinfo(found);
    return result;
}

int th_net_listen(th_net *net, const char *address, int port, th_door door, th_error *error)
{
    int fd = open_tcp(address ? address : "::", port, !address);
    struct sockaddr_in6 bound = {0}; /* an IPv4 address has its port in the same place */
    socklen_t length = sizeof bound;

    if (!address && (fd == -EAFNOSUPPORT || fd == -EADDRNOTAVAIL))
        fd = open_tcp("0.0.0.0", port, false);
    if (fd < 0) {
        const char *advice =
            fd == -EADDRINUSE ? "; stop the program that has it, or choose another port" : "";
        th_fail(error, TH_UNAVAILABLE, "cannot listen on port %d of %s: %s%s", port,
                address ? address : "every interface", g_strerror(-fd), advice);
        clear_door(&door);
        return -1;
    }
    getsockname(fd, (struct sockaddr *)&bound, &length);
    add_listener(net, fd, door, NULL);
    return ntohs(bound.sin6_port);
}

static int attach(int socket, const char *path, bool as_listener)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};

    g_strlcpy(address.sun_path, path, sizeof address.sun_path);
    if (as_listener)
        return bind(socket, (struct sockaddr *)&address, sizeof address);
    return connect(socket, (struct sockaddr *)&address, sizeof address);
}

int th_local_socket_attach(int socket, const char *path, bool as_listener)
{
    if (strlen(path) < sizeof((struct sockaddr_un *)NULL)->sun_path)
        return attach(socket, path, as_listener);

    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    int here = open(".", O_RDONLY | O_CLOEXEC);
    int result = here >= 0 && chdir(folder) == 0 ? attach(socket, name, as_listener) : -1;
    int cause = errno;
    if (here >= 0) {
        result = fchdir(here) == 0 ? result : -1;
        close(here);
    }
    errno = cause;
    return result;
}

bool th_net_listen_local(th_net *net, const char *path, th_error *error)
{
    int fd = socket(AF_UNIX, SOCK_STREAM, 0);

    unlink(path);
    if (fd >= 0 && th_local_socket_attach(fd, path, true) == 0 && listen(fd, SOMAXCONN) == 0) {
        add_listener(net, fd, (th_door){0}, path);
        return true;
    }
    th_fail(error, TH_UNAVAILABLE, "cannot listen on %s: %s", path, g_strerror(errno));
    if (fd >= 0)
        close(fd);
    return false;
}
