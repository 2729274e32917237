/* The framing of one message a line. */
#include "base/buffer.h"
#include "net/internal.h"

#include <string.h>

static size_t longest_message(const th_connection *connection)
{
    return connection->remote ? connection->net->limits.message_size : TH_MAX_LOCAL_MESSAGE;
}

static void deliver(th_connection *connection, const char *line, size_t length)
{
    size_t limit = longest_message(connection);

    length -= length > 0 && line[length - 1] == '\r';
    if (limit && length > limit)
        th_connection_overflow(connection, limit);
    else if (strspn(line, " \t\r") < length)
        connection->net->handler.message(connection->user, line, length);
}

/* Delivers the whole lines; and the last piece too, if the input has ended or it is too long. */
static void read_lines(th_connection *connection)
{
    struct evbuffer *arrived = th_stream_input(connection->stream);
    size_t limit = longest_message(connection);
    GString *input = th_connection_input(connection);
    size_t had = input->len;
    size_t more = evbuffer_get_length(arrived);
    size_t used = 0;

    evbuffer_remove(arrived, g_string_set_size(input, had + more)->str + had, more);
    while (used < input->len && th_connection_is_listening(connection)) {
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
    if (g_string_erase(input, 0, (gssize)used)->len == 0)
        th_string_clear(&connection->input);
}

void th_lines_turn_away(th_connection *connection, const char *why)
{
    g_autofree char *line = connection->net->handler.refusal(connection->net->handler.context, why);

    th_connection_turn_away(connection, line);
}

void th_lines_start(th_connection *connection, const char *address)
{
    static const th_framing framing = {read_lines, th_connection_write, th_connection_linger};
    const char *objection = address ? th_net_admit(connection, address) : NULL;

    if (objection) {
        th_lines_turn_away(connection, objection);
        return;
    }
    th_connection_open_user(connection, address);
    th_connection_start(connection, &framing);
}
