/* What a script offers a seat, and whether it allows an action. */
#include "base/json.h"
#include "script/internal.h"

static scr_call listing(scr_function list, int number, const json_t *prefix)
{
    return (scr_call){list, number, .json = json_object_size(prefix) > 0 ? prefix : NULL,
                      .wants = SCR_LIST, .may_refuse = true};
}

/* Takes the call's result. Returns its offers, each with a label, an action and "complete"; or
 * NULL. */
static json_t *take_offers(script *s, const scr_call *c)
{
    json_auto_t *offers = c->result ? c->result : json_array();
    size_t index;
    json_t *offer;
    bool sound = json_is_array(offers);

    json_array_foreach(offers, index, offer) {
        sound &= th_get_text(offer, "label") && json_is_object(json_object_get(offer, "action"));
        json_object_set_new(offer, "complete",
                            json_boolean(!json_is_false(json_object_get(offer, "complete"))));
    }
    if (!sound)
        th_game_fail(s->game,
                     "the rules' %s must return a list of { label = \"...\", action = { name = "
                     "value, ... } }",
                     scr_functions[c->function]);
    return sound ? json_incref(offers) : NULL;
}

bool scr_offer(script *s, scr_function list, int number, const json_t *prefix)
{
    scr_call c = listing(list, number, prefix);
    json_auto_t *offers = scr_invoke(s, SCR_READ, &c) ? take_offers(s, &c) : NULL;
    size_t index;
    json_t *offer;

    json_array_foreach(offers, index, offer)
        json_object_update_missing(th_offer(s->game, json_incref(json_object_get(offer, "action")),
                                            th_get_boolean(offer, "complete"), "%s",
                                            th_get_text(offer, "label")),
                                   offer);
    return offers != NULL;
}

/* Whether whole has each of part's members; or, for a list, begins with it. */
static bool begins_with(const json_t *whole, json_t *part)
{
    const char *key;
    json_t *value;

    json_object_foreach(part, key, value) {
        const json_t *own = json_object_get(whole, key);
        bool same = json_is_array(value) ? json_is_array(own) : th_json_echoes(own, value);
        for (size_t i = 0; i < json_array_size(value); i++)
            same &= th_json_echoes(json_array_get(own, i), json_array_get(value, i));
        if (!same)
            return false;
    }
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than TH_MAX_MENU_DEPTH
static bool is_listed(script *s, int number, const json_t *action, json_t *prefix, int depth)
{
    scr_call c = listing(SCR_ON_ACTIONS, number, prefix);
    size_t index;
    json_t *offer;

    c.sought = action;
    if (!scr_invoke(s, SCR_READ, &c) || c.found)
        return c.found;

    json_auto_t *offers = take_offers(s, &c);
    json_array_foreach(offers, index, offer) {
        json_t *listed = json_object_get(offer, "action");
        if (th_get_boolean(offer, "complete")
                ? th_json_echoes(action, listed)
                : depth < TH_MAX_MENU_DEPTH && begins_with(action, listed) &&
                      !begins_with(prefix, listed) &&
                      is_listed(s, number, action, listed, depth + 1))
            return true;
    }
    return offers && th_refuse(s->game, "That is not one of the actions that you can take now.");
}

bool scr_is_allowed(script *s, int number, const json_t *action)
{
    scr_call c = {SCR_ON_FORBID, number, .json = action, .wants = SCR_REASON, .may_refuse = true};

    if (th_game_has_listed_action(s->game))
        return true;
    if (!scr_invoke(s, SCR_READ, &c))
        return false;
    return c.absent ? !scr_has(s, SCR_ON_ACTIONS) || is_listed(s, number, action, NULL, 0)
                    : !c.truth;
}
