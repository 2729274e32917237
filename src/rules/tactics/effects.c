/* The steps that only composites have: heal, damage, condition and bonus. */
#include "rules/tactics/battle.h"

#define MAX_FRIGHTENED 10

static bool is_in_range(const battle *b, const combatant *c, const step *s, const combatant *other)
{
    return tac_distance(b, c->square, other->square) <= s->range &&
           tac_can_see(b, c->square, other->square);
}

static const char *object_to_effect(battle *b, const combatant *c, const step *s, choice *ch)
{
    const combatant *target = ch->target;

    if (s->on == ON_SELF || s->on == ON_ALLIES || s->on == ON_ENEMIES)
        return NULL;
    if (!target || !tac_is_seen(c->allegiance, target) ||
        (s->on != ON_SAME && tac_is_ally(c, target) != (s->on == ON_ALLY)))
        return s->on == ON_ALLY ? "The \"target\" must be oneself, or an ally that is standing."
                                : "The \"target\" must be an enemy that is standing and in view.";
    return s->on == ON_SAME || is_in_range(b, c, s, target)
               ? NULL
               : "The target is out of range, or out of sight.";
}

/* An area catches hidden enemies too. */
bool tac_is_affected(const battle *b, const combatant *c, const step *s, const choice *ch,
                     const combatant *other)
{
    if (s->on == ON_ALLIES || s->on == ON_ENEMIES)
        return other->hp > 0 && tac_is_ally(c, other) == (s->on == ON_ALLIES) &&
               is_in_range(b, c, s, other);
    return other == (s->on == ON_SELF ? c : ch->target);
}

static void inflict(combatant *target, const step *s, degree saved, json_t *details)
{
    int fear = CLAMP(s->value + (saved == CRITICAL_FAILURE), 0, MAX_FRIGHTENED);

    json_object_set_new(details, "condition", json_string(tac_condition_names[s->condition]));
    if (s->condition == FRIGHTENED)
        target->frightened = MAX(target->frightened, fear);
    else if (s->condition == OFF_GUARD)
        target->off_guard = MAX(target->off_guard, s->goes);
    else
        target->prone = true;
}

/* True unless the target saved. */
static bool affect(battle *b, const combatant *c, const step *s, combatant *target)
{
    json_t *details = json_object();
    contest k = tac_contest(b, c, c->square, 0, s, NULL, target);

    if (!tac_is_ally(c, target))
        tac_reveal(b, target);
    degree saved = s->save ? tac_roll(b, &k, details) : FAILURE;
    dice amount = {s->amount.count + s->modifiers.extra_dice, s->amount.sides,
                   s->amount.plus + s->modifiers.damage_bonus};
    if (s->deed == HEAL) {
        tac_heal(target, tac_roll_dice(b, amount), details);
    } else if (s->deed == DAMAGE) {
        tac_hurt(b, target, tac_roll_dice(b, amount) * tac_saved_halves[saved] / 2, details);
    } else if (s->deed == CONDITION && saved < SUCCESS) {
        inflict(target, s, saved, details);
    } else if (saved < SUCCESS) {
        tac_add_boost(target, (boost){s->stat, s->type, s->value, s->goes});
        json_object_update_new(
            details, json_pack("{ss si}", "stat", tac_stat_names[s->stat], "value", s->value));
    }
    tac_tell(b, tac_deed_names[s->deed], c, target, details);
    return saved < SUCCESS;
}

static bool run_effect(battle *b, combatant *c, const step *s, const choice *ch)
{
    bool took = false;

    if (s->on != ON_SELF)
        tac_reveal(b, c);
    each_combatant(other, b) {
        if (tac_is_affected(b, c, s, ch, other))
            took |= affect(b, c, s, other);
    }
    tac_judge(b);
    return took;
}

const deed_rules tac_effect = {object_to_effect, NULL, run_effect};
