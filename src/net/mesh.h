/* One TLS connection between this node and each of the others.
 *
 * A node makes a key when it starts. Its card has that key's fingerprint and a password, and
 * reaches the others by way of the database. The younger of two nodes connects. It first knocks, in
 * clear, with the older one's password and its own number, and a wrong knock gets no answer at all.
 * Then each side accepts only the certificate on the other's card. */
#pragma once

#include "base/error.h"

#include <event2/event.h>

typedef struct th_mesh th_mesh;

/* None is called from within a th_mesh function. A peer is the number of its process. */
typedef struct th_mesh_handler {
    void (*linked)(void *context, int64_t peer);
    void (*received)(void *context, int64_t peer, const char *bytes, size_t length);
    void (*unlinked)(void *context, int64_t peer);
    void (*newcomer)(void *context); /* a node has knocked whose card is not known yet */
    void *context;
} th_mesh_handler;

/* Takes a listening socket, which others reach at address. process is this node's number. */
th_mesh *th_mesh_new(struct event_base *base, int socket, const char *address, int64_t process,
                     th_mesh_handler handler, th_error *error);
void th_mesh_free(th_mesh *mesh);

json_t *th_mesh_card(const th_mesh *mesh);

/* A list of {"process", "card"}. A link to any other is dropped. */
void th_mesh_set_peers(th_mesh *mesh, const json_t *peers);

/* A peer that has left too much unread loses its link. */
void th_mesh_send(th_mesh *mesh, int64_t process, const char *bytes, size_t length);

/* The link is made again, if it can be. */
void th_mesh_drop(th_mesh *mesh, int64_t process);
