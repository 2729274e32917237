/* Every action is a list of steps: how it is put together, rehearsed, and carried out. */
#include "rules/tactics/battle.h"

static const deed_rules *rules_of(const step *s)
{
    static const deed_rules *const basics[BASIC_DEEDS] = {
        &tac_stride,       &tac_step,      &tac_strike,    &tac_aid,    &tac_interact,
        &tac_manoeuvre,    &tac_manoeuvre, &tac_manoeuvre, &tac_escape, &tac_stand,
        &tac_raise_shield, &tac_hide,      &tac_seek};

    return s->deed < BASIC_DEEDS ? basics[s->deed] : &tac_effect;
}

bool tac_is_move(const step *s)
{
    return s->deed == STRIDE || s->deed == STEP;
}

bool tac_is_attack(const step *s)
{
    return s->deed == STRIKE || (s->deed >= TRIP && s->deed <= ESCAPE);
}

bool tac_needs_choice(const step *s)
{
    return s->deed < ESCAPE ? s->on != ON_SAME : s->on == ON_ALLY || s->on == ON_ENEMY;
}

int tac_list_actions(const battle *b, const combatant *c,
                     const feat *actions[BASIC_DEEDS + MAX_FEATS])
{
    int count = 0;

    for (; count < BASIC_DEEDS; count++)
        actions[count] = &b->rules->basics[count];
    for (int i = 0; i < c->creature->feat_count; i++) {
        if (!c->creature->feats[i]->modifies)
            actions[count++] = c->creature->feats[i];
    }
    return count;
}

static bool is_basic(const feat *action)
{
    return !action->is.json;
}

static int feat_index(const combatant *c, const feat *action)
{
    for (int i = 0; i < c->creature->feat_count; i++) {
        if (c->creature->feats[i] == action)
            return i;
    }
    return -1;
}

int tac_uses_left(const combatant *c, const feat *action)
{
    return action->uses - c->used[feat_index(c, action)];
}

/* A basic action's modifiers hold wherever it is a step; its cost and further steps only where it
 * is taken by itself. */
static void modify(plan *p, const feat *m)
{
    for (int i = 0; i < p->action->count; i++) {
        if (m->modifies == p->action ||
            (is_basic(m->modifies) && m->modifies->steps[0].deed == p->steps[i].deed))
            tac_add_modifiers(&p->steps[i].modifiers, &m->modifiers);
    }
    if (m->modifies != p->action)
        return;
    p->cost = MAX(p->cost + m->cost, 1);
    for (int i = 0; i < m->count && p->count < MAX_STEPS; i++)
        p->steps[p->count++] = m->steps[i];
}

const char *tac_plan_begin(const combatant *c, const feat *action, plan *p)
{
    int index = feat_index(c, action);

    if (!is_basic(action) && index < 0)
        return "This combatant does not have that feat.";
    if (index >= 0 && action->uses && tac_uses_left(c, action) <= 0)
        return "That action's uses for this battle are spent.";
    p->action = action;
    p->cost = action->cost;
    for (p->count = 0; p->count < action->count; p->count++)
        p->steps[p->count] = action->steps[p->count];
    for (int i = 0; i < c->creature->feat_count; i++) {
        if (c->creature->feats[i]->modifies)
            modify(p, c->creature->feats[i]);
    }
    for (int i = 0; i < p->count; i++)
        p->choices[i] = (choice){.to = NOWHERE};
    return p->cost <= c->action_points ? NULL
                                       : "That action costs more action points than are left.";
}

static const char *object(battle *b, const combatant *c, const step *s, choice *ch)
{
    return rules_of(s)->object ? rules_of(s)->object(b, c, s, ch) : NULL;
}

const char *tac_rehearse(battle *b, combatant *c, plan *p, int index)
{
    const step *s = &p->steps[index];
    choice *ch = &p->choices[index];

    if (!tac_needs_choice(s))
        *ch = (choice){.to = NOWHERE};
    for (int i = 0; s->on == ON_SAME && i < index; i++)
        ch->target = p->choices[i].target ? p->choices[i].target : ch->target;

    const char *objection = object(b, c, s, ch);
    if (!objection && rules_of(s)->assume)
        rules_of(s)->assume(c, ch);
    return objection;
}

static void consider(battle *b, const combatant *c, const step *s, choice ch, GArray *list)
{
    if (!object(b, c, s, &ch))
        g_array_append_val(list, ch);
}

static void list_strides(battle *b, const combatant *c, const step *s, choice start, GArray *list)
{
    if (c->prone || c->grabbed_by || !tac_follow_waypoints(b, c, s, &start))
        return;
    for (guint i = 0; i < b->moves.reached->len; i++) {
        choice ch = start;
        ch.to = g_array_index(b->moves.reached, int, i);
        if (tac_is_free(b, c, ch.to) && tac_extend_route(b, &ch, ch.to) && ch.length > 0)
            g_array_append_val(list, ch);
    }
}

static void list_neighbours(battle *b, const combatant *c, const step *s, GArray *list)
{
    int width = b->map->width;

    for (int y = MAX(c->square / width - 1, 0); y <= MIN(c->square / width + 1, b->map->height - 1);
         y++) {
        for (int x = MAX(c->square % width - 1, 0); x <= MIN(c->square % width + 1, width - 1); x++)
            consider(b, c, s, (choice){.how = OPEN, .to = y * width + x}, list);
    }
}

/* Whether an earlier weapon of the combatant is just like this one. */
static bool is_second(const combatant *c, int index)
{
    for (int i = 0; i < index; i++) {
        if (c->weapons[i].weapon == c->weapons[index].weapon &&
            c->weapons[i].held == c->weapons[index].held)
            return true;
    }
    return false;
}

static void list_handlings(battle *b, const combatant *c, const step *s, GArray *list)
{
    for (int i = 0; i < c->weapon_count; i++) {
        const carried *own = &c->weapons[i];
        if (!is_second(c, i))
            consider(b, c, s,
                     (choice){NULL, own->weapon, NULL, own->held ? SHEATHE : DRAW, NOWHERE}, list);
        for (int j = 0; own->held && !is_second(c, i) && j < c->weapon_count; j++) {
            if (!c->weapons[j].held && !is_second(c, j))
                consider(b, c, s, (choice){NULL, own->weapon, c->weapons[j].weapon, SWAP, NOWHERE},
                         list);
        }
    }
    for (guint i = 0; i < b->dropped->len; i++)
        consider(
            b, c, s,
            (choice){NULL, g_array_index(b->dropped, dropped, i).weapon, NULL, PICK_UP, NOWHERE},
            list);
    consider(b, c, s, (choice){.how = DRINK, .to = NOWHERE}, list);
    list_neighbours(b, c, s, list);
}

static void list_targets(battle *b, const combatant *c, const step *s, GArray *list)
{
    each_combatant(target, b) {
        if (s->deed != STRIKE)
            consider(b, c, s, (choice){target, .to = NOWHERE}, list);
        for (int i = 0; s->deed == STRIKE && tac_is_foe(c, target) && i < c->weapon_count; i++) {
            if (c->weapons[i].held && !is_second(c, i))
                consider(b, c, s, (choice){target, c->weapons[i].weapon, .to = NOWHERE}, list);
        }
    }
}

GArray *tac_list_choices(battle *b, const combatant *c, const plan *p, int index)
{
    const step *s = &p->steps[index];
    GArray *list = g_array_new(FALSE, FALSE, sizeof(choice));

    if (s->deed == STRIDE)
        list_strides(b, c, s, p->choices[index], list);
    else if (s->deed == STEP)
        list_neighbours(b, c, s, list);
    else if (s->deed == INTERACT)
        list_handlings(b, c, s, list);
    else
        list_targets(b, c, s, list);
    return list;
}

/* A step that the earlier ones have made impossible is skipped; a move cut short ends it all. */
void tac_perform(battle *b, combatant *c, plan *p)
{
    bool succeeded = true;

    c->action_points -= p->cost;
    c->waits = false;
    if (p->action->uses)
        c->used[feat_index(c, p->action)]++;
    if (!is_basic(p->action))
        tac_tell(b, "feat", c, NULL, json_pack("{ss}", "feat", p->action->is.name));
    for (int i = 0; i < p->count && c->hp > 0 && !th_game_is_over(b->game); i++) {
        const step *s = &p->steps[i];
        if (s->on_success && !succeeded)
            continue;
        succeeded = !object(b, c, s, &p->choices[i]) && rules_of(s)->run(b, c, s, &p->choices[i]);
        if (!succeeded && tac_is_move(s))
            return;
    }
}
