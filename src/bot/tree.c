#include "bot/tree.h"

#include "base/hash.h"

#include <math.h>
#include <stdlib.h>

/* These take some 60 MB. */
#define MAX_EDGES 600000

#define MAX_KEPT_EDGES 4096

/* The weight of the unknown in UCB1, for rewards from 0 to 1. Where each visit may be another
 * position, results are less to be trusted. */
#define EXPLORATION 0.35f
#define HIDDEN_EXPLORATION 0.7f

/* An edge's own results count as much as its later ones after about 1 / RAVE_BIAS visits. */
#define RAVE_BIAS 0.03f
#define URGENCY 0.5f

/* Of a node's visits. Otherwise a proven draw would take them all, and a win beside it stay unseen.
 */
#define LEAST_OPEN_SHARE 0.25f

typedef struct {
    uint64_t key;
    int visits;
    float total;
} kept_edge;

static void free_node(void *data)
{
    th_tree_node *node = data;

    for (guint i = 0; i < node->edges->len; i++)
        g_free(th_tree_edge(node, i)->proven);
    g_array_unref(node->edges);
    g_free(node);
}

th_tree th_tree_new(GBytes *memory)
{
    return (th_tree){g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, free_node),
                     .memory = memory && g_bytes_get_size(memory) ? g_bytes_ref(memory) : NULL};
}

void th_tree_clear(th_tree *tree)
{
    g_hash_table_unref(tree->nodes);
    g_bytes_unref(tree->memory);
}

bool th_tree_is_full(const th_tree *tree)
{
    return tree->edges >= MAX_EDGES;
}

th_tree_node *th_tree_find(const th_tree *tree, uint64_t key)
{
    return g_hash_table_lookup(tree->nodes, &key);
}

th_tree_node *th_tree_add(th_tree *tree, uint64_t key, int seat, bool is_position)
{
    th_tree_node *node = g_new(th_tree_node, 1);

    *node = (th_tree_node){key, g_array_new(FALSE, FALSE, sizeof(th_edge)), seat, is_position};
    g_hash_table_insert(tree->nodes, &node->key, node);
    tree->edges += 2;
    return node;
}

static int by_key(const void *first, const void *second)
{
    const kept_edge *a = first;
    const kept_edge *b = second;

    return (a->key > b->key) - (a->key < b->key);
}

static uint64_t key_of(const th_tree_node *node, const th_edge *edge)
{
    return th_hash_mix(node->key + edge->action->key);
}

static void recall(const th_tree *tree, const th_tree_node *node)
{
    gsize size;
    const void *all = g_bytes_get_data(tree->memory, &size);
    int visits = 0;

    for (guint i = 0; i < node->edges->len; i++) {
        th_edge *edge = th_tree_edge(node, i);
        const kept_edge *kept = bsearch(&(kept_edge){key_of(node, edge)}, all, size / sizeof *kept,
                                        sizeof *kept, by_key);
        edge->visits = kept ? kept->visits : 0;
        edge->total = kept ? kept->total : 0;
        visits += edge->visits;
    }
    for (guint i = 0; i < node->edges->len; i++)
        th_tree_edge(node, i)->offers = visits;
}

/* Offers mostly come in the same order each time, so this looks on from the last that it found. */
static th_edge *find_edge(const th_tree_node *node, guint count, const th_action *action,
                          guint *index)
{
    for (guint looked = 0; looked < count; looked++, *index = (*index + 1) % count) {
        if (th_tree_edge(node, *index)->action == action)
            return th_tree_edge(node, *index);
    }
    return NULL;
}

void th_tree_offer(th_tree *tree, th_tree_node *node, const GArray *options,
                   const th_policy *policy)
{
    guint known = node->edges->len;
    guint index = 0;
    float leans = 0;

    for (guint i = 0; i < known; i++)
        th_tree_edge(node, i)->is_offered = false;
    for (guint i = 0; i < options->len; i++)
        leans += g_array_index(options, th_option, i).lean;
    for (guint i = 0; i < options->len; i++) {
        const th_option *option = &g_array_index(options, th_option, i);
        th_edge *edge = find_edge(node, known, option->action, &index);
        if (!edge) {
            g_array_append_vals(node->edges, &(th_edge){option->action}, 1);
            edge = th_tree_edge(node, node->edges->len - 1);
            tree->edges++;
        }
        edge->id = th_policy_identify(policy, node->seat, option->action->key);
        edge->lean = option->lean - leans / (float)options->len;
        edge->is_offered = true;
    }
    if (tree->memory && node->is_position)
        recall(tree, node);
}

/* An edge that has not been tried is taken to be as good as the others have been. */
static float promise(const th_tree_node *node, const th_edge *edge, const th_policy *policy,
                     float usual)
{
    if (edge->proven)
        return edge->proven[node->seat] > 0 ? (float)edge->proven[node->seat] : -HUGE_VALF;

    float visits = (float)edge->visits;
    float mean = edge->visits ? edge->total / visits : usual;
    float exploration = node->is_position ? EXPLORATION : HIDDEN_EXPLORATION;
    if (edge->later_visits > 0)
        mean += (edge->later_total - edge->later_visits * mean) /
                (edge->later_visits + visits + RAVE_BIAS * edge->later_visits * visits);
    return mean + exploration * sqrtf(logf((float)edge->offers) / (visits + 1)) +
           URGENCY * (th_policy_urgency(policy, edge->id) + edge->lean) / (visits + 1);
}

guint th_tree_select(const th_tree_node *node, const th_policy *policy, uint64_t chance)
{
    guint count = node->edges->len;
    guint best = count;
    float most = 0;
    float total = 1;
    float visits = 2;
    int open_visits = 0;

    for (guint i = 0; i < count; i++) {
        total += th_tree_edge(node, i)->total;
        visits += (float)th_tree_edge(node, i)->visits;
        open_visits += th_tree_edge(node, i)->proven ? 0 : th_tree_edge(node, i)->visits;
    }
    bool needs_proof = (float)open_visits < LEAST_OPEN_SHARE * visits && !th_tree_proven_best(node);
    for (guint i = 0, index = chance % MAX(count, 1); i < count;
         i++, index = index + 1 < count ? index + 1 : 0) {
        th_edge *edge = th_tree_edge(node, index);
        if (!edge->is_offered || (edge->proven && needs_proof))
            continue;
        edge->offers++;
        float value = promise(node, edge, policy, total / visits);
        if (best == count || value > most) {
            best = index;
            most = value;
        }
    }
    return best;
}

th_edge *th_tree_proven_best(const th_tree_node *node)
{
    int seat = node->seat;
    th_edge *best = NULL;
    bool is_open = false;

    for (guint i = 0; i < node->edges->len; i++) {
        th_edge *edge = th_tree_edge(node, i);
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
    return edge->visits ? edge->total / (float)edge->visits : 0;
}

/* The most visited of those that are open, unless one is proven to give more than that seems to. */
th_edge *th_tree_best(const th_tree_node *node)
{
    int seat = node->seat;
    th_edge *best = th_tree_proven_best(node);

    if (best)
        return best;
    for (guint i = 0; i < node->edges->len; i++) {
        th_edge *edge = th_tree_edge(node, i);
        if (!edge->proven &&
            (!best || edge->visits + mean(edge, seat) > best->visits + mean(best, seat)))
            best = edge;
    }
    for (guint i = 0; best && i < node->edges->len; i++) {
        th_edge *edge = th_tree_edge(node, i);
        if (edge->proven && edge->proven[seat] > mean(best, seat))
            best = edge;
    }
    return best;
}

/* Breadth first. A proof is soon found again, so only its value is kept. */
GBytes *th_tree_keep(th_tree *tree, uint64_t key)
{
    GArray *kept = g_array_new(FALSE, FALSE, sizeof(kept_edge));
    g_autoptr(GArray) keys = g_array_append_val(g_array_new(FALSE, FALSE, sizeof key), key);

    for (guint next = 0; next < keys->len; next++) {
        th_tree_node *node = th_tree_find(tree, g_array_index(keys, uint64_t, next));
        if (!node || node->is_kept || kept->len + node->edges->len > MAX_KEPT_EDGES)
            continue;
        node->is_kept = true;
        for (guint i = 0; i < node->edges->len; i++) {
            const th_edge *edge = th_tree_edge(node, i);
            kept_edge one = {key_of(node, edge), edge->visits,
                             (float)(mean(edge, node->seat) * edge->visits)};
            if (edge->visits > 0)
                g_array_append_val(kept, one);
            if (edge->visits > 2 && edge->next)
                g_array_append_val(keys, edge->next);
        }
    }
    g_array_sort(kept, by_key);

    GBytes *bytes = g_bytes_new(kept->data, kept->len * sizeof(kept_edge));
    g_array_unref(kept);
    return bytes;
}
