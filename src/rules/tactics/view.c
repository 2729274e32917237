/* What a seat is shown. */
#include "rules/tactics/battle.h"

json_t *tac_common_view(const void *state)
{
    const battle *b = state;
    json_t *rows = json_array();

    for (size_t y = 0; y < (size_t)b->map->height; y++)
        json_array_append_new(
            rows, json_stringn(b->squares + y * (size_t)b->map->width, (size_t)b->map->width));
    return json_pack("{ss ss? ss so sI sI so}", "scenario", th_get_text(b->scenario, "name"),
                     "briefing", th_get_text(b->scenario, "briefing"), "map", b->map->is.name,
                     "rows", rows, "round", (json_int_t)th_game_round(b->game), "rounds",
                     (json_int_t)th_get_integer(b->scenario, "rounds"), "dropped",
                     tac_list_dropped(b));
}

static json_t *show_combatant(const battle *b, const combatant *c, bool own)
{
    static const char *const engine_only[] = {"actor", "behaviour", "waits", "hold", "last_seen"};
    json_t *json = tac_describe(b, c);

    for (size_t i = 0; i < G_N_ELEMENTS(engine_only); i++)
        json_object_del(json, engine_only[i]);
    /* It may be aiding somebody who is hidden. */
    if (!own)
        json_object_del(json, "aiding");
    json_object_update_new(
        json, json_pack("{si si si s[s* s* s* s* s*]}", "max_hp", c->creature->hp, "ac",
                        tac_total(c, STAT_AC, c->creature->ac), "speed",
                        tac_stride_budget(c, &(step){STRIDE}), "conditions",
                        tac_is_off_guard(c) ? "off_guard" : NULL, c->prone ? "prone" : NULL,
                        c->grabbed_by ? "grabbed" : NULL, c->hidden ? "hidden" : NULL,
                        c->frightened ? "frightened" : NULL));
    return json;
}

json_t *tac_own_view(const void *state, int seat)
{
    const battle *b = state;
    const char *allegiance = tac_allegiance_of(b, seat);
    json_t *combatants = json_array();
    json_t *traps = json_array();

    each_combatant(c, b) {
        if (!c->hidden || c->allegiance == allegiance)
            json_array_append_new(combatants, show_combatant(b, c, c->allegiance == allegiance));
    }
    for (guint i = 0; i < b->traps->len; i++) {
        const trap *t = &g_array_index(b->traps, trap, i);
        if (t->spent || (allegiance && t->allegiance == allegiance))
            json_array_append_new(traps,
                                  json_pack("{ss so sb}", "name", t->name, "position",
                                            tac_square_json(b->map, t->square), "spent", t->spent));
    }
    return json_pack("{ss? so so}", "allegiance", allegiance, "combatants", combatants, "traps",
                     traps);
}
