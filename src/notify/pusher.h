/* Sends the pushes that wait in the store, at least once.
 *
 * Each device has one on its way at a time, so a game's messages arrive in order, and a service
 * that hangs holds up no other device. In a cluster, one node sends them all. These functions are
 * for the loop. */
#pragma once

#include "runtime/runtime.h"

typedef struct th_pusher th_pusher;

/* is_online tells whether a player is connected to any node. */
th_pusher *th_pusher_new(const th_environment *environment, th_runtime *runtime,
                         bool (*is_online)(void *context, int64_t player), void *context);

/* After the runtime, and before the store. */
void th_pusher_free(th_pusher *pusher);

/* Returns how long the next call can wait, unless the executor says so first. */
int64_t th_pusher_pass(th_pusher *pusher);
