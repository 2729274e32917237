/* A battle as readable JSON, and the one path by which a scenario or a save becomes a battle. */
#include "rules/tactics/battle.h"

#include <string.h>

#define COUNT_ROW(member, most)                                                                    \
    {                                                                                              \
        TH_FIELD(combatant, member, TH_INTEGER), .max = (most)                                     \
    }

static const th_setting boost_fields[] = {
    {TH_FIELD(boost, stat, TH_CHOICE), .required = true, .choices = tac_stat_names},
    {TH_FIELD(boost, type, TH_CHOICE), .required = true, .choices = tac_bonus_names},
    NUMBER_ROW(boost, value, -50, 50, "0"),
    NUMBER_ROW(boost, goes, 1, 100, "1"),
    {0},
};

static const th_setting weapon_fields[] = {
    NAME_ROW("name", true), {.name = "held", .type = TH_BOOLEAN}, {0}};
static const th_setting use_fields[] = {
    NAME_ROW("name", true), {"times", TH_INTEGER, .max = 100}, {0}};

static const th_setting combatant_fields[] = {
    NAME_ROW("name", true),
    NAME_ROW("creature", true),
    NAME_ROW("allegiance", true),
    NAME_ROW("behaviour", false),
    SQUARE_ROW("position", true),
    SQUARE_ROW("last_seen", false),
    {.name = "up", .type = TH_BOOLEAN},
    COUNT_ROW(initiative, 1000),
    COUNT_ROW(action_points, POINTS_PER_GO),
    COUNT_ROW(hp, 10000),
    COUNT_ROW(seat, MAX_COMBATANTS),
    COUNT_ROW(actor, INT32_MAX),
    COUNT_ROW(potions, 100),
    COUNT_ROW(attacks, POINTS_PER_GO *MAX_STEPS),
    COUNT_ROW(diagonals, 1),
    COUNT_ROW(frightened, 10),
    COUNT_ROW(off_guard, 100),
    COUNT_ROW(hold, 2),
    FLAG_ROW(combatant, reaction),
    FLAG_ROW(combatant, reacts),
    FLAG_ROW(combatant, prone),
    FLAG_ROW(combatant, hidden),
    FLAG_ROW(combatant, shield_raised),
    FLAG_ROW(combatant, waits),
    FLAG_ROW(combatant, leader),
    NAME_ROW("grabbed_by", false),
    NAME_ROW("aiding", false),
    {"weapons", TH_GROUP, .list = MAX_CARRIED, .members = weapon_fields},
    {"bonuses", TH_GROUP, .list = MAX_BOOSTS, .members = boost_fields},
    {"used", TH_GROUP, .list = MAX_FEATS, .members = use_fields},
    {0},
};

static const th_setting dropped_fields[] = {
    NAME_ROW("name", true), SQUARE_ROW("position", true), {0}};

static const th_setting battle_fields[] = {
    NAME_ROW("map", true),
    {"quiet_rounds", TH_INTEGER, .max = 1000},
    {"open_doors", TH_ANY, .list = (size_t)MAX_SIDE * MAX_SIDE},
    {"spent_traps", TH_INTEGER, .list = MAX_TRAPS, .max = MAX_TRAPS - 1},
    {"dropped", TH_GROUP, .list = (size_t)MAX_COMBATANTS * MAX_CARRIED, .members = dropped_fields},
    {"combatants", TH_GROUP, .list = MAX_COMBATANTS, .members = combatant_fields},
    {0},
};

/* In a meter order, initiative makes a difference of up to about a third. */
int tac_speed_in_order(const battle *b, const combatant *c)
{
    if (th_game_order(b->game) == TH_RANKED)
        return c->initiative;
    return MAX(th_game_round_speed(b->game) * (40 + c->initiative) / 60, 1);
}

/* At the start, a creature holds its weapons in order, as far as its hands go. */
static void arm(const battle *b, combatant *c, const json_t *weapons)
{
    int hands = HANDS - c->creature->shield;
    size_t index;
    json_t *item;

    for (int i = 0; !weapons && i < c->creature->weapon_count; i++) {
        const weapon *w = c->creature->weapons[i];
        c->weapons[c->weapon_count++] = (carried){w, w->natural || w->hands <= hands};
        hands -= w->natural ? 0 : w->hands;
    }
    json_array_foreach(weapons, index, item) {
        carried own = {tac_find(b->rules, WEAPONS, th_get_text(item, "name"), "weapons"),
                       th_get_boolean(item, "held")};
        hands -= own.weapon && own.held && !own.weapon->natural ? own.weapon->hands : 0;
        if (own.weapon)
            c->weapons[c->weapon_count++] = own;
    }
    if (weapons && hands < 0)
        tac_complain(b->rules, "weapons", "are held in more hands than it has free");
}

static void enlist(battle *b, combatant *c, const json_t *json)
{
    const behaviour *own = tac_find(b->rules, BEHAVIOURS, th_get_text(json, "behaviour"), NULL);
    const creature *kind_of = tac_find(b->rules, CREATURES, th_get_text(json, "creature"), NULL);
    size_t index;
    json_t *item;

    *c = (combatant){
        .name = g_string_chunk_insert_const(b->names, th_get_text(json, "name")),
        .allegiance = g_string_chunk_insert_const(b->names, th_get_text(json, "allegiance")),
        .creature = kind_of,
        .behaviour = own ? own : kind_of->behaviour,
        .square = tac_read_square(b->map, json_object_get(json, "position")),
        .last_seen = tac_read_square(b->map, json_object_get(json, "last_seen")),
        .hp = kind_of->hp,
        .potions = kind_of->potions,
        .reacts = true,
    };
    th_settings_read(combatant_fields, json, c);
    arm(b, c, json_object_get(json, "weapons"));
    json_array_foreach(json_object_get(json, "bonuses"), index, item)
        th_settings_read(boost_fields, item, &c->boosts[c->boost_count++]);
    json_array_foreach(json_object_get(json, "used"), index, item) {
        for (int i = 0; i < kind_of->feat_count; i++) {
            if (strcmp(kind_of->feats[i]->is.name, th_get_text(item, "name")) == 0)
                c->used[i] = (int)th_get_integer(item, "times");
        }
    }
}

void tac_muster(battle *b, const json_t *list)
{
    b->count = (int)json_array_size(list);
    b->combatants = g_renew(combatant, b->combatants, b->count + 1);
    for (int i = 0; i < b->count; i++) {
        tac_enter(b->rules, "combatants[%d]", i);
        enlist(b, &b->combatants[i], json_array_get(list, (size_t)i));
        tac_leave(b->rules);
    }
    for (int i = 0; i < b->count; i++) {
        b->combatants[i].grabbed_by =
            tac_named(b, th_get_text(json_array_get(list, (size_t)i), "grabbed_by"));
        b->combatants[i].aiding =
            tac_named(b, th_get_text(json_array_get(list, (size_t)i), "aiding"));
    }
}

json_t *tac_describe(const battle *b, const combatant *c)
{
    json_t *json =
        json_pack("{ss ss ss so sb s[] s[] s[]}", "name", c->name, "creature", c->creature->is.name,
                  "allegiance", c->allegiance, "position", tac_square_json(b->map, c->square), "up",
                  c->actor && c->actor == th_actor_up(b->game), "weapons", "bonuses", "used");

    json_object_update_new(json, th_settings_write(combatant_fields, c));
    json_object_update_new(
        json, json_pack("{ss ss* ss* so*}", "behaviour", c->behaviour->is.name, "grabbed_by",
                        c->grabbed_by ? c->grabbed_by->name : NULL, "aiding",
                        c->aiding ? c->aiding->name : NULL, "last_seen",
                        c->last_seen == NOWHERE ? NULL : tac_square_json(b->map, c->last_seen)));
    for (int i = 0; i < c->weapon_count; i++)
        json_array_append_new(json_object_get(json, "weapons"),
                              json_pack("{ss sb}", "name", c->weapons[i].weapon->is.name, "held",
                                        c->weapons[i].held));
    for (int i = 0; i < c->boost_count; i++)
        json_array_append_new(json_object_get(json, "bonuses"),
                              th_settings_write(boost_fields, &c->boosts[i]));
    for (int i = 0; i < c->creature->feat_count; i++) {
        if (c->used[i])
            json_array_append_new(
                json_object_get(json, "used"),
                json_pack("{ss si}", "name", c->creature->feats[i]->is.name, "times", c->used[i]));
    }
    return json;
}

json_t *tac_list_dropped(const battle *b)
{
    json_t *list = json_array();

    for (guint i = 0; i < b->dropped->len; i++) {
        const dropped *item = &g_array_index(b->dropped, dropped, i);
        json_array_append_new(list, json_pack("{ss so}", "name", item->weapon->is.name, "position",
                                              tac_square_json(b->map, item->square)));
    }
    return list;
}

json_t *tac_save(const void *state)
{
    const battle *b = state;
    json_t *doors = json_array();
    json_t *traps = json_array();
    json_t *combatants = json_array();

    for (int square = 0; b->squares[square]; square++) {
        if (b->squares[square] != b->map->squares[square])
            json_array_append_new(doors, tac_square_json(b->map, square));
    }
    for (guint i = 0; i < b->traps->len; i++) {
        if (g_array_index(b->traps, trap, i).spent)
            json_array_append_new(traps, json_integer(i));
    }
    each_combatant(c, b)
        json_array_append_new(combatants, tac_describe(b, c));
    return json_pack("{ss si so so so so}", "map", b->map->is.name, "quiet_rounds", b->quiet_rounds,
                     "open_doors", doors, "spent_traps", traps, "dropped", tac_list_dropped(b),
                     "combatants", combatants);
}

static void load_ground(battle *b, const json_t *saved, th_check *check)
{
    size_t index;
    json_t *item;

    if (strcmp(th_get_text(saved, "map"), b->map->is.name) != 0)
        th_check_fail(check, "map", "must be the scenario's, \"%s\"", b->map->is.name);
    b->quiet_rounds = (int)th_get_integer(saved, "quiet_rounds");
    json_array_foreach(json_object_get(saved, "open_doors"), index, item) {
        int square = tac_read_square(b->map, item);
        if (square == NOWHERE || b->squares[square] != '+')
            th_check_fail(check, "open_doors",
                          "must list closed doors of the map, each once, as [x, y]");
        else
            b->squares[square] = '/';
    }
    json_array_foreach(json_object_get(saved, "spent_traps"), index, item) {
        if (json_integer_value(item) >= b->traps->len)
            th_check_fail(check, "spent_traps", "must number the scenario's traps, from 0");
        else
            g_array_index(b->traps, trap, json_integer_value(item)).spent = true;
    }
    json_array_foreach(json_object_get(saved, "dropped"), index, item) {
        dropped lying = {tac_find(b->rules, WEAPONS, th_get_text(item, "name"), "dropped"),
                         tac_read_square(b->map, json_object_get(item, "position"))};
        if (lying.square == NOWHERE)
            th_check_fail(check, "dropped", "must lie on the map");
        g_array_append_val(b->dropped, lying);
    }
}

static void check_combatant(const battle *b, const combatant *c, const json_t *json,
                            th_check *check)
{
    bool has_actor = th_actor_exists(b->game, c->actor) &&
                     th_actor_seat(b->game, c->actor) == c->seat && tac_of_actor(b, c->actor) == c;

    if (c->hp > c->creature->hp)
        th_check_fail(check, "hp", "must be at most its creature's, %d", c->creature->hp);
    if (c->seat && !th_seat_name(b->game, c->seat))
        th_check_fail(check, "seat", "must be a seat that is taken, or 0");
    if (c->hp > 0 ? !has_actor : c->actor != 0)
        th_check_fail(check, "actor",
                      "must be an actor of its seat while hp is above 0, and then 0");
    if (th_get_boolean(json, "up") != (c->actor && c->actor == th_actor_up(b->game)))
        th_check_fail(check, "up", "must be true for the actor that the game has up, and no other");
    if (json_object_get(json, "grabbed_by") && (!c->grabbed_by || !tac_is_foe(c, c->grabbed_by)))
        th_check_fail(check, "grabbed_by", "must be an enemy that is standing and in view");
    if (json_object_get(json, "aiding") && (!c->aiding || !tac_is_ally(c, c->aiding)))
        th_check_fail(check, "aiding", "must be an ally");
}

void tac_load(void *state, json_t *saved, th_check *check)
{
    battle *b = state;
    size_t before = th_check_count(check);

    if (!th_check_settings(check, battle_fields, saved))
        return;
    const json_t *list = json_object_get(saved, "combatants");
    b->rules->check = check;
    load_ground(b, saved, check);
    tac_check_combatants(b->rules, b->map, b->squares, list);
    if (th_check_count(check) == before)
        tac_muster(b, list);
    b->rules->check = NULL;
    for (int i = 0; i < b->count; i++) {
        th_check_enter(check, "combatants[%d]", i);
        check_combatant(b, &b->combatants[i], json_array_get(list, (size_t)i), check);
        th_check_leave(check);
        /* So that an initiative edited by hand counts. */
        th_actor_set_speed(b->game, b->combatants[i].actor,
                           tac_speed_in_order(b, &b->combatants[i]));
    }
}
