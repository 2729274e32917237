/* Sends the mail that waits in the store, at least once.
 *
 * Mails go one at a time, since many relays limit a client's connections. But the next does not
 * wait for one that the relay is slow to take, unless it is for the same player.
 *
 * A player's news goes as one mail, and then none for mail.gather. What has become untrue meanwhile
 * is left out. In a cluster, one node sends it all. These functions are for the loop. */
#pragma once

#include "runtime/runtime.h"

typedef struct th_mailer th_mailer;

/* is_online tells whether a player is connected to any node. */
th_mailer *th_mailer_new(const th_environment *environment, th_runtime *runtime,
                         bool (*is_online)(void *context, int64_t player), void *context);

/* After the runtime, and before the store. */
void th_mailer_free(th_mailer *mailer);

/* Returns how long the next call can wait, unless the executor says so first. */
int64_t th_mailer_pass(th_mailer *mailer);
