/* A worker runs a batch: the one route by which anything happens to a game. */
#include "instance/internal.h"

#include <string.h>

/* After this long, the steps that have run go back to be committed without waiting for the rest. */
#define BATCH_US 2000

static bool has_what_it_needs(th_instance *instance, th_step *step)
{
    if (step->needs == TH_NEEDS_NOTHING)
        return true;
    if (!th_context_is_up(&instance->batch->context, &step->error))
        return false;
    if (step->creates)
        return true;
    th_instance_load(instance, step->needs);
    if (instance->is_settling && instance->now.steady_ms >= instance->batch->tenure.settles_ms)
        th_followers_reseat(instance);
    if (!step->is_metered && th_costs_must_rest(instance))
        instance->now = th_instance_time_before_due(instance);
    if (step->needs == TH_NEEDS_GAME)
        th_instance_catch_up(instance);
    step->misdirected = step->id && g_strcmp0(step->id, instance->record.id) != 0;
    return (instance->record.id && !step->misdirected) ||
           th_fail(&step->error, TH_NOT_FOUND, "That game is gone.");
}

static size_t appended_bytes(const th_batch *batch)
{
    size_t size = 0;

    for (guint i = 0; i < batch->appends->len; i++)
        size += ((const th_append *)batch->appends->pdata[i])->size;
    return size;
}

/* The step counts as of when it came, so a slow one before it does not make it late. */
static void run_in_game(th_instance *instance, th_step *step)
{
    th_batch *batch = instance->batch;

    instance->unloads = false;
    instance->now = step->arrived;
    instance->capacity = step->is_admins ? TH_AS_ADMIN : TH_AS_PLAYER;
    if (instance->game)
        instance->now = th_time_later(th_game_now(instance->game), step->arrived);

    /* What is due comes after the step's answer, and no patch may go back behind that. */
    if (step->may_subscribe && step->subscription)
        th_shown_view_clear(&step->subscription->shown);

    size_t first = appended_bytes(batch);
    bool wakes = step->is_metered && th_costs_must_rest(instance);
    step->ok = has_what_it_needs(instance, step);

    /* What was due anyway is not the sender's doing, unless the game would have rested. */
    size_t before = wakes ? first : appended_bytes(batch);
    step->ok = step->ok && (!step->run || step->run(step, batch));
    if (step->run && step->needs == TH_NEEDS_GAME && !batch->context.stopping)
        th_instance_catch_up(instance);
    th_instance_settle(instance);
    th_instance_log_trace(instance);
    th_progress_append(instance);
    th_rejoin_mark(instance, step);
    step->stored_bytes = appended_bytes(batch) - before;
    batch->unasked_bytes += before - first + (step->subscriber ? 0 : step->stored_bytes);
}

static void take_instance(th_instance *instance, th_batch *batch)
{
    th_owner_take(&instance->owner);
    instance->batch = batch;
    instance->append = batch->appends->pdata[0];
    instance->append->key = instance->key;
    if (batch->reloads || batch->context.down || instance->tenure != batch->tenure.serial)
        th_instance_forget(instance);
    instance->tenure = batch->tenure.serial;
}

static void release_instance(th_instance *instance)
{
    th_batch *batch = instance->batch;
    int64_t gathered_ms = th_notify_gathered(instance);

    th_instance_log_trace(instance);
    if (instance->needs_snapshot && instance->game)
        th_progress_snapshot(instance);
    instance->needs_snapshot = false;
    batch->has_alarm = instance->has_record;
    batch->alarm = instance->record.id ? instance->record.progress.alarm : TH_NO_ALARM;
    if (instance->game)
        batch->alarm = th_game_alarm(instance->game);
    batch->alarm.steady_ms = MIN(batch->alarm.steady_ms, gathered_ms);
    if (instance->is_settling)
        batch->alarm.steady_ms = MIN(batch->alarm.steady_ms, batch->tenure.settles_ms);
    if (th_store_is_shared(batch->context.store))
        batch->position = th_instance_position(instance);
    th_costs_assign(instance);
    if (instance->unloads)
        th_instance_forget(instance);
    if (instance->game)
        th_game_rest(instance->game);
    batch->holds_game = instance->is_loaded && instance->record.id;
    instance->batch = NULL;
    instance->append = NULL;
    th_owner_release(&instance->owner);
}

static bool may_run_next(const th_batch *batch)
{
    const th_step *next = th_queue_first(&batch->unrun);

    return next && !th_batch_has_failed(batch) &&
           (!next->waits_for_disk || th_append_is_empty(batch->appends->pdata[0]));
}

void th_batch_run(th_job *job)
{
    th_batch *batch = (th_batch *)job;
    const th_timebase *time = &batch->context.time;
    int64_t began_us = th_timebase_extrapolate(time).monotonic_us;
    int64_t now_us = began_us;
    th_step *step = NULL;

    if (batch->instance)
        take_instance(batch->instance, batch);
    th_queue_move(&batch->unrun, &batch->steps);
    batch->namer.names = batch->context.names;
    while (may_run_next(batch) && now_us - began_us < BATCH_US) {
        int64_t before_us = now_us;
        step = th_queue_pop(&batch->unrun);
        th_enqueue(&batch->steps, &step->link, step);
        batch->log_level = MIN(batch->context.log_level, step->log ? TH_INFO : TH_ERROR);
        if (batch->instance)
            run_in_game(batch->instance, step);
        else
            step->ok = step->run(step, batch);
        now_us = th_timebase_extrapolate(time).monotonic_us;
        step->cpu_us = now_us - before_us;
        step->messages_end = batch->messages->len;
    }
    if (batch->instance)
        release_instance(batch->instance);
    if (step)
        step->messages_end = batch->messages->len;
}
