#include "bot/tree.h"

#include "base/hash.h"

#include <math.h>

/* With their actions, these take some 100 MB. */
#define MAX_EDGES 200000

/* The weight of the unknown in UCB1, for rewards from 0 to 1. */
#define EXPLORATION 0.7
#define UNTRIED 100

static void free_node(void *node)
{
    g_ptr_array_unref(((th_tree_node *)node)->edges);
    g_free(node);
}

static void free_edge(void *data)
{
    th_edge *edge = data;

    json_decref(edge->action);
    g_free(edge->proven);
    g_free(edge);
}

th_tree th_tree_new(void)
{
    return (th_tree){g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, free_node),
                     g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, free_edge),
                     g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free)};
}

void th_tree_clear(th_tree *tree)
{
    g_hash_table_unref(tree->nodes);
    g_hash_table_unref(tree->edges);
    g_hash_table_unref(tree->moves);
}

bool th_tree_is_full(const th_tree *tree)
{
    return g_hash_table_size(tree->edges) >= MAX_EDGES;
}

th_tree_node *th_tree_find(const th_tree *tree, uint64_t key)
{
    return g_hash_table_lookup(tree->nodes, &key);
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than an action
static uint64_t hash_json(uint64_t hash, json_t *value)
{
    const char *key;
    size_t index;
    json_t *item;

    hash = th_hash_number(hash, value ? (int)json_typeof(value) : -1);
    if (json_is_string(value))
        return th_hash_text(hash, json_string_value(value));
    if (json_is_number(value))
        return th_hash_number(hash, json_is_real(value)
                                        ? g_double_hash(&(double){json_real_value(value)})
                                        : json_integer_value(value));
    json_object_foreach(value, key, item)
        hash = hash_json(th_hash_text(hash, key), item);
    json_array_foreach(value, index, item)
        hash = hash_json(hash, item);
    return th_hash_mix(hash);
}

static th_move *find_move(th_tree *tree, uint64_t key)
{
    th_move *move = g_hash_table_lookup(tree->moves, &key);

    if (!move) {
        move = g_memdup2(&(th_move){key}, sizeof *move);
        g_hash_table_insert(tree->moves, &move->key, move);
    }
    return move;
}

static void add_edge(th_tree *tree, th_tree_node *node, int seat, json_t *action, bool is_complete)
{
    uint64_t move = hash_json(2 * (uint64_t)seat + is_complete, action);
    uint64_t key = th_hash_mix(node->key ^ move);
    th_edge *edge = g_hash_table_lookup(tree->edges, &key);

    if (!edge) {
        edge = g_new(th_edge, 1);
        *edge = (th_edge){key, find_move(tree, move), json_incref(action), is_complete};
        g_hash_table_insert(tree->edges, &edge->key, edge);
    }
    g_ptr_array_add(node->edges, edge);
}

th_tree_node *th_tree_list_moves(th_tree *tree, uint64_t key, th_game *copy, int seat,
                                 const json_t *prefix)
{
    th_tree_node *node = th_tree_find(tree, key);
    json_auto_t *offers = th_copy_offers(copy, seat, prefix);
    size_t index;
    json_t *offer;

    if (!node) {
        node = g_new(th_tree_node, 1);
        *node = (th_tree_node){key, g_ptr_array_new()};
        g_hash_table_insert(tree->nodes, &node->key, node);
    }
    g_ptr_array_set_size(node->edges, 0);
    json_array_foreach(offers, index, offer)
        add_edge(tree, node, seat, json_object_get(offer, "action"),
                 th_get_boolean(offer, "complete"));
    if (node->edges->len == 0 || (!prefix && th_copy_may_finish(copy, seat)))
        add_edge(tree, node, seat, NULL, true);
    return node;
}

static double promise(const th_edge *edge, int seat)
{
    if (edge->proven)
        return edge->proven[seat];
    if (edge->visits == 0)
        return UNTRIED + (double)edge->move->won_at;
    return edge->total / edge->visits + EXPLORATION * sqrt(log(edge->offers) / edge->visits);
}

th_edge *th_tree_select(const th_tree_node *node, int seat, uint64_t chance)
{
    guint count = node->edges->len;
    th_edge *best = NULL;
    double most = -HUGE_VAL;

    for (guint i = 0; i < count; i++) {
        th_edge *edge = node->edges->pdata[(chance + i) % count];
        edge->offers++;
        double value = promise(edge, seat);
        if (!best || value > most) {
            best = edge;
            most = value;
        }
    }
    return best;
}

void th_tree_prove(th_tree *tree, th_edge *edge, int seat, const double *rewards, size_t size)
{
    edge->proven = g_memdup2(rewards, size);
    if (rewards[seat] >= 1)
        edge->move->won_at = ++tree->wins;
}

th_edge *th_tree_proven_best(const th_tree_node *node, int seat)
{
    th_edge *best = NULL;
    bool is_open = false;

    for (guint i = 0; i < node->edges->len; i++) {
        th_edge *edge = node->edges->pdata[i];
        is_open |= !edge->proven;
        /* Of two that lose, the one that took longer to prove gives the opponent more to miss. */
        if (edge->proven &&
            (!best || edge->proven[seat] > best->proven[seat] ||
             (edge->proven[seat] == best->proven[seat] && edge->visits > best->visits)))
            best = edge;
    }
    return best && (!is_open || best->proven[seat] >= 1) ? best : NULL;
}

static double mean(const th_edge *edge, int seat)
{
    if (edge->proven)
        return edge->proven[seat];
    return edge->visits ? edge->total / edge->visits : 0;
}

/* The most visited of those that are open, unless one is proven to give as much as that seems to.
 */
th_edge *th_tree_best(const th_tree_node *node, int seat)
{
    th_edge *best = th_tree_proven_best(node, seat);

    if (best)
        return best;
    for (guint i = 0; i < node->edges->len; i++) {
        th_edge *edge = node->edges->pdata[i];
        if (!edge->proven &&
            (!best || edge->visits + mean(edge, seat) > best->visits + mean(best, seat)))
            best = edge;
    }
    for (guint i = 0; best && i < node->edges->len; i++) {
        th_edge *edge = node->edges->pdata[i];
        if (edge->proven && edge->proven[seat] > mean(best, seat))
            best = edge;
    }
    return best;
}
