/* Each vertex has a price, and no edge may cost less than the prices of its ends. An edge that
 * costs exactly that is tight, and a perfect matching of tight edges is the cheapest.
 *
 * From each single vertex in turn, a tree of tight edges grows, whose levels are even and odd by
 * turns. When it cannot grow, its even vertices get dearer and its odd ones cheaper, until another
 * edge is tight. An edge between two even nodes closes an odd cycle, which is then treated as one
 * node: a blossom. An edge to another single vertex ends the search, with one more pair.
 *
 * Costs are doubled, so that all prices are whole numbers. */
#include "lobby/matching.h"

#include <glib.h>
#include <string.h>

#define NONE (-1)

typedef struct {
    int from, to; /* vertices */
} edge;

/* A member of a blossom, and the edge to the next. Every second edge is matched, from the second
 * on. */
typedef struct {
    int node;
    edge onward;
} petal;

typedef enum { ODD = -1, OUTSIDE, EVEN } level;

/* A vertex, or from the number of vertices on a blossom. */
typedef struct {
    int parent; /* the blossom that it is in, or NONE */
    int base;   /* its one vertex that is not matched within it */
    level level;
    edge link;     /* from the node above it in the tree */
    edge closest;  /* if it is even: to another even node */
    int64_t price; /* a blossom's own part of its vertices' prices */
    GArray *cycle; /* petal, the base's first; NULL for a vertex, and while it is not in use */
    int *nearest;  /* for each vertex outside a blossom, the one within that has the least slack */
} node;

typedef struct {
    int count;
    const int64_t *costs;
    int *mates;
    node *nodes;

    /* By vertex. */
    int64_t *prices;
    int *tops;    /* its outermost node */
    int *suitors; /* unless it is even: the even vertex with the least slack, or NONE */
} graph;

static const edge no_edge = {NONE, NONE};

static edge reversed(edge e)
{
    return (edge){e.to, e.from};
}

static int64_t slack(const graph *g, edge e)
{
    int64_t cost = e.from == NONE ? TH_NO_EDGE : g->costs[(size_t)e.from * g->count + e.to];

    return cost == TH_NO_EDGE ? INT64_MAX : 2 * cost - g->prices[e.from] - g->prices[e.to];
}

static edge edge_to(const graph *g, int from, int vertex)
{
    return (edge){from < g->count ? from : g->nodes[from].nearest[vertex], vertex};
}

static node *top_of(const graph *g, int vertex)
{
    return &g->nodes[g->tops[vertex]];
}

static void make_even(graph *g, int even, edge link)
{
    node *own = &g->nodes[even];

    own->level = EVEN;
    own->link = link;
    own->closest = no_edge;
    for (int v = 0; v < g->count; v++) {
        if (g->tops[v] == even)
            continue;
        edge e = edge_to(g, even, v);
        if (top_of(g, v)->level == EVEN && slack(g, e) < slack(g, own->closest))
            own->closest = e;
        else if (top_of(g, v)->level != EVEN && slack(g, e) < slack(g, (edge){g->suitors[v], v}))
            g->suitors[v] = e.from;
    }
}

static void make_odd(graph *g, int odd, edge link)
{
    g->nodes[odd].level = ODD;
    g->nodes[odd].link = link;
}

static petal *petal_at(const node *blossom, int index)
{
    return &g_array_index(blossom->cycle, petal, index % (int)blossom->cycle->len);
}

/* The place in a blossom's cycle of the member that has a vertex. */
static int find_petal(const graph *g, int blossom, int vertex)
{
    int index = 0;

    while (g->nodes[vertex].parent != blossom)
        vertex = g->nodes[vertex].parent;
    while (petal_at(&g->nodes[blossom], index)->node != vertex)
        index++;
    return index;
}

static void pair(graph *g, edge e)
{
    g->mates[e.from] = e.to;
    g->mates[e.to] = e.from;
}

/* Matches all of a node's vertices but one among themselves. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than half the vertices
static void set_base(graph *g, int number, int vertex)
{
    node *own = &g->nodes[number];

    if (number < g->count)
        return;
    guint first = (guint)find_petal(g, number, vertex);
    g_autofree petal *before = g_memdup2(own->cycle->data, (first + 1) * sizeof *before);
    g_array_append_vals(g_array_remove_range(own->cycle, 0, first), before, first);
    own->base = vertex;
    set_base(g, petal_at(own, 0)->node, vertex);
    for (int i = 1; i < (int)own->cycle->len; i += 2) {
        const petal *one = petal_at(own, i);
        set_base(g, one[0].node, one->onward.from);
        set_base(g, one[1].node, one->onward.to);
        pair(g, one->onward);
    }
}

/* Along the path from a single vertex up to the root, the other edges become the matched ones. */
static void augment(graph *g, edge e)
{
    while (e.from != NONE) {
        edge link = top_of(g, e.from)->link;
        set_base(g, g->tops[e.to], e.to);
        set_base(g, g->tops[e.from], e.from);
        pair(g, e);
        e = link.from == NONE ? no_edge : top_of(g, link.from)->link;
    }
}

/* The nodes from a vertex's up to the root. */
static GArray *path_to_root(const graph *g, int vertex)
{
    GArray *path = g_array_new(FALSE, FALSE, sizeof(int));

    for (; vertex != NONE; vertex = top_of(g, vertex)->link.from)
        g_array_append_val(path, g->tops[vertex]);
    return path;
}

/* From the lowest node that is above both ends of an edge, down, across, and up again. */
static GArray *find_cycle(const graph *g, edge e)
{
    g_autoptr(GArray) down = path_to_root(g, e.from);
    g_autoptr(GArray) up = path_to_root(g, e.to);
    const int *left = (const int *)(const void *)down->data;
    const int *right = (const int *)(const void *)up->data;
    GArray *cycle = g_array_new(FALSE, FALSE, sizeof(petal));
    guint i = down->len - 1;
    guint j = up->len - 1;

    for (; i > 0 && j > 0 && left[i - 1] == right[j - 1]; j--)
        i--;
    for (; i > 0; i--)
        g_array_append_vals(cycle, &(petal){left[i], g->nodes[left[i - 1]].link}, 1);
    g_array_append_vals(cycle, &(petal){left[0], e}, 1);
    for (guint k = 0; k < j; k++)
        g_array_append_vals(cycle, &(petal){right[k], reversed(g->nodes[right[k]].link)}, 1);
    return cycle;
}

static void shrink(graph *g, edge e)
{
    GArray *cycle = find_cycle(g, e);
    const node *first = &g->nodes[g_array_index(cycle, petal, 0).node];
    int number = g->count;

    while (g->nodes[number].cycle)
        number++;
    node *blossom = &g->nodes[number];
    *blossom = (node){NONE, first->base, .cycle = cycle, .nearest = g_new0(int, g->count)};
    for (int i = 0; i < (int)cycle->len; i++) {
        int member = petal_at(blossom, i)->node;
        g->nodes[member].parent = number;
        for (int v = 0; v < g->count; v++) {
            edge own = edge_to(g, member, v);
            if (i == 0 || slack(g, own) < slack(g, edge_to(g, number, v)))
                blossom->nearest[v] = own.from;
            g->tops[v] = g->tops[v] == member ? number : g->tops[v];
        }
    }
    make_even(g, number, first->link);
}

static void clear_node(node *n)
{
    g_clear_pointer(&n->cycle, g_array_unref);
    g_clear_pointer(&n->nearest, g_free);
}

static void release_members(graph *g, int number)
{
    for (int v = 0; v < g->count; v++) {
        if (g->tops[v] != number)
            continue;
        for (g->tops[v] = v; g->nodes[g->tops[v]].parent != number;)
            g->tops[v] = g->nodes[g->tops[v]].parent;
    }
    for (int i = 0; i < (int)g->nodes[number].cycle->len; i++) {
        node *member = &g->nodes[petal_at(&g->nodes[number], i)->node];
        member->parent = NONE;
        member->level = OUTSIDE;
    }
}

/* For an odd blossom. Of the two ways round from its link to its base, the one with an even number
 * of edges stays in the tree. */
static void expand(graph *g, int number)
{
    node *blossom = &g->nodes[number];
    int length = (int)blossom->cycle->len;
    int i = find_petal(g, number, blossom->link.to);
    int step = i % 2 ? 1 : -1;

    release_members(g, number);
    make_odd(g, petal_at(blossom, i)->node, blossom->link);
    for (bool is_even = true; i % length != 0; i += step, is_even = !is_even) {
        edge link =
            step > 0 ? petal_at(blossom, i)->onward : reversed(petal_at(blossom, i - 1)->onward);
        (is_even ? make_even : make_odd)(g, petal_at(blossom, i + step)->node, link);
    }
    clear_node(blossom);
}

/* What a change of prices brings about first. */
typedef struct {
    int64_t change;
    enum { AUGMENT, GROW, SHRINK, EXPAND, STUCK } kind;
    edge edge;
} event;

static void consider(event *best, event other)
{
    if (other.change < best->change ||
        (other.change == best->change && other.change != INT64_MAX && other.kind < best->kind))
        *best = other;
}

static event next_event(const graph *g)
{
    event best = {INT64_MAX, STUCK};

    for (int v = 0; v < g->count; v++) {
        const node *top = top_of(g, v);
        edge e = {g->suitors[v], v};
        if (top->level == OUTSIDE)
            consider(&best, (event){slack(g, e), g->mates[top->base] == NONE ? AUGMENT : GROW, e});
        else if (top->base == v && top->level == EVEN && top->closest.from != NONE)
            consider(&best, (event){slack(g, top->closest) / 2, SHRINK, top->closest});
        else if (top->base == v && top->level == ODD && top->cycle)
            consider(&best, (event){top->price, EXPAND, e});
    }
    return best;
}

static void change_prices(graph *g, int64_t change)
{
    for (int v = 0; change && v < g->count; v++) {
        node *top = top_of(g, v);
        g->prices[v] += top->level * change;
        top->price += top->base == v ? top->level * change : 0;
    }
}

static void grow(graph *g, edge e)
{
    int base = top_of(g, e.to)->base;

    make_odd(g, g->tops[e.to], e);
    make_even(g, g->tops[g->mates[base]], (edge){base, g->mates[base]});
}

static bool find_mate(graph *g, int root)
{
    for (int v = 0; v < g->count; v++) {
        top_of(g, v)->level = OUTSIDE;
        g->suitors[v] = NONE;
    }
    make_even(g, g->tops[root], no_edge);
    while (g->mates[root] == NONE) {
        event next = next_event(g);
        if (next.kind == STUCK)
            return false;
        change_prices(g, next.change);
        if (next.kind == EXPAND)
            expand(g, g->tops[next.edge.to]);
        else
            (next.kind == AUGMENT ? augment : next.kind == GROW ? grow : shrink)(g, next.edge);
    }
    return true;
}

bool th_match_cheapest(int count, const int64_t *costs, int *mates)
{
    g_autofree node *nodes = g_new0(node, 2 * (size_t)count);
    g_autofree int64_t *prices = g_new0(int64_t, count);
    g_autofree int *tops = g_new0(int, count);
    g_autofree int *suitors = g_new0(int, count);
    graph g = {count, costs, mates, nodes, prices, tops, suitors};
    bool is_perfect = true;

    for (int v = 0; v < count; v++) {
        nodes[v] = (node){NONE, v};
        tops[v] = v;
        mates[v] = NONE;
    }
    for (int v = 0; v < count; v++) {
        for (int other = v + 1; other < count && mates[v] == NONE; other++) {
            if (mates[other] == NONE && slack(&g, (edge){v, other}) == 0)
                pair(&g, (edge){v, other});
        }
    }
    for (int v = 0; v < count && is_perfect; v++)
        is_perfect = mates[v] != NONE || find_mate(&g, v);
    for (int number = count; number < 2 * count; number++)
        clear_node(&nodes[number]);
    return is_perfect;
}
