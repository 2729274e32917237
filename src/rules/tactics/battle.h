/* A battle in progress. A square is its index in the map, and distances are in feet. */
#pragma once

#include "rules/tactics/data.h"

#define POINTS_PER_GO 3
#define MAX_BOOSTS 16
#define MAX_VIA 16
#define MAX_STRIDE 300
#define MAX_ROUTE (MAX_STRIDE / 5)
#define NOWHERE (-1)
#define UNREACHED INT32_MAX
#define POTION ((dice){2, 8, 2})

typedef struct boost {
    statistic stat;
    bonus_type type;
    int value, goes; /* it ends with that many more of its bearer's goes */
} boost;

typedef struct carried {
    const weapon *weapon;
    bool held;
} carried;

/* A plain value: a rehearsal copies one, and puts it back. */
typedef struct combatant {
    const char *name, *allegiance; /* the battle's own strings, so equal ones are one pointer */
    const creature *creature;
    const behaviour *behaviour;
    th_actor actor; /* 0 once it has fallen */
    int seat, initiative, hp, potions;
    int square, last_seen;                 /* the latter is where it hid, or NOWHERE */
    int action_points, attacks, diagonals; /* this go; the last modulo 2 */
    int frightened, off_guard, hold; /* the last two in its own goes; hold is its grip on another */
    bool reaction, reacts, prone, hidden, shield_raised, waits, leader;
    struct combatant *grabbed_by, *aiding;
    carried weapons[MAX_CARRIED];
    boost boosts[MAX_BOOSTS];
    int weapon_count, boost_count;
    int used[MAX_FEATS]; /* by its creature's feats */
} combatant;

typedef struct trap {
    const char *name, *allegiance;
    int square, dc;
    dice damage;
    bool spent;
} trap;

typedef struct dropped {
    const weapon *weapon;
    int square;
} dropped;

/* What one search found, by square and parity. Stamps spare clearing it, so that a search costs
 * what it visits and not the size of the map. */
typedef struct grid {
    struct node {
        unsigned stamp;
        int cost, from;
    } * nodes;
    unsigned stamp;
    GArray *reached; /* squares, nearest first */
    GArray *queues[8];
} grid;

typedef struct battle {
    th_game *game;
    rules *rules;
    const json_t *scenario;
    const map *map;
    char *squares; /* with the doors as they are now */
    GStringChunk *names;
    combatant *combatants;
    int count;
    GArray *traps, *dropped;
    int quiet_rounds; /* since anybody was hurt */
    grid moves, field;
} battle;

#define each_combatant(c, b)                                                                       \
    for (combatant * (c) = (b)->combatants; (c) < (b)->combatants + (b)->count; (c)++)

static inline bool tac_is_ally(const combatant *a, const combatant *b)
{
    return a->allegiance == b->allegiance;
}

/* Whether other is standing, and known to that allegiance (NULL for a spectator). */
static inline bool tac_is_seen(const char *allegiance, const combatant *other)
{
    return other->hp > 0 && (!other->hidden || other->allegiance == allegiance);
}

static inline bool tac_is_foe(const combatant *c, const combatant *other)
{
    return !tac_is_ally(c, other) && tac_is_seen(c->allegiance, other);
}

/* ---- battle.c ---- */

combatant *tac_named(const battle *b, const char *name);
combatant *tac_of_actor(const battle *b, th_actor actor);
const char *tac_allegiance_of(const battle *b, int seat);

/* Whoever stands there, other than except; hidden or not. */
combatant *tac_occupant(const battle *b, int square, const combatant *except);

/* Takes details, and emits them to all who can see both actor and target (which may be NULL). */
void tac_tell(battle *b, const char *type, const combatant *actor, const combatant *target,
              json_t *details);
void tac_reveal(battle *b, combatant *c);
void tac_release(battle *b, const combatant *holder);
void tac_add_boost(combatant *c, boost added);

/* Adds "damage" and "hp" to details. tac_judge must follow, once they are told. */
void tac_hurt(battle *b, combatant *c, int damage, json_t *details);
void tac_heal(combatant *c, int amount, json_t *details);

/* Takes the fallen out of the order, and ends the battle if it is decided. */
void tac_judge(battle *b);

/* winner is an allegiance, or NULL for a draw. */
void tac_end(battle *b, const char *winner);

/* ---- save.c ---- */

/* Builds the battle from a scenario's combatants or a save's; what they lack is as at the start. */
void tac_muster(battle *b, const json_t *list);
json_t *tac_save(const void *state);
void tac_load(void *state, json_t *saved, th_check *check);
json_t *tac_describe(const battle *b, const combatant *c);
json_t *tac_list_dropped(const battle *b);
int tac_speed_in_order(const battle *b, const combatant *c);

/* ---- space.c ---- */

#define BLOCKED (-1)

int tac_distance(const battle *b, int from, int to);
int tac_squares_apart(const battle *b, int from, int to);

/* The bonus to AC from what lies between: 0, 1 for a creature, 2 for cover; or BLOCKED. */
int tac_cover(const battle *b, int from, int to, const combatant *except);
bool tac_can_see(const battle *b, int from, int to);
bool tac_can_reach(const battle *b, int from, int to, int reach);

/* The held melee weapon with which c, standing at from, reaches that square; or NULL. */
const weapon *tac_threatens(const battle *b, const combatant *c, int from, int square);
bool tac_flanks(const battle *b, const combatant *c, int from, const combatant *target);

/* Whether every enemy in view has c out of sight or behind cover there. */
bool tac_is_screened(const battle *b, const combatant *c, int square);

/* ---- path.c ---- */

void tac_grid_clear(grid *g);

/* Fills b->moves with where c can get for budget, from a square and a parity. */
void tac_search(battle *b, const combatant *c, int from, int parity, int budget);

/* Fills b->field with the way to the nearest goal, through doors and creatures, as far out as
 * margin beyond the square `until`. */
void tac_search_field(battle *b, const int *goals, int count, int until, int margin);
int tac_cost(const grid *g, int square);

/* Writes the squares after the search's start, up to that one; returns how many. */
int tac_route(const grid *g, int square, int *route, int *parity);

/* Whether a single move between neighbours is open, apart from who stands there. */
bool tac_is_passable(const battle *b, int from, int to);

/* ---- rolls.c ---- */

typedef enum degree { CRITICAL_FAILURE, FAILURE, SUCCESS, CRITICAL_SUCCESS } degree;

/* Of each type only the best bonus and the worst penalty count. */
typedef struct tally {
    int untyped, best[BONUS_TYPES], worst[BONUS_TYPES];
} tally;

typedef struct contest {
    tally modifier;
    int dc;
} contest;

void tac_tally_add(tally *t, bonus_type type, int value);
int tac_tally_sum(const tally *t);

/* base, with c's boosts to that statistic and its fear. */
tally tac_tally(const combatant *c, statistic stat, int base);
int tac_total(const combatant *c, statistic stat, int base);
int tac_save_modifier(const combatant *c, defence save);
bool tac_is_off_guard(const combatant *c);
degree tac_degree(int roll, int modifier, int dc);

/* Of the twenty rolls, how many give each degree. */
void tac_count_odds(const contest *k, int odds[4]);

/* Rolls, and adds the roll and its degree to details. */
degree tac_roll(battle *b, const contest *k, json_t *details);
int tac_roll_dice(battle *b, dice d);

/* For that many earlier attacks this go; w is NULL for a manoeuvre. */
int tac_attack_penalty(int attacks, const weapon *w);

/* The halves of an effect's damage that are taken, by the degree of the save. */
extern const int tac_saved_halves[4];

/* In hundredths. */
int tac_average(dice d);

/* The check of a step by c, standing at from, that has made that many attacks this go: a strike
 * with w, a manoeuvre, or the target's save against an effect. */
contest tac_contest(const battle *b, const combatant *c, int from, int attacks, const step *s,
                    const weapon *w, const combatant *target);
dice tac_strike_dice(const combatant *c, const step *s, const weapon *w);

/* ---- Actions ---- */

typedef enum handling { DRAW, SHEATHE, SWAP, PICK_UP, DRINK, OPEN } handling;

/* What a player decides for one step, and the route that follows from it. */
typedef struct choice {
    combatant *target;
    const weapon *weapon, *other; /* other is what a swap draws */
    handling how;
    int to, via[MAX_VIA], via_count;
    int route[MAX_ROUTE], length, cost, parity;
} choice;

/* An action as one combatant has it, with its modifications worked in. */
typedef struct plan {
    const feat *action;
    int cost, count;
    step steps[MAX_STEPS];
    choice choices[MAX_STEPS];
} plan;

/* object gives NULL, or the rule that is broken; it completes the choice. assume, which may be
 * NULL, changes c as a success would. run returns whether the step succeeded. */
typedef struct deed_rules {
    const char *(*object)(battle *b, const combatant *c, const step *s, choice *ch);
    void (*assume)(combatant *c, const choice *ch);
    bool (*run)(battle *b, combatant *c, const step *s, const choice *ch);
} deed_rules;

/* movement.c, attacks.c, handling.c, stealth.c and effects.c */
extern const deed_rules tac_stride, tac_step, tac_stand, tac_strike, tac_aid, tac_manoeuvre,
    tac_escape;
extern const deed_rules tac_interact, tac_raise_shield, tac_hide, tac_seek, tac_effect;
extern const char *const tac_handling_names[];

contest tac_hiding_contest(const battle *b, const combatant *c, const step *s);
int tac_stride_budget(const combatant *c, const step *s);

/* Starts ch's route afresh, takes it through its waypoints, and leaves in b->moves where it can
 * go on to; the other function takes it there. Each is false if there is no way. */
bool tac_follow_waypoints(battle *b, const combatant *c, const step *s, choice *ch);
bool tac_extend_route(const battle *b, choice *ch, int to);
bool tac_is_free(const battle *b, const combatant *c, int square);

/* The weapon with which reactor would answer something that c does on that square, or NULL. */
const weapon *tac_would_react(const battle *b, const combatant *reactor, const combatant *c,
                              int square);

/* Runs the reactive strikes. False if c fell to one, or one was critical. */
bool tac_provoke(battle *b, combatant *c);
const char *tac_strike_objection(const battle *b, int from, const weapon *w,
                                 const combatant *target);
bool tac_is_affected(const battle *b, const combatant *c, const step *s, const choice *ch,
                     const combatant *other);

/* plan.c: each const char * is NULL, or the rule that is broken. */
const char *tac_plan_begin(const combatant *c, const feat *action, plan *p);
int tac_uses_left(const combatant *c, const feat *action);
bool tac_is_move(const step *s);
bool tac_is_attack(const step *s);
bool tac_needs_choice(const step *s);

/* Checks one step against c as it is, and then changes c as if the step were done. */
const char *tac_rehearse(battle *b, combatant *c, plan *p, int index);

/* The legal choices for a step that needs one; for a Stride, by the waypoints that it has. */
GArray *tac_list_choices(battle *b, const combatant *c, const plan *p, int index);
void tac_perform(battle *b, combatant *c, plan *p);

/* The actions that c has, basic ones first. Returns how many. */
int tac_list_actions(const battle *b, const combatant *c,
                     const feat *actions[BASIC_DEEDS + MAX_FEATS]);

/* orders.c: the action that a plan's first steps make, as a player would send it. */
json_t *tac_plan_json(const battle *b, const plan *p, int steps);

/* Reads an action, and rehearses on c the steps that it decides. Returns how many those are, or
 * -1 after th_refuse. The caller puts c back. */
int tac_read_plan(battle *b, combatant *c, const json_t *action, plan *p);

/* The same for an action that must be complete; it puts c back itself. */
bool tac_read_whole_plan(battle *b, combatant *c, const json_t *action, plan *p);

/* Whether it is the free action that switches reactions on or off. */
bool tac_is_switch(const json_t *action);

/* NULL after th_refuse. */
combatant *tac_whose_go(const battle *b);
bool tac_act(void *state, int seat, const json_t *action);

/* foretell.c: what can be told of a step that c is about to take. */
json_t *tac_foretell(const battle *b, const combatant *c, const step *s, const choice *ch);
bool tac_preview(const void *state, int seat, const json_t *action, json_t *result);

/* menu.c */
bool tac_actions(const void *state, int seat, const json_t *prefix);

/* view.c */
json_t *tac_common_view(const void *state);
json_t *tac_own_view(const void *state, int seat);
