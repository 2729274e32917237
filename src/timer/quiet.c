#include "timer/quiet.h"

#include "base/check.h"
#include "base/time.h"

/* Past this, all time counts. */
#define HORIZON_DAYS 7300
#define EVERY_DAY 0xfeU

const th_setting th_quiet_settings[] = {
    {"from", TH_TEXT, .required = true, .min = 1, .max = 32},
    {"to", TH_TEXT, .required = true, .min = 1, .max = 32},
    {"timezone", TH_TEXT, .min = 1, .max = 64, .fallback = "UTC"},
    {"days", TH_TEXT, .min = 1, .max = 32, .list = 14},
    {0},
};

static int64_t read_time(const json_t *settings, const char *key, th_check *check)
{
    const char *text = th_get_text(settings, key);
    int64_t ms = g_strcmp0(text, "24:00") == 0 ? 0 : text ? th_parse_time_of_day(text) : -1;

    if (ms < 0)
        th_check_fail(check, key, "must be a time of day, such as \"23:00\"");
    return ms;
}

static th_quiet read_quiet(const json_t *settings, th_check *check)
{
    th_quiet quiet = {.from_ms = read_time(settings, "from", check),
                      .weekdays = json_object_get(settings, "days") ? 0 : EVERY_DAY};
    size_t index;
    json_t *day;

    quiet.length_ms =
        (read_time(settings, "to", check) - quiet.from_ms + TH_DAY_MS - 1) % TH_DAY_MS + 1;
    json_array_foreach(json_object_get(settings, "days"), index, day) {
        unsigned bit = json_is_string(day) ? th_parse_weekdays(json_string_value(day)) : 0;
        if (!bit)
            th_check_fail(check, "days",
                          "must be weekdays: mon, tue, wed, thu, fri, sat or sun, or a range such "
                          "as \"sat-sun\"");
        quiet.weekdays |= bit;
    }
    if (quiet.length_ms == TH_DAY_MS && quiet.weekdays == EVERY_DAY && th_get_text(settings, "to"))
        th_check_fail(check, "to",
                      "is the same as \"from\", so no time would ever count; change it, or name "
                      "some \"days\"");
    return quiet;
}

void th_quiet_check(json_t *settings, th_check *check)
{
    g_autofree char *zone = th_zone_check(check, "timezone", th_get_text(settings, "timezone"));

    json_object_set_new(settings, "timezone", json_string(zone ? zone : "UTC"));
    read_quiet(settings, check);
}

th_quiet *th_quiet_new(const json_t *settings)
{
    if (!settings)
        return NULL;
    g_autoptr(th_check) check = th_check_new(0);
    th_quiet quiet = read_quiet(settings, check);

    quiet.zone = th_check_count(check) ? NULL : th_zone_open(th_get_text(settings, "timezone"));
    return quiet.zone ? g_memdup2(&quiet, sizeof quiet) : NULL;
}

void th_quiet_free(th_quiet *quiet)
{
    g_time_zone_unref(quiet->zone);
    g_free(quiet);
}

typedef struct {
    int64_t start_ms, end_ms;
} window;

/* The one that begins on a local date; it is empty on a day that has none. */
static window window_of(const th_quiet *quiet, int64_t day)
{
    /* 1970-01-01 was a Thursday. */
    int weekday = G_DATE_MONDAY + (int)(day + 3 - 7 * th_floor_div(day + 3, 7));
    int64_t local_ms = day * TH_DAY_MS + quiet->from_ms;
    int64_t start_ms = th_zone_unix_ms(quiet->zone, local_ms);
    int64_t end_ms = quiet->weekdays & 1U << weekday
                         ? th_zone_unix_ms(quiet->zone, local_ms + quiet->length_ms)
                         : start_ms;

    return (window){start_ms, MAX(end_ms, start_ms)};
}

static int64_t first_day(const th_quiet *quiet, int64_t from_ms)
{
    return th_floor_div(th_zone_local_ms(quiet->zone, from_ms), TH_DAY_MS) - 2;
}

int64_t th_quiet_between_ms(const th_quiet *quiet, int64_t from_ms, int64_t to_ms)
{
    int64_t first = quiet ? first_day(quiet, from_ms) : 0;
    int64_t sum_ms = 0;

    for (int64_t day = first; quiet && from_ms < to_ms && day < first + HORIZON_DAYS; day++) {
        window w = window_of(quiet, day);
        int64_t start_ms = CLAMP(w.start_ms, from_ms, to_ms);
        from_ms = CLAMP(w.end_ms, start_ms, to_ms);
        sum_ms += from_ms - start_ms;
    }
    return sum_ms;
}

int64_t th_quiet_after_ms(const th_quiet *quiet, int64_t from_ms, int64_t counted_ms)
{
    int64_t first = quiet ? first_day(quiet, from_ms) : 0;

    for (int64_t day = first; quiet && day < first + HORIZON_DAYS; day++) {
        window w = window_of(quiet, day);
        int64_t open_ms = MAX(w.start_ms - from_ms, 0);
        if (counted_ms <= open_ms)
            break;
        counted_ms -= open_ms;
        from_ms = MAX(from_ms, w.end_ms);
    }
    return from_ms + counted_ms;
}
