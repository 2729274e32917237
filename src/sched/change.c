/* Changes to actors, for real and in a preview. */
#include "base/time.h"
#include "sched/internal.h"

int th_sched_find_pace(th_sched *sched)
{
    int pace = 0;

    if (sched->options.order != TH_PACED)
        return sched->options.threshold;
    for (uint32_t slot = 0; slot < sched->count; slot++) {
        int speed = th_sched_node_speed(sched, &sched->members[slot].node);
        if (speed > pace) {
            pace = speed;
            sched->pace_setters = 0;
        }
        sched->pace_setters += speed == pace;
    }
    return pace;
}

/* Follows one speed going from before to after (0 for none). True if the threshold changed. */
static bool keep_pace(th_sched *sched, int before, int after)
{
    int old = sched->pace;

    if (sched->options.order != TH_PACED)
        return false;
    sched->pace_setters += after == old;
    sched->pace_setters -= before == old;
    if (after <= old && sched->pace_setters > 0)
        return false;

    g_assert(old > 0);
    sched->pace = th_sched_find_pace(sched);
    for (uint32_t slot = 0; slot < sched->count; slot++) {
        th_member *member = &sched->members[slot];
        int64_t meter = th_sched_member_meter(sched, member);
        /* floor(meter * pace / old), in two parts so that neither overflows. */
        int64_t whole = th_floor_div(meter, old);
        th_sched_set_meter(sched, member,
                           whole * sched->pace + (meter - whole * old) * sched->pace / old);
    }
    return true;
}

static bool add(th_sched *sched, th_change change)
{
    int speed = CLAMP(change.value, 0, TH_MAX_SPEED);
    th_member *member =
        th_sched_admit(sched, (th_member){.node.speed = speed,
                                          .actor = change.actor,
                                          .actions = CLAMP(change.actions, 1, TH_MAX_ACTIONS),
                                          .player = change.player});

    if (sched->options.order == TH_RANKED)
        th_sched_set_rank(sched, member, sched->present.now + sched->present.mid_round, 0);
    else
        th_sched_set_meter(sched, member, 0);
    return keep_pace(sched, 0, speed);
}

/* The last member moves into the slot that falls free. */
static bool drop(th_sched *sched, th_member *member)
{
    th_member *last = &sched->members[--sched->count];
    uint32_t slot = member->node.slot;
    int speed = member->node.speed;

    th_planned_take(sched, member, INT64_MAX);
    g_hash_table_remove(sched->slots, GINT_TO_POINTER(member->actor));
    th_heap_remove(&sched->heap, slot);
    if (member != last) {
        th_heap_remove(&sched->heap, last->node.slot);
        *member = *last;
        th_sched_place(sched, member, member->node);
        g_hash_table_insert(sched->slots, GINT_TO_POINTER(member->actor), GUINT_TO_POINTER(slot));
    }
    return keep_pace(sched, speed, 0);
}

bool th_sched_set_speed(th_sched *sched, th_member *member, int speed)
{
    int64_t meter = th_sched_member_meter(sched, member);
    int before = member->node.speed;

    member->node.speed = speed;
    if (sched->options.order == TH_RANKED)
        th_sched_place(sched, member, member->node);
    else
        th_sched_set_meter(sched, member, meter);
    return keep_pace(sched, before, speed);
}

/* A speed hides whatever was planned for the time that it lasts. */
static bool change_speed(th_sched *sched, th_member *member, th_change change)
{
    int speed = CLAMP(change.value, 0, TH_MAX_SPEED);
    int64_t last = sched->present.round + CLAMP(change.rounds, 1, TH_MAX_ROUNDS) - 1;

    if (change.op == TH_OP_LATER_SPEED) {
        th_planned_add(sched, member->actor, (th_planned){last, speed});
        return false;
    }
    if (change.rounds > 0)
        th_planned_add(sched, member->actor,
                       (th_planned){last, th_planned_take(sched, member, last)});
    else
        th_planned_take(sched, member, INT64_MAX);
    return th_sched_set_speed(sched, member, speed);
}

static void set_priority(th_sched *sched, th_member *member, int priority)
{
    /* Priority ends with the round, so it is nothing to one who has no go left in it. */
    if (sched->options.order == TH_RANKED && member->node.due == sched->present.now)
        th_sched_set_rank(sched, member, member->node.due,
                          priority - th_rank_taken(member->node.rank) * RANK_PER_GO);
}

static void shift(th_sched *sched, th_member *member, int percent)
{
    if (sched->options.order != TH_RANKED)
        th_sched_set_meter(sched, member,
                           th_sched_member_meter(sched, member) +
                               th_floor_div(th_sched_threshold(sched) * percent, 100));
}

/* True if every meter had to be rescaled. */
static bool apply(th_sched *sched, th_change change)
{
    th_member *member = th_sched_find(sched, change.actor);

    if ((member != NULL) == (change.op == TH_OP_ADD))
        return false;
    th_sched_rewind(sched);
    if (!member)
        return add(sched, change);
    if (change.op == TH_OP_REMOVE)
        return drop(sched, member);
    if (change.op == TH_OP_SPEED || change.op == TH_OP_LATER_SPEED)
        return change_speed(sched, member, change);
    if (change.op == TH_OP_PRIORITY)
        set_priority(sched, member, CLAMP(change.value, -TH_MAX_PRIORITY, TH_MAX_PRIORITY));
    else
        shift(sched, member, CLAMP(change.value, -TH_MAX_SHIFT, TH_MAX_SHIFT));
    return false;
}

void th_sched_change(th_sched *sched, th_change change)
{
    apply(sched, change);
}

/* A scheduler at the same moment and pace, with only the marker. */
static th_sched *copy_frame(const th_sched *sched)
{
    th_sched *copy = th_sched_new(&sched->options, sched->seed);

    copy->pace = sched->pace;
    copy->pace_setters = sched->pace_setters;
    copy->present = copy->future = sched->present;
    th_sched_place(copy, &copy->members[MARKER_SLOT], sched->members[MARKER_SLOT].node);
    return copy;
}

static void copy_member(th_sched *copy, const th_member *member)
{
    if (member && member->actor != TH_ROUND_END && !th_sched_has(copy, member->actor))
        th_sched_place(copy, th_sched_admit(copy, *member), member->node);
}

/* Copies at least the count members who go soonest: those already forecast, and then the top of
 * the heap, which is taken off and put back. */
static void copy_soonest(th_sched *copy, th_sched *sched, size_t count)
{
    size_t taken = MIN(count, sched->heap.count);
    g_autofree th_node *top = g_new(th_node, taken);

    for (size_t i = 0; i < sched->queued; i++)
        copy_member(copy, th_sched_find(sched, th_sched_peek(sched, i).actor));
    for (size_t i = 0; i < taken; i++) {
        top[i] = sched->heap.nodes[0];
        th_heap_remove(&sched->heap, top[i].slot);
        copy_member(copy, &sched->members[top[i].slot]);
    }
    for (size_t i = 0; i < taken; i++)
        th_heap_put(&sched->heap, top[i]);
}

static bool apply_all(th_sched *sched, const th_change *changes, size_t count)
{
    bool rescaled = false;

    for (size_t i = 0; i < count; i++)
        rescaled |= apply(sched, changes[i]);
    return rescaled;
}

th_sched *th_sched_copy(const th_sched *sched)
{
    th_sched *copy = copy_frame(sched);

    for (uint32_t slot = 0; slot < sched->count; slot++)
        copy_member(copy, &sched->members[slot]);
    th_planned_copy(copy, sched);
    return copy;
}

/* The first skipped entries end no round. */
static void run(th_sched *copy, size_t skipped, th_entry *entries, size_t count)
{
    int64_t round = copy->present.round;

    for (size_t i = 0; i < count; i++) {
        entries[i] = i < skipped ? th_sched_take(copy) : th_sched_next(copy);
        if (i + 1 == skipped) {
            copy->present.round = round;
            th_sched_rewind(copy);
        }
    }
}

/* Copies only the actors who can show. False if the entries depend on others too. */
static bool preview_soonest(th_sched *sched, const th_change *changes, size_t change_count,
                            th_entry *entries, size_t count)
{
    g_autoptr(th_sched) copy = copy_frame(sched);

    /* Only the changed and the soonest can show, and one more can tie with the last of them. */
    copy_soonest(copy, sched, count + change_count + 1);
    for (size_t i = 0; i < change_count; i++)
        copy_member(copy, th_sched_find(sched, changes[i].actor));

    /* A new threshold depends on everybody's speed, and its rounding can reorder anybody. */
    if (apply_all(copy, changes, change_count))
        return false;
    for (size_t i = 0; i < count; i++)
        entries[i] = th_sched_take(copy);
    return true;
}

static bool plans_speeds(const th_sched *sched, const th_change *changes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (changes[i].rounds > 0 || changes[i].op == TH_OP_LATER_SPEED)
            return true;
    }
    return sched->planned != NULL;
}

static bool passes_a_round(const th_entry *entries, size_t first, size_t count)
{
    for (size_t i = first; i + 1 < count; i++) {
        if (entries[i].actor == TH_ROUND_END)
            return true;
    }
    return false;
}

void th_sched_preview(th_sched *sched, const th_change *changes, size_t change_count,
                      size_t skipped, th_entry *entries, size_t count)
{
    for (size_t i = 0; change_count == 0 && i < count; i++)
        entries[i] = th_sched_peek(sched, i);
    if ((change_count == 0 || preview_soonest(sched, changes, change_count, entries, count)) &&
        !(plans_speeds(sched, changes, change_count) && passes_a_round(entries, skipped, count)))
        return;

    g_autoptr(th_sched) copy = th_sched_copy(sched);
    apply_all(copy, changes, change_count);
    run(copy, skipped, entries, count);
}
