#include "game/clock.h"

#include "base/duration.h"

#include <glib.h>

/* Far beyond any real date, and far enough inside 64 bits for every sum made here. */
#define ANY_TIME .min = -TH_MAX_EXACT, .max = TH_MAX_EXACT

static const char *const ending_names[] = {"never", "now", "after", "at", NULL};

const th_setting th_time_fields[] = {
    {TH_FIELD(th_time, wall_ms, TH_INTEGER), .required = true, ANY_TIME},
    {TH_FIELD(th_time, steady_ms, TH_INTEGER), .required = true, ANY_TIME},
    {0},
};

const th_setting th_clock_fields[] = {
    {TH_FIELD(th_clock, began, TH_GROUP), .members = th_time_fields},
    {TH_FIELD(th_clock, since_ms, TH_INTEGER), ANY_TIME},
    {TH_FIELD(th_clock, paused_ms, TH_INTEGER), ANY_TIME},
    {TH_FIELD(th_clock, added_ms, TH_INTEGER), ANY_TIME},
    {.name = "paused", .type = TH_BOOLEAN, TH_MEMBER(th_clock, paused)},
    {TH_FIELD(th_clock, paused_at, TH_GROUP), .members = th_time_fields},
    {TH_FIELD(th_clock, ends, TH_CHOICE), .choices = ending_names},
    {TH_FIELD(th_clock, ends_ms, TH_INTEGER), ANY_TIME},
    {TH_FIELD(th_clock, length_ms, TH_INTEGER), ANY_TIME},
    {TH_FIELD(th_clock, warned_ms, TH_INTEGER), ANY_TIME},
    {.name = "asks", .type = TH_BOOLEAN, TH_MEMBER(th_clock, asks)},
    {TH_FIELD(th_clock, ask_ms, TH_INTEGER), ANY_TIME},
    {TH_FIELD(th_clock, held_until_ms, TH_INTEGER), ANY_TIME},
    {TH_FIELD(th_clock, counted, TH_GROUP), .members = th_time_fields},
    {0},
};

void th_clock_begin(th_clock *clock, th_time now)
{
    *clock = (th_clock){.began = now,
                        .since_ms = now.wall_ms,
                        .paused = clock->paused,
                        .paused_at = now,
                        .quiet = clock->quiet,
                        .counted = now};
}

static int64_t unbooked_quiet_ms(const th_clock *clock, th_time now)
{
    th_time from = clock->counted;

    return clock->paused ? 0
                         : th_quiet_between_ms(clock->quiet, from.wall_ms,
                                               from.wall_ms + now.steady_ms - from.steady_ms);
}

void th_clock_count(th_clock *clock, th_time now)
{
    clock->paused_ms += unbooked_quiet_ms(clock, now);
    clock->counted = now;
}

int64_t th_clock_elapsed_ms(const th_clock *clock, th_time now)
{
    th_time until = clock->paused ? clock->paused_at : now;

    until.steady_ms =
        clock->held_until_ms ? MAX(until.steady_ms, clock->held_until_ms) : until.steady_ms;
    return until.steady_ms - clock->began.steady_ms - clock->paused_ms - clock->added_ms -
           unbooked_quiet_ms(clock, now);
}

int64_t th_clock_when_ms(const th_clock *clock, int64_t elapsed_ms)
{
    th_time from = clock->counted;
    int64_t unquiet_ms = clock->began.steady_ms + clock->paused_ms + clock->added_ms + elapsed_ms;

    if (clock->paused)
        return TH_NEVER;
    return from.steady_ms +
           th_quiet_after_ms(clock->quiet, from.wall_ms, unquiet_ms - from.steady_ms) -
           from.wall_ms;
}

/* The moment lead_ms before the deadline. */
static th_alarm before_deadline(const th_clock *clock, int64_t lead_ms)
{
    th_alarm alarm = TH_NO_ALARM;

    if (clock->ends == TH_ENDS_AFTER)
        alarm.steady_ms = th_clock_when_ms(clock, clock->ends_ms - lead_ms);
    else if (clock->ends == TH_ENDS_AT && !clock->paused)
        alarm.wall_ms = clock->ends_ms + clock->added_ms - lead_ms;
    return alarm;
}

th_alarm th_clock_deadline(const th_clock *clock)
{
    return before_deadline(clock, 0);
}

int64_t th_clock_left_ms(const th_clock *clock, th_time now)
{
    if (clock->ends == TH_ENDS_AFTER)
        return clock->ends_ms - th_clock_elapsed_ms(clock, now);
    if (clock->ends == TH_ENDS_AT)
        return clock->ends_ms + clock->added_ms - (clock->paused ? clock->paused_at : now).wall_ms;
    return TH_NEVER;
}

bool th_clock_set(th_clock *clock, th_deadline answer, th_time now)
{
    int64_t ms = answer.ends == TH_ENDS_NEVER ? 0 : answer.ms;

    clock->asks = answer.ask_in_ms > 0;
    clock->ask_ms = clock->asks ? th_clock_elapsed_ms(clock, now) +
                                      MIN(answer.ask_in_ms, 4 * TH_MAX_DURATION_MS)
                                : 0;
    if (answer.ends == clock->ends && ms == clock->ends_ms)
        return false;
    clock->ends = answer.ends;
    clock->ends_ms = ms;
    if (answer.ends != TH_ENDS_NEVER) {
        clock->warned_ms = th_clock_left_ms(clock, now);
        clock->length_ms = th_clock_elapsed_ms(clock, now) + clock->added_ms + clock->warned_ms;
    }
    return true;
}

void th_clock_pause(th_clock *clock, th_time now)
{
    th_clock_release(clock, now);
    th_clock_count(clock, now);
    clock->paused = true;
    clock->paused_at = now;
}

void th_clock_resume(th_clock *clock, th_time now)
{
    th_clock_count(clock, now);
    clock->paused = false;
    clock->paused_ms += now.steady_ms - clock->paused_at.steady_ms;
    if (clock->ends != TH_ENDS_AT)
        return;
    if (th_clock_left_ms(clock, now) <= 0) {
        clock->since_ms = now.wall_ms;
        clock->added_ms = 0;
    }
    clock->warned_ms = MIN(clock->warned_ms, th_clock_left_ms(clock, now));
}

static void postpone(th_clock *clock, int64_t ms, th_time now)
{
    clock->added_ms += ms;
    clock->warned_ms = th_clock_left_ms(clock, now);
}

void th_clock_extend(th_clock *clock, int64_t ms, th_time now)
{
    postpone(clock, ms, now);
    clock->length_ms += ms;
}

bool th_clock_restart(th_clock *clock, int64_t ago_ms, int64_t grace_ms, th_time now)
{
    int64_t least_ms = MIN(grace_ms, clock->length_ms) - ago_ms;
    int64_t left_ms = th_clock_left_ms(clock, now);

    if (clock->asks)
        left_ms = MIN(left_ms, clock->ask_ms - th_clock_elapsed_ms(clock, now));
    if (clock->paused || left_ms >= least_ms)
        return false;
    postpone(clock, least_ms - left_ms, now);
    return true;
}

void th_clock_excuse(th_clock *clock, int64_t down_ms, int64_t ago_ms, int64_t grace_ms,
                     th_time now)
{
    /* What an earlier hold has excused already is not excused twice, and nor are quiet hours. */
    int64_t from_ms = now.steady_ms - ago_ms - down_ms;
    int64_t until_ms = now.steady_ms - ago_ms + MIN(grace_ms, clock->length_ms);
    int64_t skew_ms = now.wall_ms - now.steady_ms;

    from_ms = clock->held_until_ms ? MAX(from_ms, clock->held_until_ms) : from_ms;
    if (until_ms <= from_ms)
        return;
    clock->paused_ms += until_ms - from_ms -
                        th_quiet_between_ms(clock->quiet, from_ms + skew_ms,
                                            MIN(until_ms, now.steady_ms) + skew_ms);
    clock->held_until_ms = until_ms;
}

bool th_clock_release(th_clock *clock, th_time now)
{
    int64_t unused_ms = clock->held_until_ms ? clock->held_until_ms - now.steady_ms : 0;

    clock->paused_ms -= MAX(unused_ms, 0);
    clock->held_until_ms = 0;
    return unused_ms > 0;
}

/* The longest warning still to come, or 0. */
static int64_t next_warning_ms(const th_clock *clock, const json_t *timer)
{
    int64_t longest_ms = 0;
    size_t index;
    json_t *item;

    json_array_foreach(json_object_get(timer, "warnings"), index, item) {
        int64_t ms;
        if (th_duration_parse(json_string_value(item), &ms, NULL) && ms < clock->warned_ms)
            longest_ms = MAX(longest_ms, ms);
    }
    return longest_ms;
}

th_alarm th_clock_alarm(const th_clock *clock, const json_t *timer)
{
    th_alarm alarm = before_deadline(clock, next_warning_ms(clock, timer));
    int64_t ask_ms = clock->asks ? th_clock_when_ms(clock, clock->ask_ms) : TH_NEVER;

    alarm.steady_ms = MIN(alarm.steady_ms, ask_ms);
    return alarm;
}

bool th_clock_take_warning(th_clock *clock, const json_t *timer, th_time now)
{
    int64_t left_ms = th_clock_left_ms(clock, now);

    if (clock->paused || left_ms <= 0 || left_ms > next_warning_ms(clock, timer))
        return false;
    clock->warned_ms = left_ms;
    return true;
}
