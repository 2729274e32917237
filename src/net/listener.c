/* The network as a whole, and its listeners. */
#include "net/internal.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define ACCEPT_PAUSE_US 200000
#define MAX_ACCEPTS_AT_ONCE 32

static void stop_listener(th_listener *l)
{
    if (!l->acceptor)
        return;
    g_clear_pointer(&l->acceptor, evconnlistener_free);
    event_del(l->pause);
    if (l->path)
        unlink(l->path);
}

static void clear_options(th_listener_options *options)
{
    SSL_CTX_free(options->tls);
    g_clear_pointer(&options->allowed_origins, g_ptr_array_unref);
    g_clear_pointer(&options->trusted_proxies, g_array_unref);
    g_clear_pointer(&options->frame_ancestors, g_free);
}

static void free_listener(void *data)
{
    th_listener *l = data;

    stop_listener(l);
    event_free(l->pause);
    clear_options(&l->options);
    g_free(l->path);
    g_free(l);
}

th_net *th_net_new(struct event_base *base, th_net_handler handler, th_logger log,
                   th_executor executor)
{
    th_net *net = g_new(th_net, 1);

    *net = (th_net){.base = base,
                    .handler = handler,
                    .log = log,
                    .codecs.written = g_string_new(NULL),
                    .listeners = g_ptr_array_new_with_free_func(free_listener),
                    .peers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                    .handshakers = th_handshakers_new(executor),
                    .complaints = th_buckets_new((th_rate){1, TH_MINUTE_MS})};
    return net;
}

void th_net_stop_listening(th_net *net)
{
    for (guint i = 0; i < net->listeners->len; i++)
        stop_listener(net->listeners->pdata[i]);
    for (GList *link = net->connections.head; link; link = link->next) {
        if (!((th_connection *)link->data)->user)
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
    th_handshakers_free(net->handshakers);
    while (net->connections.head)
        th_connection_free(net->connections.head->data);
    g_ptr_array_unref(net->listeners);
    g_hash_table_unref(net->peers);
    th_buckets_free(net->complaints);
    th_net_set_site(net, NULL);
    th_view_cache_clear(&net->views);
    th_codecs_clear(&net->codecs);
    g_string_free(net->codecs.written, TRUE);
    g_free(net);
}

static void pause_listener(th_listener *l, int us)
{
    evconnlistener_disable(l->acceptor);
    evtimer_add(l->pause, &(struct timeval){.tv_usec = us});
}

/* A proxy's connection counts against an address only once it has named its client. */
static void start_remote(th_connection *connection)
{
    const th_listener_options *options = &connection->listener->options;
    bool is_proxy = th_listener_trusts(options, connection->from);
    g_autofree char *address = is_proxy ? NULL : th_address_group(connection->from);
    const char *objection = options->http || is_proxy ? th_net_admit(connection, address) : NULL;

    if (objection)
        (options->http ? th_http_turn_away : th_lines_turn_away)(connection, objection);
    else if (options->http)
        th_http_start(connection);
    else if (is_proxy)
        th_proxy_start(connection);
    else
        th_lines_start(connection, address);
}

static void on_accept(struct evconnlistener *acceptor G_GNUC_UNUSED, evutil_socket_t socket,
                      struct sockaddr *peer, int length G_GNUC_UNUSED, void *data)
{
    th_listener *l = data;
    th_connection *connection = th_connection_new(l, socket);

    /* A crowd is let in a few at a time. */
    if (++l->net->accepts % MAX_ACCEPTS_AT_ONCE == 0)
        pause_listener(l, 1);
    if (!connection) {
        close(socket);
    } else if (l->path) {
        th_lines_start(connection, NULL);
    } else {
        th_net_tune(socket);
        connection->from = th_address_of(peer);
        start_remote(connection);
    }
}

static void on_pause_over(evutil_socket_t socket G_GNUC_UNUSED, short what G_GNUC_UNUSED,
                          void *data)
{
    evconnlistener_enable(((th_listener *)data)->acceptor);
}

/* With no descriptor to accept into, the socket stays ready, and the loop would spin on it. */
static void on_accept_error(struct evconnlistener *acceptor G_GNUC_UNUSED, void *data)
{
    int cause = errno;
    th_listener *l = data;

    th_net_complain(l->net, "cannot accept a connection", g_strerror(cause));
    pause_listener(l, ACCEPT_PAUSE_US);
}

/* The socket must be listening. */
static void add_listener(th_net *net, int socket, th_listener_options options, const char *path)
{
    th_listener *l = g_new(th_listener, 1);

    evutil_make_socket_nonblocking(socket);
    evutil_make_socket_closeonexec(socket);
    *l = (th_listener){net,
                       evconnlistener_new(net->base, on_accept, l,
                                          LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC, 0, socket),
                       evtimer_new(net->base, on_pause_over, l), options, g_strdup(path)};
    evconnlistener_set_error_cb(l->acceptor, on_accept_error);
    g_ptr_array_add(net->listeners, l);
}

void th_net_listen(th_net *net, int socket, th_listener_options options)
{
    add_listener(net, dup(socket), options, NULL);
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
        add_listener(net, fd, (th_listener_options){0}, path);
        return true;
    }
    th_fail(error, TH_UNAVAILABLE, "cannot listen on %s: %s", path, g_strerror(errno));
    if (fd >= 0)
        close(fd);
    return false;
}
