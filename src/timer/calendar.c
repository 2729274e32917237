/* Turns end on the slots of a schedule, so they never drift. */
#include "base/check.h"
#include "base/time.h"
#include "timer/schedule.h"
#include "timer/timers.h"

static const th_setting settings[] = {
    {"every", TH_DURATION, .min = TH_MIN_TURN_MS, .fallback = "1d"},
    {"at", TH_TEXT, .min = 1, .max = 32, .list = 288},
    {.name = "offset", .type = TH_DURATION},
    {"from", TH_TEXT, .min = 1, .max = 64, .fallback = "2000-01-01"},
    {"timezone", TH_TEXT, .min = 1, .max = 64, .fallback = "UTC"},
    {"days", TH_TEXT, .min = 1, .max = 32, .list = 14},
    {"skip", TH_TEXT, .min = 1, .max = 32, .list = 4000},
    {"end_early", TH_BOOLEAN, .fallback = "false"},
    {"min_length", TH_DURATION, .fallback = "0"},
    TH_FIRST_TURN,
    {0},
};

static void check_schedule(json_t *given, th_check *check)
{
    size_t before = th_check_count(check);
    g_autofree char *zone = th_zone_check(check, "timezone", th_get_text(given, "timezone"));

    json_object_set_new(given, "timezone", json_string(zone ? zone : "UTC"));
    if (json_object_get(given, "quiet"))
        th_check_fail(check, "quiet",
                      "is for timers that count a duration; a calendar has \"at\" and \"days\"");
    g_autoptr(th_schedule) schedule = th_schedule_read(given, check);
    if (th_check_count(check) == before &&
        th_schedule_next_ms(schedule, th_check_now_ms(check)) == TH_NEVER)
        th_check_fail(check, NULL,
                      "has no slot in the next ten years; \"days\" and \"skip\" must leave a date "
                      "that \"every\" falls on");
}

/* TH_NEVER also if the zone has left the system since the check: better no deadline, which an
 * admin sees and can act on, than one at the wrong hour. */
static int64_t find_slot_ms(const th_turn *turn)
{
    g_autoptr(th_check) check = th_check_new(turn->since_ms);
    g_autoptr(th_schedule) schedule = th_schedule_read(turn->settings, check);
    int64_t too_soon_ms = turn->began_ms + th_turn_length_ms(turn, "min_length") - 1;

    if (th_check_count(check) > 0)
        return TH_NEVER;
    return th_schedule_next_ms(schedule, MAX(turn->since_ms, too_soon_ms));
}

static th_deadline decide(const th_turn *turn)
{
    if (turn->all_finished && th_get_boolean(turn->settings, "end_early"))
        return (th_deadline){.ends = TH_ENDS_NOW};
    if (th_get_integer(turn->memory, "slot") <= turn->since_ms) {
        int64_t slot_ms = find_slot_ms(turn);
        if (slot_ms == TH_NEVER)
            return (th_deadline){.ends = TH_ENDS_NEVER};
        json_object_set_new(turn->memory, "slot", json_integer(slot_ms));
    }
    return (th_deadline){.ends = TH_ENDS_AT, .ms = th_get_integer(turn->memory, "slot")};
}

const th_timer th_calendar_timer = {
    .abi = TH_TIMER_ABI,
    .name = "calendar",
    .settings = settings,
    .check = check_schedule,
    .decide = decide,
};
