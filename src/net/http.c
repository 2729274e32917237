/* An HTTP connection, which evhttp runs: counting it, timing it, and its end. */
#include "net/internal.h"

#include <event2/bufferevent_ssl.h>
#include <string.h>
#include <sys/socket.h>

#define MAX_HEADER_BYTES 16384

/* A body of up to this many times the limit is read, so as to be refused in JSON. Past that,
 * evhttp refuses it in its own words. */
#define BODY_ALLOWANCE 16

/* A connection that has yet to send anything gives way only after this long. */
#define SILENCE_MS 5000

static void on_input(struct evbuffer *input G_GNUC_UNUSED, const struct evbuffer_cb_info *change,
                     void *connection)
{
    if (change->n_added > 0)
        th_net_mark_used(connection);
}

static void on_closed(struct evhttp_connection *http, void *data)
{
    th_connection *connection = data;

    g_dataset_destroy(http);
    evbuffer_remove_cb(bufferevent_get_input(connection->stream), on_input, connection);
    connection->http = NULL;
    connection->stream = NULL;
    th_connection_free(connection);
}

static void turn_away(th_connection *connection, const char *why)
{
    g_autofree char *line = connection->net->handler.refusal(connection->net->handler.context, why);
    g_autofree char *response = g_strdup_printf(
        "HTTP/1.1 429 Too Many Requests\r\nContent-Type: application/json\r\nContent-Length: "
        "%zu\r\nRetry-After: 5\r\nConnection: close\r\n\r\n%s",
        strlen(line), line);

    th_connection_turn_away(connection, response);
}

/* Returns the one that it replaces. */
static bufferevent_event_cb set_event_callback(struct bufferevent *stream,
                                               bufferevent_event_cb on_event)
{
    bufferevent_data_cb on_read;
    bufferevent_data_cb on_written;
    bufferevent_event_cb replaced;
    void *data;

    bufferevent_getcb(stream, &on_read, &on_written, &replaced, &data);
    bufferevent_setcb(stream, on_read, on_written, on_event, data);
    return replaced;
}

static void put_off_end(struct bufferevent *stream, short what G_GNUC_UNUSED, void *http)
{
    th_connection *connection = g_dataset_get_data(http, "owner");

    set_event_callback(stream, g_steal_pointer(&connection->http_on_event));
    shutdown(bufferevent_getfd(stream), SHUT_RD);
    bufferevent_enable(stream, bufferevent_get_enabled(stream));
}

/* A TLS stream reports the end of its input before the requests that came with it. So that report
 * is caught, and the socket is left to make another when evhttp next reads. */
static void on_tls_event(const SSL *tls, int where, int alert)
{
    th_connection *connection = SSL_get_app_data(tls);

    if (where == SSL_CB_READ_ALERT && (alert & UINT8_MAX) == SSL_AD_CLOSE_NOTIFY &&
        !connection->framing)
        connection->http_on_event = set_event_callback(connection->stream, put_off_end);
}

static void on_secured(th_connection *connection)
{
    SSL *tls = bufferevent_openssl_get_ssl(connection->stream);

    SSL_set_app_data(tls, connection);
    SSL_set_info_callback(tls, on_tls_event);
    bufferevent_enable(connection->stream, EV_READ);
    th_net_mark_idle(connection, SILENCE_MS);
}

/* libevent 2.1 tells of a connection only with its first whole request, too late to count it or
 * to time it. But its stream names it, as the argument of the stream's callbacks. */
static void on_accepted(evutil_socket_t socket G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    th_connection *connection = data;
    void *http = NULL;

    bufferevent_getcb(connection->stream, NULL, NULL, NULL, &http);
    if (!http) {
        th_connection_free(connection);
        return;
    }
    bufferevent_decref(connection->stream);
    connection->http = http;
    g_dataset_set_data(http, "owner", connection);
    evhttp_connection_set_closecb(http, on_closed, connection);
    th_net_tune(bufferevent_getfd(connection->stream));
    th_http_allow_time(connection);

    struct in6_addr peer = th_address_of(evhttp_connection_get_addr(http));
    g_autofree char *address =
        th_listener_trusts(&connection->listener->options, peer) ? NULL : th_address_group(peer);
    const char *objection = th_net_admit(connection, address);
    evbuffer_add_cb(bufferevent_get_input(connection->stream), on_input, connection);
    if (objection)
        turn_away(connection, objection);
    else if (connection->secure)
        th_handshake_start(connection, on_secured);
    else
        th_net_mark_idle(connection, SILENCE_MS);
}

static struct bufferevent *make_stream(struct event_base *base, void *data)
{
    th_listener *listener = data;
    th_connection *connection = th_connection_new(listener, -1);
    size_t most = listener->net->limits.message_size * BODY_ALLOWANCE;

    /* evhttp would carry on with a stream of its own, without TLS. */
    if (!connection || event_base_once(base, -1, EV_TIMEOUT, on_accepted, connection, NULL) != 0)
        g_error("out of memory");
    th_listener_pace(listener);
    bufferevent_incref(connection->stream);
    if (most)
        bufferevent_setwatermark(connection->stream, EV_READ, 0, most + MAX_HEADER_BYTES);
    return connection->stream;
}

void th_http_listen(th_listener *listener)
{
    size_t most = listener->net->limits.message_size * BODY_ALLOWANCE;

    listener->http = evhttp_new(listener->net->base);
    evhttp_set_bevcb(listener->http, make_stream, listener);
    evhttp_set_gencb(listener->http, th_http_serve, NULL);
    evhttp_set_default_content_type(listener->http, NULL);
    evhttp_set_allowed_methods(listener->http, UINT16_MAX);
    evhttp_set_max_headers_size(listener->http, MAX_HEADER_BYTES);
    evhttp_set_max_body_size(listener->http, most ? (ev_ssize_t)most : -1);
    evhttp_set_flags(listener->http, EVHTTP_SERVER_LINGERING_CLOSE);
    listener->bound = evhttp_bind_listener(listener->http, listener->acceptor);
}
