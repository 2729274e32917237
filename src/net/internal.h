/* The inside of th_net, for the files of this folder. */
#pragma once

#include "base/bucket.h"
#include "base/time.h"
#include "net/net.h"
#include "net/parser.h"
#include "net/stream.h"

#include <event2/listener.h>

/* A WebSocket codec takes 4 KB, so a connection has one only in the middle of a frame. */
typedef struct th_codecs {
    struct wslay_frame_context *spare;
    th_connection *reading;
    GString *written;
} th_codecs;

typedef struct th_view_cache {
    th_view_source source;
    GQueue kept; /* the most recently used last */
    size_t bytes;
    GHashTable *waiting; /* hash -> the set of connections that wait for its fetch */
} th_view_cache;

struct th_net {
    struct event_base *base;
    th_net_handler handler;
    th_net_limits limits;
    th_logger log;
    th_site *site;
    th_view_cache views;
    th_codecs codecs;
    GPtrArray *listeners;
    GQueue connections;
    GQueue idle;       /* of those, the ones that would give way; the longest idle first */
    int remote;        /* how many are TCP */
    GHashTable *peers; /* address -> th_peer */
    th_pool *handshakers;
    int handshakes; /* that those have */
    unsigned reads, accepts;
    th_buckets *complaints;
};

typedef struct th_listener {
    th_net *net;
    struct evconnlistener *acceptor; /* NULL once it has stopped */
    struct event *pause;
    th_listener_options options;
    char *path; /* of a Unix socket */
    int connections;
} th_listener;

/* How a connection's bytes are cut into messages. */
typedef struct th_framing {
    /* Delivers what has arrived, for as long as th_connection_is_listening. */
    void (*read)(th_connection *connection);
    void (*send)(th_connection *connection, const char *lines, size_t length);
    void (*close)(th_connection *connection);

    /* The rest are optional. */
    void (*clear)(th_connection *connection);
    void (*ready)(th_connection *connection);   /* any TLS handshake is over */
    void (*drained)(th_connection *connection); /* all that was written has gone */
    bool (*is_busy)(
        const th_connection *connection); /* in place of the user's, which may be NULL */
} th_framing;

typedef struct th_handshake th_handshake;

struct th_connection {
    th_net *net;
    th_listener *listener;
    const th_framing *framing;
    void *frames; /* the framing's own */
    th_stream *stream;
    struct in6_addr from; /* the far end of the socket, if it is remote */
    bool remote, secure, admitted;
    char *address; /* that it counts against; NULL if it is local, or a proxy's */
    struct th_peer *peer;
    th_handshake *handshake; /* until that is over */
    void *user;
    GHashTable *awaited_view; /* the set of waiting connections that it is in, or NULL */
    GString *input;           /* the message so far; NULL if there is none */
    size_t searched;          /* how much of the input is known to hold no line end */
    struct event *reaper;
    bool at_end, deaf, closing, dropped;
    int64_t gives_way_us; /* while it is idle: from when */
    GList link, in_idle, in_peer_idle;
};

/* admission.c: counts a connection against the limits, or returns why there is no room for it.
 * address may be NULL, and given by a later call. */
const char *th_net_admit(th_connection *connection, const char *address);
void th_net_release(th_connection *connection);

/* An idle connection is closed if another needs its place, once so much time has passed. */
void th_net_mark_idle(th_connection *connection, int64_t after_ms);
void th_net_mark_used(th_connection *connection);

/* Logs each why at most once a minute, so that a flood of connections is no flood in the log. */
void th_net_complain(th_net *net, const char *what, const char *why);

/* sockets.c */
void th_net_tune(int socket);

/* handshake.c: calls then once it has succeeded, with the stream disabled; or frees the connection.
 */
void th_handshake_start(th_connection *connection, void (*then)(th_connection *connection));

/* Ends any handshake. False if a thread has it, and then the connection is freed when it is back.
 */
bool th_handshake_end(th_connection *connection);
th_pool *th_handshakers_new(th_executor executor);
void th_handshakers_free(th_pool *handshakers);

/* connection.c: NULL if memory ran out. */
th_connection *th_connection_new(th_listener *listener, int socket);
void th_connection_free(th_connection *connection);

/* Begins to read, after a handshake if it is secure. */
void th_connection_start(th_connection *connection, const th_framing *framing);
void th_connection_open_user(th_connection *connection, const char *address);

/* Only the loop frees a connection, so nobody is left holding one that is gone. TH_NEVER takes
 * it back. */
void th_connection_reap_in(th_connection *connection, int64_t ms);

/* Gives the peer limits.request_time from now, to send what it owes or to take an answer. */
void th_connection_allow_time(th_connection *connection);

/* Says some last words, if it can without a handshake, and frees the connection. */
void th_connection_turn_away(th_connection *connection, const char *words);

bool th_connection_is_listening(const th_connection *connection);

/* Makes the connection's input, if it has none. */
GString *th_connection_input(th_connection *connection);

/* Stops listening, because a message is too long. */
void th_connection_overflow(th_connection *connection, size_t limit);
void th_connection_write(th_connection *connection, const char *bytes, size_t length);

/* Closes once what was written has gone, or the peer has stopped taking it. */
void th_connection_linger(th_connection *connection);

struct timeval th_timeval(int64_t ms);

/* lines.c: begins to read messages, or turns the client away. address is NULL if it is local. */
void th_lines_start(th_connection *connection, const char *address);
void th_lines_turn_away(th_connection *connection, const char *why);

/* proxy.c: calls th_lines_start once a header of the PROXY protocol has named the client. */
void th_proxy_start(th_connection *connection);

/* http.c: the first frees the connection. */
void th_http_turn_away(th_connection *connection, const char *why);
void th_http_start(th_connection *connection);

/* These make the answer to the request that is being served. body may be NULL. */
void th_http_set_header(th_connection *connection, const char *name, const char *value);
void th_http_close_after(th_connection *connection);
void th_http_reply(th_connection *connection, int status, GBytes *body);
void th_http_reply_text(th_connection *connection, int status, const char *text);
const th_request *th_http_request(const th_connection *connection);

/* requests.c: replies, or gives the connection a user whose output is the answer. */
void th_http_serve(th_connection *connection, const th_request *request);

/* websocket.c: answers the handshake, frees the request and takes the connection over; or returns
 * false. */
bool th_websocket_accept(th_connection *connection, const th_request *request);
void th_codecs_clear(th_codecs *codecs);

/* headers.c */
bool th_listener_trusts(const th_listener_options *options, struct in6_addr address);

/* The client, which is the peer unless that is a trusted proxy. */
struct in6_addr th_request_client(const th_listener_options *options, const th_request *request,
                                  struct in6_addr peer);

/* Whether it is from no page at all, from one of our own, or from an allowed origin. */
bool th_request_is_welcome(const th_listener_options *options, const th_request *request);

/* site.c: answers a GET or HEAD; false if there is no such file. */
bool th_site_serve(const th_site *site, const char *name, const char *caching,
                   th_connection *connection);

/* views.c: answers a GET or HEAD of such a path, now or later. */
bool th_views_have_path(const char *path);
void th_views_serve(th_connection *connection);
void th_views_forget(th_connection *connection);
void th_view_cache_clear(th_view_cache *cache);
