/* Brings the stored games into line with those that a config names. */
#pragma once

#include "runtime/runtime.h"

typedef struct th_entries_request {
    /* For what changes and what cannot. With NULL it is the server's own, and new games go unsaid:
     * at a first start there may be thousands. */
    const th_logger *log;
    /* error is NULL if all is on disk. */
    void (*done)(void *context, const th_error *error);
    void *context;
} th_entries_request;

/* For the config that the runtime has now, whose games must stay until it is done. */
void th_entries_apply(th_runtime *runtime, th_entries_request request);
