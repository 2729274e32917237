#include "cluster/balance.h"

static void clear_node(void *data)
{
    th_node *node = data;

    g_free(node->name);
    json_decref(node->about);
}

GArray *th_nodes_new(void)
{
    GArray *nodes = g_array_new(FALSE, FALSE, sizeof(th_node));

    g_array_set_clear_func(nodes, clear_node);
    return nodes;
}

th_node *th_nodes_find(const GArray *nodes, int64_t epoch)
{
    for (guint i = 0; i < nodes->len; i++) {
        if (th_node_at(nodes, i)->epoch == epoch)
            return th_node_at(nodes, i);
    }
    return NULL;
}

/* One that is half-way through its lease may be dead, and is given nothing more. */
static bool is_willing(const th_node *node, int64_t now_ms)
{
    return node->weight > 0 && now_ms - node->renewed_ms < node->expires_ms - now_ms;
}

static int weight_of(const th_node *node, int64_t now_ms)
{
    return is_willing(node, now_ms) && !node->is_unlinked ? node->weight : 0;
}

/* If none of them has a link, the oldest takes all. */
static void set_dues(GArray *nodes, int64_t now_ms)
{
    int total = 0;
    int weights = 0;
    int given = 0;

    for (guint i = 0; i < nodes->len; i++)
        total += weight_of(th_node_at(nodes, i), now_ms);
    for (guint i = 0; i < nodes->len; i++) {
        th_node *node = th_node_at(nodes, i);
        weights += weight_of(node, now_ms);
        if (total > 0)
            node->due = TH_SHARDS * weights / total - given;
        else
            node->due = is_willing(node, now_ms) ? TH_SHARDS - given : 0;
        given += node->due;
        node->held = 0;
    }
}

void th_balance(GArray *nodes, const th_shard shards[TH_SHARDS], int64_t now_ms,
                int64_t heirs[TH_SHARDS])
{
    g_autofree int *inherited = g_new0(int, nodes->len + 1);

    set_dues(nodes, now_ms);
    for (int shard = 0; shard < TH_SHARDS; shard++) {
        th_node *holder = th_nodes_find(nodes, shards[shard].node);
        if (holder)
            holder->held++;
    }
    for (int shard = 0; shard < TH_SHARDS; shard++) {
        guint neediest = nodes->len;
        int most = 0;
        for (guint i = 0; !shards[shard].node && i < nodes->len; i++) {
            int lack = th_node_at(nodes, i)->due - th_node_at(nodes, i)->held - inherited[i];
            neediest = lack > most ? i : neediest;
            most = MAX(most, lack);
        }
        inherited[neediest]++;
        heirs[shard] = most > 0 ? th_node_at(nodes, neediest)->epoch : 0;
    }
}
