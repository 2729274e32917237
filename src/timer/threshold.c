/* As players_finished; and once enough have finished, the rest have only a grace period. */
#include "timer/timers.h"

static const th_setting settings[] = {
    {"percent", TH_INTEGER, .max = 100, .fallback = "75"},
    {"grace", TH_DURATION, .fallback = "30s"},
    {"max_length", TH_DURATION, .fallback = "0"},
    TH_FIRST_TURN,
    {0},
};

static void check_length(json_t *given, th_check *check)
{
    th_players_finished_timer.check(given, check);
}

static bool enough_have_finished(const th_turn *turn)
{
    return turn->may_end_early && turn->finished > 0 &&
           (int64_t)turn->finished * 100 >=
               th_get_integer(turn->settings, "percent") * turn->awaited;
}

static th_deadline decide(const th_turn *turn)
{
    th_deadline usual = th_players_finished_timer.decide(turn);

    /* Remembered, so that neither an unfinish nor a newcomer stops the countdown. */
    if (!json_object_get(turn->memory, "countdown_ends")) {
        if (!enough_have_finished(turn))
            return usual;
        json_object_set_new(
            turn->memory, "countdown_ends",
            json_integer(turn->elapsed_ms + th_get_duration_ms(turn->settings, "grace")));
    }
    int64_t ends_ms = th_get_integer(turn->memory, "countdown_ends");
    if (usual.ends == TH_ENDS_NOW || (usual.ends == TH_ENDS_AFTER && usual.ms <= ends_ms))
        return usual;
    return (th_deadline){TH_ENDS_AFTER, ends_ms, "threshold"};
}

const th_timer th_threshold_timer = {
    .abi = TH_TIMER_ABI,
    .name = "threshold",
    .settings = settings,
    .check = check_length,
    .decide = decide,
};
