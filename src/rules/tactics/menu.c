/* What a player may do, and what would come of it. Both rehearse on the battle itself, and put it
 * back as it was. */
#include "rules/tactics/battle.h"

typedef enum { DEAD_END, GOES_ON, COMPLETE } outlook;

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

/* What can be told of a step that c is about to take. */
static json_t *foretell(const battle *b, const combatant *c, const step *s, const choice *ch)
{
    if (tac_is_move(s))
        return json_pack("{si so}", "cost", ch->cost, "route", route_json(b, ch));
    if (!ch->target || (!tac_is_attack(s) && !s->save))
        return json_object();
    contest k = tac_contest(b, c, c->square, c->attacks, s, ch->weapon, ch->target);
    return odds_json(&k);
}

/* "raise_shield" as "Raise shield". */
static GString *title_of(const char *name)
{
    GString *title = g_string_new(name);

    g_strdelimit(title->str, "_", ' ');
    title->str[0] = g_ascii_toupper(title->str[0]);
    return title;
}

static GString *label_for(const battle *b, const plan *p, int index)
{
    const step *s = &p->steps[index];
    const choice *ch = &p->choices[index];
    const char *verb = s->deed == INTERACT ? tac_handling_names[ch->how] : tac_deed_names[s->deed];
    GString *label = title_of(p->action->is.json && !tac_is_move(s) ? p->action->is.name : verb);

    if (ch->target)
        g_string_append_printf(label, "%s %s", p->action->is.json ? ":" : "", ch->target->name);
    if (ch->weapon)
        g_string_append_printf(label, " %s%s", ch->target ? "with " : "", ch->weapon->is.name);
    if (ch->other)
        g_string_append_printf(label, " for %s", ch->other->is.name);
    if (ch->to != NOWHERE)
        g_string_append_printf(label, " %s %d,%d", tac_is_move(s) ? "to" : "the door at",
                               ch->to % b->map->width, ch->to / b->map->width);
    return label;
}

/* Rehearses from *index on, as far as the next step that needs a choice. */
static outlook look_on(battle *b, combatant *c, plan *p, int *index)
{
    for (; *index < p->count && !tac_needs_choice(&p->steps[*index]); ++*index) {
        if (tac_rehearse(b, c, p, *index))
            return DEAD_END;
    }
    if (*index == p->count)
        return COMPLETE;
    if (p->steps[*index].deed == STRIDE)
        return c->prone || c->grabbed_by || tac_stride_budget(c, &p->steps[*index]) < 5 ? DEAD_END
                                                                                        : GOES_ON;
    g_autoptr(GArray) choices = tac_list_choices(b, c, p, *index);
    return choices->len > 0 ? GOES_ON : DEAD_END;
}

static void offer(const battle *b, const plan *p, int decided, const char *label, json_t *details)
{
    json_t *entry = th_offer(b->game, tac_plan_json(b, p, decided), decided == p->count, "%s%s",
                             label, decided == p->count ? "" : "...");

    json_object_set_new(details, "points", json_integer(p->cost));
    json_object_update_new(entry, details);
}

static void offer_choices(battle *b, combatant *c, plan *p, int index)
{
    g_autoptr(GArray) choices = tac_list_choices(b, c, p, index);
    const step *s = &p->steps[index];
    const combatant before = *c;

    for (guint i = 0; i < choices->len; i++) {
        int next = index + 1;
        p->choices[index] = g_array_index(choices, choice, i);
        /* A listed Stride has its route already, and needs no second search. */
        if (s->deed == STRIDE)
            tac_stride.assume(c, &p->choices[index]);
        else
            tac_rehearse(b, c, p, index);
        outlook ahead = look_on(b, c, p, &next);
        *c = before;
        if (ahead != DEAD_END) {
            g_autoptr(GString) label = label_for(b, p, index);
            offer(b, p, next, label->str, foretell(b, c, s, &p->choices[index]));
        }
    }
}

/* Squares and handling are many, so they wait behind a prefix; targets are listed at once. */
static void offer_action(battle *b, combatant *c, const feat *action)
{
    const combatant before = *c;
    g_autoptr(GString) label = title_of(action->is.name);
    int index = 0;
    plan p;

    outlook ahead = tac_plan_begin(c, action, &p) ? DEAD_END : look_on(b, c, &p, &index);
    if (ahead == GOES_ON && !tac_is_move(&p.steps[index]) && p.steps[index].deed != INTERACT)
        offer_choices(b, c, &p, index);
    else if (ahead != DEAD_END)
        offer(b, &p, index, label->str, json_object());
    *c = before;
}

bool tac_actions(const void *state, int seat G_GNUC_UNUSED, const json_t *prefix)
{
    battle *b = (battle *)state;
    combatant *c = tac_whose_go(b);
    const feat *actions[BASIC_DEEDS + MAX_FEATS];
    plan p;

    if (!c)
        return false;
    if (json_object_size(prefix) == 0) {
        for (int i = 0, count = tac_list_actions(b, c, actions); i < count; i++)
            offer_action(b, c, actions[i]);
        th_offer(b->game, json_pack("{ss sb}", "type", "reactions", "on", !c->reacts), true,
                 "Switch reactions %s", c->reacts ? "off" : "on");
        return true;
    }
    const combatant before = *c;
    int decided = tac_read_plan(b, c, prefix, &p);
    if (decided >= 0 && decided < p.count)
        offer_choices(b, c, &p, decided);
    *c = before;
    return decided >= 0;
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
    json_t *told = foretell(b, c, s, ch);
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
