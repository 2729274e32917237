/* The turn ends when all have finished, or at max_length. */
#include "timer/timers.h"

static const th_setting settings[] = {
    {"max_length", TH_DURATION, .fallback = "0"},
    TH_FIRST_TURN,
    {0},
};

static void check_length(json_t *given, th_check *check)
{
    int64_t max_ms = th_get_duration_ms(given, "max_length");

    if (max_ms > 0 && max_ms < TH_MIN_TURN_MS)
        th_check_fail(check, "max_length", "must be at least %dms, or 0 for no limit",
                      TH_MIN_TURN_MS);
}

static th_deadline decide(const th_turn *turn)
{
    int64_t max_ms = th_turn_length_ms(turn, "max_length");

    if (turn->all_finished)
        return (th_deadline){.ends = TH_ENDS_NOW};
    return (th_deadline){.ends = max_ms > 0 ? TH_ENDS_AFTER : TH_ENDS_NEVER, .ms = max_ms};
}

const th_timer th_players_finished_timer = {
    .abi = TH_TIMER_ABI,
    .name = "players_finished",
    .settings = settings,
    .check = check_length,
    .decide = decide,
};
