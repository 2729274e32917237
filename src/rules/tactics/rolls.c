/* Checks: what is added to the d20, what it must beat, and how well it does. */
#include "rules/tactics/battle.h"

void tac_tally_add(tally *t, bonus_type type, int value)
{
    t->best[type] = MAX(t->best[type], value);
    t->worst[type] = MIN(t->worst[type], value);
}

int tac_tally_sum(const tally *t)
{
    int sum = t->untyped;

    for (int type = 0; type < BONUS_TYPES; type++)
        sum += t->best[type] + t->worst[type];
    return sum;
}

tally tac_tally(const combatant *c, statistic stat, int base)
{
    tally t = {base};

    for (int i = 0; i < c->boost_count; i++) {
        if (c->boosts[i].stat == stat)
            tac_tally_add(&t, c->boosts[i].type, c->boosts[i].value);
    }
    if (stat != STAT_DAMAGE && stat != STAT_SPEED)
        tac_tally_add(&t, STATUS, -c->frightened);
    if (stat == STAT_ATTACK && c->prone)
        tac_tally_add(&t, CIRCUMSTANCE, -2);
    if (stat == STAT_AC && c->shield_raised)
        tac_tally_add(&t, CIRCUMSTANCE, 2);
    if (stat == STAT_AC && tac_is_off_guard(c))
        tac_tally_add(&t, CIRCUMSTANCE, -2);
    return t;
}

int tac_total(const combatant *c, statistic stat, int base)
{
    tally t = tac_tally(c, stat, base);

    return tac_tally_sum(&t);
}

int tac_save_modifier(const combatant *c, defence save)
{
    const int bases[] = {0, c->creature->fortitude, c->creature->reflex, c->creature->will};

    return tac_total(c, STAT_CHECKS, bases[save]);
}

bool tac_is_off_guard(const combatant *c)
{
    return c->off_guard > 0 || c->prone || c->grabbed_by;
}

degree tac_degree(int roll, int modifier, int dc)
{
    int margin = roll + modifier - dc;
    int result = (margin > -10) + (margin >= 0) + (margin >= 10) + (roll == 20) - (roll == 1);

    return (degree)CLAMP(result, CRITICAL_FAILURE, CRITICAL_SUCCESS);
}

void tac_count_odds(const contest *k, int odds[4])
{
    int modifier = tac_tally_sum(&k->modifier);

    odds[0] = odds[1] = odds[2] = odds[3] = 0;
    for (int roll = 1; roll <= 20; roll++)
        odds[tac_degree(roll, modifier, k->dc)]++;
}

degree tac_roll(battle *b, const contest *k, json_t *details)
{
    static const char *const names[] = {"critical_failure", "failure", "success",
                                        "critical_success"};
    int roll = th_roll(b->game, 20);
    int modifier = tac_tally_sum(&k->modifier);
    degree result = tac_degree(roll, modifier, k->dc);

    json_object_update_new(details, json_pack("{si si si ss}", "roll", roll, "modifier", modifier,
                                              "dc", k->dc, "result", names[result]));
    return result;
}

int tac_roll_dice(battle *b, dice d)
{
    int sum = d.plus;

    for (int i = 0; i < d.count; i++)
        sum += th_roll(b->game, d.sides);
    return MAX(sum, 1);
}

const int tac_saved_halves[4] = {4, 2, 1, 0};

int tac_attack_penalty(int attacks, const weapon *w)
{
    return MIN(attacks, 2) * (w && w->agile ? 4 : 5);
}

int tac_average(dice d)
{
    return MAX(50 * d.count * (d.sides + 1) + 100 * d.plus, 100);
}

static contest strike(const battle *b, const combatant *c, int from, const weapon *w,
                      const combatant *target)
{
    contest k = {tac_tally(c, STAT_ATTACK, c->creature->attack)};
    tally ac = tac_tally(target, STAT_AC, target->creature->ac);

    if (w->range)
        k.modifier.untyped -= 2 * ((tac_distance(b, from, target->square) - 1) / w->range);
    if (c->hidden || (!w->range && tac_flanks(b, c, from, target)))
        tac_tally_add(&ac, CIRCUMSTANCE, -2);
    int cover = tac_cover(b, from, target->square, c);
    tac_tally_add(&ac, CIRCUMSTANCE, MAX(cover, 0));
    k.dc = tac_tally_sum(&ac);
    return k;
}

contest tac_contest(const battle *b, const combatant *c, int from, int attacks, const step *s,
                    const weapon *w, const combatant *target)
{
    contest k = {tac_tally(c, STAT_CHECKS, c->creature->athletics)};

    if (s->deed >= BASIC_DEEDS)
        return (contest){{tac_save_modifier(target, s->save)},
                         tac_total(c, STAT_CHECKS, c->creature->dc) + s->modifiers.check_bonus};
    if (s->deed == STRIKE)
        k = strike(b, c, from, w, target);
    else if (s->deed == ESCAPE)
        k.dc = 10 + tac_total(target, STAT_CHECKS, target->creature->athletics);
    else
        k.dc = 10 + tac_save_modifier(target, s->deed == GRAPPLE ? FORTITUDE : REFLEX);
    k.modifier.untyped +=
        s->modifiers.check_bonus - tac_attack_penalty(attacks, s->deed == STRIKE ? w : NULL);
    return k;
}

dice tac_strike_dice(const combatant *c, const step *s, const weapon *w)
{
    dice d = w->damage;

    d.count += s->modifiers.extra_dice;
    d.plus +=
        tac_total(c, STAT_DAMAGE, w->range ? 0 : c->creature->damage) + s->modifiers.damage_bonus;
    return d;
}
