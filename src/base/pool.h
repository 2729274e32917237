/* Threads that run jobs for the event loop.
 *
 * Waking a thread costs more than most jobs do. So the loop submits any number of jobs and hands
 * them over with one th_pool_flush, one thread runs them all, and it wakes the loop once. A further
 * thread starts when jobs have waited a millisecond and a core is free, or when a long job holds a
 * thread. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct th_pool th_pool;

/* Urgent and normal jobs are taken in turns, so that neither kind can shut the other out.
 * Background jobs have threads of their own, which the system gives less of the CPU. */
typedef enum th_priority { TH_NORMAL, TH_URGENT, TH_BACKGROUND, TH_PRIORITIES } th_priority;

/* The first member of a larger struct. The pool owns that from th_pool_submit until it is
 * collected. */
typedef struct th_job {
    void (*run)(struct th_job *job);
    th_priority priority;
    int64_t cpu_us; /* what it took, once it is collected; 0 without threads */

    /* The pool's own. */
    th_pool *pool;
    int64_t queued_us;
    GList link;
} th_job;

/* How jobs get run. Exactly one of the functions is set. */
typedef struct th_executor {
    /* With threads: called on one of them when there are jobs to collect. */
    void (*wake)(void *context);
    /* Without threads: is given each job, to pass to th_job_run at a time of its choosing. */
    void (*defer)(void *context, th_job *job);
    void *context;
} th_executor;

typedef struct th_pool_options {
    int threads;  /* at most, in all */
    int niceness; /* added to the process's own */
    /* At most so many threads take background jobs. If there can be any, a thread whose job turns
     * out to be long becomes one of them. */
    int background_threads;
} th_pool_options;

th_pool *th_pool_new(th_executor executor, th_pool_options options);

/* Waits for the jobs that are running. Passes every job that was not collected, run or not, to
 * discard. */
void th_pool_free(th_pool *pool, void (*discard)(th_job *job));

void th_pool_submit(th_pool *pool, th_job *job);

/* Hands over what was submitted, and starts the threads that it needs. Returns how long the next
 * call can wait: 0 if there are jobs to collect, INT64_MAX if there is no hurry. */
int64_t th_pool_flush(th_pool *pool);

/* A job that has been run, or NULL. */
th_job *th_pool_collect(th_pool *pool);

/* The jobs of a priority that no thread has taken yet. */
size_t th_pool_waiting(th_pool *pool, th_priority priority);

void th_job_run(th_job *job);
