/* Listening, and deciding whom to let in. */
#include "net/internal.h"

#include <errno.h>

#include <string.h>
#include <unistd.h>

#define ACCEPT_PAUSE_US 200000
#define COMPLAINT_INTERVAL_US ((int64_t)60 * G_USEC_PER_SEC)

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

th_net *th_net_new(struct event_base *base, th_net_handler handler, th_logger log)
{
    th_net *net = g_new(th_net, 1);

    *net = (th_net){.base = base,
                    .handler = handler,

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
    th_codecs_clear(&net->codecs);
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
    th_listener *l = data;
    th_connection *connection = th_connection_new(l, socket);
    g_autofree char *address = l->path ? NULL : th_address_group(th_address_of(peer));
    const char *why = connection && address ? th_net_admit(connection, address) : NULL;

    if (!connection) {
        close(socket);
    } else if (why) {
        g_autofree char *line = l->net->handler.refusal(l->net->handler.context, why);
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

void th_net_listen(th_net *net, int socket, th_door door)
{
    add_listener(net, dup(socket), door, NULL);
}

void th_net_retire_listeners(th_net *net)
{
    for (guint i = net->listeners->len; i-- > 0;) {
        th_listener *l = net->listeners->pdata[i];
        if (!l->path)
            stop_listener(l);
        if (!l->path && l->connections == 0)
            g_ptr_array_remove_index(net->listeners, i);
    }
}

void th_net_set_limits(th_net *net, th_net_limits limits)
{
    net->limits = limits;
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
