/* Actions as players send them: listing, reading and taking them. */
#include "rules/arena/internal.h"

/* With more targets than this, a move is listed once, as a prefix. */
#define MAX_INLINE_TARGETS 8

static const th_setting action_fields[] = {
    {"type", TH_CHOICE, TH_MEMBER(arena_order, move), .choices = arena_move_names},
    {"actor", TH_TEXT, .min = 1, .max = ARENA_MAX_NAME},
    {"target", TH_TEXT, .min = 1, .max = ARENA_MAX_NAME},
    {0},
};

static const char *const labels[] = {"Attack", "Guard", "Quick attack on", "Haste",       "Slow",
                                     "Delay",  "Heal",  "Summon a helper", "Clear orders"};

/* An action or a prefix, with its names looked up. */
typedef struct {
    arena_fighter *fighter; /* NULL if it is not named, and could be any of a party */
    bool has_move;
    arena_order order;
} request;

static bool is_sequential(const arena *a)
{
    return th_game_mode(a->game) == TH_SEQUENTIAL;
}

static arena_fighter *implied_fighter(const arena *a, int seat)
{
    arena_fighter *only = NULL;

    if (is_sequential(a))
        return arena_of_actor(a, th_actor_up(a->game));
    for (guint i = 0; a->sides[seat] && i < a->sides[seat]->len; i++) {
        if (!arena_is_commanded(a->sides[seat]->pdata[i]))
            continue;
        if (only)
            return NULL;
        only = a->sides[seat]->pdata[i];
    }
    return only;
}

static bool read_request(const arena *a, int seat, const json_t *given, request *r)
{
    json_auto_t *action = given ? th_read_action(a->game, action_fields, given) : json_object();

    *r =
        (request){.fighter = implied_fighter(a, seat), .has_move = json_object_get(action, "type")};
    if (!action)
        return false;
    if (!a->sides[seat])
        return th_refuse(a->game, "You have no fighter.");
    th_settings_read(action_fields, action, &r->order);

    const char *actor = th_get_text(action, "actor");
    const char *target = th_get_text(action, "target");
    arena_fighter *named = actor ? arena_find(a, actor) : NULL;
    if (actor && (!named || named->seat != seat || !arena_is_commanded(named)))
        return th_refuse(a->game, "\"%s\" is not a standing fighter under your command.", actor);
    if (actor && is_sequential(a) && named != r->fighter)
        return th_refuse(a->game, "It is not the go of %s.", named->name);
    if (target && !(r->order.target = arena_find(a, target)))
        return th_refuse(a->game, "There is no fighter called \"%s\".", target);
    if (target && !arena_needs_target(r->order.move))
        return th_refuse(a->game, "\"%s\" takes no target.", arena_move_names[r->order.move]);
    if (named || r->order.move == ARENA_CLEAR)
        r->fighter = named;
    return true;
}

static bool read_order(const arena *a, int seat, const json_t *action, request *r)
{
    if (!read_request(a, seat, action, r))
        return false;
    if (!r->has_move)
        return th_refuse(a->game, "An action needs a \"type\", such as \"attack\" or \"guard\".");
    if (r->order.move == ARENA_CLEAR)
        return !is_sequential(a) ||
               th_refuse(a->game,
                         "Actions apply at once in this game, so there is nothing to clear.");
    if (!r->fighter)
        return th_refuse(a->game, "You have a party: name the fighter in \"actor\".");
    if (arena_is_hostile(r->order.move) && !r->order.target)
        return th_refuse(a->game, "\"%s\" needs a \"target\": an enemy fighter's name.",
                         arena_move_names[r->order.move]);
    if (arena_needs_target(r->order.move) && !r->order.target)
        r->order.target = r->fighter;
    if (r->fighter->orders->len == ARENA_MAX_ORDERS)
        return th_refuse(a->game, "A fighter holds at most %d orders.", ARENA_MAX_ORDERS);

    const char *objection = arena_objection(r->fighter, r->order, true);
    return !objection || th_refuse(a->game, "%s", objection);
}

void arena_clear_orders(const arena *a, int seat, const arena_fighter *only)
{
    for (guint i = 0; i < a->sides[seat]->len; i++) {
        arena_fighter *fighter = a->sides[seat]->pdata[i];
        if (!only || only == fighter)
            g_array_set_size(fighter->orders, 0);
    }
}

bool arena_act(void *state, int seat, const json_t *action)
{
    arena *a = state;
    request r;

    if (!read_order(a, seat, action, &r))
        return false;
    if (r.order.move == ARENA_CLEAR) {
        arena_clear_orders(a, seat, r.fighter);
    } else if (is_sequential(a)) {
        r.fighter->acted = true;
        arena_perform(a, r.fighter, r.order);
        th_seat_finish(a->game, seat);
    } else {
        g_array_append_val(r.fighter->orders, r.order);
    }
    return true;
}

bool arena_preview(const void *state, int seat, const json_t *action, json_t *result)
{
    request r;

    if (!read_order(state, seat, action, &r))
        return false;
    arena_rehearse(state, seat, r.fighter, r.order, result);
    return true;
}

/* Haste and heal may be given to anybody, but only one's own side is worth listing. */
static void offer_move(const arena *a, const arena_fighter *fighter, arena_move move,
                       bool spell_out)
{
    const GPtrArray *pool = arena_is_hostile(move) ? a->fighters : a->sides[fighter->seat];
    g_autoptr(GPtrArray) targets = g_ptr_array_new();
    arena_order order = {move, NULL};

    if (fighter->orders->len == ARENA_MAX_ORDERS || arena_objection(fighter, order, true))
        return;
    if (!arena_needs_target(move)) {
        th_offer(a->game, arena_order_json(fighter, order), true, "%s", labels[move]);
        return;
    }
    for (guint i = 0; i < pool->len; i++) {
        if (!arena_objection(fighter, (arena_order){move, pool->pdata[i]}, false))
            g_ptr_array_add(targets, pool->pdata[i]);
    }
    if (targets->len > MAX_INLINE_TARGETS && !spell_out) {
        th_offer(a->game, arena_order_json(fighter, order), false, "%s...", labels[move]);
        return;
    }
    for (guint i = 0; i < targets->len; i++) {
        order.target = targets->pdata[i];
        th_offer(a->game, arena_order_json(fighter, order), true, "%s %s", labels[move],
                 order.target->name);
    }
}

bool arena_actions(const void *state, int seat, const json_t *prefix)
{
    const arena *a = state;
    bool has_orders = false;
    request r;

    if (!read_request(a, seat, prefix, &r))
        return false;
    for (arena_move move = 0; r.fighter && move < ARENA_CLEAR; move++) {
        if (!r.has_move || move == r.order.move)
            offer_move(a, r.fighter, move, r.has_move);
    }
    for (guint i = 0; i < a->sides[seat]->len; i++) {
        const arena_fighter *fighter = a->sides[seat]->pdata[i];
        has_orders |= fighter->orders->len > 0;
        if (!r.fighter && arena_is_commanded(fighter))
            th_offer(a->game, json_pack("{ss}", "actor", fighter->name), false, "%s...",
                     fighter->name);
    }
    if (has_orders && json_object_size(prefix) == 0)
        th_offer(a->game, json_pack("{ss}", "type", "clear"), true, "%s", labels[ARENA_CLEAR]);
    return true;
}
