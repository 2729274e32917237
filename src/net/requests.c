/* What each HTTP request leads to: the site, POST at /rpc, and the way in to a WebSocket. */
#include "base/text.h"
#include "net/internal.h"

#include <string.h>

#define UNSUBSCRIBE "/unsubscribe/"

#define POLICY                                                                                     \
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; "        \
    "media-src 'self' data: blob:; font-src 'self' data: blob:; connect-src 'self'; "              \
    "manifest-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors %s; "               \
    "require-trusted-types-for 'script'"

static const char *const standing_headers[][2] = {
    {"X-Content-Type-Options", "nosniff"},
    {"Referrer-Policy", "same-origin"},
    {"Vary", "Origin"},
};

static bool is_method(const th_request *request, const char *method)
{
    return g_str_equal(request->method, method);
}

static void describe_body(th_connection *connection, const char *type)
{
    th_http_set_header(connection, "Content-Type", type);
    th_http_set_header(connection, "Cache-Control", "no-store");
}

static void reply(th_connection *connection, int status, const char *type, const char *text)
{
    g_autoptr(GBytes) body = g_bytes_new(text, strlen(text));

    describe_body(connection, type);
    th_http_reply(connection, status, body);
}

static char *client_address(const th_connection *connection, const th_request *request)
{
    return th_address_group(
        th_request_client(&connection->listener->options, request, connection->from));
}

static void open_user(th_connection *connection, const th_request *request, const char *type)
{
    g_autofree char *address = client_address(connection, request);

    describe_body(connection, type);
    th_connection_open_user(connection, address);
}

static void serve_post(th_connection *connection, const th_request *request)
{
    const th_net_handler *handler = &connection->net->handler;
    g_autofree char *credentials = g_strdup(th_header(request, "authorization"));
    bool has_token =
        credentials && g_ascii_strncasecmp(credentials, "Bearer ", strlen("Bearer ")) == 0;

    open_user(connection, request, "application/json");
    if (request->is_too_long)
        handler->overflow(connection->user, request->most_body);
    else
        handler->only_message(connection->user,
                              has_token ? g_strstrip(credentials + strlen("Bearer ")) : NULL,
                              request->body->str, request->body->len);
}

static void serve_upgrade(th_connection *connection, const th_request *request)
{
    g_autofree char *address = client_address(connection, request);
    bool proxied = !connection->address;
    const char *objection = proxied ? th_net_admit(connection, address) : NULL;

    th_http_close_after(connection);
    if (objection) {
        g_autofree char *line =
            connection->net->handler.refusal(connection->net->handler.context, objection);
        reply(connection, 429, "application/json", line);
    } else if (!th_websocket_accept(connection, request)) {
        th_http_set_header(connection, "Upgrade", "websocket");
        th_http_set_header(connection, "Sec-WebSocket-Version", "13");
        th_http_reply_text(connection, 426,
                           "This takes a POST or a WebSocket. A proxy must pass on the Upgrade and "
                           "Connection headers.\n");
    }
}

static void serve_rpc(th_connection *connection, const th_request *request)
{
    if (is_method(request, "POST")) {
        serve_post(connection, request);
    } else if (is_method(request, "GET")) {
        serve_upgrade(connection, request);
    } else {
        th_http_set_header(connection, "Allow", "GET, POST, OPTIONS");
        th_http_set_header(connection, "Access-Control-Allow-Methods", "POST");
        th_http_set_header(connection, "Access-Control-Allow-Headers",
                           "Authorization, Content-Type");
        th_http_set_header(connection, "Access-Control-Max-Age", "600");
        th_http_reply_text(connection, is_method(request, "OPTIONS") ? 204 : 405, "");
    }
}

static void serve_health(th_connection *connection)
{
    const th_net_handler *handler = &connection->net->handler;
    g_autoptr(GString) body = g_string_new(NULL);
    bool well = handler->health(handler->context, body);

    th_http_reply_text(connection, well ? 200 : 503, body->str);
}

static bool is_proxied(const th_request *request)
{
    return th_header(request, "x-forwarded-for") || th_header(request, "forwarded") ||
           th_header(request, "x-real-ip") || th_header(request, "via");
}

/* As RFC 8058 says: a POST does it. A GET, which a scanner of links may send, only leads to a page.
 */
static void serve_unsubscribe(th_connection *connection, const th_request *request,
                              const char *code)
{
    g_autofree char *page = g_strconcat("../#/unsubscribe/", code, NULL);

    if (is_method(request, "POST")) {
        open_user(connection, request, "application/json");
        connection->net->handler.unsubscribe(connection->user, code);
    } else {
        th_http_set_header(connection, "Location", page);
        th_http_reply_text(connection, 302, "");
    }
}

static void set_standing_headers(th_connection *connection)
{
    const char *ancestors = connection->listener->options.frame_ancestors;
    g_autofree char *policy = g_strdup_printf(POLICY, ancestors ? ancestors : "'none'");

    th_http_set_header(connection, "Content-Security-Policy", policy);
    for (size_t i = 0; i < G_N_ELEMENTS(standing_headers); i++)
        th_http_set_header(connection, standing_headers[i][0], standing_headers[i][1]);
}

void th_http_serve(th_connection *connection, const th_request *request)
{
    const char *path = request->path;
    const char *origin = th_header(request, "origin");
    bool welcome = th_request_is_welcome(&connection->listener->options, request);

    set_standing_headers(connection);
    if (welcome && origin)
        th_http_set_header(connection, "Access-Control-Allow-Origin", origin);

    if (request->defect) {
        th_http_reply_text(connection, request->defect_status, request->defect);
    } else if (g_strcmp0(path, "/rpc") == 0 && welcome) {
        serve_rpc(connection, request);
    } else if (g_strcmp0(path, "/rpc") == 0) {
        th_net_complain(connection->net, origin,
                        "a page from there was turned away; allowed_origins would let it in, and a "
                        "proxy must pass on the Host header");
        th_http_reply_text(connection, 403,
                           "Pages from your site may not connect: it is not among this server's "
                           "allowed_origins.\n");
    } else if (request->is_too_long) {
        th_http_reply_text(connection, 413, "The body is too long.\n");
    } else if (path && g_str_has_prefix(path, UNSUBSCRIBE) &&
               th_is_id(path + strlen(UNSUBSCRIBE))) {
        serve_unsubscribe(connection, request, path + strlen(UNSUBSCRIBE));
    } else if (!is_method(request, "GET") && !is_method(request, "HEAD")) {
        th_http_set_header(connection, "Allow", "GET, HEAD");
        th_http_reply_text(connection, 405, "Only /rpc takes anything but GET and HEAD.\n");
    } else if (g_strcmp0(path, "/healthz") == 0) {
        serve_health(connection);
    } else if (g_strcmp0(path, "/metrics") == 0 && connection->listener->options.metrics &&
               !is_proxied(request)) {
        open_user(connection, request, "text/plain; version=0.0.4; charset=utf-8");
        connection->net->handler.metrics(connection->user);
    } else if (path && th_views_have_path(path)) {
        th_views_serve(connection);
    } else if (!path || path[0] != '/' ||
               !th_site_serve(connection->net->site, path[1] ? path + 1 : "index.html", "no-cache",
                              connection)) {
        th_http_reply_text(connection, 404, "There is no such page.\n");
    }
}
