/* The server as a whole: its runtime, its sessions, its background jobs and its part in a cluster.
 * All of these functions are for the loop. */
#pragma once

#include "cluster/cluster.h"
#include "runtime/entries.h"
#include "session/shared.h"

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

void th_server_set_reloader(th_server *server, th_reloader reloader);

/* Takes a list for admin.status to give. */
void th_server_set_listeners(th_server *server, json_t *listeners);

/* Answers what has been finished, starts what was waiting, and sends all that there is to say. */
void th_server_pass(th_server *server);

/* How long the next pass can wait, if no message comes and the executor does not call. */
int64_t th_server_idle_us(th_server *server);

/* Stores every game, or hands it over; refuses further work; and closes every session once it has
 * its answers. That takes passes. */
void th_server_stop(th_server *server);
bool th_server_has_stopped(const th_server *server);

/* Whether new clients should come here, rather than to another node. */
bool th_server_is_fit(const th_server *server, th_error *error);

/* For /healthz: it is fit, and no commit hangs. */
bool th_server_check_health(const th_server *server, th_error *error);

/* Counts a connection that is turned away, and returns the line to send it, for g_free. */
char *th_server_turn_away(th_server *server, const char *why);

/* Sends a new session the metrics, and closes. */
void th_session_serve_metrics(th_session *session);
