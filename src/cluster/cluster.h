/* This process's part among the nodes that share a database.
 *
 * The database is the only arbiter. A few times a second, a node has a poll with it, on a thread
 * of its own: it renews its lease, evicts the nodes whose leases have run out, claims its part of
 * the free shards, and reads who has the rest. Every commit names the node's epoch, and fails once
 * that has been evicted. So nothing that is stored depends on a node's own idea of its lease.
 *
 * A node that cannot renew goes down: it drops its games, and joins again under a new epoch.
 *
 * Nodes also have a link to one another, which carries frames. A peer is known by the number of its
 * process, which outlasts its epochs. All of these functions are for the loop. */
#pragma once

#include "runtime/shards.h"

typedef struct th_cluster th_cluster;

/* How bytes get to other nodes. None of these may call the cluster before it returns. */
typedef struct th_transport {
    json_t *card; /* what another node needs to reach this one; borrowed */
    /* Is given every other node's card, as a list of {"process", "card"}. */
    void (*set_peers)(void *context, const json_t *peers);
    void (*send)(void *context, int64_t peer, const char *bytes, size_t length);
    void (*drop)(void *context, int64_t peer);
    void *context;
} th_transport;

/* A link keeps its frames in order. The kinds from TH_FIRST_FRAME_KIND up are the handler's. */
typedef struct th_frame {
    int kind;
    int64_t channel;
    const char *bytes; /* followed by a NUL, when it is received */
    size_t length;
} th_frame;

#define TH_FIRST_FRAME_KIND 16

typedef struct th_cluster_load {
    int64_t connections;
    int64_t first_open_call; /* no earlier call's receipt is needed */
    bool has_unstored;       /* notices, without which it must not leave */
} th_cluster_load;

typedef struct th_cluster_handler {
    bool (*frame)(void *context, int64_t peer, th_frame frame); /* false drops the link */
    void (*linked)(void *context, int64_t peer);
    void (*unlinked)(void *context, int64_t peer);
    void (*notice)(void *context, const char *body); /* another node's, from th_db_add_notice */
    /* Shards or links may have changed. It is also called at least twice a second. */
    void (*changed)(void *context);
    th_cluster_load (*load)(void *context);
    void *context;
} th_cluster_handler;

th_cluster *th_cluster_new(const th_environment *environment, th_runtime *runtime,
                           th_cluster_handler handler);

/* Drops every link, and waits for no database. */
void th_cluster_close(th_cluster *cluster);
void th_cluster_free(th_cluster *cluster);

/* Before the first pass. Without one, the node refuses to share its database. */
void th_cluster_set_transport(th_cluster *cluster, th_transport transport);

/* The first comes before the runtime's work, and the second after all sending. */
void th_cluster_pass(th_cluster *cluster);
void th_cluster_flush(th_cluster *cluster);
int64_t th_cluster_idle_us(const th_cluster *cluster);

/* Has a poll soon; with everywhere, on the other nodes too. */
void th_cluster_refresh(th_cluster *cluster, bool everywhere);

/* Hands over every shard, and then leaves. */
void th_cluster_leave(th_cluster *cluster);
bool th_cluster_has_left(const th_cluster *cluster);

/* Why it may not join beside a node that is running; or NULL. */
const th_error *th_cluster_refusal(const th_cluster *cluster);

/* Whether the other nodes go on without it, as it has a link to none of them. */
bool th_cluster_is_cut_off(const th_cluster *cluster);

/* This process if it holds the shard, a linked peer that is thought to, or else 0. */
int64_t th_cluster_holder(const th_cluster *cluster, int shard);
int64_t th_cluster_process(const th_cluster *cluster);

/* Whether every linked peer has acted on a notice. */
bool th_cluster_has_seen(const th_cluster *cluster, int64_t notice);

/* Does nothing without a link. */
void th_cluster_send(th_cluster *cluster, int64_t peer, th_frame frame);
void th_cluster_send_to_all(th_cluster *cluster, th_frame frame);

/* Whether it has had a link to every other node for a second. */
bool th_cluster_is_whole(const th_cluster *cluster);

/* For the transport. A new link takes the place of any other to that peer. */
void th_cluster_linked(th_cluster *cluster, int64_t process);
void th_cluster_receive(th_cluster *cluster, int64_t process, const char *bytes, size_t length);
void th_cluster_unlinked(th_cluster *cluster, int64_t peer);

/* The nodes as of the last poll, for admin.nodes. games has a count for each shard. */
json_t *th_cluster_describe(const th_cluster *cluster, const int64_t games[TH_SHARDS]);
void th_cluster_write_metrics(const th_cluster *cluster, GString *out);
