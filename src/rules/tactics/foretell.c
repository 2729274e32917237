/* What would come of an action. It is rehearsed on the battle itself, which is then put back. */
#include "rules/tactics/battle.h"

static json_t *route_json(const battle *b, const choice *ch)
{
    json_t *route = json_array();

    for (int i = 0; i < ch->length; i++)
        json_array_append_new(route, tac_square_json(b->map, ch->route[i]));
    return route;
}

static json_t *odds_json(const contest *k)
{
    int odds[4];

    tac_count_odds(k, odds);
    return json_pack("{si si s{si si si si}}", "modifier", tac_tally_sum(&k->modifier), "dc", k->dc,
                     "odds", "critical_success", 5 * odds[CRITICAL_SUCCESS], "success",
                     5 * odds[SUCCESS], "failure", 5 * odds[FAILURE], "critical_failure",
                     5 * odds[CRITICAL_FAILURE]);
}

/* target is NULL for an area. */
static json_t *effect_json(const step *s, const combatant *target)
{
    static const char *const aims[] = {NULL, "self", NULL, NULL, NULL, "allies", "enemies"};
    int count = s->amount.count + s->modifiers.extra_dice;
    int plus = s->amount.plus + s->modifiers.damage_bonus;
    int room = s->deed == HEAL && target ? target->creature->hp - target->hp : INT32_MAX;
    json_t *told =
        json_pack("{ss* si sb}", "on", aims[s->on], "range", s->range, "save", s->save != NO_SAVE);

    if (s->deed == CONDITION)
        json_object_set_new(told, "condition", json_string(tac_condition_names[s->condition]));
    else if (s->deed == BONUS)
        json_object_update_new(told, json_pack("{ss si si}", "stat", tac_stat_names[s->stat],
                                               "value", s->value, "goes", s->goes));
    else
        json_object_update_new(told,
                               json_pack("{si si}", "least", CLAMP(count + plus, 0, room), "most",
                                         CLAMP(count * s->amount.sides + plus, 0, room)));
    return told;
}

/* Those in view whom an area would catch, each with the odds of its save. */
static json_t *targets_json(const battle *b, const combatant *c, const step *s, const choice *ch)
{
    json_t *targets = json_array();

    each_combatant(other, b) {
        if (!tac_is_seen(c->allegiance, other) || !tac_is_affected(b, c, s, ch, other))
            continue;
        contest k = tac_contest(b, c, c->square, 0, s, NULL, other);
        json_t *target = s->save ? odds_json(&k) : json_object();
        json_object_set_new(target, "name", json_string(other->name));
        json_array_append_new(targets, target);
    }
    return targets;
}

/* Whether the step would end c's hiding, as far as its side can tell. */
static bool reveals(const battle *b, const combatant *c, const step *s, const choice *ch)
{
    if (!c->hidden)
        return false;
    if (tac_is_move(s))
        return !tac_is_screened(b, c, ch->to);
    return tac_is_attack(s) || s->deed == INTERACT || (s->deed >= BASIC_DEEDS && s->on != ON_SELF);
}

json_t *tac_foretell(const battle *b, const combatant *c, const step *s, const choice *ch)
{
    json_t *told =
        s->deed >= BASIC_DEEDS ? effect_json(s, s->on == ON_SELF ? c : ch->target) : json_object();

    if (tac_is_move(s))
        json_object_update_new(told,
                               json_pack("{si so}", "cost", ch->cost, "route", route_json(b, ch)));
    if (s->on == ON_ALLIES || s->on == ON_ENEMIES)
        json_object_set_new(told, "targets", targets_json(b, c, s, ch));
    if (reveals(b, c, s, ch))
        json_object_set_new(told, "reveals", json_true());
    if (s->deed == HIDE || (ch->target && (tac_is_attack(s) || s->save))) {
        contest k = s->deed == HIDE
                        ? tac_hiding_contest(b, c, s)
                        : tac_contest(b, c, c->square, c->attacks, s, ch->weapon, ch->target);
        json_object_update_new(told, odds_json(&k));
    }
    return told;
}

/* Adds those in view who would react to c on that square, and are not in the list yet. */
static void foresee_reactions(const battle *b, const combatant *c, int square, bool *spent,
                              json_t *reactions)
{
    each_combatant(reactor, b) {
        if (spent[reactor - b->combatants] || !tac_is_seen(c->allegiance, reactor) ||
            !tac_would_react(b, reactor, c, square))
            continue;
        spent[reactor - b->combatants] = true;
        json_array_append_new(reactions, json_pack("{ss so}", "actor", reactor->name, "at",
                                                   tac_square_json(b->map, square)));
    }
}

static json_t *foresee_step(const battle *b, const combatant *c, const step *s, const choice *ch,
                            bool *spent)
{
    json_t *told = tac_foretell(b, c, s, ch);
    json_t *reactions = json_array();
    int squares = s->deed == STRIDE
                      ? ch->length
                      : s->deed == INTERACT || (s->deed == STRIKE && ch->weapon->range);

    for (int i = 0; !s->modifiers.safe && i < squares; i++)
        foresee_reactions(b, c, i ? ch->route[i - 1] : c->square, spent, reactions);
    json_object_update_new(
        told, json_pack("{ss so}", "do", tac_deed_names[s->deed], "reactions", reactions));
    return told;
}

bool tac_preview(const void *state, int seat G_GNUC_UNUSED, const json_t *action, json_t *result)
{
    battle *b = (battle *)state;
    combatant *c = tac_whose_go(b);
    bool spent[MAX_COMBATANTS] = {0};
    plan p;

    if (c && tac_is_switch(action))
        return true;
    if (!c || !tac_read_whole_plan(b, c, action, &p))
        return false;
    const combatant before = *c;
    json_t *steps = json_array();
    for (int i = 0; i < p.count; i++) {
        json_array_append_new(steps, foresee_step(b, c, &p.steps[i], &p.choices[i], spent));
        tac_rehearse(b, c, &p, i);
    }
    *c = before;
    if (p.count == 1)
        json_object_update(result, json_array_get(steps, 0));
    json_object_update_new(result, json_pack("{si so}", "points", p.cost, "steps", steps));
    return true;
}
