#include "config/seasons.h"

#include "base/check.h"
#include "base/time.h"
#include "timer/schedule.h"
#include <string.h>

#define USUAL_IDLE_MS (30 * TH_DAY_MS)

/* A calendar timer's keys, as far as they give its slots. */
static const th_setting season_settings[] = {
    {"every", TH_DURATION, .required = true, .min = TH_SECOND_MS},
    {"at", TH_TEXT, .min = 1, .max = 32, .list = 288},
    {.name = "offset", .type = TH_DURATION},
    {"from", TH_TEXT, .min = 1, .max = 64, .fallback = "2000-01-01"},
    {"timezone", TH_TEXT, .min = 1, .max = 64, .fallback = "UTC"},
    {"days", TH_TEXT, .min = 1, .max = 32, .list = 14},
    {"skip", TH_TEXT, .min = 1, .max = 32, .list = 4000},
    {0},
};

/* No season ends before "from". */
static int64_t next_end_ms(const json_t *season, int64_t at_ms, th_check *check)
{
    size_t before = th_check_count(check);
    g_autoptr(th_schedule) schedule = th_schedule_read(season, check);

    if (th_check_count(check) > before)
        return TH_NEVER;

    int64_t from_ms = th_zone_unix_ms(schedule->zone, schedule->from_local_ms);
    return th_schedule_next_ms(schedule, MAX(at_ms, from_ms - 1));
}

static void check_season(json_t *season, th_check *check)
{
    const char *every = th_get_text(season, "every");

    if (every && g_regex_match_simple("^ *[\\d.]+ *m *$", every, G_REGEX_CASELESS, 0))
        th_check_fail(check, "every",
                      "is in minutes, not months; write a season in days or weeks, as \"13w\"");
    if (!th_check_settings(check, season_settings, season))
        return;

    g_autofree char *zone = th_zone_check(check, "timezone", th_get_text(season, "timezone"));
    json_object_set_new(season, "timezone", json_string(zone ? zone : "UTC"));

    size_t before = th_check_count(check);
    if (next_end_ms(season, th_check_now_ms(check), check) == TH_NEVER &&
        th_check_count(check) == before)
        th_check_fail(check, NULL,
                      "has no end in the next ten years; \"days\" and \"skip\" must leave a date "
                      "that \"every\" falls on");
}

/* 0.8 and "80%" are the same. */
static void check_share(json_t *entry, const char *key, th_check *check)
{
    const json_t *given = json_object_get(entry, key);
    const char *text = json_string_value(given);
    double share = text ? g_ascii_strtod(text, NULL) : json_number_value(given);
    bool is_number =
        text ? g_regex_match_simple("^ *\\d*\\.?\\d+ *%? *$", text, 0, 0) : json_is_number(given);

    if (text && strchr(text, '%'))
        share /= 100;
    if (is_number && share >= 0 && share <= 1)
        json_object_set_new(entry, key, json_real(share));
    else if (given)
        th_check_fail(check, key, "must be a share from 0 to 1, or a percentage such as \"80%%\"");
}

void th_entry_check_league(json_t *entry, bool is_preset, th_check *check)
{
    static const char *const presets_keys[] = {"season", "idle_after"};

    for (size_t i = 0; !is_preset && i < G_N_ELEMENTS(presets_keys); i++) {
        if (json_object_get(entry, presets_keys[i]))
            th_check_fail(check, presets_keys[i], "is only for a preset");
    }
    if (json_object_get(entry, "tournament"))
        th_check_fail(check, "tournament", "is set by the server; see turnhost-league(7)");
    if (json_object_get(entry, "idle_after") && !th_get_boolean(entry, "rated"))
        th_check_fail(check, "idle_after", "is only for a rated preset");
    check_share(entry, "min_reliability", check);
    th_check_enter(check, "season");
    if (json_object_get(entry, "season"))
        check_season(json_object_get(entry, "season"), check);
    th_check_leave(check);
}

int64_t th_preset_season_end_ms(const json_t *preset, int64_t at_ms)
{
    const json_t *season = json_object_get(preset, "season");
    g_autoptr(th_check) check = th_check_new(at_ms);

    return season ? next_end_ms(season, at_ms, check) : TH_NEVER;
}

int64_t th_preset_idle_ms(const json_t *preset)
{
    if (!th_get_boolean(preset, "rated"))
        return 0;
    return json_object_get(preset, "idle_after") ? th_get_duration_ms(preset, "idle_after")
                                                 : USUAL_IDLE_MS;
}
