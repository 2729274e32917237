/* The parts of turnhostd. */
#pragma once

#include "net/net.h"
#include "rpc/server.h"

/* state_dir.c: makes the directory, private, and locks it. Returns the lock's descriptor, or -1. */
int th_state_dir_claim(const char *path, const th_logger *log, th_error *error);

/* listen.c: tries every certificate that the config names. An error's detail is the index of
 * its listener. */
bool th_listen_check(const th_config *config, th_error *error);

/* Opens the config's listeners and the admin socket, for the server's sessions. */
th_net *th_listen(struct event_base *base, th_server *server, const th_world *world,
                  th_error *error);

/* announce.c: tells the admin how players reach a listener. fingerprint is NULL without TLS. */
void th_announce(const th_logger *log, const th_listen_settings *settings, int port,
                 const char *fingerprint);

/* loop.c: runs the server until SIGTERM or SIGINT. Empties the config of its games. */
bool th_daemon_run(th_config *config, th_error *error);
