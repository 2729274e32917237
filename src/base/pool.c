#include "base/pool.h"

#include "base/owner.h"
#include "base/queue.h"

#include <semaphore.h>
#include <signal.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

/* No job waits longer than this for a free core, nor a finished one to be reported. */
#define PATIENCE_US 1000

/* A job that has had this much of the CPU is long, and its thread moves to the background. Many
 * threads of low priority add up to a high one. So only one for each core takes background jobs,
 * and any further one that a long job brings there gets the lowest priority, and ends with its job.
 */
#define LONG_JOB_US 2000
#define BACKGROUND_NICENESS 10
#define SURPLUS_NICENESS 19

/* How often the threads are looked at while any is busy. */
#define REVIEW_US 3000

/* Threads past this many end when they run out of work. */
#define MAX_IDLE_THREADS 4

/* The threads that take one kind of job. */
typedef struct {
    /* A job holds its thread up once it has had this much of the CPU, or has taken this long. */
    int64_t held_cpu_us, held_us;
    int threads;
    int held;    /* of those, how many a job was holding up at the last flush */
    GQueue idle; /* the last to have worked first, since its caches are warm */
} lane;

typedef struct {
    th_pool *pool;
    pthread_t thread;
    id_t id; /* for setpriority; 0 until the thread has started, and where it has none */
    lane *lane;
    bool is_surplus;
    int64_t busy_since_us; /* 0 between jobs */
    int64_t cpu_before_us; /* the most that its CPU clock can have read by then */
    int64_t cpu_us;        /* that clock, as last read */
    int64_t unread_us;     /* the time that its jobs have taken since */
    int64_t reported_us;
    sem_t signal; /* posted once for each time that it is taken off the idle list */
    GList link, in_idle;
} worker;

struct th_pool {
    th_executor executor;
    th_pool_options options;
    int cores;

    th_owner owner; /* of these three */
    GQueue submitted[TH_PRIORITIES], collected;
    GPtrArray *to_signal;

    pthread_mutex_t lock; /* over the rest; not a GMutex, which ThreadSanitizer cannot see */
    GQueue waiting[TH_PRIORITIES], done;
    GQueue workers;
    worker *ended; /* the last thread to end, which has joined the one before it; or NULL */
    lane foreground, background;
    bool urgent_next, woken, stopping;
};

th_pool *th_pool_new(th_executor executor, th_pool_options options)
{
    th_pool *pool = g_new0(th_pool, 1);

    pool->executor = executor;
    pool->options = options;
    pool->options.niceness += getpriority(PRIO_PROCESS, 0);
    pool->cores = (int)g_get_num_processors();
    th_owner_take(&pool->owner);
    pool->to_signal = g_ptr_array_new();
    pool->foreground = (lane){LONG_JOB_US, 10000};
    pool->background = (lane){250000, 2000000};
    pthread_mutex_init(&pool->lock, NULL);
    return pool;
}

static void join(worker *w)
{
    if (!w)
        return;
    pthread_join(w->thread, NULL);
    sem_destroy(&w->signal);
    g_free(w);
}

void th_pool_free(th_pool *pool, void (*discard)(th_job *job))
{
    GQueue left = G_QUEUE_INIT;

    pthread_mutex_lock(&pool->lock);
    pool->stopping = true;
    for (const GList *link = pool->workers.head; link; link = link->next)
        sem_post(&((worker *)link->data)->signal);
    pthread_mutex_unlock(&pool->lock);
    while (pool->workers.head)
        join(th_queue_pop(&pool->workers));
    join(pool->ended);

    th_queue_move(&left, &pool->collected);
    th_queue_move(&left, &pool->done);
    for (th_priority priority = 0; priority < TH_PRIORITIES; priority++) {
        th_queue_move(&left, &pool->waiting[priority]);
        th_queue_move(&left, &pool->submitted[priority]);
    }
    for (th_job *job; (job = th_queue_pop(&left));)
        discard(job);
    pthread_mutex_destroy(&pool->lock);
    g_ptr_array_unref(pool->to_signal);
    g_free(pool);
}

static void set_niceness(const worker *w, int more)
{
    if (w->id)
        setpriority(PRIO_PROCESS, w->id, w->pool->options.niceness + more);
}

/* The queue that the lane takes its next job from; it may be empty. */
static GQueue *next_queue(th_pool *pool, const lane *l)
{
    GQueue *urgent = &pool->waiting[TH_URGENT];
    GQueue *normal = &pool->waiting[TH_NORMAL];

    if (l == &pool->background)
        return &pool->waiting[TH_BACKGROUND];
    return urgent->head && (pool->urgent_next || !normal->head) ? urgent : normal;
}

static int count_working(const lane *l)
{
    return l->threads - (int)l->idle.length - l->held;
}

/* Sleeps until there is a job. NULL if the thread is to end. */
static th_job *take_job(worker *w)
{
    th_pool *pool = w->pool;
    lane *l = w->lane;

    while (!pool->stopping && !w->is_surplus) {
        bool is_spare = l == &pool->background && count_working(l) > pool->cores;
        th_job *job = is_spare ? NULL : th_queue_pop(next_queue(pool, l));
        if (job && l == &pool->foreground)
            pool->urgent_next = job->priority != TH_URGENT;
        if (job || (int)l->idle.length >= MAX(MAX_IDLE_THREADS, pool->cores))
            return job;
        w->in_idle.data = w;
        g_queue_push_head_link(&l->idle, &w->in_idle);
        pthread_mutex_unlock(&pool->lock);
        while (sem_wait(&w->signal) != 0)
            continue;
        pthread_mutex_lock(&pool->lock);
    }
    return NULL;
}

static int64_t cpu_clock_us(pthread_t thread)
{
    struct timespec cpu = {0};
    clockid_t clock;

    if (pthread_getcpuclockid(thread, &clock) == 0)
        clock_gettime(clock, &cpu);
    return (int64_t)cpu.tv_sec * G_USEC_PER_SEC + cpu.tv_nsec / 1000;
}

/* The CPU's clock costs a system call, so a short job is timed by the monotonic one. Returns the
 * time at which it ended. */
static int64_t run_timed(worker *w, th_job *job, int64_t began_us)
{
    job->run(job);

    int64_t now_us = g_get_monotonic_time();
    job->cpu_us = now_us - began_us;
    w->unread_us += job->cpu_us;
    if (w->unread_us > PATIENCE_US) {
        int64_t before_us = w->cpu_us;
        w->cpu_us = cpu_clock_us(pthread_self());
        w->unread_us = 0;
        job->cpu_us = MIN(job->cpu_us, w->cpu_us - before_us);
    }
    return now_us;
}

static void report(worker *w, int64_t now_us)
{
    th_pool *pool = w->pool;

    if (pool->woken || (next_queue(pool, w->lane)->head && now_us - w->reported_us < PATIENCE_US))
        return;
    pool->woken = true;
    w->reported_us = now_us;
    pthread_mutex_unlock(&pool->lock);
    pool->executor.wake(pool->executor.context);
    pthread_mutex_lock(&pool->lock);
}

static void *work(void *data)
{
    worker *w = data;
    th_pool *pool = w->pool;

#ifdef __linux__
    /* Only here is a priority the thread's own, and not the whole process's. */
    w->id = (id_t)gettid();
#endif
    set_niceness(w, w->lane == &pool->background ? BACKGROUND_NICENESS : 0);
    pthread_mutex_lock(&pool->lock);
    for (th_job *job; (job = take_job(w));) {
        int64_t now_us = w->busy_since_us = g_get_monotonic_time();
        w->cpu_before_us = w->cpu_us + w->unread_us;
        if (!pool->done.head)
            w->reported_us = now_us;
        pthread_mutex_unlock(&pool->lock);
        now_us = run_timed(w, job, now_us);
        pthread_mutex_lock(&pool->lock);
        w->busy_since_us = 0;
        th_enqueue(&pool->done, &job->link, job);
        report(w, now_us);
    }
    w->lane->threads--;
    /* The loop must not wait for a thread of low priority to end, so the next one does. */
    worker *earlier = pool->stopping ? NULL : pool->ended;
    if (!pool->stopping) {
        th_dequeue(&pool->workers, &w->link);
        pool->ended = w;
    }
    pthread_mutex_unlock(&pool->lock);
    join(earlier);
    return NULL;
}

static void add_thread(th_pool *pool, lane *l)
{
    worker *w = g_new(worker, 1);
    sigset_t all;
    sigset_t before;

    *w = (worker){.pool = pool, .lane = l};
    sem_init(&w->signal, 0, 0);
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    if (pthread_create(&w->thread, NULL, work, w) == 0) {
        l->threads++;
        th_enqueue(&pool->workers, &w->link, w);
    } else {
        g_free(w);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static bool has_used(const worker *w, int64_t cpu_us, int64_t now_us)
{
    return now_us - w->busy_since_us >= cpu_us &&
           cpu_clock_us(w->thread) - w->cpu_before_us >= cpu_us;
}

/* Moves the threads that have long jobs to the background, and counts those that are held up. */
static void review_threads(th_pool *pool, int64_t now_us)
{
    pool->foreground.held = pool->background.held = 0;
    for (GList *link = pool->workers.head; link; link = link->next) {
        worker *w = link->data;
        if (!w->busy_since_us)
            continue;
        if (w->lane == &pool->foreground && pool->options.background_threads > 0 &&
            has_used(w, LONG_JOB_US, now_us)) {
            w->is_surplus = count_working(&pool->background) >= pool->cores;
            w->lane->threads--;
            w->lane = &pool->background;
            w->lane->threads++;
            set_niceness(w, w->is_surplus ? SURPLUS_NICENESS : BACKGROUND_NICENESS);
        }
        w->lane->held += now_us - w->busy_since_us >= w->lane->held_us ||
                         has_used(w, w->lane->held_cpu_us, now_us);
    }
}

/* Adds the idle threads that are to be signalled to to_signal. Each thread that is newly held up
 * brings one more, so that a run of long jobs is soon taken off the front of the queue. */
static void staff(th_pool *pool, lane *l, int64_t now_us)
{
    bool front = l == &pool->foreground;
    const GQueue *queue = next_queue(pool, l);

    if (!queue->head)
        return;
    bool behind = now_us - ((th_job *)queue->head->data)->queued_us >= PATIENCE_US;
    int wanted = behind ? pool->cores + (front ? l->held : 0) : 1;
    for (int more = MIN(wanted - count_working(l), (int)queue->length); more > 0; more--) {
        if (l->idle.head)
            g_ptr_array_add(pool->to_signal, th_queue_pop(&l->idle));
        else if ((int)pool->workers.length < pool->options.threads &&
                 (front || l->threads < pool->options.background_threads))
            add_thread(pool, l);
    }
}

static int64_t next_flush_us(th_pool *pool)
{
    bool may_demote = pool->options.background_threads > 0 &&
                      pool->foreground.threads > (int)pool->foreground.idle.length;

    if (pool->done.head || pool->collected.head)
        return 0;
    if (!pool->executor.wake)
        return INT64_MAX;
    if (next_queue(pool, &pool->foreground)->head)
        return pool->options.threads > 1 ? PATIENCE_US : REVIEW_US;
    return may_demote || pool->waiting[TH_BACKGROUND].head ? REVIEW_US : INT64_MAX;
}

void th_pool_submit(th_pool *pool, th_job *job)
{
    th_owner_check(&pool->owner);
    job->pool = pool;
    job->cpu_us = 0;
    if (pool->executor.wake) {
        job->queued_us = g_get_monotonic_time();
        th_enqueue(&pool->submitted[job->priority], &job->link, job);
    } else {
        th_enqueue(&pool->waiting[job->priority], &job->link, job);
        pool->executor.defer(pool->executor.context, job);
    }
}

int64_t th_pool_flush(th_pool *pool)
{
    lane *lanes[] = {&pool->foreground, &pool->background};
    int64_t now_us = g_get_monotonic_time();

    th_owner_check(&pool->owner);
    pthread_mutex_lock(&pool->lock);
    for (th_priority priority = 0; priority < TH_PRIORITIES; priority++)
        th_queue_move(&pool->waiting[priority], &pool->submitted[priority]);
    review_threads(pool, now_us);
    for (size_t i = 0; pool->executor.wake && i < G_N_ELEMENTS(lanes); i++)
        staff(pool, lanes[i], now_us);
    int64_t wait_us = next_flush_us(pool);
    pthread_mutex_unlock(&pool->lock);
    while (pool->to_signal->len > 0)
        sem_post(&((worker *)g_ptr_array_steal_index_fast(pool->to_signal, 0))->signal);
    return wait_us;
}

th_job *th_pool_collect(th_pool *pool)
{
    th_owner_check(&pool->owner);
    if (!pool->collected.head) {
        pthread_mutex_lock(&pool->lock);
        th_queue_move(&pool->collected, &pool->done);
        pool->woken = false;
        pthread_mutex_unlock(&pool->lock);
    }
    return th_queue_pop(&pool->collected);
}

size_t th_pool_waiting(th_pool *pool, th_priority priority)
{
    pthread_mutex_lock(&pool->lock);
    size_t count = pool->waiting[priority].length;
    pthread_mutex_unlock(&pool->lock);
    return count + pool->submitted[priority].length;
}

void th_job_run(th_job *job)
{
    th_dequeue(&job->pool->waiting[job->priority], &job->link);
    job->run(job);
    th_enqueue(&job->pool->done, &job->link, job);
}
