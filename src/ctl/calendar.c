/* The deadlines that a game's timer would set, with no daemon. */
#include "ctl/ctl.h"
#include "game/spec.h"
#include "timer/quiet.h"

#define DEFAULT_COUNT 10
#define MAX_COUNT 10000

static bool parse_after(th_ctl *ctl, int64_t *unix_ms)
{
    g_autofree char *text = ctl->after ? g_strstrip(g_ascii_strup(ctl->after, -1)) : NULL;
    g_autoptr(GDateTime) time =
        text ? g_date_time_new_from_iso8601(text, NULL) : g_date_time_new_now_utc();

    if (!time)
        return th_fail(&ctl->error, TH_INVALID_REQUEST,
                       "--after takes a time with its zone, such as 2027-01-04T18:00:00Z or "
                       "2027-01-04T19:00:00+01:00");
    *unix_ms = g_date_time_to_unix(time) * TH_SECOND_MS + g_date_time_get_microsecond(time) / 1000;
    return true;
}

/* For turns that follow one another, in which nobody finishes. */
static json_t *list_deadlines(const th_catalog *catalog, const json_t *settings, int64_t began_ms,
                              int64_t count)
{
    const th_timer *timer = th_timer_find(catalog, settings);
    g_autoptr(th_quiet) quiet = th_quiet_new(json_object_get(settings, "quiet"));
    json_auto_t *lasting = json_object();
    json_t *deadlines = json_array();

    for (int64_t number = 1; number <= count; number++) {
        json_auto_t *memory = json_object();
        th_deadline deadline = timer->decide(&(th_turn){.settings = settings,
                                                        .memory = memory,
                                                        .number = number,
                                                        .began_ms = began_ms,
                                                        .since_ms = began_ms,
                                                        .lasting = lasting});
        if (deadline.ends != TH_ENDS_AT && deadline.ends != TH_ENDS_AFTER)
            break;
        began_ms = deadline.ends == TH_ENDS_AT ? deadline.ms
                                               : th_quiet_after_ms(quiet, began_ms, deadline.ms);
        json_array_append_new(deadlines, json_integer(began_ms));
    }
    return deadlines;
}

static void show_deadlines(const json_t *deadlines, const char *zone_name, int64_t began_ms)
{
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GTimeZone) zone = th_zone_open(zone_name);
    th_table *table = th_table_new();
    size_t index;
    json_t *item;

    th_table_add(table, "%s\tUTC\tLENGTH", zone_name);
    json_array_foreach(deadlines, index, item) {
        int64_t deadline_ms = json_integer_value(item);
        g_autofree char *there = th_format_time(deadline_ms, zone);
        g_autofree char *universal = th_format_time(deadline_ms, utc);
        g_autofree char *length = th_format_span(deadline_ms - began_ms);
        th_table_add(table, "%s\t%s\t%s", there, universal, length);
        began_ms = deadline_ms;
    }
    th_table_print(table);
}

static bool calendar(th_ctl *ctl)
{
    int64_t count = DEFAULT_COUNT;
    int64_t after_ms = 0;

    if (!parse_after(ctl, &after_ms) ||
        !th_ctl_number(ctl, "--count", ctl->count, 1, MAX_COUNT, &count))
        return false;
    json_auto_t *entry = th_ctl_find_entry(ctl, ctl->args[0]);
    if (!entry)
        return false;

    const json_t *timer = json_object_get(entry, "timer");
    const char *zone = th_get_text(timer, "timezone");
    json_auto_t *deadlines = list_deadlines(ctl->loaded->catalog, timer, after_ms, count);
    if (json_array_size(deadlines) == 0)
        return th_fail(&ctl->error, TH_CONFLICT,
                       "%s has a %s timer that sets no deadline by the clock", ctl->args[0],
                       th_get_text(timer, "type"));
    if (ctl->json)
        th_print_json(deadlines);
    else
        show_deadlines(deadlines, zone ? zone : "UTC", after_ms);
    return true;
}

const th_command th_calendar_commands[] = {
    {"calendar", "NAME", "print the next deadlines of a game or preset", 1, 1, " after count ",
     calendar},
    {0},
};
