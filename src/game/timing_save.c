/* The part of a game that is its timers and its clock. */
#include "game/internal.h"

static const th_setting idle_timer_fields[] = {
    {"timer", TH_GROUP, .required = true},
    {"lasting", TH_GROUP, .required = true},
    {0},
};

static const th_setting fields[] = {
    {"clock", TH_GROUP, TH_MEMBER(th_game, clock), .required = true, .members = th_clock_fields},
    {"start_ms", TH_INTEGER, TH_MEMBER(th_game, timing.start_ms), .max = TH_MAX_EXACT},
    {"attended_ms", TH_INTEGER, TH_MEMBER(th_game, timing.attended_ms), .min = -TH_MAX_EXACT,
     .max = TH_MAX_EXACT},
    {"grace_ms", TH_INTEGER, TH_MEMBER(th_game, timing.grace_ms), .min = -TH_MAX_EXACT,
     .max = TH_MAX_EXACT},
    {"paused_by", TH_INTEGER, TH_MEMBER(th_game, timing.paused_by), .max = TH_PAUSED_WITH_ALL},
    {"is_held", TH_BOOLEAN, TH_MEMBER(th_game, timing.is_held)},
    {"timer", TH_GROUP, .required = true},
    {"timer_name", TH_TEXT, .max = TH_MAX_TIMER_NAME, .fallback = ""},
    {"timer_memory", TH_GROUP, .fallback = "{}"},
    {"timer_lasting", TH_GROUP, .fallback = "{}"},
    {.name = "idle_timers", .type = TH_GROUP},
    {"deadline_reason", TH_TEXT, .max = 256},
    {"extension_key", TH_TEXT, TH_MEMBER(th_game, timing.extension_key), .min = 1,
     .max = TH_MAX_KEY},
    {"final_clocks", TH_INTEGER, .list = TH_MAX_SEATS, .min = -TH_MAX_EXACT, .max = TH_MAX_EXACT},
    {0},
};

bool th_timing_check(const th_catalog *catalog, json_t *saved, th_origin origin, th_check *check)
{
    const char *name;
    json_t *idle;

    th_check_enter(check, "timer");
    bool sound = th_timer_check(catalog, json_object_get(saved, "timer"), origin, check);
    th_check_leave(check);
    json_object_foreach(json_object_get(saved, "idle_timers"), name, idle) {
        th_check_enter(check, "idle_timers.%s", name);
        sound &= th_check_settings(check, idle_timer_fields, idle) &&
                 th_timer_check(catalog, json_object_get(idle, "timer"), origin, check);
        th_check_leave(check);
    }
    return sound;
}

static void save(const th_game *game, json_t *saved)
{
    const th_timing *t = &game->timing;

    th_timing_write(game);
    json_object_update_new(
        saved, json_pack("{so ss so so so* ss* so*}", "timer", json_deep_copy(t->settings),
                         "timer_name", t->name, "timer_memory", json_deep_copy(t->memory),
                         "timer_lasting", json_deep_copy(t->lasting), "idle_timers",
                         json_deep_copy(t->idle_timers), "deadline_reason", t->deadline_reason,
                         "final_clocks", json_deep_copy(t->final_clocks)));
}

static void load(th_game *game, json_t *saved, th_check *check G_GNUC_UNUSED)
{
    th_timing *t = &game->timing;

    g_strlcpy(t->name, th_get_text(saved, "timer_name"), sizeof t->name);
    t->idle_timers = json_deep_copy(json_object_get(saved, "idle_timers"));
    th_game_set_timer(game, json_object_get(saved, "timer"));
    json_object_update(t->memory, json_object_get(saved, "timer_memory"));
    json_object_update(t->lasting, json_object_get(saved, "timer_lasting"));
    t->deadline_reason = g_strdup(th_get_text(saved, "deadline_reason"));
    t->final_clocks = json_deep_copy(json_object_get(saved, "final_clocks"));
}

/* A copy has no timer, and its clocks stand still. */
static void copy_timing(th_game *copy, const th_game *game)
{
    copy->clock = game->clock;
    copy->clock.quiet = NULL;
    copy->timing.final_clocks = game->is_copy ? json_incref(game->timing.final_clocks)
                                              : th_game_seat_clocks(game, game->now);
}

static void clear(th_game *game)
{
    th_timing *t = &game->timing;

    th_timing_clear(game);
    json_decref(t->settings);
    json_decref(t->memory);
    json_decref(t->lasting);
    json_decref(t->idle_timers);
    json_decref(t->final_clocks);
    g_free(t->deadline_reason);
    g_free(t->extension_key);
    g_clear_pointer(&game->clock.quiet, th_quiet_free);
}

const th_part th_timing_part = {fields, save, load, copy_timing, clear};
