/* What a script offers a seat, and whether it allows an action. */
#include "script/internal.h"

#define MAX_MENU_DEPTH 16

/* The script's offers, each with a label, an action and "complete"; or NULL. */
static json_t *list_offers(script *s, int number, const json_t *prefix)
{
    scr_call c = {SCR_ON_ACTIONS, number, .json = json_object_size(prefix) > 0 ? prefix : NULL,
                  .wants = SCR_LIST, .may_refuse = true};
    size_t index;
    json_t *offer;

    if (!scr_invoke(s, SCR_READ, &c))
        return NULL;
    json_auto_t *offers = c.result ? c.result : json_array();
    bool sound = json_is_array(offers);
    json_array_foreach(offers, index, offer) {
        sound &= th_get_text(offer, "label") && json_is_object(json_object_get(offer, "action"));
        json_object_set_new(offer, "complete",
                            json_boolean(!json_is_false(json_object_get(offer, "complete"))));
    }
    if (!sound)
        th_game_fail(s->game, "the rules' actions must return a list of { label = \"...\", action "
                              "= { name = value, ... } }");
    return sound ? json_incref(offers) : NULL;
}

bool scr_actions(script *s, int number, const json_t *prefix)
{
    json_auto_t *offers = list_offers(s, number, prefix);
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
        bool same = json_is_array(value) ? json_is_array(own) : json_equal(own, value);
        for (size_t i = 0; i < json_array_size(value); i++)
            same &= json_equal(json_array_get(own, i), json_array_get(value, i));
        if (!same)
            return false;
    }
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_MENU_DEPTH
static bool is_listed(script *s, int number, const json_t *action, json_t *prefix, int depth)
{
    json_auto_t *offers = list_offers(s, number, prefix);
    size_t index;
    json_t *offer;

    json_array_foreach(offers, index, offer) {
        json_t *listed = json_object_get(offer, "action");
        if (th_get_boolean(offer, "complete")
                ? json_equal(listed, action)
                : depth < MAX_MENU_DEPTH && begins_with(action, listed) &&
                      !begins_with(prefix, listed) &&
                      is_listed(s, number, action, listed, depth + 1))
            return true;
    }
    return offers && th_refuse(s->game, "That is not one of the actions that you can take now.");
}

bool scr_is_allowed(script *s, int number, const json_t *action)
{
    scr_call c = {SCR_ON_FORBID, number, .json = action, .wants = SCR_REASON, .may_refuse = true};

    if (!scr_invoke(s, SCR_READ, &c))
        return false;
    return c.absent ? !scr_has(s, SCR_ON_ACTIONS) || is_listed(s, number, action, NULL, 0)
                    : !c.truth;
}
