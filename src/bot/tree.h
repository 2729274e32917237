/* A search's nodes and edges, which it finds by their keys. */
#pragma once

#include "game/copy.h"

/* One action of one seat, wherever in the tree. */
typedef struct th_move {
    uint64_t key;
    int64_t won_at; /* when it was last proven to win somewhere, as a count of such proofs; or 0 */
} th_move;

typedef struct th_edge {
    uint64_t key; /* of its node and its action */
    th_move *move;
    json_t *action; /* NULL to finish */
    bool is_complete;
    int visits, offers; /* the times that it was taken, and could have been */
    double total;       /* of the rewards of the seat that took it */
    double *proven;     /* by seat: the rewards that it leads to with best play; or NULL */
} th_edge;

typedef struct th_tree_node {
    uint64_t key;
    GPtrArray *edges; /* that were on offer at the last visit */
} th_tree_node;

typedef struct th_tree {
    GHashTable *nodes, *edges, *moves;
    int64_t wins; /* that have been proven */
} th_tree;

th_tree th_tree_new(void);
void th_tree_clear(th_tree *tree);

/* Whether it has all the memory that a search may take. */
bool th_tree_is_full(const th_tree *tree);

/* NULL if it has never been visited. */
th_tree_node *th_tree_find(const th_tree *tree, uint64_t key);

/* Gives the node, which is made if need be, the moves that the seat has in the copy. */
th_tree_node *th_tree_list_moves(th_tree *tree, uint64_t key, th_game *copy, int seat,
                                 const json_t *prefix);

/* The edge to try next. Of those that have never been, it is the last to have won elsewhere, since
 * a threat that one reply leaves standing is left by most; or else chance decides. */
th_edge *th_tree_select(const th_tree_node *node, int seat, uint64_t chance);

void th_tree_prove(th_tree *tree, th_edge *edge, int seat, const double *rewards, size_t size);

/* The edge to play; and the same, but NULL unless that is proven. */
th_edge *th_tree_best(const th_tree_node *node, int seat);
th_edge *th_tree_proven_best(const th_tree_node *node, int seat);
