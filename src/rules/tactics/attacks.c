/* Strike, Trip, Disarm, Grapple and Escape; and the two reactions, Aid and the reactive strike. */
#include "rules/tactics/battle.h"

#define MAX_INCREMENTS 6
#define AID_DC 15
#define AID_RANGE 30

static const char *object_to_target(const combatant *c, const choice *ch)
{
    return ch->target && tac_is_foe(c, ch->target)
               ? NULL
               : "The \"target\" must be an enemy that is standing and in view.";
}

const char *tac_strike_objection(const battle *b, int from, const weapon *w,
                                 const combatant *target)
{
    if (!w->range)
        return tac_can_reach(b, from, target->square, w->reach) ? NULL
                                                                : "The target is out of reach.";
    if (tac_distance(b, from, target->square) > MAX_INCREMENTS * w->range)
        return "The target is beyond six range increments.";
    return tac_can_see(b, from, target->square) ? NULL : "A ranged Strike needs a line of sight.";
}

/* With no weapon named, it is the first held one that will do. */
static const char *object_to_strike(battle *b, const combatant *c, const step *s, choice *ch)
{
    const char *objection = "A Strike needs a held weapon of the right kind.";

    if (object_to_target(c, ch))
        return object_to_target(c, ch);
    for (int i = 0; objection && i < c->weapon_count; i++) {
        const weapon *w = c->weapons[i].weapon;
        if (!c->weapons[i].held || (ch->weapon && ch->weapon != w) ||
            (w->range ? s->melee : s->ranged))
            continue;
        objection = tac_strike_objection(b, c->square, w, ch->target);
        ch->weapon = objection ? ch->weapon : w;
    }
    return objection;
}

static void take_aid(battle *b, const combatant *c, contest *k)
{
    static const int bonuses[] = {-1, 0, 1, 2};

    each_combatant(helper, b) {
        if (helper->aiding != c || !helper->reaction || !helper->reacts)
            continue;
        json_t *details = json_object();
        helper->aiding = NULL;
        helper->reaction = false;
        tac_reveal(b, helper);
        int bonus = bonuses[tac_roll(
            b, &(contest){tac_tally(helper, STAT_ATTACK, helper->creature->attack), AID_DC},
            details)];
        json_object_set_new(details, "bonus", json_integer(bonus));
        tac_tally_add(&k->modifier, CIRCUMSTANCE, bonus);
        tac_tell(b, "aided", helper, c, details);
    }
}

/* Rolls an attack of any kind. attacks is how many came before it. */
static degree attack(battle *b, combatant *c, int attacks, const step *s, const choice *ch,
                     json_t *details)
{
    contest k = tac_contest(b, c, c->square, attacks, s, ch->weapon, ch->target);

    tac_reveal(b, c);
    take_aid(b, c, &k);
    return tac_roll(b, &k, details);
}

static degree strike(battle *b, combatant *c, int attacks, const step *s, const choice *ch,
                     const char *type)
{
    json_t *details = json_pack("{ss}", "weapon", ch->weapon->is.name);
    degree result = attack(b, c, attacks, s, ch, details);

    if (result >= SUCCESS)
        tac_hurt(b, ch->target,
                 tac_roll_dice(b, tac_strike_dice(c, s, ch->weapon)) *
                     (result == CRITICAL_SUCCESS ? 2 : 1),
                 details);
    tac_tell(b, type, c, ch->target, details);
    tac_judge(b);
    return result;
}

const weapon *tac_would_react(const battle *b, const combatant *reactor, const combatant *c,
                              int square)
{
    bool ready = reactor->creature->reactive_strike && reactor->reaction && reactor->reacts &&
                 reactor->hp > 0;

    return ready && tac_is_foe(reactor, c) ? tac_threatens(b, reactor, reactor->square, square)
                                           : NULL;
}

bool tac_provoke(battle *b, combatant *c)
{
    bool unshaken = true;

    each_combatant(reactor, b) {
        const weapon *w = tac_would_react(b, reactor, c, c->square);
        if (w) {
            reactor->reaction = false;
            unshaken &= strike(b, reactor, 0, &(step){STRIKE}, &(choice){c, w},
                               "reactive_strike") != CRITICAL_SUCCESS;
        }
    }
    return unshaken && c->hp > 0;
}

static bool run_strike(battle *b, combatant *c, const step *s, const choice *ch)
{
    if (ch->weapon->range && !s->modifiers.safe)
        tac_provoke(b, c);
    return c->hp > 0 && strike(b, c, c->attacks++, s, ch, "strike") >= SUCCESS;
}

static void assume_attacked(combatant *c, const choice *ch G_GNUC_UNUSED)
{
    c->attacks++;
    c->hidden = false;
}

const deed_rules tac_strike = {object_to_strike, assume_attacked, run_strike};

static int find_loose_weapon(const combatant *c)
{
    for (int i = 0; i < c->weapon_count; i++) {
        if (c->weapons[i].held && !c->weapons[i].weapon->natural)
            return i;
    }
    return -1;
}

static const char *object_to_manoeuvre(battle *b, const combatant *c, const step *s, choice *ch)
{
    if (object_to_target(c, ch))
        return object_to_target(c, ch);
    if (!tac_can_reach(b, c->square, ch->target->square, 5))
        return "The target must be on a neighbouring square.";
    if (s->deed == TRIP && ch->target->prone)
        return "The target is prone already.";
    return s->deed == DISARM && find_loose_weapon(ch->target) < 0
               ? "The target holds no weapon that it could lose."
               : NULL;
}

static void knock_away(battle *b, combatant *target, json_t *details)
{
    int index = find_loose_weapon(target);
    dropped lost = {target->weapons[index].weapon, target->square};

    g_array_append_val(b->dropped, lost);
    json_object_set_new(details, "weapon", json_string(lost.weapon->is.name));
    for (target->weapon_count--; index < target->weapon_count; index++)
        target->weapons[index] = target->weapons[index + 1];
}

static bool run_manoeuvre(battle *b, combatant *c, const step *s, const choice *ch)
{
    combatant *target = ch->target;
    json_t *details = json_object();
    degree result = attack(b, c, c->attacks++, s, ch, details);

    if (s->deed == TRIP) {
        target->prone |= result >= SUCCESS;
        c->prone |= result == CRITICAL_FAILURE;
        if (result == CRITICAL_SUCCESS)
            tac_hurt(b, target, th_roll(b->game, 6), details);
    } else if (s->deed == GRAPPLE && result >= SUCCESS) {
        tac_release(b, c);
        target->grabbed_by = c;
        c->hold = 2;
    } else if (s->deed == DISARM && result == CRITICAL_SUCCESS) {
        knock_away(b, target, details);
    } else if (s->deed == DISARM && result == SUCCESS) {
        tac_add_boost(target, (boost){STAT_ATTACK, CIRCUMSTANCE, -2, 1});
    }
    tac_tell(b, tac_deed_names[s->deed], c, target, details);
    tac_judge(b);
    return result >= SUCCESS;
}

const deed_rules tac_manoeuvre = {object_to_manoeuvre, assume_attacked, run_manoeuvre};

static const char *object_to_escape(battle *b G_GNUC_UNUSED, const combatant *c,
                                    const step *s G_GNUC_UNUSED, choice *ch)
{
    ch->target = c->grabbed_by;
    return c->grabbed_by ? NULL : "Only a grabbed combatant can Escape.";
}

static void assume_escaped(combatant *c, const choice *ch)
{
    assume_attacked(c, ch);
    c->grabbed_by = NULL;
}

static bool run_escape(battle *b, combatant *c, const step *s, const choice *ch)
{
    json_t *details = json_object();

    if (attack(b, c, c->attacks++, s, ch, details) >= SUCCESS)
        c->grabbed_by = NULL;
    tac_tell(b, "escape", c, ch->target, details);
    return !c->grabbed_by;
}

const deed_rules tac_escape = {object_to_escape, assume_escaped, run_escape};

static const char *object_to_aid(battle *b, const combatant *c, const step *s G_GNUC_UNUSED,
                                 choice *ch)
{
    if (!ch->target || ch->target == c || !tac_is_ally(c, ch->target) || ch->target->hp == 0)
        return "The \"target\" of Aid must be an ally that is standing.";
    if (!c->reaction || !c->reacts)
        return "Aid needs a reaction to spend, and reactions switched on.";
    if (c->aiding)
        return "This combatant is ready to Aid already.";
    return tac_distance(b, c->square, ch->target->square) <= AID_RANGE
               ? NULL
               : "The ally must be within 30 feet.";
}

static void assume_aiding(combatant *c, const choice *ch)
{
    c->aiding = ch->target;
}

static bool run_aid(battle *b, combatant *c, const step *s G_GNUC_UNUSED, const choice *ch)
{
    assume_aiding(c, ch);
    tac_tell(b, "aid", c, ch->target, json_object());
    return true;
}

const deed_rules tac_aid = {object_to_aid, assume_aiding, run_aid};
