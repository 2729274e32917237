/* The nodes of a tree search, which it finds by their keys, and how it weighs their edges. */
#pragma once

#include "bot/explorer.h"
#include "bot/policy.h"

typedef struct th_edge {
    const th_action *action;
    uint64_t next;  /* the key of the position that it always leads to; or 0 */
    double *proven; /* by seat: the rewards that it leads to with best play; or NULL */
    th_move_id id;
    float lean;
    int visits, offers;              /* the times that it was taken, and could have been */
    float total;                     /* of the rewards of the seat that took it */
    float later_visits, later_total; /* the same where the seat took it here or later (RAVE) */
    bool is_offered;                 /* at the last visit */
} th_edge;

typedef struct th_tree_node {
    uint64_t key;
    GArray *edges;
    int seat;
    bool is_position; /* it is one position, so it has the same offers at each visit */
    bool is_kept;
} th_tree_node;

typedef struct th_tree {
    GHashTable *nodes;
    int edges;
    GBytes *memory; /* of an earlier search; or NULL */
} th_tree;

th_tree th_tree_new(GBytes *memory);
void th_tree_clear(th_tree *tree);

/* Whether it has all the memory that a search may take. */
bool th_tree_is_full(const th_tree *tree);

/* NULL if it has never been visited. */
th_tree_node *th_tree_find(const th_tree *tree, uint64_t key);
th_tree_node *th_tree_add(th_tree *tree, uint64_t key, int seat, bool is_position);

/* Gives the node the th_options that it has at this visit. */
void th_tree_offer(th_tree *tree, th_tree_node *node, const GArray *options,
                   const th_policy *policy);

static inline th_edge *th_tree_edge(const th_tree_node *node, guint index)
{
    return &g_array_index(node->edges, th_edge, index);
}

/* The index of the edge to try next. */
guint th_tree_select(const th_tree_node *node, const th_policy *policy, uint64_t chance);

/* The edge to play; and the same, but NULL unless that is proven. */
th_edge *th_tree_best(const th_tree_node *node);
th_edge *th_tree_proven_best(const th_tree_node *node);

/* The counts of the positions that follow from one, up to 64 KiB, for the next search's tree. */
GBytes *th_tree_keep(th_tree *tree, uint64_t key);
