/* The protocol, apart from any transport: sessions take messages in, and th_server_pass is the
 * one door by which anything comes out. */
#pragma once

#include "host/host.h"

#define TH_PROTOCOL_VERSION 1

typedef struct th_server th_server;
typedef struct th_session th_session;

/* A session's way back to its client. None of these may end the session before it returns. */
typedef struct th_link {
    /* Whole messages, each followed by a line end. */
    void (*send)(void *context, const char *bytes, size_t length);
    /* Closes the connection once what was sent has gone. Optional. */
    void (*close)(void *context);
    /* The session is no longer busy. Optional. */
    void (*resume)(void *context);
    void *context;
} th_link;

th_server *th_server_new(const th_world *world, th_error *error);

/* Does the work that is due, commits, and only then sends what was said since the last pass. */
void th_server_pass(th_server *server);

/* How long the next pass can wait, if no message comes. */
int64_t th_server_idle_us(th_server *server);

/* Finishes the pass, stores every game, and closes every session. */
void th_server_stop(th_server *server);

/* Every session must have been freed. */
void th_server_free(th_server *server);

/* Takes another config, which it borrows like the first. */
void th_server_configure(th_server *server, const th_config *config);

/* Takes a list for admin.status to give. */
void th_server_set_listeners(th_server *server, json_t *listeners);

/* As th_host_post_count. */
int64_t th_server_post_count(const th_server *server);

bool th_server_is_healthy(const th_server *server, th_error *error);
void th_server_write_metrics(th_server *server, GString *out);
void th_server_count_refusal(th_server *server, th_reason reason);

/* address groups clients for the limits; NULL is the admin socket, which has none. */
th_session *th_session_new(th_server *server, th_link link, const char *address);
void th_session_free(th_session *session);

/* While a session is busy, it must be given no message. */
bool th_session_is_busy(const th_session *session);
void th_session_receive(th_session *session, const char *message, size_t length);

/* Serves a session's only message, as the holder of token if that is not NULL, and closes. It is
 * sent no notification. */
void th_session_receive_only(th_session *session, const char *token, const char *message,
                             size_t length);

/* The client has sent its last message, or one that is too long: answers, and closes. */
void th_session_finish(th_session *session);
void th_session_overflow(th_session *session, size_t limit);

/* The line for a connection that is turned away, for g_free. */
char *th_refusal_line(const char *why);
