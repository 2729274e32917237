/* One transaction for all the batches that are ready, and what follows if it fails. */
#include "runtime/loop.h"

static void write_batch(const th_batch *batch, th_db *db)
{
    th_step *first = th_queue_first(&batch->steps);

    if (!batch->instance)
        first->write(first, db);
    for (guint i = 0; batch->instance && i < batch->appends->len; i++)
        db->backend->append(db, batch->appends->pdata[i]);
}

/* Leaves out the batch at an index, and the later ones of its game, which build on it. */
static void leave_out(th_commit *commit, guint index)
{
    const th_batch *culprit = commit->batches->pdata[index];

    for (guint i = index; i < commit->batches->len; i++) {
        th_batch *batch = commit->batches->pdata[i];
        if (i == index || (culprit->instance && batch->instance == culprit->instance))
            batch->failure = commit->failure;
    }
    commit->failure.reason = TH_OK;
}

/* False if one batch was to blame, and the rest are to be tried again. */
static bool try_to_write(th_commit *commit)
{
    th_db *db = th_store_begin_write(commit->store);
    guint next = 0;

    while (next < commit->batches->len && !db->failed) {
        const th_batch *batch = commit->batches->pdata[next++];
        if (!th_batch_has_failed(batch))
            write_batch(batch, db);
    }
    bool blamed = next > 0 && db->failed && db->failure_is_local;
    th_store_end(commit->store, db, &commit->failure);
    if (blamed)
        leave_out(commit, next - 1);
    return !blamed;
}

static void write_commit(th_job *job)
{
    th_commit *commit = (th_commit *)job;
    int64_t began_us = th_timebase_extrapolate(&commit->time).monotonic_us;

    commit->failure.reason = TH_OK;
    while (!try_to_write(commit))
        continue;
    commit->took_us = th_timebase_extrapolate(&commit->time).monotonic_us - began_us;
}

/* A game that was loaded before an outage may have seen what was then lost. */
static bool may_write(const th_runtime *runtime, const th_batch *batch)
{
    const th_step *first = th_queue_first(&batch->steps);

    if (batch->failed || runtime->closed)
        return false;
    if (runtime->context.down)
        return !batch->queue && first->needs == TH_NEEDS_NOTHING;
    return !batch->queue || batch->context.boot == runtime->context.boot;
}

void th_commit_start(th_runtime *runtime)
{
    th_commit *commit = &runtime->commit;

    if (commit->batches->len > 0)
        return;
    for (th_batch *batch; (batch = th_queue_pop(&runtime->gathered));) {
        if (may_write(runtime, batch))
            g_ptr_array_add(commit->batches, batch);
        else
            th_batches_conclude(runtime, batch, true);
    }
    if (commit->batches->len == 0)
        return;
    commit->job = (th_job){write_commit};
    commit->store = runtime->context.store;
    commit->time = runtime->context.time;
    th_pool_submit(runtime->writer, &commit->job);
}

static void go_down(th_runtime *runtime, const th_error *failure)
{
    if (!runtime->context.down)
        th_log(&runtime->log, TH_ERROR,
               "cannot use the database: %s; refusing requests until it can be written",
               failure->message);
    runtime->context.down = true;
    runtime->retry_ms = runtime->context.time.now.steady_ms + TH_RETRY_MS;
    runtime->last_failure = *failure;
}

void th_commit_finish(th_runtime *runtime)
{
    th_commit *commit = &runtime->commit;
    bool failed = runtime->closed || commit->failure.reason != TH_OK;

    if (!failed)
        th_histogram_add(&runtime->timings.commit, commit->took_us);
    else if (!runtime->closed)
        go_down(runtime, &commit->failure);
    for (guint i = 0; i < commit->batches->len; i++) {
        th_batch *batch = commit->batches->pdata[i];
        th_batches_conclude(runtime, batch, failed || th_batch_has_failed(batch));
    }
    g_ptr_array_set_size(commit->batches, 0);
}
