/* Previews, which play a seat's orders on a copy of the fighters. The others' orders are secret, so
 * their goes do nothing here but drop their guards. */
#include "rules/arena/internal.h"

/* A fighter may be so slow that its orders never come up. */
#define MAX_ROUNDS 64
#define MAX_GOES 100000

typedef struct {
    arena *copy;
    int seat;
    const arena_fighter *asked; /* its last order is the one to tell of; or NULL */
    json_t *result;
    int rounds; /* that have ended */
} rehearsal;

static bool has_orders(const arena *a, int seat)
{
    for (guint i = 0; a->sides[seat] && i < a->sides[seat]->len; i++) {
        if (((const arena_fighter *)a->sides[seat]->pdata[i])->orders->len > 0)
            return true;
    }
    return false;
}

static void take_order(const rehearsal *r, arena_fighter *fighter)
{
    arena_order order = g_array_index(fighter->orders, arena_order, 0);
    bool is_asked = fighter == r->asked && fighter->orders->len == 1;

    g_array_remove_index(fighter->orders, 0);
    if (is_asked && r->rounds > 0)
        json_object_set_new(r->result, "later", json_true());
    if (arena_objection(fighter, order, false)) {
        if (is_asked)
            json_object_set_new(r->result, "wasted", json_true());
        return;
    }
    arena_effect effect = arena_apply(r->copy, fighter, order);
    arena_remove_fallen(r->copy, order.target);
    for (const arena_figure *figure = effect.figures; is_asked && figure->name; figure++)
        json_object_set_new(r->result, figure->name, json_integer(figure->value));
}

static void run_rounds(rehearsal *r)
{
    for (int goes = 0; r->rounds < MAX_ROUNDS && has_orders(r->copy, r->seat); r->rounds++) {
        arena_begin_round(r->copy);
        for (th_actor actor; (actor = th_forecast_advance(r->copy->game));) {
            arena_fighter *fighter = arena_of_actor(r->copy, actor);
            if (goes++ == MAX_GOES)
                return;
            arena_begin_go(r->copy, actor);
            if (fighter && fighter->orders->len > 0)
                take_order(r, fighter);
        }
        arena_end_round(r->copy);
    }
}

/* Whether a quick attack will give somebody priority once this round ends. */
static bool awaits_priority(const arena *a)
{
    for (guint i = 0; th_game_order(a->game) == TH_RANKED && i < a->fighters->len; i++) {
        if (((const arena_fighter *)a->fighters->pdata[i])->quickened)
            return true;
    }
    return false;
}

static void give_priority(arena *copy)
{
    if (!awaits_priority(copy))
        return;
    while (th_forecast_advance(copy->game))
        continue;
    arena_end_round(copy);
}

void arena_foresee(const void *state, int seat)
{
    if (!has_orders(state, seat) && !awaits_priority(state))
        return;

    rehearsal r = {arena_copy_for(state, seat), seat};
    run_rounds(&r);
    give_priority(r.copy);
    arena_destroy(r.copy);
}

void arena_rehearse(const arena *a, int seat, const arena_fighter *fighter, arena_order order,
                    json_t *result)
{
    arena *copy = arena_copy_for(a, seat);
    arena_fighter *own = fighter ? arena_find(copy, fighter->name) : NULL;
    rehearsal r = {copy, seat, own, result};

    order.target = order.target ? arena_find(copy, order.target->name) : NULL;
    if (!own || order.move == ARENA_CLEAR)
        arena_clear_orders(copy, seat, own);
    else
        g_array_append_val(own->orders, order);
    if (own && th_game_mode(a->game) == TH_SEQUENTIAL)
        take_order(&r, own);
    else
        run_rounds(&r);
    give_priority(copy);
    arena_destroy(copy);
}
