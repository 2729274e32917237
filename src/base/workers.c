#include "base/workers.h"

#include <glib.h>
#include <sys/resource.h>

struct th_workers {
    void (*work)(void *job);
    void (*wake)(void *context);
    void *context;
    GThreadPool *pool;
    GAsyncQueue *done;
    size_t count;
    int stopping;
};

static void run(void *job, void *data)
{
    th_workers *workers = data;

#ifdef __linux__
    /* Only here is a priority the thread's own, and not the whole process's. */
    setpriority(PRIO_PROCESS, 0, 19);
#endif
    if (!g_atomic_int_get(&workers->stopping))
        workers->work(job);
    g_async_queue_push(workers->done, job);
    if (workers->wake)
        workers->wake(workers->context);
}

th_workers *th_workers_new(void (*work)(void *job), void (*wake)(void *context), void *context)
{
    th_workers *workers = g_new(th_workers, 1);

    *workers =
        (th_workers){.work = work, .wake = wake, .context = context, .done = g_async_queue_new()};
    workers->pool = g_thread_pool_new(run, workers, 1, TRUE, NULL);
    return workers;
}

void th_workers_free(th_workers *workers, void (*discard)(void *job))
{
    g_atomic_int_set(&workers->stopping, 1);
    g_thread_pool_free(workers->pool, FALSE, TRUE);
    for (void *job; (job = th_workers_collect(workers));)
        discard(job);
    g_async_queue_unref(workers->done);
    g_free(workers);
}

void th_workers_submit(th_workers *workers, void *job)
{
    workers->count++;
    g_thread_pool_push(workers->pool, job, NULL);
}

void *th_workers_collect(th_workers *workers)
{
    void *job = workers->count > 0 ? g_async_queue_try_pop(workers->done) : NULL;

    workers->count -= job != NULL;
    return job;
}

size_t th_workers_count(const th_workers *workers)
{
    return workers->count;
}
