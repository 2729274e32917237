#include "base/timebase.h"

#include <glib.h>

/* The wall clock and the monotonic one are slewed alike, so a gap of this size is a step. */
#define STEP_US 10000

void th_timebase_init(th_timebase *time, th_clock_reader *read, void *context, int64_t skew_ms)
{
    th_clocks clocks = read(context, true);

    *time = (th_timebase){read, context, .now.steady_ms = INT64_MIN,
                          .offset_us = clocks.wall_us - clocks.monotonic_us, .skew_ms = skew_ms};
    th_timebase_update(time);
}

void th_timebase_follow(th_timebase *time, int64_t offset_us, int64_t skew_ms, bool afresh)
{
    time->follows = true;
    time->offset_us = offset_us;
    time->skew_ms = skew_ms;
    if (afresh)
        time->now.steady_ms = INT64_MIN;
    th_timebase_update(time);
}

int64_t th_timebase_update(th_timebase *time)
{
    time->last = time->read(time->context, true);
    if (time->follows)
        time->last.wall_us = time->last.monotonic_us + time->offset_us;

    int64_t step_us = time->last.wall_us - time->last.monotonic_us - time->offset_us;
    if (step_us <= STEP_US && step_us >= -STEP_US)
        step_us = 0;
    time->offset_us += step_us;
    time->skew_ms += th_floor_div(step_us + 999, 1000);
    time->now = th_timebase_convert(time, time->last);
    return step_us;
}

th_clocks th_timebase_extrapolate(const th_timebase *time)
{
    int64_t now_us = time->read(time->context, false).monotonic_us;

    return (th_clocks){time->last.wall_us + now_us - time->last.monotonic_us, now_us};
}

th_time th_timebase_convert(const th_timebase *time, th_clocks clocks)
{
    int64_t steady_ms = MAX(time->now.steady_ms, clocks.wall_us / 1000 - time->skew_ms);

    return (th_time){steady_ms + time->skew_ms, steady_ms};
}
