/* The runtime runs steps: it keeps the loaded games, rings their alarms, and stores what they do.
 *
 * Each loaded game has one queue. A request, an alarm, a reload or a load is a step in it, with its
 * time of arrival. The steps that are waiting go to a worker as one batch. The worker loads the
 * game if need be, applies each step and all that it makes due, and draws the notifications. The
 * batch then joins the next commit, which one thread writes while the one after it gathers. Only
 * when it is on disk does the loop call each step's done, and pass on its notifications. A batch
 * that wrote nothing waits only for the earlier batches of its own game.
 *
 * The loop itself runs no ruleset and waits for no disk. It calls th_runtime_work, submits any
 * steps, calls th_runtime_flush, and sleeps for th_runtime_idle_us or until it is woken. All the
 * functions here are for that thread. turnhost-internals(7) has more. */
#pragma once

#include "base/metrics.h"
#include "instance/batch.h"

/* The catalog and the store are borrowed, for as long as the runtime lives. */
typedef struct th_environment {
    th_config *config; /* the first */
    const th_catalog *catalog;
    th_store *store;
    th_logger log;
    th_clock_reader *read_clocks;
    void *context;
    th_executor executor;
} th_environment;

typedef struct th_timings {
    th_histogram lateness, eot, commit;
    int64_t fallbacks; /* of the search bot, to the plain one */
} th_timings;

typedef struct th_runtime_hooks {
    /* Charges a player for bytes that a game of theirs has stored with no request behind them.
     * Returns how long such a game is to rest, in milliseconds. */
    int64_t (*charge)(void *context, int64_t player, size_t bytes);

    /* In a commit of each sweep. It is called again for as long as it returns true. */
    bool (*tidy)(th_db *db, const th_config *config, int64_t now_ms);
    void *context;
} th_runtime_hooks;

typedef struct th_runtime th_runtime;

/* Only this one waits for the disk, to record that the server has started. On a shared store, see
 * shards.h. */
th_runtime *th_runtime_new(const th_environment *environment, th_runtime_hooks hooks,
                           th_error *error);

/* Ends its threads, and fails every step that is not done. Freeing it does that too. */
void th_runtime_close(th_runtime *runtime);
void th_runtime_free(th_runtime *runtime);

/* Steps that are submitted from now on get this config. Its games are for th_entries_apply. */
void th_runtime_set_config(th_runtime *runtime, th_config *config);

/* The step's done is never called from within this. */
void th_runtime_submit(th_runtime *runtime, th_step *step);

/* Finishes the steps that are on disk, and queues those that time calls for. It takes only a few
 * milliseconds, and leaves any more for the next call. */
void th_runtime_work(th_runtime *runtime);

/* Hands what is ready to the workers and the store. */
void th_runtime_flush(th_runtime *runtime);

/* How long until there is work, unless the executor says so first; at most a day. */
int64_t th_runtime_idle_us(th_runtime *runtime);

/* Refuses further steps, and snapshots every loaded game. It has stopped once it is not busy. */
void th_runtime_stop(th_runtime *runtime);

/* Whether any step is not done yet. */
bool th_runtime_is_busy(const th_runtime *runtime);

/* Reads the clocks. */
th_time th_runtime_now(th_runtime *runtime);
int64_t th_runtime_monotonic_us(const th_runtime *runtime);

/* Its time is that of the last reading. */
const th_context *th_runtime_context(const th_runtime *runtime);

/* Why the last commit that failed did so. */
const char *th_runtime_last_failure(const th_runtime *runtime);

const th_timings *th_runtime_timings(const th_runtime *runtime);
size_t th_runtime_loaded_count(const th_runtime *runtime);

/* Grows with each commit that leaves a message for a webhook, or mail. */
int64_t th_runtime_outbox_count(const th_runtime *runtime);

/* Makes that grow, for a commit that is no game's. */
void th_runtime_count_outbox(th_runtime *runtime);

/* Whether a game's commit has listed a tournament for review since the last such call. */
bool th_runtime_take_reviews(th_runtime *runtime);

/* Grows with each sweep, which may have dropped guests. */
int64_t th_runtime_sweep_count(const th_runtime *runtime);

/* How many games it follows, or is about to. */
int th_subscriber_count(const th_subscriber *subscriber);
bool th_subscriber_follows(const th_subscriber *subscriber, int64_t key);

/* Ends all of its subscriptions. It is told nothing more. */
void th_subscriber_clear(th_subscriber *subscriber);
