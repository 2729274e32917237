/* Which games the runtime may run. With a file it holds every shard from the start. With a shared
 * store it starts down and with none, and these are for whoever keeps its lease.
 *
 * A step for a game in another shard fails, and says where the game is. The games of a shard that
 * is given up finish the steps that they have, and their followers are then orphaned. */
#pragma once

#include "runtime/runtime.h"

typedef struct th_stored_alarm {
    int64_t key;
    th_alarm alarm;
    bool is_charging;
} th_stored_alarm;

/* Appends th_stored_alarm to an array; a th_each_alarm. */
void th_stored_alarms_add(int64_t key, th_alarm alarm, bool is_charging, void *alarms);

/* The shard must have no games here. Unless it was handed over, its boot is a new one. */
void th_runtime_adopt(th_runtime *runtime, int shard, const th_shard *stored, const GArray *alarms);

/* Stores its games for the next holder. */
void th_runtime_hand_over(th_runtime *runtime, int shard);

bool th_runtime_holds(const th_runtime *runtime, int shard);
bool th_runtime_has_games_of(const th_runtime *runtime, int shard);

/* Refuses all work. With a shared store it also gives up every shard, and stores nothing more. */
void th_runtime_go_down(th_runtime *runtime, const th_error *why);

/* For how long the oldest commit that is under way has been so; or 0. */
int64_t th_runtime_commit_age_ms(const th_runtime *runtime);

/* Whether all that it did before it went down has ended, so that it may come up. */
bool th_runtime_has_drained(const th_runtime *runtime);
void th_runtime_come_up(th_runtime *runtime);

/* The shared store's wall clock is so far ahead of the monotonic one, and so far ahead of the
 * steady one. All nodes go by those. */
void th_runtime_set_clock(th_runtime *runtime, int64_t offset_us, int64_t skew_ms);

/* Has the senders look for webhooks' messages and for mail that no game here has left. */
void th_runtime_check_outbox(th_runtime *runtime);

/* For a store that has a key for pushes, as it then has for good. */
void th_runtime_note_push_key(th_runtime *runtime);

/* The holder of this shard does what only one node may. */
#define TH_CHORES_SHARD 0
