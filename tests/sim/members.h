/* Members of a club's site, for a single server and a cluster alike. Each goes round the same
 * steps: gets a link from the back end, follows it, subscribes to pushes, enters tournaments, seeks
 * a game of the preset "r", which asks for reliability, and unsubscribes. A step that a mishap cuts
 * short is taken again, on whichever server is up then. */
#pragma once

#include "../support/jobs.h"
#include "tournaments.h"

#define MEMBERS 2
#define MEMBERS_RELIABILITY 0.97

typedef struct sim_member {
    int number;
    th_server *server; /* NULL while it is not connected */
    th_session *session;
    GString *heard;
    json_t *request; /* unanswered */
    bool is_closed, is_signed_in;
    char name[64];

    int step;
    int tries; /* of that step */
    int visits;
    char code[132], token[132];
    int64_t code_ms;    /* when that was asked for */
    bool is_subscribed; /* in this visit */
    bool may_come_late; /* a request to subscribe has had no clear answer */
    guint record;       /* a hash of its results, before it sought */
    bool is_refused;    /* as unreliable, when it did */
    int refusals;
} sim_member;

/* What the members share with the rest of the simulation. */
typedef struct sim_club {
    sim_tournament *tournament;
    GRand *chance;
    int64_t now_ms;
} sim_club;

/* Its next request, without a pass. It connects to that server if it has none. */
void member_stir(sim_member *m, sim_club club, th_server *server);

/* NULL, or what is wrong with what it has heard. */
const char *member_read(sim_member *m, sim_club club);
void member_disconnect(sim_member *m);
