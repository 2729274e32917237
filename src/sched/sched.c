/* Goes, and the forecast. */
#include "base/hash.h"
#include "sched/internal.h"

th_sched *th_sched_new(const th_sched_options *options, int64_t seed)
{
    th_sched *sched = g_new0(th_sched, 1);

    sched->options = *options;
    sched->seed = seed;
    sched->slots = g_hash_table_new(NULL, NULL);
    sched->present.round = 1;
    sched->future = sched->present;

    th_member *marker = th_sched_admit(sched, (th_member){.node.speed = -1});
    sched->pace = th_sched_find_pace(sched);
    if (options->order == TH_RANKED)
        th_sched_set_rank(sched, marker, 0, INT64_MIN);
    else
        th_sched_set_meter(sched, marker, 0);
    return sched;
}

void th_sched_free(th_sched *sched)
{
    g_hash_table_unref(sched->slots);
    g_free(sched->members);
    g_free(sched->heap.nodes);
    g_free(sched->heap.index);
    g_free(sched->ahead);
    g_clear_pointer(&sched->planned, g_tree_unref);
    g_free(sched);
}

th_member *th_sched_admit(th_sched *sched, th_member member)
{
    uint32_t slot = sched->count++;

    if (slot == sched->capacity) {
        sched->capacity = MAX(4, 2 * slot);
        sched->members = g_renew(th_member, sched->members, sched->capacity);
        sched->heap.nodes = g_renew(th_node, sched->heap.nodes, sched->capacity);
        sched->heap.index = g_renew(uint32_t, sched->heap.index, sched->capacity);
    }
    member.node.slot = slot;
    sched->members[slot] = member;
    sched->heap.index[slot] = NOT_QUEUED;
    if (slot != MARKER_SLOT)
        g_hash_table_insert(sched->slots, GINT_TO_POINTER(member.actor), GUINT_TO_POINTER(slot));
    return &sched->members[slot];
}

th_member *th_sched_find(const th_sched *sched, th_actor actor)
{
    guint slot = GPOINTER_TO_UINT(g_hash_table_lookup(sched->slots, GINT_TO_POINTER(actor)));

    return slot == MARKER_SLOT ? NULL : &sched->members[slot];
}

/* The tie of a node whose due is set. The actor's number is in the low half, to be unique. */
static uint64_t tie_of(const th_sched *sched, const th_member *member, const th_node *node)
{
    uint64_t actor = (uint64_t)member->actor;

    if (sched->options.ties == TH_TIES_ADDED)
        return actor;
    if (sched->options.ties == TH_TIES_PLAYERS)
        return (uint64_t)!member->player << 32 | actor;
    if (node->tie & TIE_WON)
        return node->tie;
    uint64_t coin =
        th_hash_mix(th_hash_mix(th_hash_mix((uint64_t)sched->seed + 1) + node->due) + actor);
    return coin >> 33 << 32 | actor;
}

int th_sched_node_speed(const th_sched *sched, const th_node *node)
{
    return node->speed < 0 ? sched->options.round_speed : node->speed;
}

int64_t th_sched_threshold(const th_sched *sched)
{
    return (int64_t)sched->pace * TH_METER_UNIT;
}

/* Jumps from a meter at tick now to the tick at which it is full. A stopped one stays put. */
static void fill(const th_sched *sched, th_node *node, uint64_t now, int64_t meter)
{
    int64_t missing = th_sched_threshold(sched) - meter;
    int64_t step = (int64_t)th_sched_node_speed(sched, node) * TH_METER_UNIT;
    int64_t ticks = missing > 0 && step > 0 ? (missing + step - 1) / step : 0;

    node->due = now + (uint64_t)ticks;
    node->rank = meter + ticks * step;
}

static bool will_go(const th_sched *sched, const th_node *node)
{
    return sched->options.order == TH_RANKED || node->rank >= th_sched_threshold(sched);
}

void th_sched_place(th_sched *sched, th_member *member, th_node node)
{
    node.slot = (uint32_t)(member - sched->members);
    member->node = node;
    if (will_go(sched, &node))
        th_heap_put(&sched->heap, node);
    else
        th_heap_remove(&sched->heap, node.slot);
}

void th_sched_set_rank(th_sched *sched, th_member *member, uint64_t due, int64_t rank)
{
    th_node node = member->node;

    node.due = due;
    node.rank = rank;
    node.tie = tie_of(sched, member, &node);
    th_sched_place(sched, member, node);
}

void th_sched_set_meter(th_sched *sched, th_member *member, int64_t meter)
{
    int64_t most = MAX_FILLS * th_sched_threshold(sched);
    th_node node = member->node;

    fill(sched, &node, sched->present.now, CLAMP(meter, -most, most));
    th_sched_set_rank(sched, member, node.due, node.rank);
}

int64_t th_sched_member_meter(const th_sched *sched, const th_member *member)
{
    int64_t step = (int64_t)th_sched_node_speed(sched, &member->node) * TH_METER_UNIT;

    if (sched->options.order == TH_RANKED)
        return 0;
    return member->node.rank - step * (int64_t)(member->node.due - sched->present.now);
}

static void spend_ranked_go(const th_member *member, th_node *node, th_moment *moment)
{
    if (node->slot == MARKER_SLOT) {
        moment->now = ++node->due;
    } else if (th_rank_taken(node->rank) + 1 < member->actions) {
        node->rank -= RANK_PER_GO;
    } else {
        node->due++;
        node->rank = 0;
    }
}

/* Makes the go at the top of the heap. */
static void run_ahead(th_sched *sched, th_go *go)
{
    th_moment *moment = &sched->future;
    th_node node = sched->heap.nodes[0];
    const th_member *member = &sched->members[node.slot];

    go->entry = (th_entry){member->actor, moment->round};
    moment->now = node.due;
    moment->mid_round = node.slot != MARKER_SLOT;
    moment->round += node.slot == MARKER_SLOT;
    if (sched->options.ties == TH_TIES_ALTERNATE && th_heap_top_is_tied(&sched->heap))
        node.tie = TIE_WON | (uint64_t)++moment->wins;
    if (sched->options.order == TH_RANKED)
        spend_ranked_go(member, &node, moment);
    else
        fill(sched, &node, node.due, node.rank - th_sched_threshold(sched));
    node.tie = tie_of(sched, member, &node);

    if (will_go(sched, &node))
        th_heap_replace_top(&sched->heap, &node);
    else
        th_heap_remove(&sched->heap, node.slot);
    go->after = node;
    go->moment = *moment;
}

static th_go *queued_go(const th_sched *sched, size_t index)
{
    return &sched->ahead[(sched->first + index) & (sched->ring_size - 1)];
}

static void grow_ring(th_sched *sched)
{
    size_t size = MAX(2, 2 * sched->ring_size);
    th_go *ring = g_new(th_go, size);

    for (size_t i = 0; i < sched->queued; i++)
        ring[i] = *queued_go(sched, i);
    g_free(sched->ahead);
    sched->ahead = ring;
    sched->ring_size = size;
    sched->first = 0;
}

th_entry th_sched_peek(th_sched *sched, size_t index)
{
    while (sched->queued <= index) {
        if (sched->queued == sched->ring_size)
            grow_ring(sched);
        run_ahead(sched, queued_go(sched, sched->queued++));
    }
    return queued_go(sched, index)->entry;
}

th_entry th_sched_take(th_sched *sched)
{
    th_entry entry = th_sched_peek(sched, 0);
    const th_go *go = queued_go(sched, 0);

    sched->members[go->after.slot].node = go->after;
    sched->present = go->moment;
    sched->first++;
    sched->queued--;
    return entry;
}

th_entry th_sched_next(th_sched *sched)
{
    th_entry entry = th_sched_take(sched);

    if (sched->planned && entry.actor == TH_ROUND_END)
        th_planned_apply(sched, entry.round);
    return entry;
}

void th_sched_rewind(th_sched *sched)
{
    for (size_t i = 0; i < sched->queued; i++) {
        th_member *member = &sched->members[queued_go(sched, i)->after.slot];
        th_sched_place(sched, member, member->node);
    }
    sched->queued = 0;
    sched->future = sched->present;
}

void th_sched_skip(th_sched *sched, size_t count)
{
    int64_t round = sched->present.round;

    while (count-- > 0)
        th_sched_take(sched);
    sched->present.round = round;
    th_sched_rewind(sched);
}

int64_t th_sched_round(const th_sched *sched)
{
    return sched->present.round;
}

size_t th_sched_count(const th_sched *sched)
{
    return sched->count - 1;
}

bool th_sched_has(const th_sched *sched, th_actor actor)
{
    return th_sched_find(sched, actor) != NULL;
}

bool th_sched_is_due(const th_sched *sched, th_actor actor)
{
    const th_member *member = th_sched_find(sched, actor);

    return member && will_go(sched, &member->node);
}

int64_t th_sched_meter(const th_sched *sched, th_actor actor)
{
    const th_member *member = th_sched_find(sched, actor);

    return member ? th_sched_member_meter(sched, member) : 0;
}
