/* What a data file may hold. */
#include "rules/tactics/data.h"

#define MAX_DEFINITIONS 2000
#define DICE_ROW(key, needed)                                                                      \
    {                                                                                              \
        key, TH_TEXT, .required = (needed), .min = 1, .max = 20                                    \
    }

const char *const tac_deed_names[] = {"stride",       "step",   "strike",  "aid",    "interact",
                                      "trip",         "disarm", "grapple", "escape", "stand",
                                      "raise_shield", "hide",   "seek",    "heal",   "damage",
                                      "condition",    "bonus",  NULL};
const char *const tac_condition_names[] = {"off_guard", "prone", "frightened", NULL};
const char *const tac_stat_names[] = {"attack", "ac", "checks", "damage", "speed", NULL};
const char *const tac_bonus_names[] = {"circumstance", "status", "item", NULL};
static const char *const aim_names[] = {"default", "self",   "ally",    "enemy",
                                        "same",    "allies", "enemies", NULL};
static const char *const save_names[] = {"none", "fortitude", "reflex", "will", NULL};

const th_setting tac_weapon_fields[] = {
    NAME_ROW("name", true),
    DICE_ROW("damage", true),
    NUMBER_ROW(weapon, reach, 5, 30, "5"),
    NUMBER_ROW(weapon, range, 0, 1000, "0"),
    NUMBER_ROW(weapon, hands, 1, HANDS, "1"),
    FLAG_ROW(weapon, agile),
    FLAG_ROW(weapon, natural),
    {0},
};

#define WEIGHT(member) NUMBER_ROW(behaviour, member, 0, 1000, "0")

const th_setting tac_behaviour_fields[] = {
    NAME_ROW("name", true),
    WEIGHT(damage),
    WEIGHT(danger),
    WEIGHT(flanking),
    WEIGHT(cover),
    WEIGHT(frailty),
    WEIGHT(need),
    WEIGHT(approach),
    WEIGHT(distance),
    WEIGHT(escort),
    WEIGHT(trip),
    WEIGHT(grapple),
    WEIGHT(disarm),
    WEIGHT(hide),
    WEIGHT(feats),
    WEIGHT(whim),
    {0},
};

/* These rows stand both in a step and in a modification. */
#define MODIFIER_ROWS(type)                                                                        \
    {"speed_factor", TH_INTEGER, TH_MEMBER(type, modifiers.speed_factor), .min = 1, .max = 4},     \
        {"speed_bonus", TH_INTEGER, TH_MEMBER(type, modifiers.speed_bonus), .min = -100,           \
         .max = 100},                                                                              \
        {"check_bonus", TH_INTEGER, TH_MEMBER(type, modifiers.check_bonus), .min = -20,            \
         .max = 20},                                                                               \
        {"damage_bonus", TH_INTEGER, TH_MEMBER(type, modifiers.damage_bonus), .min = -100,         \
         .max = 100},                                                                              \
        {"extra_dice", TH_INTEGER, TH_MEMBER(type, modifiers.extra_dice), .max = 10},              \
    {                                                                                              \
        "safe", TH_BOOLEAN, TH_MEMBER(type, modifiers.safe)                                        \
    }

const th_setting tac_step_fields[] = {
    NAME_ROW("do", true),
    MODIFIER_ROWS(step),
    FLAG_ROW(step, melee),
    FLAG_ROW(step, ranged),
    FLAG_ROW(step, on_success),
    {TH_FIELD(step, on, TH_CHOICE), .choices = aim_names},
    NUMBER_ROW(step, range, 5, 1000, "5"),
    DICE_ROW("amount", false),
    {TH_FIELD(step, save, TH_CHOICE), .choices = save_names},
    {TH_FIELD(step, condition, TH_CHOICE), .choices = tac_condition_names},
    {TH_FIELD(step, stat, TH_CHOICE), .choices = tac_stat_names},
    {TH_FIELD(step, type, TH_CHOICE), .choices = tac_bonus_names, .fallback = "status"},
    NUMBER_ROW(step, value, -50, 50, "1"),
    NUMBER_ROW(step, goes, 1, 100, "1"),
    {0},
};

static const th_setting composite_fields[] = {
    NAME_ROW("name", true),
    {"cost", TH_INTEGER, .required = true, .min = 1, .max = 3},
    {"uses", TH_INTEGER, .max = 100, .fallback = "0"},
    {"steps", TH_GROUP, .required = true, .list = MAX_STEPS, .members = tac_step_fields},
    {0},
};

const th_setting tac_modifier_fields[] = {
    NAME_ROW("name", true),
    NAME_ROW("action", true),
    {"cost_change", TH_INTEGER, TH_MEMBER(feat, cost), .min = -2, .max = 2},
    MODIFIER_ROWS(feat),
    {"then", TH_GROUP, .list = MAX_STEPS, .members = tac_step_fields},
    {0},
};

#define SKILL(member) NUMBER_ROW(creature, member, -10, 100, "0")

const th_setting tac_creature_fields[] = {
    NAME_ROW("name", true),
    {TH_FIELD(creature, hp, TH_INTEGER), .required = true, .min = 1, .max = 10000},
    {TH_FIELD(creature, ac, TH_INTEGER), .required = true, .max = 100},
    NUMBER_ROW(creature, speed, 0, 120, "25"),
    SKILL(attack),
    SKILL(damage),
    SKILL(athletics),
    SKILL(stealth),
    SKILL(perception),
    SKILL(fortitude),
    SKILL(reflex),
    SKILL(will),
    NUMBER_ROW(creature, dc, 0, 100, "15"),
    NUMBER_ROW(creature, potions, 0, 100, "0"),
    FLAG_ROW(creature, shield),
    FLAG_ROW(creature, reactive_strike),
    {"weapons", TH_TEXT, .list = MAX_CARRIED, .min = 1, .max = MAX_NAME},
    {"feats", TH_TEXT, .list = MAX_FEATS, .min = 1, .max = MAX_NAME},
    {"behaviour", TH_TEXT, .min = 1, .max = MAX_NAME, .fallback = "chaser"},
    {0},
};

static const th_setting map_fields[] = {
    NAME_ROW("name", true),
    {"rows", TH_TEXT, .required = true, .list = MAX_SIDE, .min = 1, .max = MAX_SIDE},
    {0},
};

static const th_setting placement_fields[] = {
    NAME_ROW("name", true),
    NAME_ROW("creature", true),
    NAME_ROW("allegiance", true),
    SQUARE_ROW("position", true),
    {"seat", TH_INTEGER, .max = MAX_COMBATANTS},
    NAME_ROW("behaviour", false),
    {.name = "hidden", .type = TH_BOOLEAN},
    {.name = "waits", .type = TH_BOOLEAN},
    {.name = "leader", .type = TH_BOOLEAN},
    {0},
};

static const th_setting trap_fields[] = {
    NAME_ROW("name", true),        SQUARE_ROW("position", true),
    DICE_ROW("damage", true),      {"dc", TH_INTEGER, .max = 100, .fallback = "15"},
    NAME_ROW("allegiance", false), {0},
};

static const th_setting scenario_fields[] = {
    NAME_ROW("name", true),
    NAME_ROW("map", true),
    {"briefing", TH_TEXT, .max = 2000},
    {"combatants", TH_GROUP, .required = true, .list = MAX_COMBATANTS, .members = placement_fields},
    {"traps", TH_GROUP, .list = MAX_TRAPS, .members = trap_fields},
    {"rounds", TH_INTEGER, .min = 1, .max = 1000, .fallback = "100"},
    NAME_ROW("defender", false),
    {0},
};

/* In the order of enum kind. */
static const th_setting file_fields[] = {
    {"weapons", TH_GROUP, .list = MAX_DEFINITIONS, .members = tac_weapon_fields},
    {"behaviours", TH_GROUP, .list = MAX_DEFINITIONS, .members = tac_behaviour_fields},
    {"composites", TH_GROUP, .list = MAX_DEFINITIONS, .members = composite_fields},
    {"modifications", TH_GROUP, .list = MAX_DEFINITIONS, .members = tac_modifier_fields},
    {"creatures", TH_GROUP, .list = MAX_DEFINITIONS, .members = tac_creature_fields},
    {"maps", TH_GROUP, .list = MAX_DEFINITIONS, .members = map_fields},
    {"scenarios", TH_GROUP, .list = MAX_DEFINITIONS, .members = scenario_fields},
    {0},
};

const th_setting tac_options[] = {
    {"scenario", TH_TEXT, .min = 1, .max = MAX_NAME, .fallback = "tutorial"},
    {"base", TH_FILE, .list = 32, .members = file_fields,
     .fallback =
         "[\"tactics/actions.conf\", \"tactics/creatures.conf\", \"tactics/scenarios.conf\"]"},
    {"data", TH_FILE, .list = 32, .members = file_fields},
    {0},
};
