/* Actions as players send them. One that needs a single choice has it beside its "type"; one that
 * needs several has them in "steps". */
#include "rules/tactics/battle.h"

#include <string.h>

#define CHOICE_ROWS                                                                                \
    NAME_ROW("target", false), NAME_ROW("weapon", false), NAME_ROW("for", false),                  \
        {"do", TH_CHOICE, TH_MEMBER(choice, how), .choices = tac_handling_names},                  \
        SQUARE_ROW("to", false), SQUARE_ROW("at", false),                                          \
    {                                                                                              \
        "via", TH_ANY, .list = MAX_VIA                                                             \
    }

static const th_setting choice_fields[] = {CHOICE_ROWS, {0}};

static const th_setting action_fields[] = {
    NAME_ROW("type", true),
    {"steps", TH_GROUP, .list = MAX_STEPS, .members = choice_fields},
    CHOICE_ROWS,
    {0},
};

static const th_setting switch_fields[] = {
    NAME_ROW("type", true), {"on", TH_BOOLEAN, .required = true}, {0}};

static json_t *choice_json(const battle *b, const step *s, const choice *ch)
{
    json_t *json = json_pack("{ss*}", "target", ch->target ? ch->target->name : NULL);
    json_auto_t *via = json_array();

    if (s->deed == INTERACT)
        json_object_set_new(json, "do", json_string(tac_handling_names[ch->how]));
    json_object_update_new(json,
                           json_pack("{ss* ss*}", "weapon", ch->weapon ? ch->weapon->is.name : NULL,
                                     "for", ch->other ? ch->other->is.name : NULL));
    if (ch->to != NOWHERE)
        json_object_set_new(json, s->deed == INTERACT ? "at" : "to",
                            tac_square_json(b->map, ch->to));
    for (int i = 0; i < ch->via_count; i++)
        json_array_append_new(via, tac_square_json(b->map, ch->via[i]));
    if (ch->via_count > 0)
        json_object_set(json, "via", via);
    return json;
}

json_t *tac_plan_json(const battle *b, const plan *p, int steps)
{
    json_t *action = json_pack("{ss}", "type", p->action->is.name);
    json_auto_t *choices = json_array();
    int needed = 0;

    for (int i = 0; i < p->count; i++) {
        needed += tac_needs_choice(&p->steps[i]);
        if (i < steps && tac_needs_choice(&p->steps[i]))
            json_array_append_new(choices, choice_json(b, &p->steps[i], &p->choices[i]));
    }
    if (json_array_size(choices) > 0 && needed == 1)
        json_object_update(action, json_array_get(choices, 0));
    else if (json_array_size(choices) > 0)
        json_object_set(action, "steps", choices);
    return action;
}

static bool is_for(const step *s, const char *key)
{
    if (strcmp(key, "to") == 0 || strcmp(key, "via") == 0)
        return tac_is_move(s);
    if (strcmp(key, "target") == 0)
        return !tac_is_move(s) && s->deed != INTERACT;
    return s->deed == INTERACT || (s->deed == STRIKE && strcmp(key, "weapon") == 0);
}

/* A target that does not exist is left NULL, to get the same refusal as one that is hidden. */
static bool read_choice(const battle *b, const step *s, json_t *json, choice *ch)
{
    const char *weapons[] = {th_get_text(json, "weapon"), th_get_text(json, "for")};
    const char *key;
    size_t index;
    json_t *item;

    json_object_foreach(json, key, item) {
        if (!is_for(s, key))
            return th_refuse(b->game, "\"%s\" takes no \"%s\".", tac_deed_names[s->deed], key);
    }
    if (s->deed == INTERACT && !json_object_get(json, "do"))
        return th_refuse(b->game,
                         "Interact needs \"do\": draw, sheathe, swap, pick_up, drink or open.");
    th_settings_read(choice_fields, json, ch);
    ch->target = tac_named(b, th_get_text(json, "target"));
    ch->weapon = tac_find(b->rules, WEAPONS, weapons[0], NULL);
    ch->other = tac_find(b->rules, WEAPONS, weapons[1], NULL);
    if ((weapons[0] && !ch->weapon) || (weapons[1] && !ch->other))
        return th_refuse(b->game, "There is no weapon \"%s\".",
                         weapons[weapons[0] && !ch->weapon ? 0 : 1]);
    ch->to = tac_read_square(b->map, json_object_get(json, s->deed == INTERACT ? "at" : "to"));
    json_array_foreach(json_object_get(json, "via"), index, item) {
        ch->via[ch->via_count] = tac_read_square(b->map, item);
        if (ch->via[ch->via_count++] == NOWHERE)
            return th_refuse(b->game, "\"via\" is a list of squares of the map, each as [x, y].");
    }
    return true;
}

/* The action's choices as a list, or NULL after th_refuse. */
static json_t *list_choices(const battle *b, json_t *action)
{
    json_auto_t *beside = json_copy(action);
    json_t *steps = json_object_get(action, "steps");

    json_object_del(beside, "type");
    json_object_del(beside, "steps");
    if (json_object_size(beside) == 0)
        return steps ? json_incref(steps) : json_array();
    if (steps)
        th_refuse(b->game, "With \"steps\", every choice goes in there.");
    return steps ? NULL : json_pack("[O]", beside);
}

static int read_steps(battle *b, combatant *c, const json_t *choices, plan *p)
{
    size_t used = 0;

    for (int i = 0; i < p->count; i++) {
        json_t *json = tac_needs_choice(&p->steps[i]) ? json_array_get(choices, used++) : NULL;
        if (json && !read_choice(b, &p->steps[i], json, &p->choices[i]))
            return -1;
        /* Waypoints alone ask where one can go on to. */
        bool only_via = json_object_size(json) == 1 && json_object_get(json, "via") &&
                        used == json_array_size(choices);
        if (tac_needs_choice(&p->steps[i]) && (!json || only_via))
            return i;
        const char *objection = tac_rehearse(b, c, p, i);
        if (objection && p->count > 1)
            th_refuse(b->game, "Step %d, %s: %s", i + 1, tac_deed_names[p->steps[i].deed],
                      objection);
        else if (objection)
            th_refuse(b->game, "%s", objection);
        if (objection)
            return -1;
    }
    if (used == json_array_size(choices))
        return p->count;
    th_refuse(b->game, "That action takes %zu choices, not %zu.", used, json_array_size(choices));
    return -1;
}

int tac_read_plan(battle *b, combatant *c, const json_t *action, plan *p)
{
    json_auto_t *checked = th_read_action(b->game, action_fields, action);
    json_auto_t *choices = checked ? list_choices(b, checked) : NULL;

    if (!choices)
        return -1;
    const feat *named = tac_find_action(b->rules, th_get_text(checked, "type"));
    const char *objection = named ? tac_plan_begin(c, named, p)
                                  : "There is no action of that \"type\"; game.actions lists them.";
    if (objection)
        th_refuse(b->game, "%s", objection);
    return objection ? -1 : read_steps(b, c, choices, p);
}

bool tac_read_whole_plan(battle *b, combatant *c, const json_t *action, plan *p)
{
    combatant before = *c;
    int decided = tac_read_plan(b, c, action, p);

    *c = before;
    if (decided >= 0 && decided < p->count)
        return th_refuse(b->game,
                         "That action is not complete: its %s needs a choice. As a prefix, "
                         "game.actions gives them.",
                         tac_deed_names[p->steps[decided].deed]);
    return decided >= 0;
}

bool tac_is_switch(const json_t *action)
{
    return g_strcmp0(th_get_text(action, "type"), "reactions") == 0;
}

combatant *tac_whose_go(const battle *b)
{
    combatant *c = tac_of_actor(b, th_actor_up(b->game));

    if (!c)
        th_refuse(b->game, "No combatant of yours is up.");
    return c;
}

bool tac_act(void *state, int seat, const json_t *action)
{
    battle *b = state;
    combatant *c = tac_whose_go(b);
    plan p;

    if (c && tac_is_switch(action)) {
        json_auto_t *checked = th_read_action(b->game, switch_fields, action);
        c->reacts = checked ? th_get_boolean(checked, "on") : c->reacts;
        return checked != NULL;
    }
    if (!c || !tac_read_whole_plan(b, c, action, &p))
        return false;
    tac_perform(b, c, &p);
    if (c->action_points == 0)
        th_seat_finish(b->game, seat);
    return true;
}
