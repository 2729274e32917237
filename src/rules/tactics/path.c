/* Cheapest routes. Every second diagonal of a go costs double, so a node is a square and the
 * parity of the diagonals so far. Costs are small multiples of 5, so a ring of queues orders them.
 */
#include "rules/tactics/battle.h"

#define DOOR_COST 10

typedef struct {
    const combatant *mover; /* NULL for a field */
    int budget, until, margin;
} query;

void tac_grid_clear(grid *g)
{
    if (!g->nodes)
        return;
    g_free(g->nodes);
    g_array_unref(g->reached);
    for (size_t i = 0; i < G_N_ELEMENTS(g->queues); i++)
        g_array_unref(g->queues[i]);
}

static void reset(const battle *b, grid *g)
{
    bool fresh = !g->nodes;

    if (fresh || g->stamp == UINT_MAX) {
        g_free(g->nodes);
        g->nodes = g_new0(struct node, 2 * (size_t)b->map->width * (size_t)b->map->height);
        g->stamp = 0;
    }
    g->stamp++;
    g->reached = fresh ? g_array_new(FALSE, FALSE, sizeof(int)) : g_array_set_size(g->reached, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(g->queues); i++)
        g->queues[i] =
            fresh ? g_array_new(FALSE, FALSE, sizeof(int)) : g_array_set_size(g->queues[i], 0);
}

static int cost_of(const grid *g, int node)
{
    return g->nodes[node].stamp == g->stamp ? g->nodes[node].cost : UNREACHED;
}

/* Of two equal ways to a square, the one whose next diagonal is cheap. */
static int best_node(const grid *g, int square)
{
    return 2 * square + (cost_of(g, 2 * square + 1) < cost_of(g, 2 * square));
}

int tac_cost(const grid *g, int square)
{
    return cost_of(g, best_node(g, square));
}

static GArray *queue_for(const grid *g, int cost)
{
    return g->queues[(size_t)cost / 5 % G_N_ELEMENTS(g->queues)];
}

static int offer(grid *g, int node, int cost, int from)
{
    if (cost >= cost_of(g, node))
        return 0;
    g->nodes[node] = (struct node){g->stamp, cost, from};
    g_array_append_val(queue_for(g, cost), node);
    return 1;
}

static bool rounds_a_corner(const battle *b, int from, int dx, int dy)
{
    return dx && dy &&
           (tac_is_opaque(b->squares[from + dx]) ||
            tac_is_opaque(b->squares[from + dy * b->map->width]));
}

bool tac_is_passable(const battle *b, int from, int to)
{
    int width = b->map->width;

    return !tac_is_solid(b->squares[to]) &&
           !rounds_a_corner(b, from, to % width - from % width, to / width - from / width);
}

static int expand(const battle *b, grid *g, const query *q, int node)
{
    static const int around[8][2] = {{0, -1}, {1, 0}, {0, 1},  {-1, 0},
                                     {1, -1}, {1, 1}, {-1, 1}, {-1, -1}};
    int width = b->map->width;
    int from = node / 2;
    int added = 0;

    for (int i = 0; i < 8; i++) {
        int x = from % width + around[i][0];
        int y = from / width + around[i][1];
        if (x < 0 || x >= width || y < 0 || y >= b->map->height)
            continue;
        int to = y * width + x;
        bool diagonal = i >= 4;
        bool door = !q->mover && b->squares[to] == '+';
        int cost = g->nodes[node].cost + (diagonal && node % 2 ? 10 : 5) +
                   (b->squares[to] == '~' ? 5 : 0) + (door ? DOOR_COST : 0);
        if (cost <= q->budget && (door || !tac_is_solid(b->squares[to])) &&
            !rounds_a_corner(b, from, around[i][0], around[i][1]))
            added += offer(g, 2 * to + (node % 2 != diagonal), cost, node);
    }
    return added;
}

static void run(const battle *b, grid *g, query q, int waiting)
{
    for (int cost = 0; waiting > 0 && cost <= q.budget; cost += 5) {
        GArray *queue = queue_for(g, cost);
        for (guint i = 0; i < queue->len; i++, waiting--) {
            int node = g_array_index(queue, int, i);
            int square = node / 2;
            if (g->nodes[node].cost != cost)
                continue;
            if (node == best_node(g, square))
                g_array_append_val(g->reached, square);
            if (square == q.until)
                q.budget = MIN(q.budget, cost + q.margin);
            waiting += expand(b, g, &q, node);
        }
        g_array_set_size(queue, 0);
    }
}

void tac_search(battle *b, const combatant *c, int from, int parity, int budget)
{
    grid *g = &b->moves;

    reset(b, g);
    /* An enemy's square is shut by a cost that no offer can beat, and opened again as unreached. */
    each_combatant(enemy, b) {
        if (tac_is_foe(c, enemy))
            g->nodes[2 * enemy->square] = g->nodes[2 * enemy->square + 1] =
                (struct node){g->stamp, -1};
    }
    run(b, g, (query){c, budget, NOWHERE}, offer(g, 2 * from + parity, 0, NOWHERE));
    each_combatant(enemy, b) {
        if (tac_is_foe(c, enemy))
            g->nodes[2 * enemy->square].stamp = g->nodes[2 * enemy->square + 1].stamp = 0;
    }
}

void tac_search_field(battle *b, const int *goals, int count, int until, int margin)
{
    int waiting = 0;

    reset(b, &b->field);
    for (int i = 0; i < count; i++)
        waiting += offer(&b->field, 2 * goals[i], 0, NOWHERE);
    run(b, &b->field, (query){NULL, UNREACHED - 5, until, margin}, waiting);
}

int tac_route(const grid *g, int square, int *route, int *parity)
{
    int end = best_node(g, square);
    int length = 0;

    for (int node = end; g->nodes[node].from != NOWHERE; node = g->nodes[node].from)
        length++;
    for (int node = end, i = length; i > 0; node = g->nodes[node].from)
        route[--i] = node / 2;
    *parity = end % 2;
    return length;
}
