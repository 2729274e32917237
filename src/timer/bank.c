/* A clock for each seat, which runs while the turn waits for it.
 *
 * What lasts is "left", by seat. The turn's memory has each seat's part in it so far, and the time
 * at which they were last charged. */
#include "timer/timers.h"

#include <glib.h>

/* With no increment, an empty bank is lent this much, so that turns do not fly by. */
#define LEAST_MS 1000

enum { ABSENT, STOPPED, RUNNING };

static const th_setting settings[] = {
    {"initial", TH_DURATION, .required = true, .min = TH_MIN_TURN_MS},
    {"increment", TH_DURATION, .fallback = "0"},
    {"max", TH_DURATION, .fallback = "0"},
    {0},
};

static void check_amounts(json_t *given, th_check *check)
{
    int64_t increment_ms = th_get_duration_ms(given, "increment");
    int64_t max_ms = th_get_duration_ms(given, "max");

    if (increment_ms > 0 && increment_ms < TH_MIN_TURN_MS)
        th_check_fail(check, "increment", "must be at least %dms, or 0", TH_MIN_TURN_MS);
    if (max_ms > 0 && max_ms < th_get_duration_ms(given, "initial"))
        th_check_fail(check, "max", "must be at least \"initial\", or 0 for no limit");
}

static int64_t item(const json_t *object, const char *key, int seat, int64_t fallback)
{
    const json_t *value = json_array_get(json_object_get(object, key), (size_t)seat - 1);

    return json_is_integer(value) ? CLAMP(json_integer_value(value), 0, 4 * TH_MAX_DURATION_MS)
                                  : fallback;
}

static int64_t left_ms(const th_turn *turn, int seat)
{
    int64_t ms = item(turn->lasting, "left", seat, -1);
    int64_t spent_ms = turn->elapsed_ms -
                       CLAMP(th_get_integer(turn->memory, "charged"), -TH_MAX_EXACT, TH_MAX_EXACT);

    ms = ms < 0 ? th_get_duration_ms(turn->settings, "initial") : ms;
    return MAX(ms - (item(turn->memory, "parts", seat, ABSENT) == RUNNING ? spent_ms : 0), 0);
}

static int64_t topped_up_ms(const th_turn *turn, int64_t ms)
{
    int64_t max_ms = th_get_duration_ms(turn->settings, "max");

    ms += th_get_duration_ms(turn->settings, "increment");
    return MIN(ms ? ms : LEAST_MS, max_ms ? max_ms : TH_MAX_DURATION_MS);
}

static th_deadline decide(const th_turn *turn)
{
    json_t *banks = json_array();
    json_t *parts = json_array();
    int64_t least_ms = INT64_MAX;
    int64_t most_ms = 0;

    for (int seat = 1; seat <= th_seat_count(turn->game); seat++) {
        int64_t ms = left_ms(turn, seat);
        if (ms == 0 && th_seat_is_waited_for(turn->game, seat))
            th_seat_finish(turn->game, seat);
        bool running = th_seat_is_waited_for(turn->game, seat);
        bool took_part = running || ms == 0 || item(turn->memory, "parts", seat, ABSENT) != ABSENT;
        least_ms = running ? MIN(least_ms, ms) : least_ms;
        most_ms = running ? MAX(most_ms, ms) : most_ms;
        json_array_append_new(
            banks, json_integer(turn->ending && took_part ? topped_up_ms(turn, ms) : ms));
        json_array_append_new(parts, json_integer(running && !turn->ending ? RUNNING : took_part));
    }
    json_object_set_new(turn->lasting, "left", banks);
    json_object_set_new(turn->memory, "parts", parts);
    json_object_set_new(turn->memory, "charged", json_integer(turn->elapsed_ms));
    if (most_ms == 0)
        return (th_deadline){.ends = turn->all_finished ? TH_ENDS_NOW : TH_ENDS_NEVER,
                             .reason = "bank"};
    return (th_deadline){TH_ENDS_AFTER, turn->elapsed_ms + most_ms, "bank", least_ms};
}

const th_timer th_bank_timer = {.abi = TH_TIMER_ABI,
                                .name = "bank",
                                .settings = settings,
                                .check = check_amounts,
                                .decide = decide,
                                .seat_left_ms = left_ms};
