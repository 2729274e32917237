/* Reads composites and modifications into flat lists of steps. */
#include "rules/tactics/data.h"

#include <string.h>

#define MAX_NESTING 16

void tac_add_modifiers(modifiers *to, const modifiers *more)
{
    to->speed_factor = MAX(to->speed_factor, more->speed_factor);
    to->speed_bonus += more->speed_bonus;
    to->check_bonus += more->check_bonus;
    to->damage_bonus += more->damage_bonus;
    to->extra_dice += more->extra_dice;
    to->safe |= more->safe;
}

static void refuse_unknown(const rules *r, const char *key, const char *name, int deeds)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();

    for (int i = 0; i < deeds; i++)
        g_ptr_array_add(known, (char *)tac_deed_names[i]);
    for (guint i = 0; i < r->all[COMPOSITES]->len; i++)
        g_ptr_array_add(known, (char *)((definition *)r->all[COMPOSITES]->pdata[i])->name);
    g_ptr_array_add(known, NULL);
    if (r->check && name)
        th_check_unknown(r->check, key, name, (const char *const *)known->pdata);
}

static deed find_deed(const char *name)
{
    deed d = 0;

    while (d < DEEDS && g_strcmp0(tac_deed_names[d], name) != 0)
        d++;
    return d;
}

static bool has_target(const step *s)
{
    return s->deed == STRIKE || s->deed == AID || (s->deed >= TRIP && s->deed <= GRAPPLE) ||
           s->on == ON_ALLY || s->on == ON_ENEMY;
}

static void check_step(const rules *r, const feat *f, const step *s, const json_t *json)
{
    static const char *const needs[DEEDS] = {
        [HEAL] = "amount", [DAMAGE] = "amount", [CONDITION] = "condition", [BONUS] = "stat"};
    bool follows_target = false;

    for (int i = 0; i < f->count; i++)
        follows_target |= has_target(&f->steps[i]);
    for (int i = 0; f->modifies && i < f->modifies->count; i++)
        follows_target |= has_target(&f->modifies->steps[i]);
    if (needs[s->deed] && !json_object_get(json, needs[s->deed]))
        tac_complain(r, needs[s->deed], "is missing; a \"%s\" step needs it",
                     tac_deed_names[s->deed]);
    if (s->deed < BASIC_DEEDS && s->on != ON_DEFAULT &&
        (s->on != ON_SAME || !has_target(&(step){s->deed})))
        tac_complain(r, "on",
                     "is for effects; a basic action that has a target takes only \"same\"");
    if (s->on == ON_SAME && !follows_target)
        tac_complain(r, "on", "\"same\" needs an earlier step with a target");
    if (s->melee && s->ranged)
        tac_complain(r, "ranged", "cannot go with melee; leave both out for either");
}

static void append(const rules *r, feat *f, step s)
{
    if (f->count < MAX_STEPS)
        f->steps[f->count++] = s;
    else
        tac_complain(r, NULL, "makes more than %d steps in all", MAX_STEPS);
}

static void read_step(const rules *r, feat *f, const json_t *json)
{
    const char *name = th_get_text(json, "do");
    const feat *inner = tac_find(r, COMPOSITES, name, NULL);
    step s = {find_deed(name), .amount = tac_read_dice(r, json, "amount")};

    th_settings_read(tac_step_fields, json, &s);
    if (s.deed < DEEDS) {
        if (s.on == ON_DEFAULT && s.deed >= BASIC_DEEDS)
            s.on = s.deed == HEAL || s.deed == BONUS ? ON_ALLY : ON_ENEMY;
        check_step(r, f, &s, json);
        append(r, f, s);
    } else if (!inner) {
        refuse_unknown(r, "do", name, DEEDS);
    } else if (inner->progress != READ) {
        tac_complain(r, "do", "\"%s\" contains itself, or composites nest more than %d deep", name,
                     MAX_NESTING);
    } else {
        for (int i = 0; i < inner->count; i++) {
            step copy = inner->steps[i];
            tac_add_modifiers(&copy.modifiers, &s.modifiers);
            copy.on_success |= s.on_success;
            append(r, f, copy);
        }
    }
}

static void read_head(const rules *r, feat *f)
{
    const char *action = th_get_text(f->is.json, "action");

    if (find_deed(f->is.name) < DEEDS || strcmp(f->is.name, "reactions") == 0)
        tac_complain(r, "name", "is that of a built-in action or effect; choose another");
    if (json_object_get(f->is.json, "cost")) {
        f->cost = (int)th_get_integer(f->is.json, "cost");
        f->uses = (int)th_get_integer(f->is.json, "uses");
        if (json_array_size(json_object_get(f->is.json, "steps")) == 0)
            tac_complain(r, "steps", "needs at least one step");
        return;
    }
    th_settings_read(tac_modifier_fields, f->is.json, f);
    f->modifies = tac_find_action(r, action);
    if (!f->modifies)
        refuse_unknown(r, "action", action, BASIC_DEEDS);
}

static void read_feat(rules *r, feat *f, int depth)
{
    const char *key = json_object_get(f->is.json, "then") ? "then" : "steps";
    const json_t *steps = json_object_get(f->is.json, key);
    size_t index;
    json_t *item;

    if (f->progress != UNREAD || depth > MAX_NESTING)
        return;
    f->progress = READING;
    json_array_foreach(steps, index, item) {
        feat *inner = (feat *)tac_find(r, COMPOSITES, th_get_text(item, "do"), NULL);
        if (inner)
            read_feat(r, inner, depth + 1);
    }
    tac_enter(r, "%s", f->is.path);
    read_head(r, f);
    json_array_foreach(steps, index, item) {
        tac_enter(r, "%s[%zu]", key, index);
        read_step(r, f, item);
        tac_leave(r);
    }
    tac_leave(r);
    f->progress = READ;
}

void tac_read_feat(rules *r, feat *f)
{
    read_feat(r, f, 0);
}
