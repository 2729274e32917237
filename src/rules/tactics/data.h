/* Tactics' data files, compiled: weapons, actions, creatures, behaviours, maps and scenarios. */
#pragma once

#include <glib.h>
#include <turnhost/ruleset.h>

#define MAX_NAME 40
#define MAX_STEPS 16
#define MAX_FEATS 32
#define MAX_CARRIED 8
#define MAX_COMBATANTS 64
#define MAX_TRAPS 256
#define MAX_SIDE 200 /* of a map, in squares */
#define HANDS 2

#define NAME_ROW(key, needed)                                                                      \
    {                                                                                              \
        key, TH_TEXT, .required = (needed), .min = 1, .max = MAX_NAME                              \
    }
#define SQUARE_ROW(key, needed)                                                                    \
    {                                                                                              \
        key, TH_INTEGER, .required = (needed), .list = 2, .max = MAX_SIDE - 1                      \
    }
#define NUMBER_ROW(type, member, least, most, value)                                               \
    {                                                                                              \
        TH_FIELD(type, member, TH_INTEGER), .min = (least), .max = (most), .fallback = (value)     \
    }
#define FLAG_ROW(type, member)                                                                     \
    {                                                                                              \
        TH_FIELD(type, member, TH_BOOLEAN)                                                         \
    }

typedef struct dice {
    int count, sides, plus;
} dice;

/* The basic actions, and then the effects that only a composite can have. */
typedef enum deed {
    STRIDE,
    STEP,
    STRIKE,
    AID,
    INTERACT,
    TRIP,
    DISARM,
    GRAPPLE,
    ESCAPE,
    STAND,
    RAISE_SHIELD,
    HIDE,
    SEEK,
    HEAL,
    DAMAGE,
    CONDITION,
    BONUS,
    DEEDS,
} deed;
#define BASIC_DEEDS HEAL
extern const char *const tac_deed_names[];

typedef enum aim { ON_DEFAULT, ON_SELF, ON_ALLY, ON_ENEMY, ON_SAME, ON_ALLIES, ON_ENEMIES } aim;
typedef enum defence { NO_SAVE, FORTITUDE, REFLEX, WILL } defence;
typedef enum condition { OFF_GUARD, PRONE, FRIGHTENED } condition;
typedef enum stat { STAT_ATTACK, STAT_AC, STAT_CHECKS, STAT_DAMAGE, STAT_SPEED } statistic;
typedef enum bonus_type { CIRCUMSTANCE, STATUS, ITEM, BONUS_TYPES } bonus_type;
extern const char *const tac_condition_names[], *const tac_stat_names[], *const tac_bonus_names[];

typedef struct modifiers {
    int speed_factor, speed_bonus, check_bonus, damage_bonus, extra_dice;
    bool safe;
} modifiers;

typedef struct step {
    deed deed;
    modifiers modifiers;
    bool melee, ranged, on_success;
    aim on;
    int range, value, goes;
    dice amount;
    defence save;
    condition condition;
    statistic stat;
    bonus_type type;
} step;

/* Every definition begins with one. */
typedef struct definition {
    const char *name;
    const json_t *json;
    char *path; /* for th_check_enter */
} definition;

typedef struct weapon {
    definition is;
    dice damage;
    int reach, range, hands; /* range is the increment, or 0 for a melee weapon */
    bool agile, natural;
} weapon;

/* A basic action, a composite or a modification; its steps are flat. */
typedef struct feat {
    definition is;
    int cost, uses, count;
    step steps[MAX_STEPS];
    const struct feat *modifies; /* then cost is a change, and the steps follow the action's */
    modifiers modifiers;
    enum { UNREAD, READING, READ } progress;
} feat;

typedef struct behaviour {
    definition is;
    int damage, danger, flanking, cover, frailty, need, approach, distance, escort;
    int trip, grapple, disarm, hide, feats, whim;
} behaviour;

typedef struct creature {
    definition is;
    int hp, ac, speed, attack, damage, athletics, stealth, perception, fortitude, reflex, will, dc,
        potions;
    bool shield, reactive_strike;
    const behaviour *behaviour;
    const weapon *weapons[MAX_CARRIED];
    const feat *feats[MAX_FEATS];
    int weapon_count, feat_count;
} creature;

typedef struct map {
    definition is;
    int width, height;
    char *squares; /* row after row */
} map;

typedef enum kind {
    WEAPONS,
    BEHAVIOURS,
    COMPOSITES,
    MODIFICATIONS,
    CREATURES,
    MAPS,
    SCENARIOS,
    KINDS
} kind;

typedef struct rules {
    GHashTable *by_name[KINDS];
    GPtrArray *all[KINDS]; /* also those that a later file replaced */
    feat basics[BASIC_DEEDS];
    th_check *check; /* NULL for data that was checked before */
} rules;

/* schema.c */
extern const th_setting tac_options[], tac_weapon_fields[], tac_behaviour_fields[],
    tac_creature_fields[];
extern const th_setting tac_step_fields[], tac_modifier_fields[];

/* data.c: options have passed their table. The result borrows from them. */
rules *tac_rules_new(const json_t *options, th_check *check);
void tac_rules_free(rules *r);

/* NULL if there is none; then r->check, if any, is told under key. A NULL name is no mistake. */
const void *tac_find(const rules *r, kind of, const char *name, const char *key);
dice tac_read_dice(const rules *r, const json_t *object, const char *key);
const feat *tac_find_action(const rules *r, const char *name);

#define tac_complain(r, ...) ((void)((r)->check && th_check_fail((r)->check, __VA_ARGS__)))
#define tac_enter(r, ...) ((r)->check ? th_check_enter((r)->check, __VA_ARGS__) : (void)0)
#define tac_leave(r) ((r)->check ? th_check_leave((r)->check) : (void)0)

/* feats.c: reads a composite or a modification. */
void tac_read_feat(rules *r, feat *f);
void tac_add_modifiers(modifiers *to, const modifiers *more);

/* scenario.c: the index of the [x, y] in value, or -1. */
int tac_read_square(const map *m, const json_t *value);
json_t *tac_square_json(const map *m, int square);
void tac_read_map(const rules *r, map *m);
void tac_check_scenario(const rules *r, const json_t *scenario);

/* For a scenario and a save alike. squares is the map's, with its doors as they are now. */
void tac_check_combatants(const rules *r, const map *m, const char *squares, const json_t *list);

static inline bool tac_is_opaque(char square)
{
    return square == '#' || square == '+';
}

static inline bool tac_is_solid(char square)
{
    return tac_is_opaque(square) || square == '%';
}
