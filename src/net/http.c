/* The framing of HTTP: one request at a time is read, and answered. The next is not looked at until
 * that answer has gone. The connection has a user only while a session works on an answer. */
#include "net/internal.h"

#include <string.h>

/* A connection that has yet to send anything gives way only after this long. */
#define SILENCE_MS 5000

/* A request and its answer; the connection's frames, from the request's first byte. */
typedef struct {
    th_request *request;
    GString *headers;
    GString *body; /* what the user has sent, and has not been written */
    enum { READING, SERVING, STREAMING, ANSWERED } stage;
    bool has_continued, closes;
} exchange;

static const char *phrase_of(int status)
{
    static const struct {
        int status;
        const char *phrase;
    } phrases[] = {
        {200, "OK"},
        {204, "No Content"},
        {302, "Found"},
        {304, "Not Modified"},
        {400, "Bad Request"},
        {403, "Forbidden"},
        {404, "Not Found"},
        {405, "Method Not Allowed"},
        {413, "Content Too Large"},
        {426, "Upgrade Required"},
        {429, "Too Many Requests"},
        {431, "Request Header Fields Too Large"},
        {503, "Service Unavailable"},
        {505, "HTTP Version Not Supported"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(phrases); i++) {
        if (phrases[i].status == status)
            return phrases[i].phrase;
    }
    return "";
}

void th_http_turn_away(th_connection *connection, const char *why)
{
    g_autofree char *line = connection->net->handler.refusal(connection->net->handler.context, why);
    g_autofree char *response = g_strdup_printf(
        "HTTP/1.1 429 Too Many Requests\r\nContent-Type: application/json\r\nContent-Length: "
        "%zu\r\nRetry-After: 5\r\nConnection: close\r\n\r\n%s",
        strlen(line), line);

    th_connection_turn_away(connection, response);
}

void th_http_set_header(th_connection *connection, const char *name, const char *value)
{
    g_string_append_printf(((exchange *)connection->frames)->headers, "%s: %s\r\n", name, value);
}

const th_request *th_http_request(const th_connection *connection)
{
    return ((const exchange *)connection->frames)->request;
}

void th_http_close_after(th_connection *connection)
{
    ((exchange *)connection->frames)->closes = true;
}

static bool wants_body(const exchange *e)
{
    return g_strcmp0(e->request->method, "HEAD") != 0;
}

static struct evbuffer *write_head(th_connection *connection, int status)
{
    const exchange *e = connection->frames;
    struct evbuffer *output = th_stream_output(connection->stream);
    char date[64];

    if (e->closes || e->request->is_http_1_0)
        th_http_set_header(connection, "Connection", e->closes ? "close" : "keep-alive");
    evutil_date_rfc1123(date, sizeof date, NULL);
    evbuffer_add_printf(output, "HTTP/1.1 %d %s\r\nDate: %s\r\n%s\r\n", status, phrase_of(status),
                        date, e->headers->str);
    return output;
}

static void end_answer(th_connection *connection)
{
    ((exchange *)connection->frames)->stage = ANSWERED;
    th_connection_allow_time(connection);
    /* So that the stream says that it has drained, even with nothing left to write. */
    th_stream_output(connection->stream);
}

static void release(const void *data G_GNUC_UNUSED, size_t length G_GNUC_UNUSED, void *bytes)
{
    g_bytes_unref(bytes);
}

void th_http_reply(th_connection *connection, int status, GBytes *body)
{
    exchange *e = connection->frames;
    size_t length = 0;
    const void *data = body ? g_bytes_get_data(body, &length) : NULL;

    if (status != 204 && status != 304)
        g_string_append_printf(e->headers, "Content-Length: %zu\r\n", length);

    struct evbuffer *output = write_head(connection, status);
    if (length > 0 && wants_body(e))
        evbuffer_add_reference(output, data, length, release, g_bytes_ref(body));
    end_answer(connection);
}

void th_http_reply_text(th_connection *connection, int status, const char *text)
{
    g_autoptr(GBytes) body = g_bytes_new(text, strlen(text));

    th_http_set_header(connection, "Content-Type", "text/plain; charset=utf-8");
    th_http_set_header(connection, "Cache-Control", "no-store");
    th_http_reply(connection, status, body);
}

/* An answer that does not come whole is sent in chunks; or in HTTP/1.0, ended by closing. */
static void gather_answer(th_connection *connection, const char *bytes, size_t length)
{
    exchange *e = connection->frames;
    bool is_chunked = !e->request->is_http_1_0;

    if (e->stage == SERVING && bytes[length - 1] != '\n') {
        e->stage = STREAMING;
        e->closes |= !is_chunked;
        if (is_chunked)
            th_http_set_header(connection, "Transfer-Encoding", "chunked");
        write_head(connection, 200);
    }
    g_string_append_len(e->body, bytes, (gssize)length);
    if (e->stage != STREAMING || !wants_body(e))
        return;

    struct evbuffer *output = th_stream_output(connection->stream);
    if (is_chunked)
        evbuffer_add_printf(output, "%zx\r\n", e->body->len);
    evbuffer_add(output, e->body->str, e->body->len);
    if (is_chunked)
        evbuffer_add(output, "\r\n", 2);
    g_string_truncate(e->body, 0);
    th_connection_allow_time(connection);
}

static void send_answer(th_connection *connection)
{
    exchange *e = connection->frames;

    if (e->stage == SERVING) {
        int status = e->request->is_too_long ? 413 : e->body->len > 0 ? 200 : 204;
        g_autoptr(GBytes) body = g_bytes_new(e->body->str, e->body->len);
        th_http_reply(connection, status, body);
        return;
    }
    if (wants_body(e) && !e->request->is_http_1_0)
        evbuffer_add(th_stream_output(connection->stream), "0\r\n\r\n", strlen("0\r\n\r\n"));
    end_answer(connection);
}

static void clear_exchange(th_connection *connection)
{
    g_autofree exchange *e = g_steal_pointer(&connection->frames);

    if (!e)
        return;
    th_views_forget(connection);
    th_request_free(e->request);
    g_string_free(e->headers, TRUE);
    g_string_free(e->body, TRUE);
}

static void on_drained(th_connection *connection)
{
    const exchange *e = connection->frames;
    bool has_input = evbuffer_get_length(th_stream_input(connection->stream)) > 0;

    if (e && e->stage == STREAMING)
        th_connection_reap_in(connection, TH_NEVER);
    if (e && e->stage == READING)
        th_connection_resume(connection);
    if (!e || e->stage != ANSWERED)
        return;

    bool closes = e->closes;
    g_clear_pointer(&connection->user, connection->net->handler.closed);
    clear_exchange(connection);
    if (closes) {
        th_connection_linger(connection);
        return;
    }
    th_connection_allow_time(connection);
    th_connection_resume(connection);
    if (!has_input)
        th_net_mark_idle(connection, 0);
}

/* Whether what follows it on the connection is another request. */
static bool is_followed(const th_request *request)
{
    return !request->defect && !request->is_too_long && request->path &&
           !th_header_lists(request, "connection", "close") &&
           (!request->is_http_1_0 || th_header_lists(request, "connection", "keep-alive"));
}

static void ask_for_body(th_connection *connection, exchange *e)
{
    static const char go_on[] = "HTTP/1.1 100 Continue\r\n\r\n";

    if (e->has_continued || e->request->part <= TH_REQUEST_HEADERS)
        return;
    e->has_continued = true;
    if (!e->request->is_http_1_0 && th_header_lists(e->request, "expect", "100-continue"))
        evbuffer_add(th_stream_output(connection->stream), go_on, strlen(go_on));
}

static void read_request(th_connection *connection)
{
    struct evbuffer *input = th_stream_input(connection->stream);
    exchange *e = connection->frames;

    if (evbuffer_get_length(input) == 0 || (e && e->stage != READING))
        return;
    th_net_mark_used(connection);
    if (!e) {
        connection->frames = e = g_new(exchange, 1);
        *e = (exchange){th_request_new(connection->net->limits.message_size), g_string_new(NULL),
                        g_string_new(NULL)};
    }
    if (!th_request_read(e->request, input)) {
        ask_for_body(connection, e);
        return;
    }
    e->stage = SERVING;
    e->closes = !is_followed(e->request);
    th_http_serve(connection, e->request);
}

static bool is_answering(const th_connection *connection)
{
    const exchange *e = connection->frames;

    return e && e->stage != READING;
}

static void on_ready(th_connection *connection)
{
    th_net_mark_idle(connection, SILENCE_MS);
}

void th_http_start(th_connection *connection)
{
    static const th_framing framing = {read_request, gather_answer, send_answer, clear_exchange,
                                       on_ready,     on_drained,    is_answering};

    th_connection_allow_time(connection);
    th_connection_start(connection, &framing);
}
