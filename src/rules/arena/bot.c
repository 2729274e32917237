/* How bots and helpers fight. They read nobody's orders but their own. */
#include "rules/arena/internal.h"

/* In a crowd a bot weighs this many enemies, from a random place on, so its go stays O(1). */
#define MAX_CONSIDERED 16

/* A fight must look at least this many blows long for a go spent on preparing to pay. */
#define LONG_FIGHT 4

static int64_t blows_to_fell(const arena_fighter *fighter, const arena_fighter *target, int hp)
{
    return fighter->attack > 0
               ? ((int64_t)hp + fighter->attack - 1) / fighter->attack + target->guarding
               : ARENA_MAX_POINTS;
}

/* What the target will have left once this fighter's queued blows have landed. */
static int64_t hp_after_orders(const arena_fighter *fighter, const arena_fighter *target)
{
    int64_t hp = target->hp;

    for (guint i = 0; i < fighter->orders->len; i++) {
        arena_order order = g_array_index(fighter->orders, arena_order, i);
        if (order.target == target && (order.move == ARENA_ATTACK || order.move == ARENA_QUICK))
            hp -= arena_damage(fighter, order);
    }
    return hp;
}

/* The enemy whose fall spares the most damage for each blow spent on it. */
static arena_fighter *pick_target(arena *a, const arena_fighter *fighter)
{
    guint start = (guint)th_roll(a->game, (int)a->fighters->len);
    arena_fighter *best = NULL;
    int64_t best_score = -1;
    int considered = 0;

    for (guint i = 0; i < a->fighters->len && considered < MAX_CONSIDERED; i++) {
        arena_fighter *enemy = a->fighters->pdata[(start + i) % a->fighters->len];
        if (enemy->hp == 0 || enemy->seat == fighter->seat)
            continue;
        considered++;
        int64_t hp = hp_after_orders(fighter, enemy);
        int64_t threat =
            ((int64_t)enemy->attack * arena_speed(enemy) + 1) * (enemy->helper ? 16 : 64);
        /* With no chance in it, every bot would spare the same fighter until the last. */
        threat = threat / 16 << th_roll(a->game, 5);
        int64_t score = hp > 0 ? 1 + threat / blows_to_fell(fighter, enemy, (int)hp) : 0;
        if (score > best_score) {
            best_score = score;
            best = enemy;
        }
    }
    return best;
}

static arena_fighter *most_hurt(const arena *a, const arena_fighter *fighter)
{
    const GPtrArray *side = a->sides[fighter->seat];
    arena_fighter *worst = NULL;

    for (guint i = 0; i < side->len; i++) {
        arena_fighter *ally = side->pdata[i];
        if (arena_is_commanded(ally) && (int64_t)ally->hp * 2 <= ally->max_hp &&
            (!worst || ally->hp < worst->hp))
            worst = ally;
    }
    return worst;
}

/* Whether the order is legal, and its like is not queued already. */
static bool is_fresh(const arena_fighter *fighter, arena_order order)
{
    for (guint i = 0; i < fighter->orders->len; i++) {
        if (g_array_index(fighter->orders, arena_order, i).move == order.move)
            return false;
    }
    return !arena_objection(fighter, order, true);
}

arena_order arena_decide(arena *a, const arena_fighter *fighter)
{
    arena_fighter *target = pick_target(a, fighter);
    arena_order attack = {ARENA_ATTACK, target};
    arena_order quick = {ARENA_QUICK, target};
    arena_order heal = {ARENA_HEAL, most_hurt(a, fighter)};
    arena_order summon = {ARENA_SUMMON, NULL};

    if (!target)
        return (arena_order){ARENA_GUARD, NULL};
    int64_t hp = hp_after_orders(fighter, target);
    if (fighter->helper)
        return attack;
    if (arena_damage(fighter, attack) >= hp)
        return arena_damage(fighter, quick) >= hp ? quick : attack;
    if (heal.target && arena_healing(heal.target) > target->attack && is_fresh(fighter, heal))
        return heal;
    if (blows_to_fell(fighter, target, (int)hp) < LONG_FIGHT || th_roll(a->game, 2) == 1)
        return attack;
    if (is_fresh(fighter, summon))
        return summon;

    arena_order haste = {ARENA_HASTE, arena_of_actor(a, fighter->actor)};
    bool speed_pays = th_game_order(a->game) != TH_RANKED && fighter->haste == 0;
    return speed_pays && is_fresh(fighter, haste) ? haste : attack;
}

static guint goes_a_round(const arena *a, const arena_fighter *fighter)
{
    int round_speed = th_game_round_speed(a->game);

    if (th_game_order(a->game) == TH_RANKED)
        return 1;
    /* One over, for what the meter holds and what a haste may add. */
    return (guint)MIN((arena_speed(fighter) + round_speed - 1) / round_speed + 1, ARENA_MAX_ORDERS);
}

json_t *arena_choose(void *state, int seat)
{
    arena *a = state;
    arena_fighter *up = arena_of_actor(a, th_actor_up(a->game));

    if (th_game_mode(a->game) == TH_SEQUENTIAL)
        return up ? arena_order_json(up, arena_decide(a, up)) : NULL;
    for (guint i = 0; a->sides[seat] && i < a->sides[seat]->len; i++) {
        arena_fighter *fighter = a->sides[seat]->pdata[i];
        if (arena_is_commanded(fighter) && fighter->orders->len < goes_a_round(a, fighter)) {
            fighter->planned = true;
            return arena_order_json(fighter, arena_decide(a, fighter));
        }
    }
    return NULL;
}
