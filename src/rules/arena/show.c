/* Arena's views and events. Every move makes them, so they are written as text, with no tree. */
#include "base/buffer.h"
#include "base/json.h"
#include "game/traits.h"
#include "rules/arena/internal.h"

#define USUAL_EVENT_BYTES 100

/* Appends the key of a member that follows another. */
static GString *next_key(GString *out, const char *key)
{
    return th_put(th_put(th_put(out, ",\""), key), "\":");
}

static void write_order(GString *out, const arena_fighter *fighter, arena_order order)
{
    th_json_append_text(th_put(out, "\"type\":"), arena_move_names[order.move]);
    th_json_append_text(next_key(out, "actor"), fighter->name);
    if (order.target)
        th_json_append_text(next_key(out, "target"), order.target->name);
}

void arena_emit(const arena *a, const arena_fighter *fighter, arena_order order,
                arena_effect effect)
{
    g_autoptr(GString) event = g_string_sized_new(USUAL_EVENT_BYTES);

    write_order(event, fighter, order);
    for (const arena_figure *figure = effect.figures; figure->name; figure++)
        th_json_append_integer(next_key(event, figure->name), figure->value);
    if (effect.helper)
        th_json_append_text(next_key(event, "helper"), effect.helper->name);
    th_emit_members(a->game, event);
}

/* Appends a comma, unless a list has only just begun. */
static GString *next_item(GString *out)
{
    return out->str[out->len - 1] == '[' ? out : g_string_append_c(out, ',');
}

static void write_fighter(GString *out, const arena *a, const arena_fighter *fighter)
{
    th_json_append_text(th_put(out, "{\"name\":"), fighter->name);
    th_json_append_integer(next_key(out, "seat"), fighter->seat);
    th_json_append_integer(next_key(out, "hp"), fighter->hp);
    th_json_append_integer(next_key(out, "max_hp"), fighter->max_hp);
    th_json_append_integer(next_key(out, "speed"), arena_speed(fighter));
    th_json_append_integer(next_key(out, "attack"), fighter->attack);
    th_json_append_integer(next_key(out, "meter"), th_actor_readiness(a->game, fighter->actor));
    th_put(next_key(out, "conditions"), "[");
    if (fighter->guarding)
        th_json_append_text(next_item(out), "guarding");
    if (fighter->haste)
        th_json_append_text(next_item(out), "hasted");
    if (fighter->slow)
        th_json_append_text(next_item(out), "slowed");
    th_put(out, "]");
    th_json_append_integer(next_key(out, "heals"), fighter->heals);
    th_json_append_integer(next_key(out, "summons"), fighter->summons);
    th_put(next_key(out, "helper"), fighter->helper ? "true" : "false");
    if (fighter->haste || fighter->slow)
        g_string_append_printf(next_key(out, "rounds_left"), "{\"hasted\":%d,\"slowed\":%d}",
                               fighter->haste, fighter->slow);
    th_put(out, "}");
}

static void write_common_view(GString *out, const arena *a)
{
    th_json_append_integer(th_put(out, "\"round\":"), th_game_round(a->game));
    th_put(next_key(out, "metered"), th_game_order(a->game) != TH_RANKED ? "true" : "false");
    th_put(next_key(out, "fighters"), "[");
    for (guint i = 0; i < a->fighters->len; i++)
        write_fighter(next_item(out), a, a->fighters->pdata[i]);
    th_put(out, "]");
}

static void write_own_view(GString *out, const GPtrArray *side)
{
    th_put(out, "\"orders\":[");
    for (guint i = 0; side && i < side->len; i++) {
        const arena_fighter *fighter = side->pdata[i];
        for (guint j = 0; j < fighter->orders->len; j++) {
            write_order(th_put(next_item(out), "{"), fighter,
                        g_array_index(fighter->orders, arena_order, j));
            th_put(out, "}");
        }
    }
    th_put(out, "]");
}

void arena_write_view(const void *state, int seat, GString *out)
{
    const arena *a = state;

    if (seat == TH_COMMON_VIEW)
        write_common_view(out, a);
    else
        write_own_view(out, a->sides[seat]);
}

json_t *arena_view(const void *state, int seat)
{
    g_autoptr(GString) text = g_string_new("{");

    arena_write_view(state, seat, text);
    th_put(text, "}");
    return th_json_read(text->str, text->len, NULL);
}

json_t *arena_common_view(const void *state)
{
    return arena_view(state, TH_COMMON_VIEW);
}
