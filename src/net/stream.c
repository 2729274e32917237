#include "net/stream.h"

#include <errno.h>
#include <glib.h>
#include <openssl/err.h>
#include <sys/socket.h>
#include <unistd.h>

/* How much one connection may give the loop to do in one pass. */
#define PLAIN_READ_BYTES 4096

/* The most that one TLS record holds. A whole one is read at once, since the loop would not learn
 * of a part that OpenSSL had kept. */
#define RECORD_BYTES 16384

struct th_stream {
    int socket;
    int stall_seconds; /* or 0 */
    SSL *tls;
    th_stream_handler *handler;
    void *context;
    struct event *reader;
    struct evbuffer *input; /* or NULL */
    struct event *writer;   /* NULL, as output is, unless output waits */
    struct evbuffer *output;
};

/* How a read or a write went. If it has moved no bytes, has not failed and awaits nothing, the
 * input has ended. */
typedef struct {
    size_t moved;
    short awaits; /* EV_READ or EV_WRITE: TLS can need either for either */
    bool has_failed;
} transfer;

static transfer plain_transfer(ssize_t result, short direction)
{
    bool must_wait = result < 0 && (errno == EAGAIN || errno == EINTR);

    return (transfer){(size_t)MAX(result, 0), must_wait ? direction : 0, result < 0 && !must_wait};
}

static transfer tls_transfer(const SSL *tls, int result)
{
    switch (SSL_get_error(tls, result)) {
    case SSL_ERROR_NONE:
        return (transfer){(size_t)result};
    case SSL_ERROR_ZERO_RETURN:
        return (transfer){0};
    case SSL_ERROR_WANT_READ:
        return (transfer){.awaits = EV_READ};
    case SSL_ERROR_WANT_WRITE:
        return (transfer){.awaits = EV_WRITE};
    default:
        ERR_clear_error();
        return (transfer){.has_failed = true};
    }
}

static transfer receive(const th_stream *stream, char bytes[RECORD_BYTES])
{
    if (!stream->tls)
        return plain_transfer(recv(stream->socket, bytes, PLAIN_READ_BYTES, MSG_DONTWAIT), EV_READ);
    ERR_clear_error();
    return tls_transfer(stream->tls, SSL_read(stream->tls, bytes, RECORD_BYTES));
}

/* TLS takes one record at most. If it takes none, it must be given the same bytes again. */
static transfer transmit(const th_stream *stream, const void *bytes, size_t length)
{
    if (!stream->tls)
        return plain_transfer(send(stream->socket, bytes, length, MSG_DONTWAIT | MSG_NOSIGNAL),
                              EV_WRITE);
    ERR_clear_error();
    return tls_transfer(stream->tls, SSL_write(stream->tls, bytes, (int)MIN(length, RECORD_BYTES)));
}

/* Returns whether that is a change, and then the event has to be added again. */
static bool set_direction(struct event *event, short direction)
{
    if (event_get_events(event) & direction)
        return false;
    event_del(event);
    event_assign(event, event_get_base(event), event_get_fd(event), (short)(direction | EV_PERSIST),
                 event_get_callback(event), event_get_callback_arg(event));
    return true;
}

static void on_readable(evutil_socket_t socket G_GNUC_UNUSED, short what, void *data)
{
    th_stream *stream = data;
    bool is_ready = what & (EV_READ | EV_WRITE);
    char bytes[RECORD_BYTES];
    transfer got = is_ready ? receive(stream, bytes) : (transfer){0};

    if (is_ready && !got.moved && !got.awaits) {
        event_del(stream->reader);
        stream->handler(stream->context, got.has_failed ? TH_STREAM_FAILED : TH_STREAM_ENDED);
        return;
    }
    if (is_ready && set_direction(stream->reader, got.awaits ? got.awaits : EV_READ))
        event_add(stream->reader, NULL);
    if (got.moved)
        evbuffer_add(th_stream_input(stream), bytes, got.moved);
    if (got.moved || what & EV_TIMEOUT)
        stream->handler(stream->context, TH_STREAM_ARRIVED);
    if (stream->input && evbuffer_get_length(stream->input) == 0)
        g_clear_pointer(&stream->input, evbuffer_free);
}

static void watch_for_room(const th_stream *stream)
{
    event_add(stream->writer,
              stream->stall_seconds ? &(struct timeval){stream->stall_seconds} : NULL);
}

static void drop_output(th_stream *stream)
{
    g_clear_pointer(&stream->writer, event_free);
    g_clear_pointer(&stream->output, evbuffer_free);
}

/* False if the stream has failed. */
static bool send_waiting(th_stream *stream)
{
    size_t length = MIN(th_stream_unsent(stream), RECORD_BYTES);

    if (length == 0)
        return true;

    transfer sent = transmit(stream, evbuffer_pullup(stream->output, (ev_ssize_t)length), length);
    evbuffer_drain(stream->output, sent.moved);
    if (set_direction(stream->writer, sent.awaits ? sent.awaits : EV_WRITE))
        watch_for_room(stream);
    return sent.moved || sent.awaits;
}

static void on_writable(evutil_socket_t socket G_GNUC_UNUSED, short what, void *data)
{
    th_stream *stream = data;

    if (what == EV_TIMEOUT || !send_waiting(stream)) {
        stream->handler(stream->context, TH_STREAM_FAILED);
    } else if (th_stream_unsent(stream) == 0) {
        drop_output(stream);
        stream->handler(stream->context, TH_STREAM_DRAINED);
    }
}

th_stream *th_stream_new(struct event_base *base, int socket, SSL_CTX *tls,
                         th_stream_handler *handler, void *context)
{
    SSL *session = tls ? SSL_new(tls) : NULL;

    if (tls && (!session || !SSL_set_fd(session, socket))) {
        SSL_free(session);
        return NULL;
    }
    if (session)
        SSL_set_mode(session, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);

    th_stream *stream = g_new(th_stream, 1);
    *stream =
        (th_stream){socket, .tls = session, .handler = handler, .context = context,
                    .reader = event_new(base, socket, EV_READ | EV_PERSIST, on_readable, stream)};
    return stream;
}

void th_stream_free(th_stream *stream)
{
    drop_output(stream);
    event_free(stream->reader);
    g_clear_pointer(&stream->input, evbuffer_free);
    SSL_free(stream->tls);
    close(stream->socket);
    g_free(stream);
}

int th_stream_socket(const th_stream *stream)
{
    return stream->socket;
}

SSL *th_stream_tls(const th_stream *stream)
{
    return stream->tls;
}

void th_stream_set_reading(th_stream *stream, bool on)
{
    bool is_on = event_pending(stream->reader, EV_READ | EV_WRITE, NULL);
    bool has_reminder = event_pending(stream->reader, EV_TIMEOUT, NULL);

    if (on == is_on)
        return;
    /* libevent does not add an event that is active, and deleting one takes its reminder back. */
    event_del(stream->reader);
    if (on)
        event_add(stream->reader, NULL);
    if (has_reminder)
        th_stream_remind(stream);
}

void th_stream_remind(th_stream *stream)
{
    event_active(stream->reader, EV_TIMEOUT, 0);
}

struct evbuffer *th_stream_input(th_stream *stream)
{
    if (!stream->input)
        stream->input = evbuffer_new();
    return stream->input;
}

void th_stream_write(th_stream *stream, const char *bytes, size_t length)
{
    /* A failure is met again, and reported, when the loop tries. */
    size_t sent = stream->output || length == 0 ? 0 : transmit(stream, bytes, length).moved;

    if (sent < length)
        evbuffer_add(th_stream_output(stream), bytes + sent, length - sent);
}

struct evbuffer *th_stream_output(th_stream *stream)
{
    if (!stream->output) {
        stream->output = evbuffer_new();
        stream->writer = event_new(event_get_base(stream->reader), stream->socket,
                                   EV_WRITE | EV_PERSIST, on_writable, stream);
        watch_for_room(stream);
    }
    return stream->output;
}

size_t th_stream_unsent(const th_stream *stream)
{
    return stream->output ? evbuffer_get_length(stream->output) : 0;
}

void th_stream_limit_stall(th_stream *stream, int seconds)
{
    stream->stall_seconds = seconds;
    if (stream->writer)
        watch_for_room(stream);
}

void th_stream_end_output(th_stream *stream)
{
    if (stream->tls && SSL_is_init_finished(stream->tls))
        SSL_shutdown(stream->tls);
    shutdown(stream->socket, SHUT_WR);
}
