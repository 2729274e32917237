#include "base/workers.h"

#include <glib.h>
#include <openssl/crypto.h>
#include <sys/resource.h>

struct th_workers {
    th_crew crew;
    GThreadPool *pool; /* NULL without threads */
    GAsyncQueue *done; /* without threads, the jobs that are yet to be done */
    size_t count;
    int stopping;
};

static void run(void *job, void *data)
{
    th_workers *workers = data;

#ifdef __linux__
    /* Only here is a priority the thread's own, and not the whole process's. */
    setpriority(PRIO_PROCESS, 0, workers->crew.niceness);
#endif
    if (!g_atomic_int_get(&workers->stopping))
        workers->crew.work(job);
    /* GLib never joins a pool's threads, so one may end while OpenSSL is being shut down. */
    OPENSSL_thread_stop();
    g_async_queue_push(workers->done, job);
    workers->crew.wake(workers->crew.context);
}

th_workers *th_workers_new(th_crew crew)
{
    th_workers *workers = g_new(th_workers, 1);

    *workers = (th_workers){.crew = crew, .done = g_async_queue_new()};
    if (crew.wake)
        workers->pool = g_thread_pool_new(run, workers, crew.threads, crew.threads == 1, NULL);
    return workers;
}

void th_workers_free(th_workers *workers, void (*discard)(void *job))
{
    g_atomic_int_set(&workers->stopping, 1);
    if (workers->pool)
        g_thread_pool_free(workers->pool, FALSE, TRUE);
    for (void *job; (job = g_async_queue_try_pop(workers->done));)
        discard(job);
    g_async_queue_unref(workers->done);
    g_free(workers);
}

void th_workers_submit(th_workers *workers, void *job)
{
    workers->count++;
    if (workers->pool)
        g_thread_pool_push(workers->pool, job, NULL);
    else
        g_async_queue_push(workers->done, job);
}

bool th_workers_are_ready(const th_workers *workers)
{
    return workers->count > 0 && g_async_queue_length(workers->done) > 0;
}

void *th_workers_await(th_workers *workers)
{
    void *job = g_async_queue_pop(workers->done);

    workers->count--;
    if (!workers->pool)
        workers->crew.work(job);
    return job;
}

void *th_workers_collect(th_workers *workers)
{
    return th_workers_are_ready(workers) ? th_workers_await(workers) : NULL;
}

size_t th_workers_count(const th_workers *workers)
{
    return workers->count;
}
