/* One turn's clock: turns a timer's answer into a deadline, through pauses, extensions and
 * restarts, and knows when to warn of it. */
#pragma once

#include "base/time.h"
#include "timer/quiet.h"

#include <turnhost/timer.h>

typedef struct th_clock {
    th_time began;
    int64_t since_ms;  /* as th_turn.since_ms */
    int64_t paused_ms; /* the pauses that have ended, and quiet hours */
    int64_t added_ms;  /* extensions, and the grace after restarts */
    bool paused;
    th_time paused_at;
    th_ending ends; /* the timer's last answer, other than TH_ENDS_NOW */
    int64_t ends_ms;
    int64_t length_ms;     /* the turn's own, which caps the grace after a restart */
    int64_t warned_ms;     /* only warnings shorter than this are still to come */
    bool asks;             /* the timer wants to be asked again */
    int64_t ask_ms;        /* at this elapsed time */
    th_quiet *quiet;       /* the game's, and not saved; may be NULL */
    th_time counted;       /* up to here, quiet hours are in paused_ms */
    int64_t held_until_ms; /* on the steady clock: it stands still until then; or 0 */
} th_clock;

extern const th_setting th_clock_fields[];
extern const th_setting th_time_fields[];

/* A new turn, which begins paused if the last one ended so. */
void th_clock_begin(th_clock *clock, th_time now);

/* Books the quiet hours up to now. Those to come are reckoned from this wall time. */
void th_clock_count(th_clock *clock, th_time now);

int64_t th_clock_elapsed_ms(const th_clock *clock, th_time now);

/* When the turn's clock will show elapsed_ms, on the steady clock; TH_NEVER while paused. */
int64_t th_clock_when_ms(const th_clock *clock, int64_t elapsed_ms);

/* TH_NO_ALARM while paused. */
th_alarm th_clock_deadline(const th_clock *clock);

/* TH_NEVER without a deadline; below zero past it; frozen while paused. */
int64_t th_clock_left_ms(const th_clock *clock, th_time now);

/* Takes the timer's answer. True if that moved the deadline. */
bool th_clock_set(th_clock *clock, th_deadline answer, th_time now);

void th_clock_pause(th_clock *clock, th_time now);
void th_clock_resume(th_clock *clock, th_time now);

/* There must be a deadline. */
void th_clock_extend(th_clock *clock, int64_t ms, th_time now);

/* Keeps the deadline from falling within grace_ms of a start that was ago_ms before now. True if
 * that moved it. */
bool th_clock_restart(th_clock *clock, int64_t ago_ms, int64_t grace_ms, th_time now);

/* Takes down_ms, which ended ago_ms before now, off the clock; and then holds it for grace_ms. */
void th_clock_excuse(th_clock *clock, int64_t down_ms, int64_t ago_ms, int64_t grace_ms,
                     th_time now);

/* Ends that hold. True if there was one. */
bool th_clock_release(th_clock *clock, th_time now);

/* The deadline, or the next of the timer's "warnings" before it. */
th_alarm th_clock_alarm(const th_clock *clock, const json_t *timer);

/* True, once, when the time for a warning has come. */
bool th_clock_take_warning(th_clock *clock, const json_t *timer, th_time now);
