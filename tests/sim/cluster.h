/* Real servers as the nodes of a cluster, on a virtual clock, network and database, all from one
 * seed. Nodes are killed, frozen, stopped and cut off; messages are late and lost; commits are in
 * doubt. What the clients were told is then held against the store. */
#pragma once

#include "../support/jobs.h"
#include "../support/shared.h"
#include "base/json.h"
#include "members.h"

#define NODES 3
#define VISITORS 6
#define TABLES 4
#define LEASE_MS 2000

typedef struct world world;

typedef struct node {
    world *world;
    th_config *config;
    shared_access access;
    th_environment environment;
    GPtrArray *jobs;
    th_server *server; /* NULL while it is not running */
    int64_t process;
    int64_t wall_offset_us, monotonic_offset_us;
    json_t *peers; /* as its cluster last gave them */
    bool is_frozen, is_stopping, is_applying, is_configured;
} node;

/* The link from one node to another. */
typedef struct wire {
    bool is_open;    /* as its sender sees it */
    bool is_cut;     /* nothing gets through */
    GString *flying; /* sent, and not yet received */
} wire;

/* One stay of a client at a game. */
typedef struct stint {
    int table;
    int64_t seq, turn; /* when it joined, and the last that it heard begin */
    json_t *events;    /* those that everybody may see */
} stint;

typedef struct visitor {
    world *world;
    node *node;
    th_session *session; /* or NULL */
    GString *heard;
    char *token;
    json_t *request; /* unanswered */
    bool is_signed_in, is_closed;
    char name[16];         /* as far as it knows */
    bool is_renamed;       /* to that name, and has been told so */
    bool expects_name;     /* on its seats, in the answer to its request */
    int seeks;             /* that it has sent, less the games that it was found */
    stint *stints[TABLES]; /* NULL for a game that it does not follow */
} visitor;

struct world {
    guint32 seed;
    GRand *chance;
    char *path;
    int64_t now_us, database_us; /* the true time, and the database's wall clock */
    shared_access access;
    th_store *store; /* the model's */
    node nodes[NODES];
    wire wires[NODES][NODES];
    visitor visitors[VISITORS];

    GPtrArray *stints;
    GArray *fates; /* by the number of a line of chat: how often it must be stored, or -1 */
    GHashTable *ended;
    th_progress progress[TABLES]; /* as last read */
    sim_tournament tournament;
    sim_member members[MEMBERS];
    int rounds, seasons; /* of tournaments, and of their preset */
    int64_t names, faults, turns;
};

#define world_below(w, n) g_rand_int_range((w)->chance, 0, (n))

/* world.c: runs a seed, and prints its line of TAP. */
void world_run(guint32 seed, int number, const char *folder);
G_GNUC_NORETURN void world_fail(const world *w, const char *format, ...) TH_PRINTF(2, 3);

/* wires.c */
th_transport wires_transport(node *n);
void wires_carry(world *w);

/* Ends a node's links, with all that is on its way over them. */
void wires_reset(world *w, int index);

/* visitors.c */
void visitor_stir(visitor *v);
void visitor_read(visitor *v);
void visitor_disconnect(visitor *v);

/* audit.c */
void audit_log(void *context, th_level level, const char *line);
void audit_deadlines(world *w);

/* Whether a new name has yet to reach some game, as when that game's node was away. */
bool audit_has_updates(const world *w);

/* After a node has been lost for long enough: each of its shards has another. */
void audit_shards(const world *w, const bool lost[TH_SHARDS]);

/* Once all has been calm for a while. */
void audit_history(world *w);
