/* Sends the webhooks their messages, which wait in the store from the commit that caused them.
 *
 * Each webhook has one delivery on its way at a time, so they arrive in order; and a thread for it,
 * so that a receiver which hangs holds up nobody else. In a cluster, one node sends them all. All
 * of these functions are for the loop. */
#pragma once

#include "runtime/runtime.h"

typedef struct th_webhook_sender th_webhook_sender;

th_webhook_sender *th_webhook_sender_new(const th_environment *environment, th_runtime *runtime);

/* After the runtime, and before the store. */
void th_webhook_sender_free(th_webhook_sender *sender);
void th_webhook_sender_configure(th_webhook_sender *sender, json_t *webhooks);

/* Returns how long the next call can wait, unless the executor says so first. */
int64_t th_webhook_sender_pass(th_webhook_sender *sender);
