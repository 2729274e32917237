/* Runs slow jobs off the event loop, on one thread of low priority. */
#pragma once

#include <stddef.h>

typedef struct th_workers th_workers;

/* wake is called on the worker's thread when a job is ready to be collected; it may be NULL. */
th_workers *th_workers_new(void (*work)(void *job), void (*wake)(void *context), void *context);

/* Skips the jobs not yet begun, and passes all that were not collected to discard. */
void th_workers_free(th_workers *workers, void (*discard)(void *job));

void th_workers_submit(th_workers *workers, void *job);

/* A job that is done, or NULL. */
void *th_workers_collect(th_workers *workers);

/* Jobs submitted and not yet collected. */
size_t th_workers_count(const th_workers *workers);
