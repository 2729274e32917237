/* What the daemon and its senders may ask of the sessions as a whole. */
#pragma once

#include "base/error.h"
#include "session/session.h"

#include <jansson.h>

/* How admin.reload is done. start must call done later, with a report to take or else an error. */
typedef void th_reload_done(void *waiter, json_t *report, const th_error *error);
typedef struct th_reloader {
    void (*start)(void *context, th_reload_done *done, void *waiter);
    void *context;
} th_reloader;

/* False, with the error, while the server is down or stopping. */
bool th_server_is_healthy(const th_server *server, th_error *error);

/* Whether a player has a lasting connection to any node. */
bool th_server_is_online(const th_server *server, int64_t player);

/* Tells every client that the server is to stop in so long. */
void th_server_give_notice(th_server *server, int64_t ms);
