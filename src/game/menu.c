/* Picking from a seat's offers. */
#include "base/hash.h"
#include "game/internal.h"

#include <math.h>

/* A weight may be a mistake, so none makes an offer certain or impossible. */
#define MOST_WEIGHT 1000.0

float th_menu_lean(double weight)
{
    return (float)log(weight > 1 / MOST_WEIGHT ? MIN(weight, MOST_WEIGHT) : 1 / MOST_WEIGHT);
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than an action
static uint64_t hash_json(uint64_t hash, json_t *value)
{
    const char *key;
    size_t index;
    json_t *item;

    hash = th_hash_number(hash, value ? (int)json_typeof(value) : -1);
    if (json_is_string(value))
        return th_hash_text(hash, json_string_value(value));
    if (json_is_number(value))
        return th_hash_number(hash, json_is_real(value)
                                        ? g_double_hash(&(double){json_real_value(value)})
                                        : json_integer_value(value));
    json_object_foreach(value, key, item)
        hash = hash_json(th_hash_text(hash, key), item);
    json_array_foreach(value, index, item)
        hash = hash_json(hash, item);
    return th_hash_mix(hash);
}

static json_t *member(void *offers, int index, const char *key)
{
    return json_object_get(json_array_get(offers, (size_t)index), key);
}

static th_menu_item describe(void *offers, int index)
{
    const json_t *weight = member(offers, index, "weight");

    return (th_menu_item){hash_json(TH_HASH_START, member(offers, index, "action")),
                          json_is_number(weight) ? th_menu_lean(json_number_value(weight)) : 0,
                          json_is_true(member(offers, index, "complete"))};
}

static bool is_sharp(void *offers, int index)
{
    return json_is_true(member(offers, index, "sharp"));
}

static json_t *action(void *offers, int index)
{
    return json_incref(member(offers, index, "action"));
}

static json_t *pick_action(th_game *game, int seat, const json_t *first_prefix, th_picker picker)
{
    json_auto_t *prefix = json_incref((json_t *)first_prefix);

    for (int depth = 0; depth < TH_MAX_MENU_DEPTH; depth++) {
        json_auto_t *offers = th_list_offers(game, seat, prefix);
        th_menu menu = {(int)json_array_size(offers), offers, describe, is_sharp, action};
        int index = menu.count > 0 ? picker.pick(picker.context, &menu) : -1;
        if (index < 0)
            break;
        json_decref(prefix);
        prefix = action(offers, index);
        if (json_is_true(member(offers, index, "complete")))
            return json_incref(prefix);
    }
    return NULL;
}

bool th_pick_and_act(th_game *game, int seat, const json_t *prefix, th_picker picker)
{
    if (game->is_copy && game->shortcuts->pick_and_act) {
        bool has_acted = game->shortcuts->pick_and_act(game->state, seat, prefix, picker);
        if (has_acted)
            th_note_action(game, seat);
        return has_acted;
    }
    json_auto_t *picked = pick_action(game, seat, prefix, picker);
    return picked && th_take_action(game, seat, picked);
}
