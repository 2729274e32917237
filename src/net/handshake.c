/* TLS handshakes. Each costs as much as ten moves, so the loop only waits for the socket, and a
 * thread of low priority does the sums. The stream is left alone until the handshake is over. */
#include "net/internal.h"

#include <openssl/err.h>

#define NICENESS 10
#define MAX_PLAIN_REQUEST 16384

#define USE_HTTPS                                                                                  \
    "HTTP/1.1 400 Bad Request\r\nContent-Type: text/plain\r\nConnection: close\r\n\r\n"            \
    "This server needs a secure connection. Put https:// at the beginning of the address.\n"

struct th_handshake {
    th_job job;
    th_connection *connection;
    SSL *tls;
    void (*then)(th_connection *connection);
    struct event *ready;
    int outcome; /* as from SSL_get_error */
    bool is_running, is_abandoned;
};

/* The request is read, since closing the socket on unread input would reset it. */
static void answer_plain_http(int socket)
{
    char request[MAX_PLAIN_REQUEST];

    recv(socket, request, sizeof request, MSG_DONTWAIT);
    send(socket, USE_HTTPS, sizeof USE_HTTPS - 1, MSG_DONTWAIT | MSG_NOSIGNAL);
}

static void run(th_job *job)
{
    th_handshake *handshake = (th_handshake *)job;

    handshake->outcome = SSL_get_error(handshake->tls, SSL_do_handshake(handshake->tls));
    if (ERR_GET_REASON(ERR_peek_error()) == SSL_R_HTTP_REQUEST)
        answer_plain_http(SSL_get_fd(handshake->tls));
    ERR_clear_error();
}

static void on_ready(evutil_socket_t socket G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    th_handshake *handshake = data;
    th_net *net = handshake->connection->net;

    handshake->is_running = true;
    net->handshakes++;
    th_pool_submit(net->handshakers, &handshake->job);
}

static void wait_for(th_handshake *handshake, short what)
{
    th_connection *connection = handshake->connection;

    g_clear_pointer(&handshake->ready, event_free);
    handshake->ready = event_new(connection->net->base, th_stream_socket(connection->stream), what,
                                 on_ready, handshake);
    event_add(handshake->ready, NULL);
}

void th_handshake_start(th_connection *connection, void (*then)(th_connection *connection))
{
    SSL *tls = th_stream_tls(connection->stream);

    SSL_set_accept_state(tls);
    connection->handshake = g_new(th_handshake, 1);
    *connection->handshake = (th_handshake){{run}, connection, tls, then};
    wait_for(connection->handshake, EV_READ);
}

bool th_handshake_end(th_connection *connection)
{
    th_handshake *handshake = connection->handshake;

    if (handshake && handshake->is_running) {
        handshake->is_abandoned = true;
        return false;
    }
    if (handshake)
        event_free(handshake->ready);
    g_clear_pointer(&connection->handshake, g_free);
    return true;
}

static void go_on(th_handshake *handshake)
{
    th_connection *connection = handshake->connection;
    void (*then)(th_connection *) = handshake->then;
    int outcome = handshake->is_abandoned ? SSL_ERROR_SSL : handshake->outcome;

    handshake->is_running = false;
    connection->net->handshakes--;
    if (outcome == SSL_ERROR_WANT_READ || outcome == SSL_ERROR_WANT_WRITE) {
        wait_for(handshake, outcome == SSL_ERROR_WANT_READ ? EV_READ : EV_WRITE);
    } else if (outcome == SSL_ERROR_NONE) {
        th_handshake_end(connection);
        then(connection);
    } else {
        th_connection_free(connection);
    }
}

th_pool *th_handshakers_new(th_executor executor)
{
    return th_pool_new(executor, (th_pool_options){(int)g_get_num_processors(), NICENESS});
}

static void abandon(th_job *job)
{
    ((th_handshake *)job)->is_running = false;
}

void th_handshakers_free(th_pool *handshakers)
{
    th_pool_free(handshakers, abandon);
}

int64_t th_net_pass(th_net *net)
{
    for (th_job *job; net->handshakes > 0 && (job = th_pool_collect(net->handshakers));)
        go_on((th_handshake *)job);
    return net->handshakes > 0 ? th_pool_flush(net->handshakers) : INT64_MAX;
}
