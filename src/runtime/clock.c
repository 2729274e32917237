/* The loop's time, and what else the other files ask of the runtime as a whole. */
#include "base/duration.h"
#include "runtime/internal.h"
#include "runtime/shards.h"

static void take_clock_step(th_runtime *runtime, int64_t step_us)
{
    g_autofree char *size = th_duration_format(ABS(step_us) / 1000);

    runtime->clock_stepped = true;
    th_alarms_set_skew(runtime->loaded_alarms, runtime->context.time.skew_ms);
    th_alarms_set_skew(runtime->stored_alarms, runtime->context.time.skew_ms);
    th_log(&runtime->log, TH_WARNING, "the %s clock jumped %s by %s",
           runtime->is_shared ? "database's" : "wall", step_us > 0 ? "forward" : "back", size);
}

th_time th_runtime_now(th_runtime *runtime)
{
    th_owner_check(&runtime->owner);

    int64_t step_us = th_timebase_update(&runtime->context.time);
    if (step_us != 0)
        take_clock_step(runtime, step_us);
    return runtime->context.time.now;
}

void th_runtime_set_clock(th_runtime *runtime, int64_t offset_us, int64_t skew_ms)
{
    int64_t step_ms = skew_ms - runtime->context.time.skew_ms;

    th_timebase_follow(&runtime->context.time, offset_us, skew_ms, runtime->context.down);
    if (step_ms != 0)
        take_clock_step(runtime, step_ms * 1000);
}

int64_t th_runtime_monotonic_us(const th_runtime *runtime)
{
    return th_timebase_extrapolate(&runtime->context.time).monotonic_us;
}

const th_context *th_runtime_context(const th_runtime *runtime)
{
    th_owner_check(&runtime->owner);
    return &runtime->context;
}

bool th_runtime_holds(const th_runtime *runtime, int shard)
{
    return runtime->shards[shard].is_held;
}
