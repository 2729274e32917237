/* The protocol, apart from any transport.
 *
 * A session takes one client's messages. Each request becomes a call, which is checked here on the
 * loop and then done in stages, most often a single step in a game's queue. Answers go out in the
 * order of their requests, and only from th_server_pass. All of these functions are for the loop.
 */
#pragma once

#include "cluster/cluster.h"
#include "runtime/entries.h"

typedef struct th_server th_server;
typedef struct th_session th_session;

/* A session's way back to its client. None of these may end the session before it returns. Only the
 * first is needed. */
typedef struct th_link {
    /* Messages, each followed by a line end. A long one may be continued by the next call. */
    void (*send)(void *context, const char *bytes, size_t length);
    /* Closes the connection once what was sent has gone. */
    void (*close)(void *context);
    /* The session is no longer busy. */
    void (*resume)(void *context);
    /* How many bytes have yet to go. Once that is 0 again, th_session_drained must be called. */
    size_t (*unsent)(void *context);
    /* Closes the connection, with whatever has not gone. */
    void (*drop)(void *context);
    void *context;
    bool is_exposed; /* it crosses the internet in plain text */
} th_link;

/* th_server_configure must follow. */
th_server *th_server_new(const th_environment *environment, th_error *error);

/* Every session must have been freed. Whatever is not on disk yet is abandoned. */
void th_server_free(th_server *server);

/* For steps of the owner's own. */
th_runtime *th_server_runtime(const th_server *server);

/* NULL unless the store is shared. The server is then down until it has joined. */
th_cluster *th_server_cluster(const th_server *server);

/* Takes a config at once, and then applies its games. */
void th_server_configure(th_server *server, th_config *config, th_entries_request request);

/* How admin.reload is done. start must call done later, with a report to take or else an error. */
typedef void th_reload_done(void *waiter, json_t *report, const th_error *error);
typedef struct th_reloader {
    void (*start)(void *context, th_reload_done *done, void *waiter);
    void *context;
} th_reloader;

void th_server_set_reloader(th_server *server, th_reloader reloader);

/* Takes a list for admin.status to give. */
void th_server_set_listeners(th_server *server, json_t *listeners);

/* Answers what has been finished, starts what was waiting, and sends all that there is to say. */
void th_server_pass(th_server *server);

/* How long the next pass can wait, if no message comes and the executor does not call. */
int64_t th_server_idle_us(th_server *server);

/* Tells every client that the server is to stop in so long. */
void th_server_give_notice(th_server *server, int64_t ms);

/* Whether a player has a lasting connection to any node. */
bool th_server_is_online(const th_server *server, int64_t player);

/* Stores every game, or hands it over; refuses further work; and closes every session once it has
 * its answers. That takes passes. */
void th_server_stop(th_server *server);
bool th_server_has_stopped(const th_server *server);

/* The second is whether new clients should come here, rather than to another node. */
bool th_server_is_healthy(const th_server *server, th_error *error);
bool th_server_is_fit(const th_server *server, th_error *error);

/* For /healthz: it is fit, and no commit hangs. */
bool th_server_check_health(const th_server *server, th_error *error);

/* Counts a connection that is turned away, and returns the line to send it, for g_free. */
char *th_server_turn_away(th_server *server, const char *why);

/* address groups clients for the limits; NULL is the admin socket, which has none. */
th_session *th_session_new(th_server *server, th_link link, const char *address);

/* Its link is not used again. What the client has asked to be done is still done. */
void th_session_free(th_session *session);

/* While a session is busy, it must be given no message. */
bool th_session_is_busy(const th_session *session);
void th_session_receive(th_session *session, const char *message, size_t length);

/* Serves a session's only message, as the holder of token if that is not NULL, and closes. It is
 * sent no notification. */
void th_session_receive_only(th_session *session, const char *token, const char *message,
                             size_t length);

/* Sends a new session the metrics, and closes. */
void th_session_serve_metrics(th_session *session);

/* The client has sent its last message, or one that is too long: answers, and closes. */
void th_session_finish(th_session *session);
void th_session_overflow(th_session *session, size_t limit);

void th_session_drained(th_session *session);
