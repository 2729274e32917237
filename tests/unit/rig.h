/* A whole server in the test's process, with no sockets or threads, on clocks that the test moves.
 */
#pragma once

#include "../support/jobs.h"
#include "support.h"

#define RIG_CLIENTS 2

typedef struct client {
    th_session *session;
    GString *heard;  /* everything, since the test last emptied it */
    bool is_stalled; /* all of that counts as unread */
    bool is_dropped;
} client;

typedef struct rig {
    char *folder;
    th_config *config;
    th_environment environment;
    GPtrArray *jobs;
    th_clocks clocks;
    int64_t lag_us;      /* how far they move each time that the server reads them */
    th_server *server;   /* NULL while it is not running */
    const char *address; /* the clients'; with NULL they are admins */
    client clients[RIG_CLIENTS];
} rig;

/* settings are members of the config, with ' for ". The server is not started. */
rig *rig_new(const char *settings);
void rig_free(rig *r);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(rig, rig_free)

/* The clients are not signed in. */
bool rig_start(rig *r);
void rig_connect(rig *r, client *c);

/* Without a last pass or any snapshot. */
void rig_crash(rig *r);

/* Moves both clocks, with no pass. */
void rig_advance(rig *r, int64_t us);

/* Moves both clocks, with a pass whenever the server asks for one. */
void rig_wait(rig *r, int64_t ms);

/* Delivers a request, with no pass. */
void rig_send(rig *r, int who, const char *method, const char *params);

/* Lets the server do all that it can, and returns the last answer that the client got meanwhile. */
json_t *rig_answer(rig *r, int who);

/* The result of a request that must succeed. */
json_t *rig_call(rig *r, int who, const char *method, const char *params);
int64_t rig_number(rig *r, const char *method, const char *params, const char *key);
