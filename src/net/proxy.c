/* The PROXY protocol, versions 1 and 2: a header with the client's address, which a trusted proxy
 * sends before all else. It comes before TLS too, so it is read from the socket itself, and not a
 * byte more. */
#include "net/internal.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

#define TEXT_START "PROXY "
#define MAX_TEXT_BYTES 107

/* The signature is followed by a command, a family, the length of the rest, and the addresses. */
#define SIGNATURE "\r\n\r\n\0\r\nQUIT\n"
enum { COMMAND_AT = 12, FAMILY_AT, LENGTH_AT, ADDRESSES_AT = 16 };
enum { LOCAL = 0x20, PROXY = 0x21 };
enum { TCP_IPV4 = 0x11, TCP_IPV6 = 0x21 };

#define MAX_HEADER_BYTES 4096

/* What the parsers return in place of the header's length. They leave client alone if the header
 * names none, as in a health check. */
enum { MALFORMED = -1, INCOMPLETE = 0 };

static bool is_port(const char *text)
{
    return g_ascii_string_to_unsigned(text, 10, 0, UINT16_MAX, NULL, NULL);
}

static bool is_address(const char *text, const char *family, struct in6_addr *address)
{
    return g_str_equal(family, strchr(text, ':') ? "TCP6" : "TCP4") &&
           th_address_parse(text, address);
}

static int parse_text(const GString *input, struct in6_addr *client)
{
    const char *end = g_strstr_len(input->str, (gssize)MIN(input->len, MAX_TEXT_BYTES), "\r\n");
    struct in6_addr server;

    if (!end)
        return input->len < MAX_TEXT_BYTES ? INCOMPLETE : MALFORMED;

    g_autofree char *line = g_strndup(input->str, (size_t)(end - input->str));
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    bool is_sound =
        g_strcmp0(words[1], "UNKNOWN") == 0 ||
        (g_strv_length(words) == 6 && is_address(words[2], words[1], client) &&
         is_address(words[3], words[1], &server) && is_port(words[4]) && is_port(words[5]));
    return is_sound ? (int)(end - input->str) + 2 : MALFORMED;
}

static int parse_binary(const GString *input, struct in6_addr *client)
{
    const uint8_t *bytes = (const uint8_t *)input->str;
    struct sockaddr_in ipv4 = {.sin_family = AF_INET};

    if (input->len < ADDRESSES_AT)
        return INCOMPLETE;

    size_t rest = (size_t)bytes[LENGTH_AT] << 8U | bytes[LENGTH_AT + 1];
    int family = bytes[COMMAND_AT] == PROXY ? bytes[FAMILY_AT] : 0;
    size_t size = family == TCP_IPV4   ? sizeof ipv4.sin_addr
                  : family == TCP_IPV6 ? sizeof *client
                                       : 0;
    if ((bytes[COMMAND_AT] != LOCAL && bytes[COMMAND_AT] != PROXY) ||
        ADDRESSES_AT + rest > MAX_HEADER_BYTES || (size && rest < 2 * (size + sizeof(in_port_t))))
        return MALFORMED;
    if (input->len < ADDRESSES_AT + rest)
        return INCOMPLETE;
    memcpy(family == TCP_IPV4 ? (void *)&ipv4.sin_addr : (void *)client, bytes + ADDRESSES_AT,
           size);
    if (family == TCP_IPV4)
        *client = th_address_of((struct sockaddr *)&ipv4);
    return (int)(ADDRESSES_AT + rest);
}

static int parse(const GString *input, struct in6_addr *client)
{
    if (memcmp(input->str, TEXT_START, MIN(input->len, strlen(TEXT_START))) == 0)
        return parse_text(input, client);
    if (memcmp(input->str, SIGNATURE, MIN(input->len, COMMAND_AT)) == 0)
        return parse_binary(input, client);
    return MALFORMED;
}

static void stop_waiting(th_connection *connection)
{
    event_free(g_steal_pointer(&connection->frames));
    connection->framing = NULL;
}

static void on_readable(evutil_socket_t socket, short what G_GNUC_UNUSED, void *data)
{
    th_connection *connection = data;
    struct in6_addr client = connection->from;
    size_t had = th_connection_input(connection)->len;
    char bytes[MAX_HEADER_BYTES];
    ssize_t seen = recv(socket, bytes, sizeof bytes - had, MSG_PEEK | MSG_DONTWAIT);

    if (seen < 0 && (errno == EAGAIN || errno == EINTR))
        return;

    int length =
        seen > 0 ? parse(g_string_append_len(connection->input, bytes, seen), &client) : MALFORMED;
    if (length == MALFORMED && seen > 0) {
        g_autofree char *proxy = th_address_group(connection->from);
        th_net_complain(connection->net, proxy,
                        "it is among a lines listener's trusted_proxies, but did not begin with a "
                        "header of the PROXY protocol");
    }
    if (length == MALFORMED) {
        th_connection_free(connection);
        return;
    }
    recv(socket, bytes, length == INCOMPLETE ? (size_t)seen : (size_t)length - had, MSG_DONTWAIT);
    if (length == INCOMPLETE)
        return;
    stop_waiting(connection);
    g_string_truncate(connection->input, 0);

    g_autofree char *address = th_address_group(client);
    th_lines_start(connection, address);
}

void th_proxy_start(th_connection *connection)
{
    static const th_framing framing = {.clear = stop_waiting};

    connection->framing = &framing;
    connection->frames = event_new(connection->net->base, th_stream_socket(connection->stream),
                                   EV_READ | EV_PERSIST, on_readable, connection);
    event_add(connection->frames, NULL);
    th_connection_allow_time(connection);
}
