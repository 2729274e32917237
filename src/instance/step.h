/* A step is one piece of work for the runtime: a request, an alarm, a reload, a load. It runs once,
 * from start to end, and its functions are called in the order in which they are listed. */
#pragma once

#include "base/log.h"
#include "base/pool.h"
#include "instance/marks.h"
#include "store/db.h"

typedef struct th_batch th_batch;
typedef struct th_subscription th_subscription;

/* One who can follow games. It belongs to the loop. */
typedef struct th_subscriber {
    /* Takes a piece of a notification; the last piece ends the line. If the piece is long, shared
     * has the same bytes, for the subscriber to hold on to. Otherwise that is NULL. */
    void (*tell)(struct th_subscriber *subscriber, const char *text, size_t length, GBytes *shared);
    /* Is told of a subscription that has ended because its game has left this node. */
    void (*orphan)(struct th_subscriber *subscriber, const th_follow *follow);
    bool is_relay;        /* it is on another node, and is also told marks */
    GTree *subscriptions; /* the runtime's own */
} th_subscriber;

/* What a step in a game's queue finds when it runs. Without it, the step fails. A step without a
 * game fails only if it is to write while the server is down. */
typedef enum th_needs {
    TH_NEEDS_GAME,    /* loaded, with all that was due at the step's arrival applied; or halted */
    TH_NEEDS_RECORD,  /* only that it exists */
    TH_NEEDS_NOTHING, /* the step runs, or tries to write, even while down or stopping */
} th_needs;

/* The first member of a larger struct. Each function but done is optional. */
typedef struct th_step {
    /* On a worker. Returns false, with the step's error filled, to refuse. */
    bool (*run)(struct th_step *step, th_batch *batch);
    /* On the loop, once run is over. Nothing may be told yet. */
    void (*ran)(struct th_step *step);
    /* On the store's thread, in the next commit; only for a step without a game. If the commit
     * fails for another's fault, it is called again in a new one. */
    void (*write)(struct th_step *step, th_db *db);
    /* On the loop, once all that the step did and saw is on disk, or has failed. The step's
     * notifications and log lines follow at once. It may free the step, or submit it again. */
    void (*done)(struct th_step *step);

    /* At most one of these three puts the step in a game's queue. */
    const char *id;
    int64_t key;
    bool creates; /* a game that does not exist yet, which run may create */
    int shard;    /* in which it does that */

    th_needs needs;
    th_priority priority;
    bool is_admins;            /* what it records of steering is an admin's, and not a player's */
    const th_logger *log;      /* for its lines, from info up; NULL for the server's own */
    th_subscriber *subscriber; /* whom it is for; may be NULL */
    bool may_subscribe;        /* whether run may call th_instance_follow */
    th_wants wants;            /* and what the subscriber is then sent */
    bool is_metered;           /* its sender has waited for their allowance of stored bytes */
    bool waits_for_disk;       /* it runs only once its game's earlier steps are in the store */

    /* From the runtime. */
    bool is_queued; /* it has found its game's queue, so a later step with its id runs after it */
    bool is_following; /* the subscriber followed the game when the step was queued */
    bool ok;
    int64_t elsewhere; /* if it has failed as its shard is not held: a key in that shard; or 0 */
    bool has_clashed;  /* it has failed for what another node wrote, and may be tried again */
    int64_t cpu_us;
    size_t stored_bytes;

    /* The runtime's own. */
    th_time arrived;
    th_subscription *subscription;
    bool resubscribes; /* run has changed the subscription, */
    int64_t player;    /* to this player's, a spectator's (0), or none (TH_NOBODY) */
    bool misdirected;  /* the game in whose queue it was no longer has its id */
    guint messages_end;
    GList link;

    th_error error; /* unless ok */
} th_step;

#define TH_NOBODY (-1)

/* A done for a step that is only to be freed. */
static inline void th_step_free(th_step *step)
{
    g_free(step);
}
