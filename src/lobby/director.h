/* Runs the tournaments; in a cluster, on the node that does the chores.
 *
 * Each commit that concerns a tournament lists it for review. A review reads the tournament, and
 * does the first of these that there is to do: store its next boards, make or abort the games that
 * its boards call for, or take it off the list. Each of those is a commit that fails if it has been
 * done already, so a review can be cut short at any moment, and begun again on any node. All of
 * these functions are for the loop. */
#pragma once

#include "runtime/runtime.h"

typedef struct th_director th_director;

typedef struct th_director_hooks {
    void (*tell)(void *context, int64_t player, const char *method, json_t *params);

    /* Has an order from th_board_order carried out on some node, and then calls th_director_done.
     * Takes order. */
    void (*send)(void *context, json_t *order);
    void *context;
} th_director_hooks;

th_director *th_director_new(th_runtime *runtime, th_logger log, th_director_hooks hooks);
void th_director_free(th_director *director);
void th_director_pass(th_director *d);

/* error is NULL if the order was carried out. */
void th_director_done(th_director *d, const th_error *error);

/* On the steady clock. */
int64_t th_director_next_ms(const th_director *d);

/* Some tournament may have been listed, or have a new time. */
void th_director_wake(th_director *d);

/* Calls resume a moment later, for one who is waiting to see its work. The second calls all of
 * those now. */
void th_director_wait(th_director *d, void (*resume)(void *context), void *context);
void th_director_release(th_director *d);
