/* The part of a game that is its turn. */
#include "game/internal.h"

static const th_setting plan_fields[] = {
    {TH_FIELD(th_plan, ends_turn, TH_BOOLEAN)},
    {TH_FIELD(th_plan, hides, TH_BOOLEAN)},
    {TH_FIELD(th_plan, asks, TH_BOOLEAN)},
    {TH_FIELD(th_plan, actor, TH_INTEGER), .max = INT32_MAX},
    {"timer", TH_TEXT, .max = TH_MAX_TIMER_NAME, .fallback = ""},
    {0},
};

static const th_setting fields[] = {
    {"turn", TH_INTEGER, TH_MEMBER(th_game, turn.number), .max = TH_MAX_EXACT},
    {"between", TH_BOOLEAN, TH_MEMBER(th_game, turn.between)},
    {"all_finished", TH_BOOLEAN, TH_MEMBER(th_game, turn.all_finished)},
    {"began_idle", TH_BOOLEAN, TH_MEMBER(th_game, turn.began_idle)},
    {"began_up", TH_BOOLEAN, TH_MEMBER(th_game, turn.began_up)},
    {"is_extra", TH_BOOLEAN, TH_MEMBER(th_game, turn.is_extra)},
    {"is_thinking", TH_BOOLEAN, TH_MEMBER(th_game, turn.is_thinking)},
    {"last_secret", TH_INTEGER, TH_MEMBER(th_game, turn.last_secret), .max = TH_MAX_EXACT},
    {"bot_turns", TH_INTEGER, TH_MEMBER(th_game, turn.bot_turns), .max = INT32_MAX / 2},
    {"thinking_ms", TH_INTEGER, TH_MEMBER(th_game, turn.thinking_ms), .min = -TH_MAX_EXACT,
     .max = TH_MAX_EXACT},
    {"plan", TH_GROUP, TH_MEMBER(th_game, turn.plan), .members = plan_fields},
    {0},
};

bool th_turn_plan_timer(th_game *game, const char *name)
{
    bool is_known = json_object_get(json_object_get(game->spec.entry, "timers"), name);

    if (is_known)
        g_strlcpy(game->turn.plan.timer, name, sizeof game->turn.plan.timer);
    return is_known;
}

static void save(const th_game *game, json_t *saved)
{
    json_object_set_new(json_object_get(saved, "plan"), "timer",
                        json_string(game->turn.plan.timer));
}

static void load(th_game *game, json_t *saved, th_check *check G_GNUC_UNUSED)
{
    const char *timer = th_get_text(json_object_get(saved, "plan"), "timer");

    if (timer)
        th_turn_plan_timer(game, timer);
}

static void copy_turn(th_game *copy, const th_game *game)
{
    copy->turn.number = game->turn.number;
    copy->turn.is_extra = game->turn.is_extra;
    copy->turn.plan = game->turn.plan;
}

const th_part th_turn_part = {fields, save, load, copy_turn};
