/* For a search, which goes back to a position many times, and must know one when it sees it. */
#include "base/hash.h"
#include "sched/internal.h"

#include <string.h>

void th_sched_assign(th_sched *sched, const th_sched *from)
{
    memcpy(sched->members, from->members, from->count * sizeof *from->members);
    memcpy(sched->heap.nodes, from->heap.nodes, from->heap.count * sizeof *from->heap.nodes);
    memcpy(sched->heap.index, from->heap.index, from->count * sizeof *from->heap.index);
    sched->heap.count = from->heap.count;
    sched->heap.wide = from->heap.wide;
    sched->pace = from->pace;
    sched->pace_setters = from->pace_setters;
    sched->present = sched->future = from->present;
    sched->queued = 0;
    for (uint32_t slot = 0; from->queued > 0 && slot < sched->count; slot++)
        th_sched_place(sched, &sched->members[slot], sched->members[slot].node);
    g_clear_pointer(&sched->planned, g_tree_unref);
    th_planned_copy(sched, from);
}

static uint64_t hash_member(const th_sched *sched, const th_member *member)
{
    const th_node *node = &member->node;
    const GArray *planned = th_planned_of(sched, member->actor);
    uint64_t hash = th_hash_mix(node->tie + (uint64_t)member->actions);

    hash = th_hash_mix(hash + node->due);
    hash = th_hash_mix(th_hash_number(th_hash_number(hash, node->rank), node->speed));
    for (guint i = 0; planned && i < planned->len; i++) {
        const th_planned *change = &g_array_index(planned, th_planned, i);
        hash = th_hash_mix(th_hash_number(th_hash_number(hash, change->round), change->speed));
    }
    return hash;
}

uint64_t th_sched_hash(const th_sched *sched)
{
    uint64_t hash = th_hash_mix(th_hash_mix(sched->present.now) + (uint64_t)sched->present.round);

    for (uint32_t slot = 0; slot < sched->count; slot++)
        hash += hash_member(sched, &sched->members[slot]);
    return hash;
}
