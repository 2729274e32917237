/* What each move does. */
#include "rules/arena/internal.h"

#define HEAD_START_PERCENT 40
#define DELAY_PERCENT 60

const char *const arena_move_names[] = {"attack", "guard", "quick",  "haste", "slow",
                                        "delay",  "heal",  "summon", "clear", NULL};

bool arena_is_hostile(arena_move move)
{
    return move == ARENA_ATTACK || move == ARENA_QUICK || move == ARENA_SLOW || move == ARENA_DELAY;
}

bool arena_needs_target(arena_move move)
{
    return arena_is_hostile(move) || move == ARENA_HASTE || move == ARENA_HEAL;
}

int arena_damage(const arena_fighter *fighter, arena_order order)
{
    int damage = order.move == ARENA_QUICK ? (fighter->attack + 1) / 2 : fighter->attack;

    return order.target->guarding ? damage / 2 : damage;
}

int arena_healing(const arena_fighter *target)
{
    return MIN((target->max_hp + 2) / 3, target->max_hp - target->hp);
}

const char *arena_objection(const arena_fighter *fighter, arena_order order, bool count_queued)
{
    int queued = 0;

    for (guint i = 0; count_queued && i < fighter->orders->len; i++)
        queued += g_array_index(fighter->orders, arena_order, i).move == order.move;
    if (order.move == ARENA_HEAL && queued >= fighter->heals)
        return "This fighter has no heal left.";
    if (order.move == ARENA_SUMMON && queued >= fighter->summons)
        return "This fighter has no summon left.";
    if (order.target && order.target->hp == 0)
        return "The target has fallen.";
    if (order.target && arena_is_hostile(order.move) && order.target->seat == fighter->seat)
        return "The target of that move must be an enemy.";
    return NULL;
}

static void fall(arena *a, arena_fighter *fighter)
{
    g_hash_table_remove(a->by_actor, GINT_TO_POINTER(fighter->actor));
    th_actor_remove(a->game, fighter->actor);
    g_array_set_size(fighter->orders, 0);
    fighter->actor = fighter->hp = fighter->haste = fighter->slow = 0;
    fighter->guarding = fighter->quickened = false;
}

static bool has_other_commanded(const arena *a, const arena_fighter *fighter)
{
    const GPtrArray *side = a->sides[fighter->seat];

    for (guint i = 0; i < side->len; i++) {
        if (side->pdata[i] != fighter && arena_is_commanded(side->pdata[i]))
            return true;
    }
    return false;
}

/* Helpers do not outlast their side. */
void arena_knock_out(arena *a, int seat)
{
    if (!a->sides[seat])
        return;
    for (guint i = 0; i < a->sides[seat]->len; i++)
        fall(a, a->sides[seat]->pdata[i]);
    th_seat_set_alive(a->game, seat, false);
    if (--a->standing != 1)
        return;
    for (int winner = 1; winner <= th_seat_count(a->game); winner++) {
        if (th_seat_is_alive(a->game, winner))
            th_game_end(a->game, &winner, 1);
    }
}

static arena_fighter make_helper(const arena *a, const arena_fighter *fighter)
{
    g_autofree char *stem = g_strconcat(fighter->name, "'s imp", NULL);

    return (arena_fighter){
        .name = arena_free_name(a, stem, 1),
        .seat = fighter->seat,
        .hp = (fighter->max_hp + 3) / 4,
        .speed = fighter->speed,
        .attack = (fighter->attack + 1) / 2,
        .helper = true,
    };
}

static arena_effect affect_target(const arena *a, const arena_fighter *fighter, arena_order order)
{
    arena_fighter *target = order.target;

    if (order.move == ARENA_ATTACK || order.move == ARENA_QUICK) {
        int damage = arena_damage(fighter, order);
        target->hp = MAX(target->hp - damage, 0);
        return (arena_effect){{{"damage", damage}, {"hp", target->hp}}};
    }
    if (order.move == ARENA_HASTE || order.move == ARENA_SLOW) {
        /* The round in progress is not counted. */
        *(order.move == ARENA_HASTE ? &target->haste : &target->slow) = ARENA_SPELL_ROUNDS + 1;
        th_actor_set_speed(a->game, target->actor, arena_speed(target));
        arena_plan_speeds(a, target);
        return (arena_effect){{{"speed", arena_speed(target)}}};
    }
    if (order.move == ARENA_HEAL) {
        int healed = arena_healing(target);
        target->hp += healed;
        return (arena_effect){{{"healed", healed}, {"hp", target->hp}}};
    }
    if (order.move == ARENA_DELAY) {
        th_actor_shift(a->game, target->actor, -DELAY_PERCENT);
        th_actor_set_priority(a->game, target->actor, -1);
    }
    return (arena_effect){0};
}

arena_effect arena_apply(arena *a, arena_fighter *fighter, arena_order order)
{
    arena_effect effect = affect_target(a, fighter, order);

    if (order.move == ARENA_QUICK)
        th_actor_shift(a->game, fighter->actor, HEAD_START_PERCENT);
    if (order.move == ARENA_SUMMON)
        effect.helper = arena_enter(a, make_helper(a, fighter));
    fighter->guarding = order.move == ARENA_GUARD;
    fighter->quickened |= order.move == ARENA_QUICK && th_game_mode(a->game) == TH_SEQUENTIAL;
    fighter->heals -= order.move == ARENA_HEAL;
    fighter->summons -= order.move == ARENA_SUMMON;
    return effect;
}

void arena_remove_fallen(arena *a, arena_fighter *target)
{
    if (target && target->hp == 0 && has_other_commanded(a, target))
        fall(a, target);
    else if (target && target->hp == 0)
        arena_knock_out(a, target->seat);
}

void arena_perform(arena *a, arena_fighter *fighter, arena_order order)
{
    arena_emit(a, fighter, order, arena_apply(a, fighter, order));
    arena_remove_fallen(a, order.target);
}
