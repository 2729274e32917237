/* The built-in timers: turnhost-timers(7). */
#pragma once

#include <turnhost/timer.h>

/* No turn is set shorter than this, so that no timer can spin. */
#define TH_MIN_TURN_MS 10

extern const th_timer th_basic_timer;
extern const th_timer th_players_finished_timer;
extern const th_timer th_threshold_timer;
extern const th_timer th_calendar_timer;
extern const th_timer th_bank_timer;

#define TH_FIRST_TURN                                                                              \
    {                                                                                              \
        "first_turn", TH_DURATION, .min = TH_MIN_TURN_MS                                           \
    }

/* The duration under key; but in turn 1 that of first_turn, if it is set. */
static inline int64_t th_turn_length_ms(const th_turn *turn, const char *key)
{
    bool first = turn->number == 1 && json_object_get(turn->settings, "first_turn");

    return th_get_duration_ms(turn->settings, first ? "first_turn" : key);
}
