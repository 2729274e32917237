/* What the runtime needs of instances. It never looks inside one. */
#pragma once

#include "base/queue.h"
#include "instance/instance.h"
#include "protocol/views.h"

/* For so long after a hand-over, a seat whose followers have yet to find the game stays online. */
#define TH_SETTLING_MS 2000

/* Its two halves have different owners. The first is as of the last step that is done, and the
 * second as of the last that has run. */
struct th_subscription {
    /* The loop's. */
    struct th_game_queue *queue;
    th_subscriber *subscriber; /* NULL once it has ended */
    int64_t confirmed;         /* a player, 0 for a spectator, or TH_NOBODY at first */
    GList in_queue;

    /* The instance's. */
    int64_t player;
    int seat;
    bool moved;         /* to another seat, and has not been sent the state since */
    uint64_t view_hash; /* of the last view that it was sent */
    GList in_instance, in_seat;
    th_wants wants;
    th_shown_view shown;    /* if it wants patches */
    uint64_t actions_hash;  /* of the last that it was sent */
    uint64_t channels_hash; /* likewise */
    bool was_pending;       /* as it was last told in a secret turn */
    int64_t watcher;        /* the player, if they came as a spectator */

    bool is_relayed; /* never changes */
};

void th_subscription_free(th_subscription *subscription);

th_instance *th_instance_new(int64_t key);
void th_instance_free(th_instance *instance);

/* The function of a batch's job. The rest are for its steps. */
void th_batch_run(th_job *job);

/* As th_instance_follow. */
void th_followers_set(th_instance *instance, th_subscription *subscription, int64_t player);

void th_instance_halt(th_instance *instance, const char *why);
void th_instance_play_search(th_instance *instance, const th_thought *thought);

/* Whether somebody follows the game, or the config names it. */
bool th_instance_is_spared(th_instance *instance);

/* Each is a step's run. The first two store the game, and have it dropped at the end of the batch.
 * The third tells followers of the deadline, after the wall clock has been set. */
bool th_unload(th_step *step, th_batch *batch);
bool th_unload_for_next_holder(th_step *step, th_batch *batch);
bool th_announce_clock(th_step *step, th_batch *batch);
