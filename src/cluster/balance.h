/* How the shards are divided. Every node works this out for itself from what the database says. */
#pragma once

#include "store/nodes.h"

#include <turnhost/settings.h>

typedef struct th_node {
    int64_t epoch, process;
    char *name; /* "" outside a cluster */
    int64_t renewed_ms, expires_ms;
    json_t *about;
    int weight;
    bool is_unlinked; /* it has a link to none of the others */

    /* From th_balance. */
    int held, due;
} th_node;

/* Nodes are th_node, the oldest first. Sets how many shards each holds and is due, and gives each
 * free shard's heir as an epoch, or 0. */
void th_balance(GArray *nodes, const th_shard shards[TH_SHARDS], int64_t now_ms,
                int64_t heirs[TH_SHARDS]);

GArray *th_nodes_new(void);

/* NULL if it is not among them. */
th_node *th_nodes_find(const GArray *nodes, int64_t epoch);

static inline th_node *th_node_at(const GArray *nodes, guint index)
{
    return &g_array_index(nodes, th_node, index);
}
