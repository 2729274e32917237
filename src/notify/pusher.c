#include "notify/pusher.h"

#include "base/queue.h"
#include "notify/push.h"
#include "runtime/shards.h"

#define NICENESS 5
#define MAX_AT_ONCE 64

/* While nothing is due, the store is looked at no more often than this, however many games move. */
#define LEAST_GAP_MS 50

struct th_pusher {
    th_runtime *runtime;
    th_store *store;
    th_names *names;
    th_logger log;
    bool (*is_online)(void *context, int64_t player);
    void *context;
    th_pool *pool;
    bool is_ready;   /* libcurl is */
    GQueue sendings; /* that are under way */
    bool is_reading;
    int64_t seen;     /* the runtime's outbox count at the last look */
    int64_t due_ms;   /* Unix time: of the next push that is known */
    int64_t rests_ms; /* on the steady clock: it does not look before this */
    atomic_bool stopping;
};

/* It is a job that reads, then one that posts, and then a step that stores the outcome. */
typedef struct {
    union {
        th_job job;
        th_step step;
    };
    th_pusher *pusher;
    th_push push;
    char *busy; /* the devices of the others, when it began */
    int64_t due_ms;
    GList link;
} sending;

static void free_sending(th_job *job)
{
    sending *s = (sending *)job;

    th_dequeue(&s->pusher->sendings, &s->link);
    th_push_clear(&s->push);
    g_free(s->busy);
    g_free(s);
}

th_pusher *th_pusher_new(const th_environment *environment, th_runtime *runtime,
                         bool (*is_online)(void *context, int64_t player), void *context)
{
    th_pusher *pusher = g_new(th_pusher, 1);

    *pusher = (th_pusher){runtime,          environment->store, th_runtime_context(runtime)->names,
                          environment->log, is_online,          context};
    pusher->pool = th_pool_new(environment->executor, (th_pool_options){MAX_AT_ONCE, NICENESS});
    return pusher;
}

void th_pusher_free(th_pusher *pusher)
{
    pusher->stopping = true;
    th_pool_free(pusher->pool, free_sending);
    g_free(pusher);
}

static void read_push(th_job *job)
{
    sending *s = (sending *)job;
    th_db *db = th_store_begin_read(s->pusher->store);
    th_namer namer = {s->pusher->names, db};
    th_error unused;

    s->due_ms = th_push_read(&s->push, &namer, s->busy);
    if (th_store_end(s->pusher->store, db, &unused))
        return;
    g_array_set_size(s->push.news, 0);
    s->due_ms = s->push.now.wall_ms + TH_SECOND_MS;
}

static void send_push(th_job *job)
{
    sending *s = (sending *)job;

    th_push_send(&s->push, &s->pusher->stopping);
}

static void write_outcome(th_step *step, th_db *db)
{
    th_push_store_outcome(&((sending *)step)->push, db, step->arrived.wall_ms);
}

static void rest(th_pusher *pusher, int64_t ms)
{
    pusher->rests_ms = th_runtime_context(pusher->runtime)->time.now.steady_ms + ms;
}

/* Its device's other news has been skipped meanwhile, so the store is looked at again. */
static void on_written(th_step *step)
{
    th_pusher *pusher = ((sending *)step)->pusher;

    pusher->due_ms = 0;
    if (!step->ok)
        rest(pusher, TH_SECOND_MS);
    free_sending(&((sending *)step)->job);
}

static void take_result(sending *s)
{
    th_push_log(&s->push, &s->pusher->log);
    s->step = (th_step){.write = write_outcome, .done = on_written};
    th_runtime_submit(s->pusher->runtime, &s->step);
}

static void submit(sending *s, void (*run)(th_job *job))
{
    s->job = (th_job){run};
    th_pool_submit(s->pusher->pool, &s->job);
}

static void take_reading(sending *s)
{
    th_pusher *pusher = s->pusher;

    pusher->is_reading = false;
    pusher->due_ms = MIN(pusher->due_ms, s->due_ms);
    if (s->push.news->len == 0) {
        rest(pusher, LEAST_GAP_MS);
        free_sending(&s->job);
        return;
    }
    th_push_sort(&s->push, pusher->is_online(pusher->context, s->push.device.player));
    if (s->push.sent)
        submit(s, send_push);
    else
        take_result(s);
}

static void begin_reading(th_pusher *pusher, const th_context *context)
{
    GString *busy = g_string_new(",");
    sending *s = g_new(sending, 1);

    for (const GList *link = pusher->sendings.head; link; link = link->next)
        g_string_append_printf(busy, "%" G_GINT64_FORMAT ",",
                               ((sending *)link->data)->push.device.id);
    *s = (sending){.pusher = pusher,
                   .push = th_push_new(context->config, context->time.now),
                   .busy = g_string_free(busy, FALSE)};
    if (!pusher->is_ready)
        th_post_init();
    pusher->is_ready = pusher->is_reading = true;
    pusher->seen = th_runtime_outbox_count(pusher->runtime);
    pusher->due_ms = TH_NEVER;
    th_enqueue(&pusher->sendings, &s->link, s);
    submit(s, read_push);
}

/* Returns how long it can wait. */
static int64_t look(th_pusher *pusher)
{
    const th_context *context = th_runtime_context(pusher->runtime);
    th_time now = context->time.now;
    th_error unused;

    if (!th_context_pushes(context) || !th_context_is_up(context, &unused) ||
        !th_runtime_holds(pusher->runtime, TH_CHORES_SHARD) || pusher->is_reading ||
        pusher->sendings.length >= MAX_AT_ONCE)
        return INT64_MAX;
    if (pusher->seen == th_runtime_outbox_count(pusher->runtime) && pusher->due_ms > now.wall_ms)
        return pusher->due_ms == TH_NEVER ? INT64_MAX : (pusher->due_ms - now.wall_ms) * 1000;
    if (pusher->rests_ms > now.steady_ms)
        return (pusher->rests_ms - now.steady_ms) * 1000;
    begin_reading(pusher, context);
    return INT64_MAX;
}

int64_t th_pusher_pass(th_pusher *pusher)
{
    bool is_active = pusher->sendings.length > 0;

    for (th_job *job; is_active && (job = th_pool_collect(pusher->pool));) {
        if (job->run == read_push)
            take_reading((sending *)job);
        else
            take_result((sending *)job);
    }

    int64_t idle_us = look(pusher);
    int64_t flush_us = pusher->sendings.head ? th_pool_flush(pusher->pool) : INT64_MAX;
    return MIN(idle_us, flush_us);
}
