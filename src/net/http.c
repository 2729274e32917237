/* HTTP, by evhttp: the site, POST at /rpc, and the way in to a WebSocket. */
#include "net/internal.h"

#include <string.h>

#define MAX_HEADER_BYTES 16384

/* A body of up to this many times the limit is read, so as to be refused in JSON. Past that,
 * evhttp refuses it in its own words. */
#define BODY_ALLOWANCE 16

#define HTTP_FORBIDDEN 403
#define HTTP_UPGRADE_REQUIRED 426
#define HTTP_TOO_MANY_REQUESTS 429

static const char *const standing_headers[][2] = {
    {"Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self'; img-src "
                                "'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
                                "frame-ancestors 'none'; require-trusted-types-for 'script'"},
    {"X-Content-Type-Options", "nosniff"},
    {"Referrer-Policy", "same-origin"},
    {"Vary", "Origin"},
};

static void set_header(struct evhttp_request *request, const char *name, const char *value)
{
    evhttp_add_header(evhttp_request_get_output_headers(request), name, value);
}

static void reply(struct evhttp_request *request, int status, const char *type, const char *body)
{
    set_header(request, "Content-Type", type);
    set_header(request, "Cache-Control", "no-store");
    if (evhttp_request_get_command(request) != EVHTTP_REQ_HEAD)
        evbuffer_add(evhttp_request_get_output_buffer(request), body, strlen(body));
    evhttp_send_reply(request, status, NULL, NULL);
}

static void refuse(struct evhttp_request *request, int status, const char *why)
{
    reply(request, status, "text/plain; charset=utf-8", why);
}

static void allow_time(th_connection *connection)
{
    int64_t ms = connection->net->limits.request_time_ms;

    th_connection_reap_in(connection, ms ? ms : TH_NEVER);
}

/* While a POST waits for its answer, the connection's frames are the request. */
static void gather_answer(th_connection *connection, const char *bytes, size_t length)
{
    evbuffer_add(evhttp_request_get_output_buffer(connection->frames), bytes, length);
}

static bool is_too_long(const th_connection *connection, struct evhttp_request *request)
{
    size_t limit = connection->net->limits.message_size;

    return limit && evbuffer_get_length(evhttp_request_get_input_buffer(request)) > limit;
}

static void send_answer(th_connection *connection)
{
    struct evhttp_request *request = g_steal_pointer(&connection->frames);
    int status =
        evbuffer_get_length(evhttp_request_get_output_buffer(request)) ? HTTP_OK : HTTP_NOCONTENT;

    if (is_too_long(connection, request)) {
        status = HTTP_ENTITYTOOLARGE;
        set_header(request, "Connection", "close");
    }
    allow_time(connection);
    reply(request, status, "application/json", "");
}

/* evhttp leaves an unanswered request to its handler when the peer goes. */
static void abandon_answer(th_connection *connection)
{
    if (connection->frames && !evhttp_request_get_connection(connection->frames))
        evhttp_request_free(connection->frames);
}

static void on_answered(struct evhttp_request *request G_GNUC_UNUSED, void *data)
{
    th_connection *connection = data;

    g_clear_pointer(&connection->user, connection->net->handler.closed);
    connection->framing = NULL;
    allow_time(connection);
}

static void serve_post(th_connection *connection, struct evhttp_request *request,
                       const char *address)
{
    static const th_framing framing = {NULL, gather_answer, send_answer, abandon_answer};
    const th_net_handler *handler = &connection->net->handler;
    struct evbuffer *body = evhttp_request_get_input_buffer(request);
    size_t length = evbuffer_get_length(body);
    g_autofree char *credentials = g_strdup(th_header(request, "Authorization"));
    bool has_token =
        credentials && g_ascii_strncasecmp(credentials, "Bearer ", strlen("Bearer ")) == 0;

    th_connection_reap_in(connection, TH_NEVER);
    connection->framing = &framing;
    connection->frames = request;
    connection->user = handler->open(handler->context, connection, address);
    if (is_too_long(connection, request))
        handler->overflow(connection->user, connection->net->limits.message_size);
    else
        handler->only_message(connection->user,
                              has_token ? g_strstrip(credentials + strlen("Bearer ")) : NULL,
                              length ? (const char *)evbuffer_pullup(body, -1) : "", length);
}

static void serve_upgrade(th_connection *connection, struct evhttp_request *request,
                          const char *address)
{
    bool proxied = !connection->address;
    const char *objection = proxied ? th_net_admit(connection, address) : NULL;

    if (objection) {
        g_autofree char *line =
            connection->net->handler.refusal(connection->net->handler.context, objection);
        set_header(request, "Connection", "close");
        reply(request, HTTP_TOO_MANY_REQUESTS, "application/json", line);
    } else if (!th_websocket_accept(connection, request)) {
        set_header(request, "Connection", "close");
        set_header(request, "Upgrade", "websocket");
        set_header(request, "Sec-WebSocket-Version", "13");
        refuse(request, HTTP_UPGRADE_REQUIRED,
               "This takes a POST or a WebSocket. A proxy must pass on the Upgrade and Connection "
               "headers.\n");
    }
}

static void serve_rpc(th_connection *connection, struct evhttp_request *request)
{
    struct in6_addr peer = th_address_of(evhttp_connection_get_addr(connection->http));
    g_autofree char *address =
        th_address_group(th_request_client(&connection->listener->door, request, peer));
    enum evhttp_cmd_type method = evhttp_request_get_command(request);

    if (method == EVHTTP_REQ_POST) {
        serve_post(connection, request, address);
    } else if (method == EVHTTP_REQ_GET) {
        serve_upgrade(connection, request, address);
    } else {
        set_header(request, "Allow", "GET, POST, OPTIONS");
        set_header(request, "Access-Control-Allow-Methods", "POST");
        set_header(request, "Access-Control-Allow-Headers", "Authorization, Content-Type");
        set_header(request, "Access-Control-Max-Age", "600");
        refuse(request, method == EVHTTP_REQ_OPTIONS ? HTTP_NOCONTENT : HTTP_BADMETHOD, "");
    }
}

static void serve_report(const th_connection *connection, struct evhttp_request *request,
                         bool metrics)
{
    const th_net_handler *handler = &connection->net->handler;
    g_autoptr(GString) body = g_string_new(NULL);
    bool well = handler->report(handler->context, metrics, body);

    reply(request, well ? HTTP_OK : HTTP_SERVUNAVAIL,
          metrics ? "text/plain; version=0.0.4; charset=utf-8" : "text/plain; charset=utf-8",
          body->str);
}

static void on_request(struct evhttp_request *request, void *data G_GNUC_UNUSED)
{
    th_connection *connection = g_dataset_get_data(evhttp_request_get_connection(request), "owner");
    const char *path = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request));
    bool welcome = th_request_is_welcome(&connection->listener->door, request);
    bool reads = evhttp_request_get_command(request) & (EVHTTP_REQ_GET | EVHTTP_REQ_HEAD);

    evhttp_request_set_on_complete_cb(request, on_answered, connection);
    for (size_t i = 0; i < G_N_ELEMENTS(standing_headers); i++)
        set_header(request, standing_headers[i][0], standing_headers[i][1]);
    if (welcome && th_header(request, "Origin"))
        set_header(request, "Access-Control-Allow-Origin", th_header(request, "Origin"));

    if (g_strcmp0(path, "/rpc") == 0 && welcome) {
        serve_rpc(connection, request);
    } else if (g_strcmp0(path, "/rpc") == 0) {
        th_net_complain(connection->net, th_header(request, "Origin"),
                        "a page from there was turned away; allowed_origins would let it in, and a "
                        "proxy must pass on the Host header");
        refuse(request, HTTP_FORBIDDEN,
               "Pages from your site may not connect: it is not among this server's "
               "allowed_origins.\n");
    } else if (!reads) {
        set_header(request, "Allow", "GET, HEAD");
        refuse(request, HTTP_BADMETHOD, "Only /rpc takes anything but GET and HEAD.\n");
    } else if (g_strcmp0(path, "/healthz") == 0) {
        serve_report(connection, request, false);
    } else if (g_strcmp0(path, "/metrics") == 0 && connection->listener->door.metrics) {
        serve_report(connection, request, true);
    } else if (!path || !th_site_serve(connection->net->site, path, request)) {
        refuse(request, HTTP_NOTFOUND, "There is no such page.\n");
    }
}

static void on_closed(struct evhttp_connection *http, void *data)
{
    th_connection *connection = data;

    g_dataset_destroy(http);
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
    allow_time(connection);

    struct in6_addr peer = th_address_of(evhttp_connection_get_addr(http));
    g_autofree char *address =
        th_door_trusts(&connection->listener->door, peer) ? NULL : th_address_group(peer);
    const char *objection = th_net_admit(connection, address);
    if (objection)
        turn_away(connection, objection);
}

static struct bufferevent *make_stream(struct event_base *base, void *data)
{
    th_listener *listener = data;
    th_connection *connection = th_connection_new(listener, -1);
    size_t most = listener->net->limits.message_size * BODY_ALLOWANCE;

    /* evhttp would carry on with a stream of its own, without TLS. */
    if (!connection || event_base_once(base, -1, EV_TIMEOUT, on_accepted, connection, NULL) != 0)
        g_error("out of memory");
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
    evhttp_set_gencb(listener->http, on_request, NULL);
    evhttp_set_default_content_type(listener->http, NULL);
    evhttp_set_allowed_methods(listener->http, UINT16_MAX);
    evhttp_set_max_headers_size(listener->http, MAX_HEADER_BYTES);
    evhttp_set_max_body_size(listener->http, most ? (ev_ssize_t)most : -1);
    evhttp_set_flags(listener->http, EVHTTP_SERVER_LINGERING_CLOSE);
    listener->bound = evhttp_bind_listener(listener->http, listener->acceptor);
}
