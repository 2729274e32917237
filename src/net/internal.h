/* The inside of th_net, for the files of this folder. */
#pragma once

#include "net/net.h"

#include <glib.h>

struct th_net {
    struct event_base *base;
    th_net_handler handler;
    th_net_limits limits;
    th_logger log;
    GPtrArray *listeners;
    GQueue connections;
    int remote;             /* of those, how many are TCP */
    GHashTable *by_address; /* -> how many */
    int64_t complained_us;  /* when the log last heard of a refusal */
};

/* Takes the socket. address and tls may be NULL. */
void th_connection_start(th_net *net, int socket, const char *address, SSL_CTX *tls);
void th_connection_free(th_connection *connection);
