/* One connection, whatever its framing: bytes in, bytes out, and an orderly end. */
#include "base/buffer.h"
#include "base/queue.h"
#include "net/internal.h"

#include <string.h>
#include <sys/socket.h>

/* A closing connection waits so long for its peer to take more of its output, and then to end. */
#define STALL_SECONDS 30
#define LINGER_MS 5000

/* With thousands of sockets ready, the loop returns to its owner after so many, and goes on with
 * the rest next time. So deadlines do not wait for them all, nor do answers pile up. */
#define MAX_READS_AT_ONCE 128

struct timeval th_timeval(int64_t ms)
{
    return (struct timeval){(time_t)(ms / 1000), (suseconds_t)(ms % 1000 * 1000)};
}

static th_stream_handler on_stream;

th_connection *th_connection_new(th_listener *listener, int socket)
{
    th_net *net = listener->net;
    SSL_CTX *tls = listener->options.tls;
    th_connection *connection = g_new(th_connection, 1);

    *connection =
        (th_connection){.net = net,
                        .listener = listener,
                        .stream = th_stream_new(net->base, socket, tls, on_stream, connection),
                        .remote = !listener->path,
                        .secure = tls};
    if (!connection->stream) {
        g_free(connection);
        return NULL;
    }
    listener->connections++;
    th_enqueue(&net->connections, &connection->link, connection);
    return connection;
}

void th_connection_free(th_connection *connection)
{
    if (!th_handshake_end(connection))
        return;
    connection->dropped = true;
    g_clear_pointer(&connection->user, connection->net->handler.closed);
    if (connection->framing && connection->framing->clear)
        connection->framing->clear(connection);
    th_net_release(connection);
    connection->listener->connections--;
    th_dequeue(&connection->net->connections, &connection->link);
    g_clear_pointer(&connection->reaper, event_free);
    th_stream_free(connection->stream);
    th_string_clear(&connection->input);
    g_free(connection);
}

void th_connection_turn_away(th_connection *connection, const char *words)
{
    if (!connection->secure)
        send(th_stream_socket(connection->stream), words, strlen(words), MSG_NOSIGNAL);
    th_connection_free(connection);
}

static void on_reap(evutil_socket_t socket G_GNUC_UNUSED, short what G_GNUC_UNUSED,
                    void *connection)
{
    th_connection_free(connection);
}

void th_connection_reap_in(th_connection *connection, int64_t ms)
{
    if (ms == TH_NEVER) {
        g_clear_pointer(&connection->reaper, event_free);
        return;
    }
    struct timeval wait = th_timeval(ms);
    if (!connection->reaper)
        connection->reaper = evtimer_new(connection->net->base, on_reap, connection);
    evtimer_add(connection->reaper, &wait);
}

void th_connection_allow_time(th_connection *connection)
{
    int64_t ms = connection->net->limits.request_time_ms;

    th_connection_reap_in(connection, ms ? ms : TH_NEVER);
}

bool th_connection_is_exposed(const th_connection *connection)
{
    return connection->remote && !connection->secure && th_address_is_public(connection->from) &&
           !th_listener_trusts(&connection->listener->options, connection->from);
}

size_t th_connection_unsent(const th_connection *connection)
{
    return th_stream_unsent(connection->stream);
}

bool th_connection_is_listening(const th_connection *connection)
{
    const th_framing *framing = connection->framing;

    return !connection->deaf &&
           !(framing->is_busy ? framing->is_busy(connection)
                              : connection->net->handler.is_busy(connection->user));
}

void th_connection_overflow(th_connection *connection, size_t limit)
{
    connection->deaf = true;
    connection->net->handler.overflow(connection->user, limit);
}

GString *th_connection_input(th_connection *connection)
{
    if (!connection->input)
        connection->input = g_string_new(NULL);
    return connection->input;
}

static void count_read(th_net *net)
{
    if (++net->reads % MAX_READS_AT_ONCE == 0)
        event_base_loopbreak(net->base);
}

static void on_read(th_connection *connection)
{
    struct evbuffer *arrived = th_stream_input(connection->stream);

    if (!connection->deaf)
        connection->framing->read(connection);
    if (connection->deaf) {
        evbuffer_drain(arrived, evbuffer_get_length(arrived));
    } else if (!th_connection_is_listening(connection)) {
        th_stream_set_reading(connection->stream, false);
    } else if (connection->at_end && !connection->user) {
        th_connection_linger(connection);
    } else if (connection->at_end) {
        connection->deaf = true;
        connection->net->handler.finished(connection->user);
    }
}

/* Closing a socket with unread input would reset it, and the peer could lose our last words. So
 * this side only ends its output, and reads on until the peer ends too. */
static void end_output(th_connection *connection)
{
    th_stream_end_output(connection->stream);
    th_connection_reap_in(connection, connection->at_end ? 0 : LINGER_MS);
}

static void on_drained(th_connection *connection)
{
    if (connection->closing && !connection->dropped)
        end_output(connection);
    if (!connection->closing && connection->user)
        connection->net->handler.drained(connection->user);
    if (!connection->closing && !connection->dropped && connection->framing->drained &&
        th_connection_unsent(connection) == 0)
        connection->framing->drained(connection);
}

static void on_stream(void *context, th_stream_event event)
{
    th_connection *connection = context;

    if (event == TH_STREAM_DRAINED) {
        on_drained(connection);
        return;
    }
    count_read(connection->net);
    connection->at_end |= event == TH_STREAM_ENDED;
    if (event == TH_STREAM_FAILED ||
        (event == TH_STREAM_ENDED && connection->closing && th_connection_unsent(connection) == 0))
        th_connection_free(connection);
    else
        on_read(connection);
}

static void enable(th_connection *connection)
{
    th_stream_set_reading(connection->stream, true);
    if (connection->framing->ready)
        connection->framing->ready(connection);
}

void th_connection_start(th_connection *connection, const th_framing *framing)
{
    connection->framing = framing;
    if (connection->secure)
        th_handshake_start(connection, enable);
    else
        enable(connection);
}

void th_connection_open_user(th_connection *connection, const char *address)
{
    const th_net_handler *handler = &connection->net->handler;

    th_connection_reap_in(connection, TH_NEVER);
    connection->user = handler->open(handler->context, connection, address);
}

void th_connection_drop(th_connection *connection)
{
    connection->dropped = connection->deaf = true;
    th_connection_reap_in(connection, 0);
}

void th_connection_write(th_connection *connection, const char *bytes, size_t length)
{
    size_t limit = connection->remote ? connection->net->limits.unsent_output : 0;

    if (connection->dropped || connection->handshake)
        return;
    if (limit && th_connection_unsent(connection) > limit) {
        th_log(&connection->net->log, TH_WARNING,
               "dropped a client at %s, which has stopped reading, by limits.unsent_output",
               connection->address);
        th_connection_drop(connection);
        return;
    }
    th_stream_write(connection->stream, bytes, length);
}

void th_connection_linger(th_connection *connection)
{
    if (connection->handshake)
        th_connection_drop(connection);
    if (connection->dropped)
        return;
    connection->closing = connection->deaf = true;
    th_stream_limit_stall(connection->stream, STALL_SECONDS);
    if (!connection->at_end)
        th_stream_set_reading(connection->stream, true);
    if (th_connection_unsent(connection) == 0)
        end_output(connection);
}

void th_connection_send(th_connection *connection, const char *lines, size_t length)
{
    if (!connection->dropped)
        connection->framing->send(connection, lines, length);
}

void th_connection_close(th_connection *connection)
{
    if (!connection->dropped)
        connection->framing->close(connection);
}

void th_connection_resume(th_connection *connection)
{
    if (connection->handshake)
        return;
    if (!connection->at_end)
        th_stream_set_reading(connection->stream, true);
    th_stream_remind(connection->stream);
}
