/* Whom to let in. At a limit, an HTTP connection that is only being kept open makes room: a browser
 * keeps six, and opens another whenever it finds one closed. */
#include "base/queue.h"
#include "net/internal.h"

#include <sys/socket.h>

/* So that a refusal stays quick when thousands of connections are too new to give way. */
#define MAX_CANDIDATES 256

struct th_peer {
    int connections;
    GQueue idle;
};

void th_net_complain(th_net *net, const char *what, const char *why)
{
    if (th_buckets_take(net->complaints, why, g_get_monotonic_time() / 1000) == 0)
        th_log(&net->log, TH_WARNING, "%s: %s", what, why);
}

void th_net_mark_idle(th_connection *connection, int64_t after_ms)
{
    connection->gives_way_us = g_get_monotonic_time() + after_ms * 1000;
    th_enqueue(&connection->net->idle, &connection->in_idle, connection);
    if (connection->peer)
        th_enqueue(&connection->peer->idle, &connection->in_peer_idle, connection);
}

void th_net_mark_used(th_connection *connection)
{
    th_dequeue(&connection->net->idle, &connection->in_idle);
    if (connection->peer)
        th_dequeue(&connection->peer->idle, &connection->in_peer_idle);
}

/* Closes the one that has been idle longest, unless a request is just arriving on it. */
static bool make_room(const GQueue *idle)
{
    int64_t now_us = g_get_monotonic_time();
    int seen = 0;
    char byte;

    for (const GList *link = idle->head; link && seen++ < MAX_CANDIDATES; link = link->next) {
        th_connection *connection = link->data;
        if (connection->gives_way_us <= now_us &&
            recv(th_stream_socket(connection->stream), &byte, 1, MSG_PEEK | MSG_DONTWAIT) <= 0) {
            th_connection_free(connection);
            return true;
        }
    }
    return false;
}

static const char *refuse(th_connection *connection, const char *key, const char *why)
{
    g_autofree char *what = g_strdup_printf(
        "turned away %s, by limits.%s", connection->address ? connection->address : "a proxy", key);

    th_net_complain(connection->net, what, why);
    return why;
}

const char *th_net_admit(th_connection *connection, const char *address)
{
    th_net *net = connection->net;
    const th_net_limits *limits = &net->limits;
    struct th_peer *peer = address ? g_hash_table_lookup(net->peers, address) : NULL;

    if (address && !peer)
        g_hash_table_insert(net->peers, g_strdup(address), peer = g_new0(struct th_peer, 1));
    if (peer)
        peer->connections++;
    net->remote += !connection->admitted;
    connection->admitted = true;
    connection->address = g_strdup(address);
    connection->peer = peer;

    bool crowded = peer && limits->connections_per_address &&
                   peer->connections > limits->connections_per_address && !make_room(&peer->idle);
    if (limits->connections && net->remote > limits->connections &&
        (crowded || !make_room(&net->idle)))
        return refuse(connection, "connections",
                      "The server has as many connections as it can take.");
    return crowded ? refuse(connection, "connections_per_address",
                            "There are too many connections from your address.")
                   : NULL;
}

void th_net_release(th_connection *connection)
{
    th_net_mark_used(connection);
    connection->net->remote -= connection->admitted;
    if (connection->peer && --connection->peer->connections == 0)
        g_hash_table_remove(connection->net->peers, connection->address);
    g_clear_pointer(&connection->address, g_free);
}
