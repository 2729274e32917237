/* HTTP requests: the site, POST at /rpc, and the way in to a WebSocket. */
#include "base/text.h"
#include "net/internal.h"

#include <string.h>

#define HTTP_FORBIDDEN 403
#define HTTP_UPGRADE_REQUIRED 426
#define HTTP_TOO_MANY_REQUESTS 429

#define UNSUBSCRIBE "/unsubscribe/"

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

/* If evhttp read the end of the input now, it would drop the answers that are owed. It turns
 * reading on whenever it is given something to send, and for the next request. */
static void pause_reading(const th_connection *connection)
{
    bufferevent_disable(connection->stream, EV_READ);
}

static void describe_body(struct evhttp_request *request, const char *type)
{
    set_header(request, "Content-Type", type);
    set_header(request, "Cache-Control", "no-store");
}

static void reply(struct evhttp_request *request, int status, const char *type, const char *body)
{
    describe_body(request, type);
    if (evhttp_request_get_command(request) != EVHTTP_REQ_HEAD)
        evbuffer_add(evhttp_request_get_output_buffer(request), body, strlen(body));
    evhttp_send_reply(request, status, NULL, NULL);
}

static void refuse(struct evhttp_request *request, int status, const char *why)
{
    reply(request, status, "text/plain; charset=utf-8", why);
}

void th_http_allow_time(th_connection *connection)
{
    int64_t ms = connection->net->limits.request_time_ms;

    th_connection_reap_in(connection, ms ? ms : TH_NEVER);
}

/* While a session works on a request's answer, that is the connection's frames. */
typedef struct {
    struct evhttp_request *request; /* NULL once it has been answered */
    const char *type;
    bool in_pieces;
} pending_answer;

static void on_piece_sent(struct evhttp_connection *http G_GNUC_UNUSED, void *data)
{
    th_connection *connection = data;

    th_connection_reap_in(connection, TH_NEVER);
    connection->net->handler.drained(connection->user);
}

static void gather_answer(th_connection *connection, const char *bytes, size_t length)
{
    pending_answer *answer = connection->frames;
    struct evhttp_request *request = answer->request;

    if (!answer->in_pieces && bytes[length - 1] != '\n') {
        answer->in_pieces = true;
        describe_body(request, answer->type);
        evhttp_send_reply_start(request, HTTP_OK, NULL);
    }
    if (evhttp_request_get_command(request) != EVHTTP_REQ_HEAD)
        evbuffer_add(evhttp_request_get_output_buffer(request), bytes, length);
    if (answer->in_pieces) {
        th_http_allow_time(connection);
        evhttp_send_reply_chunk_with_cb(request, evhttp_request_get_output_buffer(request),
                                        on_piece_sent, connection);
        pause_reading(connection);
    }
}

static bool is_too_long(const th_connection *connection, struct evhttp_request *request)
{
    size_t limit = connection->net->limits.message_size;

    return limit && evbuffer_get_length(evhttp_request_get_input_buffer(request)) > limit;
}

static void send_answer(th_connection *connection)
{
    pending_answer *answer = connection->frames;
    struct evhttp_request *request = g_steal_pointer(&answer->request);
    bool is_empty = evhttp_request_get_command(request) == EVHTTP_REQ_POST &&
                    evbuffer_get_length(evhttp_request_get_output_buffer(request)) == 0;

    th_http_allow_time(connection);
    if (answer->in_pieces) {
        evhttp_send_reply_end(request);
    } else if (is_too_long(connection, request)) {
        set_header(request, "Connection", "close");
        reply(request, HTTP_ENTITYTOOLARGE, answer->type, "");
    } else {
        reply(request, is_empty ? HTTP_NOCONTENT : HTTP_OK, answer->type, "");
    }
    pause_reading(connection);
}

/* evhttp leaves an unanswered request to its handler when the peer goes. */
static void clear_answer(th_connection *connection)
{
    g_autofree pending_answer *answer = g_steal_pointer(&connection->frames);

    if (answer && answer->request && !evhttp_request_get_connection(answer->request))
        evhttp_request_free(answer->request);
}

static void on_answered(struct evhttp_request *request G_GNUC_UNUSED, void *data)
{
    th_connection *connection = data;

    g_clear_pointer(&connection->user, connection->net->handler.closed);
    clear_answer(connection);
    connection->framing = NULL;
    th_http_allow_time(connection);
    if (evbuffer_get_length(bufferevent_get_input(connection->stream)) == 0)
        th_net_mark_idle(connection, 0);
}

static char *client_address(const th_connection *connection, struct evhttp_request *request)
{
    struct in6_addr peer = th_address_of(evhttp_connection_get_addr(connection->http));

    return th_address_group(th_request_client(&connection->listener->options, request, peer));
}

/* Gives the request a user, whose output is its answer. */
static void open_user(th_connection *connection, struct evhttp_request *request, const char *type)
{
    static const th_framing framing = {NULL, gather_answer, send_answer, clear_answer};
    const th_net_handler *handler = &connection->net->handler;
    g_autofree char *address = client_address(connection, request);

    th_connection_reap_in(connection, TH_NEVER);
    connection->framing = &framing;
    connection->frames = g_memdup2(&(pending_answer){request, type}, sizeof(pending_answer));
    connection->user = handler->open(handler->context, connection, address);
}

static void serve_post(th_connection *connection, struct evhttp_request *request)
{
    const th_net_handler *handler = &connection->net->handler;
    struct evbuffer *body = evhttp_request_get_input_buffer(request);
    size_t length = evbuffer_get_length(body);
    g_autofree char *credentials = g_strdup(th_header(request, "Authorization"));
    bool has_token =
        credentials && g_ascii_strncasecmp(credentials, "Bearer ", strlen("Bearer ")) == 0;

    open_user(connection, request, "application/json");
    if (is_too_long(connection, request))
        handler->overflow(connection->user, connection->net->limits.message_size);
    else
        handler->only_message(connection->user,
                              has_token ? g_strstrip(credentials + strlen("Bearer ")) : NULL,
                              length ? (const char *)evbuffer_pullup(body, -1) : "", length);
}

static void serve_upgrade(th_connection *connection, struct evhttp_request *request)
{
    g_autofree char *address = client_address(connection, request);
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
    enum evhttp_cmd_type method = evhttp_request_get_command(request);

    if (method == EVHTTP_REQ_POST) {
        serve_post(connection, request);
    } else if (method == EVHTTP_REQ_GET) {
        serve_upgrade(connection, request);
    } else {
        set_header(request, "Allow", "GET, POST, OPTIONS");
        set_header(request, "Access-Control-Allow-Methods", "POST");
        set_header(request, "Access-Control-Allow-Headers", "Authorization, Content-Type");
        set_header(request, "Access-Control-Max-Age", "600");
        refuse(request, method == EVHTTP_REQ_OPTIONS ? HTTP_NOCONTENT : HTTP_BADMETHOD, "");
    }
}

static void serve_health(const th_connection *connection, struct evhttp_request *request)
{
    const th_net_handler *handler = &connection->net->handler;
    g_autoptr(GString) body = g_string_new(NULL);
    bool well = handler->health(handler->context, body);

    reply(request, well ? HTTP_OK : HTTP_SERVUNAVAIL, "text/plain; charset=utf-8", body->str);
}

/* As RFC 8058 says: a POST does it. A GET, which a scanner of links may send, only leads to a page.
 */
static void serve_unsubscribe(th_connection *connection, struct evhttp_request *request,
                              const char *code)
{
    g_autofree char *page = g_strconcat("../#/unsubscribe/", code, NULL);

    if (evhttp_request_get_command(request) == EVHTTP_REQ_POST) {
        open_user(connection, request, "application/json");
        connection->net->handler.unsubscribe(connection->user, code);
    } else {
        set_header(request, "Location", page);
        refuse(request, HTTP_MOVETEMP, "");
    }
}

void th_http_serve(struct evhttp_request *request, void *data G_GNUC_UNUSED)
{
    th_connection *connection = g_dataset_get_data(evhttp_request_get_connection(request), "owner");
    const char *path = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request));
    bool welcome = th_request_is_welcome(&connection->listener->options, request);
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
    } else if (path && g_str_has_prefix(path, UNSUBSCRIBE) &&
               th_is_id(path + strlen(UNSUBSCRIBE))) {
        serve_unsubscribe(connection, request, path + strlen(UNSUBSCRIBE));
    } else if (!reads) {
        set_header(request, "Allow", "GET, HEAD");
        refuse(request, HTTP_BADMETHOD, "Only /rpc takes anything but GET and HEAD.\n");
    } else if (g_strcmp0(path, "/healthz") == 0) {
        serve_health(connection, request);
    } else if (g_strcmp0(path, "/metrics") == 0 && connection->listener->options.metrics) {
        open_user(connection, request, "text/plain; version=0.0.4; charset=utf-8");
        connection->net->handler.metrics(connection->user);
    } else if (!path || !th_site_serve(connection->net->site, path, request)) {
        refuse(request, HTTP_NOTFOUND, "There is no such page.\n");
    }
    if (!connection->framing || !connection->framing->read)
        pause_reading(connection);
}
