/* The links between nodes. Bytes arrive in order, at any pace, or not at all. */
#include "cluster.h"

static int index_of(const world *w, int64_t process)
{
    for (int i = 0; i < NODES; i++) {
        if (w->nodes[i].server && w->nodes[i].process == process)
            return i;
    }
    return -1;
}

static wire *wire_to(node *from, int64_t process)
{
    world *w = from->world;
    int to = index_of(w, process);

    return to < 0 ? NULL : &w->wires[from - w->nodes][to];
}

static void set_peers(void *context, const json_t *peers)
{
    node *n = context;

    json_decref(n->peers);
    n->peers = json_deep_copy(peers);
}

static void send_bytes(void *n, int64_t peer, const char *bytes, size_t length)
{
    wire *out = wire_to(n, peer);

    if (out && out->is_open)
        g_string_append_len(out->flying, bytes, (gssize)length);
}

static void drop(void *n, int64_t peer)
{
    wire *out = wire_to(n, peer);

    if (out)
        out->is_open = false;
}

th_transport wires_transport(node *n)
{
    return (th_transport){NULL, set_peers, send_bytes, drop, n};
}

static bool is_awake(const node *n)
{
    return n->server && !n->is_frozen;
}

static bool knows(const node *n, const node *other)
{
    for (size_t i = 0; i < json_array_size(n->peers); i++) {
        if (th_get_integer(json_array_get(n->peers, i), "process") == other->process)
            return true;
    }
    return false;
}

static void carry(world *w, int from, int to)
{
    wire *there = &w->wires[from][to];
    wire *back = &w->wires[to][from];
    th_cluster *receiver = th_server_cluster(w->nodes[to].server);
    size_t length = there->flying->len;

    if (world_below(w, 4) == 0)
        length = (size_t)world_below(w, (int)length + 1);
    if (back->is_open && length > 0)
        th_cluster_receive(receiver, w->nodes[from].process, there->flying->str, length);
    g_string_erase(there->flying, 0, (gssize)length);
    if (!there->is_open && back->is_open && there->flying->len == 0) {
        back->is_open = false;
        th_cluster_unlinked(receiver, w->nodes[from].process);
    }
}

static void connect_nodes(world *w, int a, int b)
{
    const int ends[] = {a, b, a};

    for (int i = 0; i < 2; i++) {
        w->wires[ends[i]][ends[i + 1]].is_open = true;
        g_string_truncate(w->wires[ends[i]][ends[i + 1]].flying, 0);
        th_cluster_linked(th_server_cluster(w->nodes[ends[i]].server),
                          w->nodes[ends[i + 1]].process);
    }
}

void wires_carry(world *w)
{
    for (int from = 0; from < NODES; from++) {
        for (int to = 0; to < NODES; to++) {
            const node *a = &w->nodes[from];
            const node *b = &w->nodes[to];
            if (from == to || w->wires[from][to].is_cut || !is_awake(b))
                continue;
            carry(w, from, to);
            if (is_awake(a) && !w->wires[from][to].is_open && !w->wires[to][from].is_open &&
                !w->wires[to][from].is_cut && knows(a, b) && knows(b, a))
                connect_nodes(w, from, to);
        }
    }
}

void wires_reset(world *w, int index)
{
    for (int other = 0; other < NODES; other++) {
        wire *out = &w->wires[index][other];
        if (out->is_open && w->nodes[index].server)
            th_cluster_unlinked(th_server_cluster(w->nodes[index].server), w->nodes[other].process);
        out->is_open = false;
        g_string_truncate(out->flying, 0);
    }
}
