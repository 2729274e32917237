/* Every turn has the same length, whoever has finished. */
#include "timer/timers.h"

static const th_setting settings[] = {
    {"length", TH_DURATION, .required = true, .min = TH_MIN_TURN_MS},
    TH_FIRST_TURN,
    {0},
};

static th_deadline decide(const th_turn *turn)
{
    return (th_deadline){.ends = TH_ENDS_AFTER, .ms = th_turn_length_ms(turn, "length")};
}

const th_timer th_basic_timer = {
    .abi = TH_TIMER_ABI, .name = "basic", .settings = settings, .decide = decide};
