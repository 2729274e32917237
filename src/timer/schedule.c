/* Finds a schedule's next slot. */
#include "timer/schedule.h"

#include "base/time.h"

#define HORIZON_DAYS 3653

static int64_t local_day(const th_schedule *schedule, int64_t unix_ms)
{
    return th_floor_div(th_zone_local_ms(schedule->zone, unix_ms), TH_DAY_MS);
}

static bool is_open(const th_schedule *schedule, int64_t day)
{
    GDate date;

    if (day + TH_EPOCH_JULIAN < 1 || day > (int64_t)9000 * 365)
        return false;
    g_date_clear(&date, 1);
    g_date_set_julian(&date, (guint32)(day + TH_EPOCH_JULIAN));
    int month = g_date_get_month(&date);
    int day_of_month = g_date_get_day(&date);
    return schedule->weekdays & 1U << g_date_get_weekday(&date) &&
           !g_hash_table_contains(schedule->skipped, th_date_code(0, month, day_of_month)) &&
           !g_hash_table_contains(schedule->skipped,
                                  th_date_code(g_date_get_year(&date), month, day_of_month));
}

/* The least of origin + n * step, for any whole n, that is above after. */
static int64_t next_multiple(int64_t origin, int64_t step, int64_t after)
{
    return origin + (th_floor_div(after - origin, step) + 1) * step;
}

static int64_t next_by_days(const th_schedule *schedule, int64_t after_ms)
{
    int64_t step = schedule->every_ms / TH_DAY_MS;
    int64_t today = local_day(schedule, after_ms);
    int64_t last = today + HORIZON_DAYS;
    int64_t best_ms = TH_NEVER;

    /* A clock change can push a slot into the next day, so the days on both sides count too. */
    int64_t day = next_multiple(th_floor_div(schedule->from_local_ms, TH_DAY_MS), step, today - 2);
    for (; day <= last; day += step) {
        for (guint i = 0; i < schedule->at_ms->len; i++) {
            int64_t slot_ms = th_zone_unix_ms(
                schedule->zone, day * TH_DAY_MS + g_array_index(schedule->at_ms, int64_t, i));
            if (slot_ms > after_ms && slot_ms < best_ms &&
                is_open(schedule, local_day(schedule, slot_ms))) {
                best_ms = slot_ms;
                last = MIN(last, day + 1);
            }
        }
    }
    return best_ms;
}

static int64_t next_by_elapsed(const th_schedule *schedule, int64_t after_ms)
{
    int64_t origin_ms =
        th_zone_unix_ms(schedule->zone, schedule->from_local_ms) + schedule->offset_ms;
    int64_t last_ms = after_ms + HORIZON_DAYS * TH_DAY_MS;

    for (;;) {
        int64_t slot_ms = next_multiple(origin_ms, schedule->every_ms, after_ms);
        if (slot_ms > last_ms)
            return TH_NEVER;
        int64_t day = local_day(schedule, slot_ms);
        if (is_open(schedule, day))
            return slot_ms;
        int64_t tomorrow_ms = th_zone_unix_ms(schedule->zone, (day + 1) * TH_DAY_MS);
        after_ms = MAX(slot_ms, tomorrow_ms - 1);
    }
}

int64_t th_schedule_next_ms(const th_schedule *schedule, int64_t after_ms)
{
    return schedule->in_days ? next_by_days(schedule, after_ms)
                             : next_by_elapsed(schedule, after_ms);
}
