/* Listening, and deciding whom to let in. */
#include "net/internal.h"

#include <arpa/inet.h>
#include <errno.h>
#include <event2/listener.h>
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

typedef struct {
    th_net *net;
    struct evconnlistener *acceptor;
    struct event *pause;
    SSL_CTX *tls;
    char *path; /* of a Unix socket */
} listener;

static void free_listener(void *data)
{
    listener *l = data;

    evconnlistener_free(l->acceptor);
    event_free(l->pause);
    SSL_CTX_free(l->tls);
    if (l->path)
        unlink(l->path);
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
    g_ptr_array_set_size(net->listeners, 0);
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
    g_free(net);
}

/* At most once a minute, so that a flood of connections is no flood in the log. */
static void complain(th_net *net, const char *what, const char *why)
{
    int64_t now_us = g_get_monotonic_time();

    if (net->complained_us == 0 || now_us - net->complained_us >= COMPLAINT_INTERVAL_US) {
        net->complained_us = now_us;
        th_log(&net->log, TH_WARNING, "%s: %s", what, why);
    }
}

static char *group_of(const struct sockaddr *peer)
{
    char text[INET6_ADDRSTRLEN];

    if (peer->sa_family == AF_INET)
        return g_strdup(inet_ntop(AF_INET,
                                  &((const struct sockaddr_in *)(const void *)peer)->sin_addr, text,
                                  sizeof text));
    struct in6_addr address = ((const struct sockaddr_in6 *)(const void *)peer)->sin6_addr;
    if (IN6_IS_ADDR_V4MAPPED(&address))
        return g_strdup(inet_ntop(AF_INET, address.s6_addr + 12, text, sizeof text));
    memset(address.s6_addr + 8, 0, 8);
    return g_strconcat(inet_ntop(AF_INET6, &address, text, sizeof text), "/64", NULL);
}

static void set_option(int socket, int level, int name, int value)
{
    setsockopt(socket, level, name, &value, sizeof value);
}

static void tune(int socket)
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

static const char *objection(const th_net *net, const char *address)
{
    int per_address = net->limits.connections_per_address;

    if (net->limits.connections && net->remote >= net->limits.connections)
        return "The server has as many connections as it can take.";
    if (per_address &&
        GPOINTER_TO_INT(g_hash_table_lookup(net->by_address, address)) >= per_address)
        return "There are too many connections from your address.";
    return NULL;
}

static void on_accept(struct evconnlistener *acceptor G_GNUC_UNUSED, evutil_socket_t socket,
                      struct sockaddr *peer, int length G_GNUC_UNUSED, void *data)
{
    const listener *l = data;
    g_autofree char *address = l->path ? NULL : group_of(peer);
    const char *why = address ? objection(l->net, address) : NULL;

    if (!why) {
        if (address)
            tune(socket);
        th_connection_start(l->net, socket, address, l->tls);
        return;
    }
    g_autofree char *line = l->net->handler.refusal(why);
    g_autofree char *what = g_strconcat("turned away ", address, NULL);
    if (!l->tls)
        send(socket, line, strlen(line), MSG_NOSIGNAL);
    close(socket);
    complain(l->net, what, why);
}

static void on_pause_over(evutil_socket_t socket G_GNUC_UNUSED, short what G_GNUC_UNUSED,
                          void *data)
{
    evconnlistener_enable(((listener *)data)->acceptor);
}

/* With no descriptor to accept into, the socket stays ready, and the loop would spin on it. */
static void on_accept_error(struct evconnlistener *acceptor, void *data)
{
    listener *l = data;

    complain(l->net, "cannot accept a connection", g_strerror(errno));
    evconnlistener_disable(acceptor);
    evtimer_add(l->pause, &(struct timeval){.tv_usec = ACCEPT_PAUSE_US});
}

/* The socket must be listening. */
static void add_listener(th_net *net, int socket, SSL_CTX *tls, const char *path)
{
    listener *l = g_new(listener, 1);

    evutil_make_socket_nonblocking(socket);
    evutil_make_socket_closeonexec(socket);
    *l = (listener){net,
                    evconnlistener_new(net->base, on_accept, l,
                                       LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC, 0, socket),
                    evtimer_new(net->base, on_pause_over, l), tls, g_strdup(path)};
    evconnlistener_set_error_cb(l->acceptor, on_accept_error);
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

int th_net_listen(th_net *net, const char *address, int port, SSL_CTX *tls, th_error *error)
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
        SSL_CTX_free(tls);
        return -1;
    }
    getsockname(fd, (struct sockaddr *)&bound, &length);
    add_listener(net, fd, tls, NULL);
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
        add_listener(net, fd, NULL, path);
        return true;
    }
    th_fail(error, TH_UNAVAILABLE, "cannot listen on %s: %s", path, g_strerror(errno));
    if (fd >= 0)
        close(fd);
    return false;
}
