/* The inside of a cluster, for the files of this folder. Times are on the monotonic clock. */
#pragma once

#include "cluster/cluster.h"
#include "cluster/poll.h"

typedef struct th_peer {
    int64_t process;
    char *name;
    bool is_compared, config_differs;
    bool is_missed;     /* the log has said that there is no link */
    int64_t renewed_ms; /* when it was last seen to renew its lease */

    bool is_linked;
    int64_t linked_ms;
    int64_t heard_ms; /* or when it was first seen */
    int64_t last_notice;
    GString *input, *output;
} th_peer;

struct th_cluster {
    th_environment environment;
    th_runtime *runtime;
    th_cluster_handler handler;
    th_transport transport;
    th_pool *pool; /* NULL once it is closed */
    char *name;
    int64_t process, lease_ms;

    int64_t epoch; /* 0 while it is not a member */
    int64_t expires_ms;
    th_shard_state states[TH_SHARDS];
    int draining;
    bool is_leaving, has_left, is_unlinked, has_had_link;
    bool is_idle; /* no node takes shards */
    th_error refusal;

    bool has_poll;   /* under way */
    bool is_joining; /* by that poll */
    th_poll *last;   /* that succeeded */
    int failures;    /* since then */
    int64_t began_ms, next_poll_ms, next_tick_ms, next_prune_ms, interrupted_ms, flush_us;
    int64_t dropped_receipts; /* those before this call */

    GPtrArray *peers;
    int64_t holders[TH_SHARDS]; /* processes */

    int64_t lost_leases, evictions;
    th_histogram trips;
};

static inline int64_t th_cluster_now_ms(const th_cluster *cluster)
{
    return th_runtime_monotonic_us(cluster->runtime) / 1000;
}

/* links.c: NULL if it is not a peer. */
th_peer *th_links_find(const th_cluster *cluster, int64_t process);

/* Makes the peers those of the last poll. */
void th_links_update(th_cluster *cluster);

/* Tells every peer that this node is there, and drops the links that have been silent. */
void th_links_tick(th_cluster *cluster);
void th_links_ping(th_cluster *cluster);
void th_links_ask_to_refresh(th_cluster *cluster);
void th_links_flush(th_cluster *cluster);
void th_links_close(th_cluster *cluster);

/* report.c: what this node publishes, for g_free. */
char *th_cluster_about(const th_cluster *cluster, th_cluster_load load);

/* Logs how a peer's version and config differ from this node's, when that changes. */
void th_cluster_compare(const th_cluster *cluster, th_peer *peer, const th_node *node);
