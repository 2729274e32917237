/* The loop's round: time, finished steps, alarms and unloading. */
#include "base/duration.h"
#include "instance/convert.h"
#include "runtime/internal.h"
#include "runtime/shards.h"

#define WORK_BUDGET_US 2000
#define MAX_IDLE_GAMES 256

/* Enough threads that slow games leave some for the rest; the system shares the CPU among them. */
#define WORKER_THREADS 256
#define BACKGROUND_THREADS 32
#define THINKER_NICENESS 19

/* Alarms and unloads are queued only so far ahead of the workers and of the disk, so that ten
 * thousand of them at once neither fill the memory nor stand in front of the next. */
#define MAX_URGENT_WAITING 32
#define MAX_GATHERED 2048

th_runtime *th_runtime_new(const th_environment *environment, th_runtime_hooks hooks,
                           th_error *error)
{
    th_db *db = th_store_begin_read(environment->store);
    int64_t skew_ms = th_db_get_number(db, "skew");
    int64_t last_key = th_db_last_key(db);
    th_error cause;
    bool readable =
        th_store_end(environment->store, db, &cause) &&
        th_convert_store(environment->store, environment->catalog, &environment->log, &cause);
    th_runtime *runtime = g_new(th_runtime, 1);
    bool is_shared = th_store_is_shared(environment->store);

    *runtime = (th_runtime){
        .log = environment->log,
        .context = {th_config_ref(environment->config), environment->catalog, environment->store,
                    th_claims_new(last_key, is_shared), th_names_new(environment->store),
                    .down = true},
        .workers = th_pool_new(environment->executor,
                               (th_pool_options){WORKER_THREADS, 0, BACKGROUND_THREADS}),
        .is_shared = is_shared,
        .retry_ms = TH_NEVER,
        .heartbeat_ms = TH_NEVER,
        .thinkers = th_pool_new(environment->executor,
                                (th_pool_options){(int)g_get_num_processors(), THINKER_NICENESS}),
        .thinking_lines = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free),
        .hooks = hooks,
        .by_key = g_hash_table_new(g_int64_hash, g_int64_equal),
        .by_id = g_hash_table_new(g_str_hash, g_str_equal),
        .spares = g_ptr_array_new_with_free_func((GDestroyNotify)th_batch_free),
        .loaded_alarms = th_alarms_new(skew_ms),
        .stored_alarms = th_alarms_new(skew_ms),
        .sweep = th_sweep_new(runtime),
    };
    for (th_writer i = 0; i < TH_COMMITS; i++) {
        runtime->writers[i] = th_pool_new(environment->executor, (th_pool_options){1});
        runtime->commits[i] = (th_commit){.writer = i, .batches = g_ptr_array_new()};
    }
    th_owner_take(&runtime->owner);
    th_timebase_init(&runtime->context.time, environment->read_clocks, environment->context,
                     skew_ms);
    if (readable && (is_shared || th_boot_now(runtime, &cause)))
        return runtime;
    th_fail(error, TH_UNAVAILABLE, "cannot write to the database: %s", cause.message);
    th_runtime_free(runtime);
    return NULL;
}

static void abandon_batch(th_job *job)
{
    th_batch *batch = (th_batch *)job;

    batch->failed = true;
    th_batches_receive(batch->runtime, batch);
}

static void abandon_commit(th_job *job G_GNUC_UNUSED)
{
    /* Its batches are failed below, whether it was written or not. */
}

static void cancel_thinking(void *key G_GNUC_UNUSED, void *queue, void *unused G_GNUC_UNUSED)
{
    th_thinking_cancel(queue);
}

void th_runtime_close(th_runtime *runtime)
{
    if (!runtime->closed) {
        runtime->closed = runtime->context.stopping = true;
        th_store_abandon(runtime->context.store);
        g_hash_table_foreach(runtime->by_key, cancel_thinking, NULL);
        th_pool_free(runtime->thinkers, th_thinking_abandon);
        for (int i = 0; i < TH_COMMITS; i++)
            th_pool_free(runtime->writers[i], abandon_commit);
        th_pool_free(runtime->workers, abandon_batch);
        for (int i = 0; i < TH_COMMITS; i++)
            th_commit_finish(runtime, &runtime->commits[i]);
    }
    while (th_runtime_is_busy(runtime)) {
        th_queues_dispatch(runtime);
        th_commit_start(runtime);
        if (runtime->deliverable.head)
            th_batches_deliver(runtime);
    }
}

void th_runtime_free(th_runtime *runtime)
{
    th_runtime_close(runtime);
    while (runtime->idle.head)
        th_queues_review(runtime->idle.head->data);
    g_assert(g_hash_table_size(runtime->by_key) == 0);
    th_sweep_free(runtime->sweep);
    th_alarms_free(runtime->loaded_alarms);
    th_alarms_free(runtime->stored_alarms);
    g_ptr_array_unref(runtime->spares);
    for (int i = 0; i < TH_COMMITS; i++)
        g_ptr_array_unref(runtime->commits[i].batches);
    g_hash_table_unref(runtime->thinking_lines);
    g_hash_table_unref(runtime->by_key);
    g_hash_table_unref(runtime->by_id);
    th_names_free(runtime->context.names);
    th_claims_free(runtime->context.claims);
    th_config_unref(runtime->context.config);
    g_free(runtime);
}

void th_runtime_set_config(th_runtime *runtime, th_config *config)
{
    g_autoptr(th_config) old = runtime->context.config;

    runtime->context.config = th_config_ref(config);
    th_sweep_soon(runtime->sweep);
}

typedef struct {
    th_step step;
    int64_t skew_ms;
} skew_change;

static void write_skew(th_step *step, th_db *db)
{
    th_db_set_number(db, "skew", ((skew_change *)step)->skew_ms);
}

static void announce_if_followed(void *key G_GNUC_UNUSED, void *data, void *unused G_GNUC_UNUSED)
{
    th_game_queue *queue = data;

    if (queue->subscriptions.head)
        th_queues_add_own(queue, TH_NEEDS_NOTHING, TH_NORMAL, th_announce_clock);
}

/* Before anything is sent off with the new time, so that the skew is on disk no later than that. */
static void record_clock_step(th_runtime *runtime)
{
    if (!runtime->clock_stepped || runtime->context.down)
        return;
    runtime->clock_stepped = false;
    if (!runtime->is_shared)
        th_runtime_submit(runtime,
                          g_memdup2(&(skew_change){{.write = write_skew, .done = th_step_free},
                                                   runtime->context.time.skew_ms},
                                    sizeof(skew_change)));
    g_hash_table_foreach(runtime->by_key, announce_if_followed, NULL);
}

static int64_t next_unload_ms(const th_runtime *runtime)
{
    const th_game_queue *oldest = th_queue_first(&runtime->idle);

    if (runtime->idle.length > MAX_IDLE_GAMES)
        return oldest->used_ms;
    return oldest ? oldest->used_ms + runtime->context.config->server.unload_after_ms : TH_NEVER;
}

/* How many more alarms and unloads may be queued now. */
static int room_for_urgent(th_runtime *runtime)
{
    return MAX_URGENT_WAITING - (int)th_pool_waiting(runtime->workers, TH_URGENT);
}

static int64_t next_stored_alarm_ms(const th_runtime *runtime)
{
    return runtime->commits[TH_WRITER_GAMES].gathered.length < MAX_GATHERED
               ? th_alarms_first_ms(runtime->stored_alarms)
               : TH_NEVER;
}

static void ring(th_runtime *runtime, th_alarms *alarms)
{
    bool slow;
    int64_t key = th_alarms_take(alarms, &slow);

    if (!th_runtime_holds(runtime, th_shard_of(key)))
        return;
    th_game_queue *queue = th_queues_find(runtime, key);
    queue->slow_eot = slow;
    th_queues_add_own(queue, TH_NEEDS_GAME, slow ? TH_BACKGROUND : TH_URGENT, NULL);
}

static int64_t next_urgent_ms(const th_runtime *runtime)
{
    int64_t next_ms = th_alarms_first_ms(runtime->loaded_alarms);

    next_ms = MIN(next_ms, next_stored_alarm_ms(runtime));
    return MIN(next_ms, next_unload_ms(runtime));
}

/* Loading and unloading take turns, so that neither runs ahead of the other. */
static void queue_urgent(th_runtime *runtime, int64_t now_ms)
{
    for (int room = next_urgent_ms(runtime) <= now_ms ? room_for_urgent(runtime) : 0;
         room > 0 && next_urgent_ms(runtime) <= now_ms; room--) {
        if (th_alarms_first_ms(runtime->loaded_alarms) <= now_ms)
            ring(runtime, runtime->loaded_alarms);
        else if (next_stored_alarm_ms(runtime) <= now_ms &&
                 (room % 2 || next_unload_ms(runtime) > now_ms))
            ring(runtime, runtime->stored_alarms);
        else
            th_queues_add_own(th_queue_first(&runtime->idle), TH_NEEDS_NOTHING, TH_URGENT,
                              th_unload);
    }
}

void th_runtime_work(th_runtime *runtime)
{
    int64_t now_ms = th_runtime_now(runtime).steady_ms;
    int64_t stop_us = runtime->context.time.last.monotonic_us + WORK_BUDGET_US;

    for (int i = 0; i < TH_COMMITS; i++) {
        if (runtime->commits[i].batches->len > 0 && th_pool_collect(runtime->writers[i]))
            th_commit_finish(runtime, &runtime->commits[i]);
    }
    for (th_job *job; (job = th_pool_collect(runtime->workers));)
        th_batches_receive(runtime, (th_batch *)job);
    th_thinking_collect(runtime);
    /* At least as fast as requests come in, or finished batches would pile up. */
    for (size_t owed = 2 * runtime->submitted; runtime->deliverable.head && owed > 0; owed--)
        th_batches_deliver(runtime);
    while (runtime->deliverable.head && th_runtime_monotonic_us(runtime) < stop_us)
        th_batches_deliver(runtime);
    runtime->submitted = 0;
    if (runtime->context.stopping)
        return;
    if (runtime->context.down && runtime->retry_ms <= now_ms)
        th_boot_again(runtime);
    if (runtime->context.down)
        return;
    queue_urgent(runtime, now_ms);
    if (runtime->heartbeat_ms <= now_ms)
        th_heartbeat_write(runtime);
    if (th_sweep_next_ms(runtime->sweep) <= now_ms)
        th_sweep_run(runtime->sweep);
}

void th_runtime_flush(th_runtime *runtime)
{
    th_owner_check(&runtime->owner);
    record_clock_step(runtime);
    th_queues_dispatch(runtime);
    th_commit_start(runtime);
    runtime->flush_us = INT64_MAX;

    th_pool *pools[] = {runtime->writers[TH_WRITER_GAMES], runtime->workers, runtime->thinkers,
                        runtime->writers[TH_WRITER_OTHER]};
    for (size_t i = 0; i < G_N_ELEMENTS(pools) - !runtime->is_shared; i++) {
        int64_t wait_us = th_pool_flush(pools[i]);
        runtime->flush_us = MIN(runtime->flush_us, wait_us);
    }
}

int64_t th_runtime_idle_us(th_runtime *runtime)
{
    const th_context *context = &runtime->context;
    th_time now = th_runtime_now(runtime);
    int64_t next_ms = context->stopping ? TH_NEVER : runtime->retry_ms;

    if (runtime->ready.head || runtime->deliverable.head)
        return 0;
    if (!context->down && !context->stopping) {
        if (runtime->clock_stepped)
            return 0;
        next_ms = next_urgent_ms(runtime);
        if (next_ms <= now.steady_ms && room_for_urgent(runtime) <= 0)
            next_ms = TH_NEVER;
        next_ms = MIN(next_ms, th_sweep_next_ms(runtime->sweep));
        next_ms = MIN(next_ms, runtime->heartbeat_ms);
    }
    int64_t wait_ms = CLAMP(next_ms, now.steady_ms, now.steady_ms + TH_DAY_MS) - now.steady_ms;
    int64_t wait_us = (now.wall_ms + wait_ms) * 1000 - context->time.last.wall_us;
    return MIN(CLAMP(wait_us, 0, wait_ms * 1000), runtime->flush_us);
}

static void queue_unload(void *key G_GNUC_UNUSED, void *queue, void *unused G_GNUC_UNUSED)
{
    th_queues_add_own(queue, TH_NEEDS_NOTHING, TH_NORMAL, th_unload);
}

void th_runtime_stop(th_runtime *runtime)
{
    if (!runtime->is_shared)
        th_heartbeat_write(runtime);
    th_runtime_flush(runtime);
    runtime->context.stopping = true;
    g_hash_table_foreach(runtime->by_key, queue_unload, NULL);
}

bool th_runtime_is_busy(const th_runtime *runtime)
{
    return runtime->batches > 0 || runtime->ready.head;
}

const char *th_runtime_last_failure(const th_runtime *runtime)
{
    return runtime->last_failure.message;
}

const th_timings *th_runtime_timings(const th_runtime *runtime)
{
    return &runtime->timings;
}

size_t th_runtime_loaded_count(const th_runtime *runtime)
{
    return g_hash_table_size(runtime->by_key);
}

int64_t th_runtime_sweep_count(const th_runtime *runtime)
{
    return th_sweep_count(runtime->sweep);
}

int64_t th_runtime_outbox_count(const th_runtime *runtime)
{
    return runtime->outbox_count;
}

void th_runtime_count_outbox(th_runtime *runtime)
{
    runtime->outbox_count++;
}

bool th_runtime_take_reviews(th_runtime *runtime)
{
    bool has_reviews = runtime->has_reviews;

    runtime->has_reviews = false;
    return has_reviews;
}
