/* The inside of the runtime, for the files of this folder. They are listed so that each calls only
 * those above it. */
#pragma once

#include "instance/run.h"
#include "runtime/alarms.h"
#include "runtime/runtime.h"
#include "runtime/sweep.h"

/* How soon a disk that has failed is tried again. */
#define TH_RETRY_MS 500

typedef struct th_thinking th_thinking;

/* A game that is loaded, or about to be. */
typedef struct th_game_queue {
    th_runtime *runtime;
    int64_t key;
    char *id;              /* under which it is in by_id, or NULL */
    th_instance *instance; /* only a worker looks inside */
    GQueue steps;          /* that wait for a batch */
    GQueue batches;        /* sent off, and not yet next to be delivered; the oldest first */
    int undelivered;       /* those, the ones that are next, and a thought */
    th_thinking *thinking; /* or NULL */
    GQueue subscriptions;
    bool running;  /* a worker has the instance */
    bool reloads;  /* a batch has failed, so the instance is ahead of the disk */
    bool slow;     /* its last batch took long */
    bool slow_eot; /* and so did the last that ended a turn */
    bool holds_game;
    int64_t used_ms;
    int64_t rests_until_ms; /* if nobody is playing: see instance/costs.c */
    int waiting_for_disk;   /* of its steps */
    th_position told;       /* as of the last batch that was delivered */
    GList in_ready, in_idle, in_shard;
} th_game_queue;

typedef struct th_holding {
    bool is_held;
    th_tenure tenure;
    GQueue queues;
} th_holding;

/* The batches that go to the disk in one transaction. */
typedef struct th_commit {
    th_job job;
    th_store *store;
    th_writer writer;
    GQueue gathered; /* the loop's: batches that wait for the next */
    th_timebase time;
    GPtrArray *batches;
    th_error failure; /* of the whole */
    int64_t took_us;
} th_commit;

/* The games' and, on a shared store, the other steps'. */
#define TH_COMMITS 2

struct th_runtime {
    th_owner owner;
    th_logger log;
    th_context context;
    th_pool *workers, *writers[TH_COMMITS], *thinkers;
    GHashTable *thinking_lines; /* by payer; see searches.c */
    th_runtime_hooks hooks;
    bool is_shared;   /* the store is, with other nodes */
    int64_t flush_us; /* how soon the pools want their next flush */
    bool closed;      /* the pools are gone */

    th_holding shards[TH_SHARDS];
    GHashTable *by_key; /* the queues */
    GHashTable *by_id;  /* some of them, by the id that they were last found under */
    GQueue ready;       /* queues with steps to send off */
    GQueue idle;        /* queues that nothing is using, the least recently used first */

    /* A batch's stages, after it has run. */
    th_commit commits[TH_COMMITS]; /* each is on its way, if it has any batches */
    GQueue deliverable;            /* on disk or failed, as are all before it of its game */
    size_t batches;                /* in any stage */
    size_t submitted;              /* steps, since the last th_runtime_work */
    GPtrArray *spares;             /* batches to use again */

    /* A followed game's deadline does not wait behind ten thousand that have to be loaded first. */
    th_alarms *loaded_alarms, *stored_alarms;
    bool clock_stepped;   /* and nobody has been told */
    int64_t retry_ms;     /* while it is down: when to try the disk again */
    int64_t heartbeat_ms; /* when the next is due */
    int64_t charged_ms;   /* when a game last started to charge a seat */
    th_error last_failure;

    th_sweep *sweep;
    th_timings timings;
    int64_t outbox_count;
    bool has_reviews;
};

static inline bool th_queue_is_held(const th_game_queue *queue)
{
    return queue->runtime->shards[th_shard_of(queue->key)].is_held;
}

/* queues.c: a queue is made if there is none. */
th_game_queue *th_queues_find(th_runtime *runtime, int64_t key);
void th_queues_forget_id(th_game_queue *queue);
void th_queues_add(th_game_queue *queue, th_step *step);

/* Adds a step that is freed once it is done. Without run, it loads the game and catches up. */
void th_queues_add_own(th_game_queue *queue, th_needs needs, th_priority priority,
                       bool (*run)(th_step *step, th_batch *batch));

/* Files a queue by what it now has: as ready, as idle, or not at all, which frees it. */
void th_queues_review(th_game_queue *queue);

/* Takes a subscription from its queue and from its subscriber, which it returns. */
th_subscriber *th_subscriptions_detach(th_subscription *subscription);

/* subscriptions.c: makes a step's change to its subscription hold, or takes it back if the step has
 * failed. */
void th_subscriptions_confirm(th_step *step);
void th_subscriptions_end(th_subscription *subscription);
void th_subscriptions_end_all(th_game_queue *queue);

/* searches.c: takes the thought of a batch that is back from its worker. */
void th_thinking_start(th_runtime *runtime, th_batch *batch);
void th_thinking_collect(th_runtime *runtime);
void th_thinking_abandon(th_job *job);
void th_thinking_cancel(th_game_queue *queue);

/* dispatch.c: sends off steps, which it takes, for a queue or for none. */
void th_batches_send(th_runtime *runtime, th_game_queue *queue, GQueue *steps,
                     th_priority priority);

/* Sends off a batch for each ready queue. */
void th_queues_dispatch(th_runtime *runtime);

/* For a batch that is back from its worker, or will not get one. */
void th_batches_receive(th_runtime *runtime, th_batch *batch);

/* For a batch that has nothing more to wait for. A failed one takes its game's later ones along. */
void th_batches_conclude(th_runtime *runtime, th_batch *batch, bool failed);

/* routing.c: finds the game that has a step's id, and queues the step there. The queue that it was
 * in, which may be NULL, does not have it. */
void th_queues_look_up(th_runtime *runtime, th_step *step, th_game_queue *wrong);

/* shards.c: alarms are th_stored_alarm. */
void th_shards_set_alarms(th_runtime *runtime, const GArray *alarms, bool is_restart);

/* heartbeat.c */
void th_heartbeat_write(th_runtime *runtime);

/* For when a seat's own clock is running. */
void th_heartbeat_soon(th_runtime *runtime);

/* delivery.c: finishes the first deliverable batch's steps, and passes on its messages. */
void th_batches_deliver(th_runtime *runtime);

/* commit.c: starts the next commit, if there is something to write and the last is over. */
void th_commit_start(th_runtime *runtime);

/* For a commit that is back from the store's thread, or will not get there. */
void th_commit_finish(th_runtime *runtime, th_commit *commit);

/* boot.c: records a start of the server, and reads the alarms. The end of an outage is a start
 * too: to the games they are the same. The first does it at once, and the second as a step. */
bool th_boot_now(th_runtime *runtime, th_error *error);
void th_boot_again(th_runtime *runtime);
