/* The inside of arena, for the files of this folder. */
#pragma once

#include <glib.h>
#include <turnhost/ruleset.h>

#define ARENA_MAX_NAME 64
#define ARENA_MAX_SPEED 100000
#define ARENA_MAX_POINTS 1000000000
#define ARENA_MAX_ORDERS 32
#define ARENA_MAX_FIGHTERS 20000
#define ARENA_SPELL_ROUNDS 3
#define ARENA_HEALS 2
#define ARENA_SUMMONS 1

typedef enum arena_move {
    ARENA_ATTACK,
    ARENA_GUARD,
    ARENA_QUICK,
    ARENA_HASTE,
    ARENA_SLOW,
    ARENA_DELAY,
    ARENA_HEAL,
    ARENA_SUMMON,
    ARENA_CLEAR,
} arena_move;

extern const char *const arena_move_names[];

typedef struct arena_fighter arena_fighter;

typedef struct arena_order {
    arena_move move;
    arena_fighter *target; /* NULL for a move that has none */
} arena_order;

/* A fallen fighter stays, with 0 hp and no actor, so pointers to one never dangle. */
struct arena_fighter {
    char *name;
    int seat;
    th_actor actor;
    int hp, max_hp, speed, attack; /* speed is before haste and slow */
    int haste, slow;               /* ends of round to go */
    int heals, summons;
    bool helper, guarding;
    bool acted;     /* sequential mode: in the go that it is having */
    bool quickened; /* sequential mode: it has priority in the next round */
    bool planned;   /* a bot queued its orders, which lapse with the round */
    GArray *orders; /* arena_order */
};

typedef struct arena_figure {
    const char *name;
    int value;
} arena_figure;

/* What an order has done. */
typedef struct arena_effect {
    arena_figure figures[3];     /* up to the first that has no name */
    const arena_fighter *helper; /* who was summoned, or NULL */
} arena_effect;

typedef struct arena {
    th_game *game;
    const json_t *options;
    GPtrArray *fighters;
    GPtrArray **sides; /* by seat: its fighters, helpers too; NULL until it enters */
    GHashTable *by_name, *by_actor;
    int standing; /* seats that are in the fight */
} arena;

/* fighters.c */
void *arena_create(th_game *game, const json_t *options);
void arena_destroy(void *state);
json_t *arena_save(const void *state);
void arena_load(void *state, json_t *saved, th_check *check);

/* The same fighters, with no orders but the seat's own. */
arena *arena_copy_for(const arena *a, int seat);

/* stem, or with the lowest number from first on that makes it unused. The caller frees it. */
char *arena_free_name(const arena *a, const char *stem, int first);

/* Takes the name. Adds the fighter's actor too. */
arena_fighter *arena_enter(arena *a, arena_fighter fighter);
arena_fighter *arena_find(const arena *a, const char *name);
arena_fighter *arena_of_actor(const arena *a, th_actor actor);
int arena_speed(const arena_fighter *fighter);

/* Tells the scheduler how its speed will change as its spells wear off. */
void arena_plan_speeds(const arena *a, const arena_fighter *fighter);

/* Whether it is standing, and takes orders. */
bool arena_is_commanded(const arena_fighter *fighter);
json_t *arena_order_json(const arena_fighter *fighter, arena_order order);

/* moves.c */
bool arena_needs_target(arena_move move);
bool arena_is_hostile(arena_move move);
int arena_damage(const arena_fighter *fighter, arena_order order);
int arena_healing(const arena_fighter *target);

/* NULL, or the rule that the order breaks, counting the uses that queued orders will spend. */
const char *arena_objection(const arena_fighter *fighter, arena_order order, bool count_queued);

/* It emits nothing. arena_remove_fallen must follow. */
arena_effect arena_apply(arena *a, arena_fighter *fighter, arena_order order);
void arena_remove_fallen(arena *a, arena_fighter *target);
void arena_perform(arena *a, arena_fighter *fighter, arena_order order);
void arena_knock_out(arena *a, int seat);

/* show.c */
void arena_emit(const arena *a, const arena_fighter *fighter, arena_order order,
                arena_effect effect);
void arena_write_view(const void *state, int seat, GString *out);
json_t *arena_view(const void *state, int seat);
json_t *arena_common_view(const void *state);

/* round.c */
void arena_begin_round(void *state);
void arena_begin_go(void *state, th_actor actor);
void arena_go(void *state, th_actor actor);
void arena_end_round(void *state);

/* rehearsal.c */
void arena_foresee(const void *state, int seat);

/* Adds the order's figures to result, and changes the forecast. fighter is NULL to clear all. */
void arena_rehearse(const arena *a, int seat, const arena_fighter *fighter, arena_order order,
                    json_t *result);

/* orders.c */
bool arena_actions(const void *state, int seat, const json_t *prefix);
void arena_clear_orders(const arena *a, int seat, const arena_fighter *only);
bool arena_act(void *state, int seat, const json_t *action);
bool arena_preview(const void *state, int seat, const json_t *action, json_t *result);

/* bot.c */
arena_order arena_decide(arena *a, const arena_fighter *fighter);
json_t *arena_choose(void *state, int seat);
