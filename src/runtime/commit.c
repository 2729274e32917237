/* One transaction for all the batches that are ready, and what follows if it fails. */
#include "runtime/internal.h"
#include "runtime/shards.h"

static void write_batch(const th_batch *batch, th_db *db)
{
    th_step *first = th_queue_first(&batch->steps);

    if (!batch->instance)
        first->write(first, db);
    for (guint i = 0; batch->instance && i < batch->appends->len; i++)
        th_db_append(db, batch->appends->pdata[i]);
}

/* Leaves out the batch at an index, and the later ones of its game, which build on it. */
static void leave_out(th_commit *commit, guint index)
{
    const th_batch *culprit = commit->batches->pdata[index];

    for (guint i = index; i < commit->batches->len; i++) {
        th_batch *batch = commit->batches->pdata[i];
        if (i == index || (culprit->instance && batch->instance == culprit->instance))
            batch->namer.failure = commit->failure;
    }
}

/* False if one batch was to blame, and the rest are to be tried again. */
static bool try_to_write(th_commit *commit)
{
    th_db *db = th_store_begin_write(commit->store, commit->writer);

    commit->failure.reason = TH_OK;
    for (db->tag = 0; db->tag < (int)commit->batches->len && !db->failed; db->tag++) {
        const th_batch *batch = commit->batches->pdata[db->tag];
        if (!th_batch_has_failed(batch))
            write_batch(batch, db);
    }
    if (th_store_end(commit->store, db, &commit->failure) || db->culprit == TH_NO_TAG ||
        commit->failure.detail == TH_FAULT_DATABASE)
        return true;
    if (db->culprit != TH_SEVERAL_TAGS)
        leave_out(commit, (guint)db->culprit);
    return false;
}

static void write_commit(th_job *job)
{
    th_commit *commit = (th_commit *)job;
    int64_t began_us = th_timebase_extrapolate(&commit->time).monotonic_us;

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
    return !batch->queue ||
           batch->tenure.serial == runtime->shards[th_shard_of(batch->queue->key)].tenure.serial;
}

static void start(th_runtime *runtime, th_commit *commit)
{
    if (commit->batches->len > 0)
        return;
    for (th_batch *batch; (batch = th_queue_pop(&commit->gathered));) {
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
    th_pool_submit(runtime->writers[commit->writer], &commit->job);
}

void th_commit_start(th_runtime *runtime)
{
    for (int i = 0; i < TH_COMMITS; i++)
        start(runtime, &runtime->commits[i]);
}

int64_t th_runtime_commit_age_ms(const th_runtime *runtime)
{
    int64_t now_us = runtime->context.time.last.monotonic_us;
    int64_t age_us = 0;

    for (int i = 0; i < TH_COMMITS; i++) {
        const th_commit *commit = &runtime->commits[i];
        if (commit->batches->len > 0)
            age_us = MAX(age_us, now_us - commit->time.last.monotonic_us);
    }
    return age_us / 1000;
}

void th_commit_finish(th_runtime *runtime, th_commit *commit)
{
    bool failed = runtime->closed || commit->failure.reason != TH_OK;

    if (!failed)
        th_histogram_add(&runtime->timings.commit, commit->took_us);
    else if (!runtime->closed)
        th_runtime_go_down(runtime, &commit->failure);
    for (guint i = 0; i < commit->batches->len; i++) {
        th_batch *batch = commit->batches->pdata[i];
        th_batches_conclude(runtime, batch, failed || th_batch_has_failed(batch));
    }
    g_ptr_array_set_size(commit->batches, 0);
}
