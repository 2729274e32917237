#include "game/spec_timers.h"

#include "base/check.h"
#include "base/json.h"
#include "base/text.h"
#include "timer/quiet.h"

#include <string.h>

const th_setting th_timer_settings[] = {
    {"type", TH_TEXT, .min = 1, .max = 64, .fallback = "players_finished"},
    {"min_players", TH_INTEGER, .max = TH_MAX_SEATS, .fallback = "1"},
    {"warnings", TH_DURATION, .min = 1, .list = 16},
    {"quiet", TH_GROUP, .members = th_quiet_settings},
    {0},
};

const th_timer *th_timer_named(const th_catalog *catalog, const char *type)
{
    for (const th_timer *const *timer = catalog->timers; *timer; timer++) {
        g_autofree char *long_name = g_strconcat((*timer)->name, "TurnTimer", NULL);
        if (th_same_word((*timer)->name, type) || th_same_word(long_name, type))
            return *timer;
    }
    return NULL;
}

const th_timer *th_timer_find(const th_catalog *catalog, const json_t *settings)
{
    return th_timer_named(catalog, th_get_text(settings, "type"));
}

/* The type picks the table, so it is read before the table can respell its key. */
static const char *timer_type(json_t *settings)
{
    const char *key;
    json_t *value;

    json_object_foreach(settings, key, value) {
        if (th_same_word(key, "type"))
            return json_is_string(value) ? json_string_value(value) : "";
    }
    return th_timer_settings[0].fallback;
}

bool th_timer_check(const th_catalog *catalog, json_t *timer, th_origin origin, th_check *check)
{
    size_t before = th_check_count(check);
    const th_timer *kind = th_timer_named(catalog, timer_type(timer));

    if (!kind) {
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        for (const th_timer *const *known = catalog->timers; *known; known++)
            g_ptr_array_add(names, (char *)(*known)->name);
        g_ptr_array_add(names, NULL);
        return th_check_unknown(check, "type", timer_type(timer),
                                (const char *const *)names->pdata);
    }
    g_autofree th_setting *table = th_settings_join(th_timer_settings, kind->settings);
    th_check_settings(check, table, timer);
    json_object_set_new(timer, "type", json_string(kind->name));
    if (kind->check && origin == TH_FROM_OUTSIDE)
        kind->check(timer, check);
    th_check_enter(check, "quiet");
    if (json_object_get(timer, "quiet") && origin == TH_FROM_OUTSIDE)
        th_quiet_check(json_object_get(timer, "quiet"), check);
    th_check_leave(check);
    return th_check_count(check) == before;
}

void th_spec_merge_timers(const th_ruleset *ruleset, json_t *entry, th_check *check)
{
    json_auto_t *declared = json_loads(ruleset->timers ? ruleset->timers : "{}", 0, NULL);
    json_t *given = json_object_get(entry, "timers");
    g_autofree th_setting *table = g_new0(th_setting, json_object_size(declared) + 1);
    size_t count = 0;
    const char *name;
    json_t *timer;

    if (!json_is_object(declared))
        th_check_fail(check, "ruleset", "its timers must be a table of timers, by name");
    json_object_foreach(declared, name, timer)
        table[count++] = (th_setting){name, TH_GROUP};
    if (given && count == 0) {
        th_check_fail(check, "timers", "%s has no timers of its own; did you mean timer?",
                      ruleset->name);
    } else if (given) {
        th_check_enter(check, "timers");
        th_check_settings(check, table, given);
        th_check_leave(check);
        json_object_update_missing(given, declared);
    } else if (count > 0) {
        json_object_set(entry, "timers", declared);
    }
}

void th_spec_check_timers(const th_catalog *catalog, json_t *timers, th_origin origin,
                          th_check *check)
{
    const char *name;
    json_t *timer;

    if (json_object_size(timers) > TH_MAX_TIMERS)
        th_check_fail(check, "timers", "there may be at most %d", TH_MAX_TIMERS);
    json_object_foreach(timers, name, timer) {
        th_check_enter(check, "timers.%s", name);
        if (!th_is_id(name) || strlen(name) > TH_MAX_TIMER_NAME)
            th_check_fail(check, NULL, "its name must be 1 to %d letters, digits, '_', '-' and '.'",
                          TH_MAX_TIMER_NAME);
        else
            th_timer_check(catalog, timer, origin, check);
        th_check_leave(check);
    }
}
