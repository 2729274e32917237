/* Brings the stored games into line with those that a config names. */
#pragma once

#include "instance/configure.h"
#include "runtime/runtime.h"

/* error is NULL if all is on disk. */
typedef void th_entries_done(void *context, const th_error *error);

typedef struct th_entries_request {
    /* For what changes and what cannot. With NULL it is the server's own, and new games go unsaid:
     * at a first start there may be thousands. */
    const th_logger *log;
    th_entries_done *done;
    void *context;

    /* Has a change made on the node that holds its game, and tells log what that has said. */
    void (*forward)(void *forwarder, th_entry_change change, const th_logger *log,
                    th_entries_done *done, void *context);
    void *forwarder;
} th_entries_request;

/* For the config that the runtime has now, whose games must stay until it is done. */
void th_entries_apply(th_runtime *runtime, th_entries_request request);

/* The shard in which to create a game, so that two nodes which want the same id meet there. */
int th_shard_for_id(const char *id);
