/* The framing of RFC 6455. wslay cuts the frames; they are put together here, so that reading
 * can stop after any message, and a refusal can go out before the closing frame. */
#include "base/buffer.h"
#include "net/internal.h"

#include <openssl/sha.h>
#include <string.h>
#include <wslay/wslay.h>

#define HANDSHAKE_GUID "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
#define KEY_LENGTH 24
#define MAX_CONTROL_PAYLOAD 125

typedef struct {
    wslay_frame_context_ptr codec; /* for reading; NULL between frames */
    uint64_t unframed;             /* bytes that it has taken, and that are in no whole frame yet */
    struct event *pulse;
    bool heard; /* since the last ping */
    bool in_message, in_frame;
    bool is_sending; /* a message whose end has yet to come */
    uint64_t frame_left;
    char control[MAX_CONTROL_PAYLOAD];
    uint16_t close_code;
} websocket;

static ssize_t take_bytes(uint8_t *bytes, size_t length, int flags G_GNUC_UNUSED, void *codecs)
{
    const th_connection *connection = ((th_codecs *)codecs)->reading;
    int taken = evbuffer_remove(th_stream_input(connection->stream), bytes, length);

    ((websocket *)connection->frames)->unframed += (uint64_t)MAX(taken, 0);
    return taken;
}

static ssize_t give_bytes(const uint8_t *bytes, size_t length, int flags G_GNUC_UNUSED,
                          void *codecs)
{
    th_put_bytes(((th_codecs *)codecs)->written, (const char *)bytes, length);
    return (ssize_t)length;
}

static wslay_frame_context_ptr borrow_codec(th_codecs *codecs)
{
    static const struct wslay_frame_callbacks callbacks = {give_bytes, take_bytes};

    if (!codecs->spare && wslay_frame_context_init(&codecs->spare, &callbacks, codecs) != 0)
        g_error("out of memory");
    return g_steal_pointer(&codecs->spare);
}

static void return_codec(th_codecs *codecs, wslay_frame_context_ptr codec)
{
    th_codecs_clear(codecs);
    codecs->spare = codec;
}

void th_codecs_clear(th_codecs *codecs)
{
    g_clear_pointer(&codecs->spare, wslay_frame_context_free);
}

static void write_frames(th_connection *connection)
{
    GString **written = &connection->net->codecs.written;

    th_connection_write(connection, (*written)->str, (*written)->len);
    *written = th_string_recycle(*written);
}

static void add_frame(th_codecs *codecs, struct wslay_frame_iocb frame)
{
    wslay_frame_context_ptr codec = borrow_codec(codecs);

    frame.payload_length = frame.data_length;
    wslay_frame_send(codec, &frame);
    return_codec(codecs, codec);
}

static void send_control(th_connection *connection, uint8_t opcode, const char *bytes,
                         size_t length)
{
    add_frame(&connection->net->codecs, (struct wslay_frame_iocb){.fin = 1,
                                                                  .opcode = opcode,
                                                                  .data = (const uint8_t *)bytes,
                                                                  .data_length = length});
    write_frames(connection);
}

/* A frame for each line, and one for what there is of a last line that goes on. */
static void send_messages(th_connection *connection, const char *lines, size_t length)
{
    websocket *w = connection->frames;

    for (const char *end = lines + length; lines < end;) {
        const char *stop = memchr(lines, '\n', (size_t)(end - lines));
        add_frame(&connection->net->codecs,
                  (struct wslay_frame_iocb){.fin = stop != NULL,
                                            .opcode = w->is_sending ? WSLAY_CONTINUATION_FRAME
                                                                    : WSLAY_TEXT_FRAME,
                                            .data = (const uint8_t *)lines,
                                            .data_length = (size_t)((stop ? stop : end) - lines)});
        w->is_sending = !stop;
        lines = stop ? stop + 1 : end;
    }
    write_frames(connection);
}

static void say_goodbye(th_connection *connection)
{
    const websocket *w = connection->frames;
    uint16_t code = g_htons(w->close_code);

    event_del(w->pulse);
    send_control(connection, WSLAY_CONNECTION_CLOSE, (const char *)&code, sizeof code);
    th_connection_linger(connection);
}

/* What came before is still answered, and the closing frame follows that. */
static void stop(th_connection *connection, uint16_t code)
{
    ((websocket *)connection->frames)->close_code = code;
    connection->deaf = true;
    connection->net->handler.finished(connection->user);
}

static bool is_in_order(const websocket *w, const struct wslay_frame_iocb *frame)
{
    if (frame->rsv || !frame->mask)
        return false;
    if (wslay_is_ctrl_frame(frame->opcode))
        return frame->opcode <= WSLAY_PONG && frame->payload_length <= MAX_CONTROL_PAYLOAD;
    return frame->opcode <= WSLAY_BINARY_FRAME &&
           w->in_message == (frame->opcode == WSLAY_CONTINUATION_FRAME);
}

static void begin_frame(th_connection *connection, const struct wslay_frame_iocb *frame)
{
    websocket *w = connection->frames;
    size_t limit = connection->net->limits.message_size;

    w->frame_left = frame->payload_length;
    if (!is_in_order(w, frame)) {
        stop(connection, WSLAY_CODE_PROTOCOL_ERROR);
    } else if (!wslay_is_ctrl_frame(frame->opcode) && limit &&
               frame->payload_length > limit - MIN(limit, th_connection_input(connection)->len)) {
        w->close_code = WSLAY_CODE_MESSAGE_TOO_BIG;
        th_connection_overflow(connection, limit);
    }
}

/* GLib refuses U+0000, which is UTF-8 all the same. */
static bool is_utf8(const char *text, size_t length)
{
    const char *end = text + length;

    while (!g_utf8_validate_len(text, (size_t)(end - text), &text)) {
        if (*text++ != '\0')
            return false;
    }
    return true;
}

/* The codes that RFC 6455 and its registry let a peer send. */
static bool is_close_code(unsigned code)
{
    return (code >= 1000 && code <= 1003) || (code >= 1007 && code <= 1014) ||
           (code >= 3000 && code <= 4999);
}

static uint16_t answer_to_close(const char *payload, size_t length)
{
    if (length == 0)
        return WSLAY_CODE_NORMAL_CLOSURE;
    if (length == 1 || !is_close_code((uint8_t)payload[0] << 8U | (uint8_t)payload[1]))
        return WSLAY_CODE_PROTOCOL_ERROR;
    return is_utf8(payload + 2, length - 2) ? WSLAY_CODE_NORMAL_CLOSURE
                                            : WSLAY_CODE_INVALID_FRAME_PAYLOAD_DATA;
}

static void end_frame(th_connection *connection, const struct wslay_frame_iocb *frame)
{
    websocket *w = connection->frames;

    if (frame->opcode == WSLAY_CONNECTION_CLOSE)
        stop(connection, answer_to_close(w->control, frame->payload_length));
    else if (frame->opcode == WSLAY_PING)
        send_control(connection, WSLAY_PONG, w->control, frame->payload_length);
    if (wslay_is_ctrl_frame(frame->opcode))
        return;
    w->in_message = !frame->fin;
    if (w->in_message)
        return;

    GString *message = connection->input;
    if (is_utf8(message->str, message->len))
        connection->net->handler.message(connection->user, message->str, message->len);
    else
        stop(connection, WSLAY_CODE_INVALID_FRAME_PAYLOAD_DATA);
    th_string_clear(&connection->input);
}

/* A client's frame is masked, and wslay accepts only the shortest form of its length. */
static uint64_t frame_size(uint64_t payload)
{
    return payload + (payload < 126 ? 6 : payload <= UINT16_MAX ? 8 : 14);
}

static void take_piece(th_connection *connection, const struct wslay_frame_iocb *frame)
{
    websocket *w = connection->frames;

    if (!w->in_frame)
        begin_frame(connection, frame);
    if (connection->deaf)
        return;
    if (wslay_is_ctrl_frame(frame->opcode))
        memcpy(w->control + (frame->payload_length - w->frame_left), frame->data,
               frame->data_length);
    else
        th_put_bytes(th_connection_input(connection), (const char *)frame->data,
                     frame->data_length);
    w->frame_left -= frame->data_length;
    w->in_frame = w->frame_left > 0;
    if (w->in_frame)
        return;
    w->unframed -= frame_size(frame->payload_length);
    end_frame(connection, frame);
}

static void read_frames(th_connection *connection)
{
    websocket *w = connection->frames;
    struct wslay_frame_iocb frame;

    w->heard = true;
    if (!w->codec)
        w->codec = borrow_codec(&connection->net->codecs);
    connection->net->codecs.reading = connection;
    while (th_connection_is_listening(connection)) {
        ssize_t got = wslay_frame_recv(w->codec, &frame);
        if (got == WSLAY_ERR_WANT_READ)
            break;
        if (got < 0)
            stop(connection, WSLAY_CODE_PROTOCOL_ERROR);
        else
            take_piece(connection, &frame);
    }
    if (w->unframed == 0)
        return_codec(&connection->net->codecs, g_steal_pointer(&w->codec));
}

static void on_pulse(evutil_socket_t socket G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    th_connection *connection = data;
    websocket *w = connection->frames;

    if (!w->heard && th_connection_is_listening(connection)) {
        th_connection_free(connection);
        return;
    }
    w->heard = false;
    send_control(connection, WSLAY_PING, "", 0);
}

static void clear(th_connection *connection)
{
    websocket *w = connection->frames;

    g_clear_pointer(&w->codec, wslay_frame_context_free);
    event_free(w->pulse);
    g_free(w);
}

static char *write_handshake(const char *key)
{
    g_autofree char *joined = g_strconcat(key, HANDSHAKE_GUID, NULL);
    unsigned char digest[SHA_DIGEST_LENGTH];
    g_autofree char *proof =
        g_base64_encode(SHA1((const unsigned char *)joined, strlen(joined), digest), sizeof digest);

    return g_strconcat("HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: "
                       "Upgrade\r\nSec-WebSocket-Accept: ",
                       proof, "\r\n\r\n", NULL);
}

bool th_websocket_accept(th_connection *connection, const th_request *request)
{
    static const th_framing framing = {read_frames, send_messages, say_goodbye, clear};
    const char *key = th_header(request, "sec-websocket-key");
    struct timeval interval = th_timeval(connection->net->limits.ping_interval_ms);

    if (request->is_too_long || !key || strlen(key) != KEY_LENGTH ||
        !th_header_lists(request, "upgrade", "websocket") ||
        !th_header_lists(request, "connection", "upgrade") ||
        !th_header_lists(request, "sec-websocket-version", "13"))
        return false;

    g_autofree char *handshake = write_handshake(key);
    websocket *w = g_new(websocket, 1);
    *w =
        (websocket){.pulse = event_new(connection->net->base, -1, EV_PERSIST, on_pulse, connection),
                    .heard = true,
                    .close_code = WSLAY_CODE_GOING_AWAY};
    if (evutil_timerisset(&interval))
        event_add(w->pulse, &interval);
    connection->framing->clear(connection);
    connection->framing = &framing;
    connection->frames = w;
    th_connection_open_user(connection, connection->address);
    th_connection_write(connection, handshake, strlen(handshake));
    read_frames(connection);
    return true;
}
