/* Who acts next when actors differ in speed, and who after that: turnhost-scheduler(7). */
#pragma once

#include <glib.h>
#include <turnhost/ruleset.h>

#define TH_METER_UNIT 65536 /* a meter's steps in one point of speed */
#define TH_MAX_FORECAST 1000
#define TH_MAX_ACTIONS 1000
#define TH_MAX_PRIORITY 1000000
#define TH_MAX_SHIFT 1000000
#define TH_MAX_ROUNDS 1000 /* for which a speed is planned ahead */

/* Stands in an entry for the end of a round. */
#define TH_ROUND_END 0

typedef enum th_ties { TH_TIES_ADDED, TH_TIES_PLAYERS, TH_TIES_COIN, TH_TIES_ALTERNATE } th_ties;

typedef struct th_sched_options {
    th_order order;
    th_ties ties;
    int threshold;
    int round_speed;
    int forecast; /* not used here: how many entries a player gets by default */
} th_sched_options;

/* The "scheduler" group, tied to th_sched_options. */
extern const th_setting th_sched_settings[];
extern const char *const th_order_names[];

typedef struct th_entry {
    th_actor actor;
    int64_t round; /* the one that this go is in, or that ends here */
} th_entry;

typedef enum th_op {
    TH_OP_ADD,
    TH_OP_REMOVE,
    TH_OP_SPEED,
    TH_OP_PRIORITY,
    TH_OP_SHIFT,
    TH_OP_LATER_SPEED
} th_op;

typedef struct th_change {
    th_op op;
    th_actor actor; /* for an add, a number above all that were added before */
    int value;      /* the speed, priority or percentage, clamped to its limits */
    bool player;    /* add only */
    int actions;    /* add only; 0 is 1 */
    int rounds; /* the ends of round for which a speed lasts, or 0; or that a later one waits for */
} th_change;

typedef struct th_sched th_sched;

th_sched *th_sched_new(const th_sched_options *options, int64_t seed);
th_sched *th_sched_copy(const th_sched *sched);

/* Makes it like another, which has had the same actors added and removed in the same order. */
void th_sched_assign(th_sched *sched, const th_sched *from);

/* The same for two whose actors stand alike. It is never stored. */
uint64_t th_sched_hash(const th_sched *sched);
void th_sched_free(th_sched *sched);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(th_sched, th_sched_free)

/* A change to an actor that is not there does nothing. */
void th_sched_change(th_sched *sched, th_change change);

th_entry th_sched_next(th_sched *sched);

/* Passes over so many entries. A round whose end is among them goes on. */
void th_sched_skip(th_sched *sched, size_t count);

/* What th_sched_next will give after index other calls, if no speed changes. Entries are worked
 * out once, and kept until they are taken or a change voids them. */
th_entry th_sched_peek(th_sched *sched, size_t index);

/* The next count entries as they would be after changes, of which there may be none, and with the
 * speeds that are planned. The first skipped of them are passed over as by th_sched_skip. */
void th_sched_preview(th_sched *sched, const th_change *changes, size_t change_count,
                      size_t skipped, th_entry *entries, size_t count);

int64_t th_sched_round(const th_sched *sched);
size_t th_sched_count(const th_sched *sched);
bool th_sched_has(const th_sched *sched, th_actor actor);

/* Whether the actor will ever go, if nothing changes. */
bool th_sched_is_due(const th_sched *sched, th_actor actor);

/* In steps of 1/TH_METER_UNIT. Every meter is 0 in the ranked order. */
int64_t th_sched_meter(const th_sched *sched, th_actor actor);
int64_t th_sched_threshold(const th_sched *sched);

json_t *th_sched_save(const th_sched *sched);

/* NULL, after telling check why, if saved is no scheduler's state. */
th_sched *th_sched_load(const th_sched_options *options, json_t *saved, th_check *check);
