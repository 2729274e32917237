#include "net/mesh.h"

#include "base/queue.h"
#include "base/secret.h"
#include "net/internal.h"
#include "net/tls.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/bufferevent_ssl.h>
#include <event2/listener.h>
#include <netdb.h>
#include <string.h>
#include <unistd.h>

#define PASSWORD_BYTES 16
#define PASSWORD_LENGTH ((size_t)2 * PASSWORD_BYTES)
#define KNOCK_LENGTH (PASSWORD_LENGTH + 20)

/* Connections that have yet to become links. Past so many, the oldest goes. */
#define MAX_ATTEMPTS 128
#define ATTEMPT_SECONDS 2

#define FIRST_RETRY_MS 10
#define LAST_RETRY_MS 320
#define MAX_UNSENT ((size_t)1 << 30)

typedef struct peer peer;

typedef struct {
    th_mesh *mesh;
    peer *peer; /* NULL until it has knocked */
    int socket; /* until the stream has it; then -1 */
    struct event *ready, *timeout;
    char knock[KNOCK_LENGTH + 1];
    size_t knocked;
    struct bufferevent *stream;
    GList in_attempts;
} connection;

struct peer {
    th_mesh *mesh;
    int64_t process;
    json_t *card;
    connection *link;
    struct event *redial; /* NULL if it is the one that connects */
    int retry_ms;
};

struct th_mesh {
    struct event_base *base;
    th_mesh_handler handler;
    int64_t process;
    json_t *card;
    SSL_CTX *tls;
    struct evconnlistener *listener;
    struct event *resume;
    GHashTable *peers;
    GQueue attempts;
};

static void plan_redial(peer *p)
{
    if (!p->redial)
        return;
    event_add(p->redial, &(struct timeval){0, (suseconds_t)p->retry_ms * 1000});
    p->retry_ms = CLAMP(2 * p->retry_ms, FIRST_RETRY_MS, LAST_RETRY_MS);
}

static void close_connection(connection *c)
{
    th_dequeue(&c->mesh->attempts, &c->in_attempts);
    if (c->peer && c->peer->link == c)
        c->peer->link = NULL;
    if (c->peer)
        plan_redial(c->peer);
    g_clear_pointer(&c->ready, event_free);
    g_clear_pointer(&c->stream, bufferevent_free);
    event_free(c->timeout);
    if (c->socket >= 0)
        close(c->socket);
    g_free(c);
}

static void lose(connection *c)
{
    const th_mesh_handler *handler = &c->mesh->handler;
    int64_t process = c->peer && c->peer->link == c ? c->peer->process : 0;

    close_connection(c);
    if (process)
        handler->unlinked(handler->context, process);
}

static void on_timeout(evutil_socket_t socket G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *c)
{
    lose(c);
}

/* The handler may drop the link, so the bytes are taken out of it first. */
static void on_readable(struct bufferevent *stream, void *data)
{
    const connection *c = data;
    const th_mesh_handler *handler = &c->mesh->handler;
    struct evbuffer *input = bufferevent_get_input(stream);
    size_t length = evbuffer_get_length(input);
    g_autofree char *bytes = g_malloc(length);

    evbuffer_remove(input, bytes, length);
    handler->received(handler->context, c->peer->process, bytes, length);
}

static void on_event(struct bufferevent *stream, short what, void *data)
{
    connection *c = data;
    peer *p = c->peer;

    if (!(what & BEV_EVENT_CONNECTED)) {
        lose(c);
        return;
    }
    if (p->link)
        close_connection(p->link);
    p->link = c;
    p->retry_ms = 0;
    th_dequeue(&c->mesh->attempts, &c->in_attempts);
    event_del(c->timeout);
    bufferevent_setcb(stream, on_readable, NULL, on_event, c);
    p->mesh->handler.linked(p->mesh->handler.context, p->process);
}

static int check_certificate(X509_STORE_CTX *chain, void *unused G_GNUC_UNUSED)
{
    const SSL *tls = X509_STORE_CTX_get_ex_data(chain, SSL_get_ex_data_X509_STORE_CTX_idx());
    const peer *p = SSL_get_app_data(tls);
    g_autofree char *fingerprint = th_certificate_fingerprint(X509_STORE_CTX_get0_cert(chain));

    return g_strcmp0(fingerprint, th_get_text(p->card, "fingerprint")) == 0;
}

static void shake_hands(connection *c, enum bufferevent_ssl_state role)
{
    SSL *tls = SSL_new(c->mesh->tls);

    SSL_set_app_data(tls, c->peer);
    g_clear_pointer(&c->ready, event_free);
    c->stream = bufferevent_openssl_socket_new(c->mesh->base, c->socket, tls, role,
                                               BEV_OPT_CLOSE_ON_FREE | BEV_OPT_DEFER_CALLBACKS);
    c->socket = -1;
    bufferevent_setcb(c->stream, NULL, NULL, on_event, c);
    bufferevent_enable(c->stream, EV_READ | EV_WRITE);
}

static void on_knock(evutil_socket_t socket, short what G_GNUC_UNUSED, void *data)
{
    connection *c = data;
    th_mesh *mesh = c->mesh;
    ssize_t length = recv(socket, c->knock + c->knocked, KNOCK_LENGTH - c->knocked, 0);

    if (length < 0 && (errno == EAGAIN || errno == EINTR))
        return;
    c->knocked += (size_t)MAX(length, 0);
    if (length > 0 && c->knocked < KNOCK_LENGTH)
        return;

    bool is_node = length > 0 && CRYPTO_memcmp(c->knock, th_get_text(mesh->card, "password"),
                                               PASSWORD_LENGTH) == 0;
    int64_t process = g_ascii_strtoll(c->knock + PASSWORD_LENGTH, NULL, 10);
    peer *p = is_node ? g_hash_table_lookup(mesh->peers, &process) : NULL;
    if (p && !p->redial) {
        c->peer = p;
        shake_hands(c, BUFFEREVENT_SSL_ACCEPTING);
        return;
    }
    close_connection(c);
    if (is_node)
        mesh->handler.newcomer(mesh->handler.context);
}

static void on_connected(evutil_socket_t socket, short what G_GNUC_UNUSED, void *data)
{
    connection *c = data;

    g_snprintf(c->knock, sizeof c->knock, "%s%020" G_GINT64_FORMAT,
               th_get_text(c->peer->card, "password"), c->mesh->process);
    if (send(socket, c->knock, KNOCK_LENGTH, MSG_NOSIGNAL) == KNOCK_LENGTH)
        shake_hands(c, BUFFEREVENT_SSL_CONNECTING);
    else
        close_connection(c);
}

/* With a peer, this node is the one that connects. */
static void begin_attempt(th_mesh *mesh, int socket, peer *p)
{
    connection *c = g_new(connection, 1);

    if (mesh->attempts.length >= MAX_ATTEMPTS)
        close_connection(th_queue_first(&mesh->attempts));
    *c = (connection){mesh, p, socket,
                      event_new(mesh->base, socket, p ? EV_WRITE : EV_READ | EV_PERSIST,
                                p ? on_connected : on_knock, c),
                      evtimer_new(mesh->base, on_timeout, c)};
    th_net_tune(socket);
    event_add(c->ready, NULL);
    event_add(c->timeout, &(struct timeval){ATTEMPT_SECONDS});
    th_enqueue(&mesh->attempts, &c->in_attempts, c);
}

static void on_accepted(struct evconnlistener *listener G_GNUC_UNUSED, evutil_socket_t socket,
                        struct sockaddr *from G_GNUC_UNUSED, int length G_GNUC_UNUSED, void *mesh)
{
    begin_attempt(mesh, socket, NULL);
}

/* Out of descriptors, the listener would be ready for ever. */
static void on_accept_failed(struct evconnlistener *listener, void *mesh)
{
    evconnlistener_disable(listener);
    event_add(((th_mesh *)mesh)->resume, &(struct timeval){0, (suseconds_t)LAST_RETRY_MS * 1000});
}

static void on_resume(evutil_socket_t socket G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *mesh)
{
    evconnlistener_enable(((th_mesh *)mesh)->listener);
}

static void dial(evutil_socket_t unused G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    peer *p = data;
    struct addrinfo hints = {.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV,
                             .ai_socktype = SOCK_STREAM};
    g_autofree char *port = g_strdup_printf("%d", (int)th_get_integer(p->card, "port"));
    struct addrinfo *found;

    if (getaddrinfo(th_get_text(p->card, "address"), port, &hints, &found) != 0)
        return;

    int fd = socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd >= 0 && (connect(fd, found->ai_addr, found->ai_addrlen) == 0 || errno == EINPROGRESS)) {
        begin_attempt(p->mesh, fd, p);
    } else {
        if (fd >= 0)
            close(fd);
        plan_redial(p);
    }
    freeaddrinfo(found);
}

static void free_peer(void *data)
{
    peer *p = data;

    for (GList *link = p->mesh->attempts.head; link;) {
        connection *c = link->data;
        link = link->next;
        if (c->peer == p)
            close_connection(c);
    }
    if (p->link)
        close_connection(p->link);
    g_clear_pointer(&p->redial, event_free);
    json_decref(p->card);
    g_free(p);
}

th_mesh *th_mesh_new(struct event_base *base, int socket, const char *address, int64_t process,
                     th_mesh_handler handler, th_error *error)
{
    SSL_CTX *tls = th_tls_make_ephemeral(error);

    if (!tls) {
        close(socket);
        return NULL;
    }
    g_autofree char *password = th_secret_new(PASSWORD_BYTES);
    g_autofree char *fingerprint = th_certificate_fingerprint(SSL_CTX_get0_certificate(tls));
    th_mesh *mesh = g_new(th_mesh, 1);

    SSL_CTX_set_verify(tls, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, NULL);
    SSL_CTX_set_cert_verify_callback(tls, check_certificate, NULL);
    evutil_make_socket_nonblocking(socket);
    *mesh = (th_mesh){base,
                      handler,
                      process,
                      json_pack("{ss si ss ss sI}", "address", address, "port", th_tcp_port(socket),
                                "fingerprint", fingerprint, "password", password, "born",
                                (json_int_t)g_get_real_time()),
                      tls,
                      evconnlistener_new(base, on_accepted, mesh,
                                         LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC, 0, socket),
                      evtimer_new(base, on_resume, mesh),
                      g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, free_peer)};
    evconnlistener_set_error_cb(mesh->listener, on_accept_failed);
    return mesh;
}

void th_mesh_free(th_mesh *mesh)
{
    g_hash_table_unref(mesh->peers);
    while (mesh->attempts.head)
        close_connection(th_queue_first(&mesh->attempts));
    evconnlistener_free(mesh->listener);
    event_free(mesh->resume);
    SSL_CTX_free(mesh->tls);
    json_decref(mesh->card);
    g_free(mesh);
}

json_t *th_mesh_card(const th_mesh *mesh)
{
    return mesh->card;
}

static void add_peer(th_mesh *mesh, int64_t process, json_t *card)
{
    int64_t age_us = th_get_integer(mesh->card, "born") - th_get_integer(card, "born");
    peer *p = g_new(peer, 1);

    *p = (peer){mesh, process, json_incref(card)};
    if (age_us > 0 || (age_us == 0 && mesh->process > process))
        p->redial = evtimer_new(mesh->base, dial, p);
    plan_redial(p);
    g_hash_table_insert(mesh->peers, &p->process, p);
}

static gboolean is_unlisted(void *process, void *p G_GNUC_UNUSED, void *peers)
{
    for (size_t i = 0; i < json_array_size(peers); i++) {
        if (th_get_integer(json_array_get(peers, i), "process") == *(int64_t *)process)
            return false;
    }
    return true;
}

void th_mesh_set_peers(th_mesh *mesh, const json_t *peers)
{
    g_hash_table_foreach_remove(mesh->peers, is_unlisted, (json_t *)peers);
    for (size_t i = 0; i < json_array_size(peers); i++) {
        int64_t process = th_get_integer(json_array_get(peers, i), "process");
        json_t *card = json_object_get(json_array_get(peers, i), "card");
        if (th_get_text(card, "password") && !g_hash_table_contains(mesh->peers, &process))
            add_peer(mesh, process, card);
    }
}

static connection *link_to(const th_mesh *mesh, int64_t process)
{
    const peer *p = g_hash_table_lookup(mesh->peers, &process);

    return p ? p->link : NULL;
}

void th_mesh_send(th_mesh *mesh, int64_t process, const char *bytes, size_t length)
{
    connection *c = link_to(mesh, process);

    if (!c || evtimer_pending(c->timeout, NULL))
        return;
    if (evbuffer_get_length(bufferevent_get_output(c->stream)) > MAX_UNSENT)
        event_active(c->timeout, EV_TIMEOUT, 0);
    else
        bufferevent_write(c->stream, bytes, length);
}

void th_mesh_drop(th_mesh *mesh, int64_t process)
{
    connection *c = link_to(mesh, process);

    if (c)
        close_connection(c);
}
