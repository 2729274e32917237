/* What happens as a round and a go begin and end. */
#include "rules/arena/internal.h"

/* Not when the order is given: the forecast would give it away. */
void arena_begin_round(void *state)
{
    const arena *a = state;

    for (guint i = 0; i < a->fighters->len; i++) {
        const arena_fighter *fighter = a->fighters->pdata[i];
        if (fighter->orders->len > 0 &&
            g_array_index(fighter->orders, arena_order, 0).move == ARENA_QUICK)
            th_actor_set_priority(a->game, fighter->actor, 1);
    }
}

void arena_begin_go(void *state, th_actor actor)
{
    arena_fighter *fighter = arena_of_actor(state, actor);

    if (fighter)
        fighter->guarding = fighter->acted = false;
}

void arena_go(void *state, th_actor actor)
{
    arena_fighter *fighter = arena_of_actor(state, actor);
    arena_order guard = {ARENA_GUARD, NULL};
    arena_order order = guard;

    if (!fighter || fighter->acted)
        return;
    if (fighter->helper) {
        order = arena_decide(state, fighter);
    } else if (fighter->orders->len > 0) {
        order = g_array_index(fighter->orders, arena_order, 0);
        g_array_remove_index(fighter->orders, 0);
    }
    arena_perform(state, fighter, arena_objection(fighter, order, false) ? guard : order);
}

void arena_end_round(void *state)
{
    const arena *a = state;

    for (guint i = 0; i < a->fighters->len; i++) {
        arena_fighter *fighter = a->fighters->pdata[i];
        fighter->haste -= fighter->haste > 0;
        fighter->slow -= fighter->slow > 0;
        if (fighter->quickened)
            th_actor_set_priority(a->game, fighter->actor, 1);
        if (fighter->planned)
            g_array_set_size(fighter->orders, 0);
        fighter->quickened = fighter->planned = false;
    }
}
