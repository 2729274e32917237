/* The server's time: the system's two clocks, made into a th_time whose steady side never steps. */
#pragma once

#include "base/time.h"

#include <stdbool.h>

typedef struct th_clocks {
    int64_t wall_us, monotonic_us;
} th_clocks;

/* Any thread may call it. */
typedef th_clocks th_clock_reader(void *context, bool needs_wall);

typedef struct th_timebase {
    th_clock_reader *read;
    void *context;
    th_clocks last;    /* the last reading */
    th_time now;       /* and the time then */
    int64_t offset_us; /* wall less monotonic, when it was last seen to change */
    int64_t skew_ms;   /* how far the wall clock is ahead of the steady one */
    bool follows;      /* another wall clock than the system's, which is ahead by offset_us */
} th_timebase;

void th_timebase_init(th_timebase *time, th_clock_reader *read, void *context, int64_t skew_ms);

/* From now on the wall clock is another machine's. With afresh, the steady clock may go back. */
void th_timebase_follow(th_timebase *time, int64_t offset_us, int64_t skew_ms, bool afresh);

/* Reads the clocks. Returns by how much the wall clock has been set since the last call, or 0. */
int64_t th_timebase_update(th_timebase *time);

/* The clocks as they would read now, had the wall clock not been set since the last update. With
 * a copy of the loop's timebase, this is how a worker tells the time. */
th_clocks th_timebase_extrapolate(const th_timebase *time);
th_time th_timebase_convert(const th_timebase *time, th_clocks clocks);
