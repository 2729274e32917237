/* One client's requests, apart from any transport.
 *
 * A session takes one client's messages. Each request becomes a call, which is checked here on the
 * loop and then handled, most often by a single step in a game's queue. Answers go out in the order
 * of their requests, and only from th_server_pass. All of these functions are for the loop. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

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

/* The client has sent its last message, or one that is too long: answers, and closes. */
void th_session_finish(th_session *session);
void th_session_overflow(th_session *session, size_t limit);

void th_session_drained(th_session *session);
