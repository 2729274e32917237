/* How the scheduler is built.
 *
 * Each actor, and the round marker, has a node that says when it next goes and how it then
 * compares with the others. Time passing changes no node, so they sit in a heap, and a go
 * replaces only the top one.
 *
 * The forecast is that same heap run ahead of the present: `ahead` queues the goes it has made,
 * while each actor keeps its present node. A change first rewinds the heap to those.
 *
 * The heap knows nothing of the speeds that are planned for the end of a round. A forecast that
 * goes past such an end is made on a copy. */
#pragma once

#include "sched/sched.h"

#define MARKER_SLOT 0
#define NOT_QUEUED UINT32_MAX

/* A meter stays within this many thresholds of zero, which keeps all sums inside 64 bits. */
#define MAX_FILLS 2000000

/* In the ranked order, each go taken this round takes this from the rank, outweighing priority. */
#define RANK_PER_GO (INT64_C(1) << 32)

/* Set in the tie of one that has won a tie, under the alternate rule; the rest numbers the win. */
#define TIE_WON (UINT64_C(1) << 63)

typedef struct th_node {
    uint64_t due;  /* the tick, or in the ranked order the round; compared modulo 2^64 */
    int64_t rank;  /* highest first: the meter at that tick, or priority less goes taken */
    int32_t speed; /* highest first; -1 for the marker, which so loses every tie */
    uint32_t slot;
    uint64_t tie; /* lowest first, and unique */
} th_node;

typedef struct th_member {
    th_node node; /* at present */
    th_actor actor;
    int actions;
    bool player;
} th_member;

typedef struct th_moment {
    uint64_t now; /* as th_node.due */
    int64_t round;
    int64_t wins;
    bool mid_round;
} th_moment;

typedef struct th_go {
    th_entry entry;
    th_node after;
    th_moment moment;
} th_go;

/* A heap of nodes that can find each by its slot. */
typedef struct th_heap {
    th_node *nodes;
    uint32_t *index; /* by slot, or NOT_QUEUED */
    uint32_t count;
    bool wide;
} th_heap;

/* When that round ends, the actor gets that speed. */
typedef struct th_planned {
    int64_t round;
    int speed;
} th_planned;

struct th_sched {
    th_sched_options options;
    int64_t seed;
    int pace;            /* the threshold, in points of speed */
    size_t pace_setters; /* in the paced order, how many are that fast */
    th_member *members;  /* by slot */
    uint32_t count, capacity;
    GHashTable *slots; /* th_actor -> slot; without the marker */
    th_heap heap;
    th_moment present, future;
    th_go *ahead; /* a ring */
    size_t first, queued, ring_size;
    GTree *planned; /* th_actor -> GArray of th_planned, by round; NULL while it is empty */
};

/* Adds node, or replaces the one of its slot. */
void th_heap_put(th_heap *heap, th_node node);
void th_heap_remove(th_heap *heap, uint32_t slot);
void th_heap_replace_top(th_heap *heap, const th_node *node);

/* Whether another node is equal to the top one in everything but the tie rule. */
bool th_heap_top_is_tied(const th_heap *heap);

th_member *th_sched_find(const th_sched *sched, th_actor actor);

/* Gives a member a slot, but no place in the heap. */
th_member *th_sched_admit(th_sched *sched, th_member member);

/* Each makes a member's present node, and queues it. The heap must not be running ahead. */
void th_sched_place(th_sched *sched, th_member *member, th_node node);
void th_sched_set_meter(th_sched *sched, th_member *member, int64_t meter);
void th_sched_set_rank(th_sched *sched, th_member *member, uint64_t due, int64_t rank);

int64_t th_sched_member_meter(const th_sched *sched, const th_member *member);
int th_sched_node_speed(const th_sched *sched, const th_node *node);
void th_sched_rewind(th_sched *sched);

/* As th_sched_next, without what is planned for the end of a round. */
th_entry th_sched_take(th_sched *sched);

/* True if every meter had to be rescaled. The heap must not be running ahead. */
bool th_sched_set_speed(th_sched *sched, th_member *member, int speed);

/* planned.c. The first gives NULL if there are none, and the second replaces one for that round. */
GArray *th_planned_of(const th_sched *sched, th_actor actor);
void th_planned_add(th_sched *sched, th_actor actor, th_planned change);

/* Drops a member's changes up to the end of a round, and returns the speed that they would leave.
 */
int th_planned_take(th_sched *sched, const th_member *member, int64_t round);

/* For a round that has just ended. Some change must be planned. */
void th_planned_apply(th_sched *sched, int64_t round);
void th_planned_copy(th_sched *copy, const th_sched *sched);

/* The threshold that the speeds now call for; counts pace_setters afresh. */
int th_sched_find_pace(th_sched *sched);

/* The goes taken this round, from a rank. */
static inline int64_t th_rank_taken(int64_t rank)
{
    return (RANK_PER_GO / 2 - rank) / RANK_PER_GO;
}
