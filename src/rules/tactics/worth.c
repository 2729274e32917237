/* What one step is worth to a combatant. */
#include "rules/tactics/bot.h"

/* What a hindered enemy or a heartened ally is reckoned at: about one good Strike. */
#define EDGE 600

static int chance_of(const contest *k, bool succeeding)
{
    int odds[4];

    tac_count_odds(k, odds);
    return 5 * (succeeding ? odds[SUCCESS] + odds[CRITICAL_SUCCESS]
                           : odds[FAILURE] + odds[CRITICAL_FAILURE]);
}

static bool is_engaged_by_ally(const survey *s, const combatant *target)
{
    each_combatant(ally, s->battle) {
        if (ally != s->self && ally->hp > 0 && tac_is_ally(ally, s->self) &&
            tac_threatens(s->battle, ally, ally->square, target->square))
            return true;
    }
    return false;
}

static bool has_boost(const combatant *c, statistic stat, int value)
{
    for (int i = 0; i < c->boost_count; i++) {
        if (c->boosts[i].stat == stat && c->boosts[i].value * value > 0)
            return true;
    }
    return false;
}

static int manoeuvre_worth(const survey *s, const step *st, const combatant *target, int chance)
{
    int weight = st->deed == TRIP ? s->weights->trip : s->weights->grapple;

    if (st->deed == DISARM)
        weight = has_boost(target, STAT_ATTACK, -1) ? 0 : s->weights->disarm;
    else if (tac_is_off_guard(target))
        weight = 0;
    else if (is_engaged_by_ally(s, target))
        weight += weight / 2;
    if (weight > 0 && s->weights->whim > 0)
        weight += th_roll(s->battle->game, s->weights->whim);
    return EDGE * weight / 100 * chance / 100;
}

static int healing_worth(const survey *s, const combatant *target, int average)
{
    int missing = target->creature->hp - target->hp;

    return (int)((int64_t)MIN(average, 100 * missing) * s->weights->need * 2 * missing /
                 target->creature->hp / 100);
}

static int effect_worth_on(const survey *s, const step *st, const combatant *target, int *chance)
{
    static const int plain_halves[] = {2, 2, 2, 2};
    contest k = tac_contest(s->battle, s->self, s->self->square, 0, st, NULL, target);
    int side = tac_is_ally(s->self, target) ? -1 : 1;

    *chance = st->save ? chance_of(&k, false) : 100;
    if (st->deed == HEAL)
        return -side * healing_worth(s, target, tac_average(st->amount));
    if (st->deed == DAMAGE)
        return side *
               tac_harm(s, target, &k, st->amount, st->save ? tac_saved_halves : plain_halves);
    /* An edge is worth nothing far from the fight, or to one who has it. */
    if (s->foe_count == 0 || tac_cost(&s->battle->field, s->self->square) > 60)
        return 0;
    if (st->deed == BONUS)
        return has_boost(target, st->stat, st->value)
                   ? 0
                   : -side * CLAMP(st->value, -2, 2) * MIN(st->goes, 3) * EDGE / 6 * *chance / 100;
    bool has = st->condition == FRIGHTENED ? target->frightened > 0 : tac_is_off_guard(target);
    return has ? 0 : side * EDGE * *chance / 150;
}

static int effect_worth(const survey *s, const step *st, const choice *ch, int *chance)
{
    int sum = 0;

    each_combatant(other, s->battle) {
        if (tac_is_seen(s->self->allegiance, other) &&
            tac_is_affected(s->battle, s->self, st, ch, other))
            sum += effect_worth_on(s, st, other, chance);
    }
    return sum;
}

static bool is_armed(const combatant *c)
{
    for (int i = 0; i < c->weapon_count; i++) {
        if (c->weapons[i].held && !c->weapons[i].weapon->natural)
            return true;
    }
    return false;
}

static int handling_worth(const survey *s, const choice *ch, const spot *here)
{
    const grid *field = &s->battle->field;

    if (ch->how == DRINK)
        return s->self->hp * 2 < s->self->creature->hp
                   ? healing_worth(s, s->self, tac_average(POTION))
                   : 0;
    if (ch->how == OPEN)
        return !here->strikes[0] && tac_cost(field, ch->to) < tac_cost(field, s->self->square)
                   ? 30 * s->weights->approach
                   : 0;
    return (ch->how == DRAW || ch->how == PICK_UP) && !is_armed(s->self) ? 10 * EDGE : 0;
}

int tac_step_worth(const survey *s, const step *st, const choice *ch, int *chance)
{
    const combatant *c = s->self;
    const spot *here = &g_array_index(s->spots, spot, 0);

    *chance = 100;
    if (tac_is_attack(st)) {
        contest k = tac_contest(s->battle, c, c->square, c->attacks, st, ch->weapon, ch->target);
        *chance = chance_of(&k, true);
    }
    switch (st->deed) {
    case STRIDE:
    case STEP:
        return 0;
    case STRIKE:
        return 1 + tac_strike_worth(s, c->square, c->attacks, st, ch->weapon, ch->target);
    case AID:
        return c->creature->reactive_strike || tac_cost(&s->battle->field, ch->target->square) > 5
                   ? 0
                   : s->weights->escort;
    case INTERACT:
        return handling_worth(s, ch, here);
    case TRIP:
    case DISARM:
    case GRAPPLE:
        return manoeuvre_worth(s, st, ch->target, *chance);
    case ESCAPE:
        return (s->weights->danger + s->weights->distance) * *chance / 25;
    case STAND:
        return 10 * EDGE;
    case RAISE_SHIELD:
        return tac_danger(s, c->square) / 2;
    case HIDE:
        return here->strikes[0] && c->attacks < 2 ? EDGE * s->weights->hide / 100 / (1 + c->attacks)
                                                  : 0;
    case SEEK:
        return s->foe_count == 0 ? 5 * s->weights->approach : 0;
    default:
        return effect_worth(s, st, ch, chance);
    }
}
