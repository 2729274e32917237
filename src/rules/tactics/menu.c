/* What a player may do. It is rehearsed on the battle itself, which is then put back. */
#include "rules/tactics/battle.h"

typedef enum { DEAD_END, GOES_ON, COMPLETE } outlook;

/* When so many squares have been tried, a move is taken to lead somewhere. */
#define MAX_SQUARES_TRIED 100000

/* A search for a way to complete an action. */
typedef struct {
    battle *battle;
    combatant *self;
    plan *plan;
    int tried;
    GHashTable *known; /* whether it can be completed, by step, square and parity */
} search;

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

static outlook look_on(search *s, int *index);

static void assume_choice(const search *s, int index, const choice *ch)
{
    s->plan->choices[index] = *ch;
    /* A listed Stride has its route already, and needs no second search. */
    if (s->plan->steps[index].deed == STRIDE)
        tac_stride.assume(s->self, ch);
    else
        tac_rehearse(s->battle, s->self, s->plan, index);
}

/* Whether the move at index has a square from which the rest of the action can be done. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_STEPS
static bool leads_somewhere(search *s, int index)
{
    g_autoptr(GArray) choices = tac_list_choices(s->battle, s->self, s->plan, index);
    const combatant before = *s->self;
    bool found = false;

    s->tried += (int)choices->len;
    for (guint i = 0; i < choices->len && !found; i++) {
        int next = index + 1;
        void *answer;
        assume_choice(s, index, &g_array_index(choices, choice, i));
        void *key = GINT_TO_POINTER((s->self->square * MAX_STEPS + index) * 2 + s->self->diagonals);
        if (!g_hash_table_lookup_extended(s->known, key, NULL, &answer)) {
            answer = GINT_TO_POINTER(look_on(s, &next) != DEAD_END);
            g_hash_table_insert(s->known, key, answer);
        }
        found = answer != NULL;
        *s->self = before;
    }
    s->plan->choices[index] = (choice){.to = NOWHERE};
    return found;
}

/* Rehearses from *index on, as far as the next step that needs a choice. */
// NOLINTNEXTLINE(misc-no-recursion)
static outlook look_on(search *s, int *index)
{
    const combatant *c = s->self;
    plan *p = s->plan;

    for (; *index < p->count && !tac_needs_choice(&p->steps[*index]); ++*index) {
        if (tac_rehearse(s->battle, s->self, p, *index))
            return DEAD_END;
    }
    if (*index == p->count)
        return COMPLETE;
    if (tac_is_move(&p->steps[*index]) && *index + 1 < p->count && s->tried < MAX_SQUARES_TRIED)
        return leads_somewhere(s, *index) ? GOES_ON : DEAD_END;
    if (p->steps[*index].deed == STRIDE)
        return c->prone || c->grabbed_by || tac_stride_budget(c, &p->steps[*index]) < 5 ? DEAD_END
                                                                                        : GOES_ON;
    g_autoptr(GArray) choices = tac_list_choices(s->battle, c, p, *index);
    return choices->len > 0 ? GOES_ON : DEAD_END;
}

static void offer(const search *s, int decided, const char *label, json_t *details)
{
    const plan *p = s->plan;
    json_t *entry = th_offer(s->battle->game, tac_plan_json(s->battle, p, decided),
                             decided == p->count, "%s%s", label, decided == p->count ? "" : "...");

    json_object_set_new(details, "points", json_integer(p->cost));
    if (p->action->uses)
        json_object_set_new(details, "uses", json_integer(tac_uses_left(s->self, p->action)));
    json_object_update_new(entry, details);
}

static void offer_choices(search *s, int index)
{
    g_autoptr(GArray) choices = tac_list_choices(s->battle, s->self, s->plan, index);
    const step *current = &s->plan->steps[index];
    const combatant before = *s->self;

    for (guint i = 0; i < choices->len; i++) {
        int next = index + 1;
        /* Later steps may depend on a target or a weapon, but not on the way to a square. */
        if (!tac_is_move(current))
            g_hash_table_remove_all(s->known);
        assume_choice(s, index, &g_array_index(choices, choice, i));
        outlook ahead = look_on(s, &next);
        *s->self = before;
        if (ahead != DEAD_END) {
            g_autoptr(GString) label = label_for(s->battle, s->plan, index);
            offer(s, next, label->str,
                  tac_foretell(s->battle, s->self, current, &s->plan->choices[index]));
        }
    }
}

/* Squares and handling are many, so they wait behind a prefix; targets are listed at once. */
static void offer_action(search *s, const feat *action)
{
    const combatant before = *s->self;
    g_autoptr(GString) label = title_of(action->is.name);
    plan *p = s->plan;
    int index = 0;

    g_hash_table_remove_all(s->known);
    outlook ahead = tac_plan_begin(s->self, action, p) ? DEAD_END : look_on(s, &index);
    if (ahead == GOES_ON && !tac_is_move(&p->steps[index]) && p->steps[index].deed != INTERACT)
        offer_choices(s, index);
    else if (ahead != DEAD_END)
        offer(s, index, label->str,
              index > 0 ? tac_foretell(s->battle, &before, p->steps, p->choices) : json_object());
    *s->self = before;
}

bool tac_actions(const void *state, int seat G_GNUC_UNUSED, const json_t *prefix)
{
    battle *b = (battle *)state;
    combatant *c = tac_whose_go(b);
    const feat *actions[BASIC_DEEDS + MAX_FEATS];
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    plan p;
    search s = {b, c, &p, .known = known};

    if (!c)
        return false;
    if (json_object_size(prefix) == 0) {
        for (int i = 0, count = tac_list_actions(b, c, actions); i < count; i++)
            offer_action(&s, actions[i]);
        th_offer(b->game, json_pack("{ss sb}", "type", "reactions", "on", !c->reacts), true,
                 "Switch reactions %s", c->reacts ? "off" : "on");
        return true;
    }
    const combatant before = *c;
    int decided = tac_read_plan(b, c, prefix, &p);
    if (decided >= 0 && decided < p.count)
        offer_choices(&s, decided);
    *c = before;
    return decided >= 0;
}
