/* Time as a value. Nothing here reads a clock. */
#pragma once

#include <stdint.h>

#define TH_NEVER INT64_MAX

/* One moment on both clocks. The steady clock never steps: it runs level with the wall clock
 * until that one is set or the host sleeps, and goes on across restarts. */
typedef struct th_time {
    int64_t wall_ms;
    int64_t steady_ms;
} th_time;

static inline th_time th_time_later(th_time a, th_time b)
{
    return b.steady_ms < a.steady_ms ? a : b;
}

/* Rings when either clock reaches its time; each may be TH_NEVER. */
typedef struct th_alarm {
    int64_t wall_ms;
    int64_t steady_ms;
} th_alarm;

#define TH_NO_ALARM ((th_alarm){TH_NEVER, TH_NEVER})

/* The Unix time at which it will ring unless the wall clock is set meanwhile, or TH_NEVER. */
static inline int64_t th_alarm_wall_ms(th_alarm alarm, th_time now)
{
    if (alarm.steady_ms == TH_NEVER)
        return alarm.wall_ms;
    int64_t wall_ms = alarm.steady_ms - now.steady_ms + now.wall_ms;
    return wall_ms < alarm.wall_ms ? wall_ms : alarm.wall_ms;
}

/* Division that rounds down, for a positive divisor. */
static inline int64_t th_floor_div(int64_t value, int64_t divisor)
{
    return value / divisor - (value % divisor < 0);
}
