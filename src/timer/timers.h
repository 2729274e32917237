/* The built-in timers: turnhost-timers(7). */
#pragma once

#include <turnhost/timer.h>

/* No turn is set shorter than this, so that no timer can spin. */
#define TH_MIN_TURN_MS 10

extern const th_timer th_basic_timer;
extern const th_timer th_players_finished_timer;
extern const th_timer th_threshold_timer;
extern const th_timer th_calendar_timer;
