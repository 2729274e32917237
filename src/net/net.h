/* Listeners and connections that carry messages. Knows nothing of what they mean. */
#pragma once

#include "base/address.h"
#include "base/log.h"
#include "base/pool.h"
#include "net/site.h"

#include <event2/event.h>
#include <glib.h>
#include <openssl/ssl.h>

typedef struct th_net th_net;
typedef struct th_connection th_connection;

/* `user` is what open returned. None is called from within a th_connection function. */
typedef struct th_net_handler {
    /* For each connection, POST or /metrics. address is the client's, with IPv6 cut to its /64;
     * NULL on a Unix socket. */
    void *(*open)(void *context, th_connection *connection, const char *address);
    /* The line to send a peer that is turned away, for g_free. */
    char *(*refusal)(void *context, const char *why);
    /* Fills body for /healthz, and returns whether all is well. */
    bool (*health)(void *context, GString *body);
    bool (*is_busy)(void *user); /* then nothing is delivered until th_connection_resume */
    void (*message)(void *user, const char *text, size_t length);
    /* A POST. What is sent until th_connection_close is its answer. token may be NULL. */
    void (*only_message)(void *user, const char *token, const char *text, size_t length);
    /* A POST to /unsubscribe/CODE, which is answered like one to /rpc. */
    void (*unsubscribe)(void *user, const char *code);
    void (*metrics)(void *user);                /* answered like a POST */
    void (*overflow)(void *user, size_t limit); /* a message is too long; no more will come */
    void (*finished)(void *user);               /* the peer has sent all that it will */
    void (*drained)(void *user);                /* all that was sent has gone */
    void (*closed)(void *user);                 /* the last call */
    void *context;
} th_net_handler;

/* For TCP; 0 is no limit. */
typedef struct th_net_limits {
    size_t message_size, unsent_output;
    int connections, connections_per_address;
    int64_t request_time_ms, ping_interval_ms;
} th_net_limits;

/* What a listener speaks, and to whom. */
typedef struct th_listener_options {
    SSL_CTX *tls; /* or NULL */
    bool http;    /* if not, it speaks lines and needs only the proxies */
    bool metrics;
    GPtrArray *allowed_origins;
    GArray *trusted_proxies; /* th_network */
    char *frame_ancestors;   /* as a content security policy lists them, or NULL */
} th_listener_options;

/* A message on a Unix socket may be a whole save. */
#define TH_MAX_LOCAL_MESSAGE ((size_t)256 << 20)

th_net *th_net_new(struct event_base *base, th_net_handler handler, th_logger log,
                   th_executor executor);

/* To be called after each round of the event loop. Returns how long the next call can wait, unless
 * the executor says so first. */
int64_t th_net_pass(th_net *net);

/* Drops every connection that is left. */
void th_net_free(th_net *net);

/* A listening socket, or -1. address is numeric, or NULL for every interface. */
int th_tcp_listen(const char *address, int port, th_error *error);
int th_tcp_port(int socket);

/* Accepts on a copy of the socket. Takes what the options hold. */
void th_net_listen(th_net *net, int socket, th_listener_options options);

/* Stops every TCP listener, and keeps the connections that they have let in. */
void th_net_retire_listeners(th_net *net);

/* For new listeners and connections, and as far as can be for the others. */
void th_net_set_limits(th_net *net, th_net_limits limits);

/* Takes the site, which an HTTP listener must have before the loop runs. */
void th_net_set_site(th_net *net, th_site *site);

/* Where the files of games' views come from. Each fetch is answered later, by th_net_take_view. An
 * HTTP listener needs this too before the loop runs. */
typedef struct th_view_source {
    void (*fetch)(void *context, const char *hash);
    void *context;
} th_view_source;
void th_net_set_view_source(th_net *net, th_view_source source);

/* Takes the site, which is NULL if there is no such view. */
void th_net_take_view(th_net *net, const char *hash, th_site *site, bool has_failed);

/* Replaces any socket at path, and removes its own at the end. */
bool th_net_listen_local(th_net *net, const char *path, th_error *error);

void th_net_stop_listening(th_net *net);
size_t th_net_connection_count(const th_net *net);

/* Takes messages, each followed by a line end; the last may be continued by the next call. Drops
 * the connection instead, if the peer has left too much unread. */
void th_connection_send(th_connection *connection, const char *lines, size_t length);
size_t th_connection_unsent(const th_connection *connection);

/* Whether it crosses the internet in plain text: it has no TLS, and its peer has a public address
 * and is no trusted proxy. */
bool th_connection_is_exposed(const th_connection *connection);

/* Closes once what was sent has gone, or the peer has stopped taking it. */
void th_connection_close(th_connection *connection);

/* Closes without waiting for that. */
void th_connection_drop(th_connection *connection);
void th_connection_resume(th_connection *connection);

/* Binds or connects a Unix socket, also where path is too long for its address. As bind(2). */
int th_local_socket_attach(int socket, const char *path, bool as_listener);
