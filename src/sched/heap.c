#include "sched/internal.h"

#define WAYS 4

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

static void sink(th_heap *heap, uint32_t at, const th_node *node)
{
    for (uint32_t child; (child = at * WAYS + 1) < heap->count;) {
        uint32_t end = MIN(child + WAYS, heap->count);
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

static void settle(th_heap *heap, uint32_t at, const th_node *node)
{
    while (at > 0 && goes_before(node, &heap->nodes[(at - 1) / WAYS])) {
        store(heap, at, &heap->nodes[(at - 1) / WAYS]);
        at = (at - 1) / WAYS;
    }
    sink(heap, at, node);
}

void th_heap_put(th_heap *heap, th_node node)
{
    uint32_t at = heap->index[node.slot];

    settle(heap, at == NOT_QUEUED ? heap->count++ : at, &node);
}

void th_heap_remove(th_heap *heap, uint32_t slot)
{
    uint32_t at = heap->index[slot];

    if (at == NOT_QUEUED)
        return;
    th_node last = heap->nodes[--heap->count];
    heap->index[slot] = NOT_QUEUED;
    if (at < heap->count)
        settle(heap, at, &last);
}

void th_heap_replace_top(th_heap *heap, const th_node *node)
{
    sink(heap, 0, node);
}

bool th_heap_top_is_tied(const th_heap *heap)
{
    const th_node *top = heap->nodes;

    for (uint32_t i = 1; i <= WAYS && i < heap->count; i++) {
        if (top[i].due == top->due && top[i].rank == top->rank && top[i].speed == top->speed)
            return true;
    }
    return false;
}
