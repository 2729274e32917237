/* Runs slow jobs off the event loop. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct th_workers th_workers;

typedef struct th_crew {
    void (*work)(void *job);
    int threads, niceness;
    /* Called on a worker's thread when a job is ready. If it is NULL there are no threads, and a
     * job is done as it is collected, so that everything happens in one order. */
    void (*wake)(void *context);
    void *context;
} th_crew;

th_workers *th_workers_new(th_crew crew);

/* Skips the jobs not yet begun, and passes all that were not collected to discard. */
void th_workers_free(th_workers *workers, void (*discard)(void *job));

void th_workers_submit(th_workers *workers, void *job);

/* A job that is done, or NULL. */
void *th_workers_collect(th_workers *workers);

bool th_workers_are_ready(const th_workers *workers);

/* Waits for the next job to be done. There must be one. */
void *th_workers_await(th_workers *workers);

/* Jobs submitted and not yet collected. */
size_t th_workers_count(const th_workers *workers);
