#include "sched/internal.h"

#define WAYS 4

/* Until it has held more than this it is a heap of one way, which is a sorted list: a node then
 * sinks with one unforeseeable branch. A sorted list is in order as a heap of four ways too. */
#define MOST_IN_A_LIST 16

static inline uint32_t ways_of(const th_heap *heap)
{
    return heap->wide ? WAYS : 1;
}

static inline bool goes_before(const th_node *a, const th_node *b)
{
    if (a->due != b->due)
        return (int64_t)(a->due - b->due) < 0;
    if (a->rank != b->rank)
        return a->rank > b->rank;
    if (a->speed != b->speed)
        return a->speed > b->speed;
    return a->tie < b->tie;
}

static inline void store(th_heap *heap, uint32_t at, const th_node *node)
{
    heap->index[node->slot] = at;
    heap->nodes[at] = *node;
}

static inline void sink(th_heap *heap, uint32_t ways, uint32_t at, const th_node *node)
{
    for (uint32_t child; (child = at * ways + 1) < heap->count;) {
        uint32_t end = MIN(child + ways, heap->count);
        uint32_t best = child;
        while (++child < end) {
            if (goes_before(&heap->nodes[child], &heap->nodes[best]))
                best = child;
        }
        if (!goes_before(&heap->nodes[best], node))
            break;
        store(heap, at, &heap->nodes[best]);
        at = best;
    }
    store(heap, at, node);
}

static void sift(th_heap *heap, uint32_t at, const th_node *node)
{
    uint32_t ways = ways_of(heap);

    while (at > 0 && goes_before(node, &heap->nodes[(at - 1) / ways])) {
        store(heap, at, &heap->nodes[(at - 1) / ways]);
        at = (at - 1) / ways;
    }
    sink(heap, ways, at, node);
}

void th_heap_put(th_heap *heap, th_node node)
{
    uint32_t at = heap->index[node.slot];

    heap->wide |= heap->count > MOST_IN_A_LIST;
    sift(heap, at == NOT_QUEUED ? heap->count++ : at, &node);
}

void th_heap_remove(th_heap *heap, uint32_t slot)
{
    uint32_t at = heap->index[slot];

    if (at == NOT_QUEUED)
        return;
    th_node last = heap->nodes[--heap->count];
    heap->index[slot] = NOT_QUEUED;
    if (at < heap->count)
        sift(heap, at, &last);
}

void th_heap_replace_top(th_heap *heap, const th_node *node)
{
    /* Each gets a loop compiled for its constant. */
    if (heap->wide)
        sink(heap, WAYS, 0, node);
    else
        sink(heap, 1, 0, node);
}

bool th_heap_top_is_tied(const th_heap *heap)
{
    const th_node *top = heap->nodes;

    for (uint32_t i = 1; i <= ways_of(heap) && i < heap->count; i++) {
        if (top[i].due == top->due && top[i].rank == top->rank && top[i].speed == top->speed)
            return true;
    }
    return false;
}
