/* One connection: lines in, bytes out, and an orderly end. */
#include "base/queue.h"
#include "net/internal.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/bufferevent_ssl.h>
#include <string.h>
#include <sys/socket.h>

#define LINGER_SECONDS 5
#define KEPT_BYTES 8192

struct th_connection {
    th_net *net;
    struct bufferevent *stream;
    char *address;
    void *user;
    GString *input;
    size_t searched; /* how much of the input is known to hold no line end */
    struct event *reaper;
    bool secure, at_end, deaf, closing, dropped;
    GList link;
};

static void count(th_connection *connection, int change)
{
    th_net *net = connection->net;

    if (!connection->address)
        return;
    int held = GPOINTER_TO_INT(g_hash_table_lookup(net->by_address, connection->address)) + change;
    if (held > 0)
        g_hash_table_insert(net->by_address, g_strdup(connection->address), GINT_TO_POINTER(held));
    else
        g_hash_table_remove(net->by_address, connection->address);
    net->remote += change;
}

void th_connection_free(th_connection *connection)
{
    connection->dropped = true;
    connection->net->handler.closed(connection->user);
    count(connection, -1);
    th_dequeue(&connection->net->connections, &connection->link);
    g_clear_pointer(&connection->reaper, event_free);
    bufferevent_free(connection->stream);
    g_string_free(connection->input, TRUE);
    g_free(connection->address);
    g_free(connection);
}

static void on_reap(evutil_socket_t socket G_GNUC_UNUSED, short what G_GNUC_UNUSED,
                    void *connection)
{
    th_connection_free(connection);
}

/* Only the loop frees a connection, so nobody is left holding one that is gone. */
static void reap_in(th_connection *connection, int seconds)
{
    if (!connection->reaper)
        connection->reaper = evtimer_new(connection->net->base, on_reap, connection);
    evtimer_add(connection->reaper, &(struct timeval){.tv_sec = seconds});
}

static size_t unsent(const th_connection *connection)
{
    return evbuffer_get_length(bufferevent_get_output(connection->stream));
}

static size_t longest_message(const th_connection *connection)
{
    return connection->address ? connection->net->limits.message_size : TH_MAX_LOCAL_MESSAGE;
}

static void deliver(th_connection *connection, const char *line, size_t length)
{
    size_t limit = longest_message(connection);

    length -= length > 0 && line[length - 1] == '\r';
    if (limit && length > limit) {
        connection->deaf = true;
        connection->net->handler.overflow(connection->user, limit);
    } else if (strspn(line, " \t\r") < length) {
        connection->net->handler.message(connection->user, line, length);
    }
}

static bool is_listening(const th_connection *connection)
{
    return !connection->deaf && !connection->net->handler.is_busy(connection->user);
}

/* Delivers the whole lines; and the last piece too, if the input has ended or it is too long. */
static void deliver_lines(th_connection *connection)
{
    size_t limit = longest_message(connection);
    GString *input = connection->input;
    size_t used = 0;

    while (used < input->len && is_listening(connection)) {
        const char *end =
            memchr(input->str + connection->searched, '\n', input->len - connection->searched);
        size_t length = (end ? (size_t)(end - input->str) : input->len) - used;
        if (!end && !connection->at_end && (!limit || length <= limit + 1)) {
            connection->searched = input->len;
            break;
        }
        deliver(connection, input->str + used, length);
        connection->searched = used += length + (end != NULL);
    }
    connection->searched -= used;
    g_string_erase(input, 0, (gssize)used);
    if (input->len == 0 && input->allocated_len > KEPT_BYTES) {
        g_string_free(input, TRUE);
        connection->input = g_string_new(NULL);
    }
}

static void on_read(struct bufferevent *stream, void *data)
{
    th_connection *connection = data;
    struct evbuffer *arrived = bufferevent_get_input(stream);
    size_t had = connection->input->len;
    size_t length = evbuffer_get_length(arrived);

    if (connection->deaf) {
        evbuffer_drain(arrived, length);
        return;
    }
    evbuffer_remove(arrived, g_string_set_size(connection->input, had + length)->str + had, length);
    deliver_lines(connection);
    if (connection->deaf)
        return;
    if (!is_listening(connection)) {
        bufferevent_disable(stream, EV_READ);
    } else if (connection->at_end) {
        connection->deaf = true;
        connection->net->handler.finished(connection->user);
    }
}

/* Closing a socket with unread input would reset it, and the peer could lose our last words. So
 * this side only ends its output, and reads on until the peer ends too. */
static void on_drained(struct bufferevent *stream, void *data)
{
    th_connection *connection = data;

    if (!connection->closing || connection->dropped)
        return;
    if (connection->secure && SSL_is_init_finished(bufferevent_openssl_get_ssl(stream)))
        SSL_shutdown(bufferevent_openssl_get_ssl(stream));
    shutdown(bufferevent_getfd(stream), SHUT_WR);
    if (connection->at_end)
        reap_in(connection, 0);
}

static void on_event(struct bufferevent *stream, short what, void *data)
{
    th_connection *connection = data;

    if (what & BEV_EVENT_CONNECTED)
        return;
    if (what != (BEV_EVENT_EOF | BEV_EVENT_READING) ||
        (connection->closing && unsent(connection) == 0)) {
        th_connection_free(connection);
        return;
    }
    connection->at_end = true;
    on_read(stream, connection);
}

void th_connection_start(th_net *net, int socket, const char *address, SSL_CTX *tls)
{
    th_connection *connection = g_new0(th_connection, 1);

    if (tls) {
        connection->stream = bufferevent_openssl_socket_new(
            net->base, socket, SSL_new(tls), BUFFEREVENT_SSL_ACCEPTING, BEV_OPT_CLOSE_ON_FREE);
        connection->secure = true;
    } else {
        connection->stream = bufferevent_socket_new(net->base, socket, BEV_OPT_CLOSE_ON_FREE);
    }
    if (!connection->stream) {
        evutil_closesocket(socket);
        g_free(connection);
        return;
    }
    connection->net = net;
    connection->address = g_strdup(address);
    connection->input = g_string_new(NULL);
    count(connection, 1);
    th_enqueue(&net->connections, &connection->link, connection);
    connection->user = net->handler.open(net->handler.context, connection, address);
    bufferevent_setcb(connection->stream, on_read, on_drained, on_event, connection);
    bufferevent_enable(connection->stream, EV_READ | EV_WRITE);
}

void th_connection_send(th_connection *connection, const char *bytes, size_t length)
{
    size_t limit = connection->address ? connection->net->limits.unsent_output : 0;
    ssize_t sent = 0;

    if (connection->dropped)
        return;
    if (limit && unsent(connection) > limit) {
        th_log(&connection->net->log, TH_WARNING,
               "dropped a client at %s, which has stopped reading", connection->address);
        connection->dropped = connection->deaf = true;
        reap_in(connection, 0);
        return;
    }
    /* Usually the socket takes it all, and the loop need not be asked to watch for room. */
    if (!connection->secure && unsent(connection) == 0)
        sent = send(bufferevent_getfd(connection->stream), bytes, length, MSG_NOSIGNAL);
    sent = MAX(sent, 0);
    if ((size_t)sent < length)
        bufferevent_write(connection->stream, bytes + sent, length - (size_t)sent);
}

void th_connection_close(th_connection *connection)
{
    if (connection->dropped)
        return;
    connection->closing = connection->deaf = true;
    reap_in(connection, LINGER_SECONDS);
    if (!connection->at_end)
        bufferevent_enable(connection->stream, EV_READ);
    if (unsent(connection) == 0)
        on_drained(connection->stream, connection);
}

void th_connection_resume(th_connection *connection)
{
    if (!connection->at_end)
        bufferevent_enable(connection->stream, EV_READ);
    bufferevent_trigger(connection->stream, EV_READ,
                        BEV_TRIG_IGNORE_WATERMARKS | BEV_TRIG_DEFER_CALLBACKS);
}
