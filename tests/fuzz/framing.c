/* Bytes from a peer, through a listener on loopback: as lines, HTTP, a WebSocket after its
 * handshake, or lines from a proxy. The first byte picks which, and the size of the pieces.
 * Messages are echoed. */
#include "fuzz.h"
#include "net/net.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define MESSAGE_SIZE 300

enum { LINES, HTTP, WEBSOCKET, PROXY, KINDS };

static const char handshake[] =
    "GET /rpc HTTP/1.1\r\nUpgrade: websocket\r\nConnection: upgrade\r\nSec-WebSocket-Version: "
    "13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n";

/* As a session does, it answers only once the loop has come round. */
typedef struct {
    th_connection *connection;
    bool owes, in_pieces, closing, closed;
} peer;

static void *on_open(void *only, th_connection *connection, const char *address G_GNUC_UNUSED)
{
    *(peer *)only = (peer){connection};
    return only;
}

static char *refuse(void *context G_GNUC_UNUSED, const char *why)
{
    return g_strdup(why);
}

static bool report_health(void *context G_GNUC_UNUSED, GString *body G_GNUC_UNUSED)
{
    return false;
}

static bool is_busy(void *user)
{
    return ((peer *)user)->owes || ((peer *)user)->closing;
}

static void on_message(void *user, const char *text, size_t length)
{
    g_assert(length <= MESSAGE_SIZE);
    g_free(g_memdup2(text, length));
    ((peer *)user)->owes = true;
    ((peer *)user)->in_pieces = length % 2;
}

static void on_finished(void *user)
{
    ((peer *)user)->closing = true;
}

static void on_only_message(void *user, const char *token G_GNUC_UNUSED, const char *text,
                            size_t length)
{
    on_message(user, text, length);
    on_finished(user);
}

static void on_unsubscribe(void *user, const char *code)
{
    on_only_message(user, NULL, code, strlen(code));
}

static void on_metrics(void *user)
{
    on_only_message(user, NULL, "", 0);
}

static void on_overflow(void *user, size_t limit G_GNUC_UNUSED)
{
    on_finished(user);
}

static void on_drained(void *user)
{
    g_assert(((peer *)user)->connection);
}

static void on_closed(void *user)
{
    *(peer *)user = (peer){0};
}

static void turn_loop(struct event_base *base, peer *p)
{
    for (int idle = 0; idle < 2; idle++) {
        event_base_loop(base, EVLOOP_NONBLOCK);
        if (p->owes) {
            p->owes = false;
            if (p->in_pieces)
                th_connection_send(p->connection, " ", 1);
            th_connection_send(p->connection, "{}\n", 3);
            th_connection_resume(p->connection);
            idle = -1;
        }
        if (p->closing && !p->closed) {
            p->closed = true;
            th_connection_close(p->connection);
        }
    }
}

static th_listener_options make_options(unsigned kind)
{
    bool http = kind == HTTP || kind == WEBSOCKET;
    th_listener_options options = {NULL, http, true, g_ptr_array_new(),
                                   g_array_new(FALSE, TRUE, sizeof(th_network))};

    g_ptr_array_add(options.allowed_origins, "https://example.org");
    th_network_parse(kind == LINES ? "10.0.0.0/8" : "127.0.0.0/8",
                     &g_array_index(g_array_set_size(options.trusted_proxies, 1), th_network, 0));
    return options;
}

void fuzz_framing(const char *bytes, size_t length)
{
    static int listener = -1;
    unsigned how = (unsigned char)bytes[0];
    struct event_base *base = event_base_new();
    struct sockaddr_storage address;
    socklen_t size = sizeof address;
    peer only = {0};
    th_error error;
    th_net *net =
        th_net_new(base,
                   (th_net_handler){on_open, refuse, report_health, is_busy, on_message,
                                    on_only_message, on_unsubscribe, on_metrics, on_overflow,
                                    on_finished, on_drained, on_closed, &only},
                   (th_logger){0}, (th_executor){0});
    th_site *site = th_site_new();
    int client = socket(AF_INET, SOCK_STREAM, 0);

    listener = listener < 0 ? th_tcp_listen("127.0.0.1", 0, &error) : listener;
    th_site_add_text(site, "index.html", "hello");
    th_net_set_site(net, site);
    th_net_set_limits(net, (th_net_limits){MESSAGE_SIZE, 1000, 5, 5});
    th_net_listen(net, listener, make_options(how % KINDS));
    getsockname(listener, (struct sockaddr *)&address, &size);
    /* A reset leaves no port waiting to time out. */
    setsockopt(client, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
    setsockopt(client, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    /* libFuzzer's alarm can interrupt this, and then the connection is made all the same. */
    if (connect(client, (struct sockaddr *)&address, size) != 0 && errno != EINTR)
        g_error("cannot connect: %s", g_strerror(errno));
    send(client, handshake, how % KINDS == WEBSOCKET ? strlen(handshake) : 0, MSG_NOSIGNAL);
    for (size_t at = 1, piece = 1 + how / KINDS * length / 64 + length / 32; at < length;
         at += piece) {
        send(client, bytes + at, MIN(piece, length - at), MSG_NOSIGNAL);
        turn_loop(base, &only);
    }
    shutdown(client, how & 4 ? SHUT_WR : SHUT_RD);
    turn_loop(base, &only);
    close(client);
    turn_loop(base, &only);
    th_net_free(net);
    event_base_free(base);
}
