/* Who is where, who is told what, and how a battle ends. */
#include "rules/tactics/battle.h"

combatant *tac_named(const battle *b, const char *name)
{
    each_combatant(c, b) {
        if (name && g_ascii_strcasecmp(c->name, name) == 0)
            return c;
    }
    return NULL;
}

combatant *tac_of_actor(const battle *b, th_actor actor)
{
    each_combatant(c, b) {
        if (actor && c->actor == actor)
            return c;
    }
    return NULL;
}

const char *tac_allegiance_of(const battle *b, int seat)
{
    each_combatant(c, b) {
        if (seat && c->seat == seat)
            return c->allegiance;
    }
    return NULL;
}

combatant *tac_occupant(const battle *b, int square, const combatant *except)
{
    each_combatant(c, b) {
        if (c->square == square && c->hp > 0 && c != except)
            return c;
    }
    return NULL;
}

static bool is_known(const char *allegiance, const combatant *c)
{
    return !c || !c->hidden || c->allegiance == allegiance;
}

void tac_tell(battle *b, const char *type, const combatant *actor, const combatant *target,
              json_t *details)
{
    json_t *event = json_pack("{ss ss ss*}", "type", type, "actor", actor->name, "target",
                              target ? target->name : NULL);
    int seats[MAX_COMBATANTS];
    size_t count = 0;

    json_object_update_new(event, details);
    if (is_known(NULL, actor) && is_known(NULL, target)) {
        th_emit(b->game, event);
        return;
    }
    each_combatant(c, b) {
        if (c->seat && is_known(c->allegiance, actor) && is_known(c->allegiance, target))
            seats[count++] = c->seat;
    }
    th_emit_to(b->game, event, seats, count);
}

void tac_reveal(battle *b, combatant *c)
{
    if (!c->hidden)
        return;
    c->hidden = false;
    c->last_seen = NOWHERE;
    tac_tell(b, "revealed", c, NULL,
             json_pack("{so}", "position", tac_square_json(b->map, c->square)));
}

void tac_release(battle *b, const combatant *holder)
{
    each_combatant(c, b) {
        if (c->grabbed_by == holder)
            c->grabbed_by = NULL;
    }
}

/* With no room left, it takes the place of the one that has least long to run. */
void tac_add_boost(combatant *c, boost added)
{
    int place = c->boost_count < MAX_BOOSTS ? c->boost_count : 0;

    for (int i = 0; i < c->boost_count; i++) {
        boost *old = &c->boosts[i];
        if (old->stat == added.stat && old->type == added.type && old->value == added.value) {
            old->goes = MAX(old->goes, added.goes);
            return;
        }
        if (c->boost_count == MAX_BOOSTS && old->goes < c->boosts[place].goes)
            place = i;
    }
    c->boosts[place] = added;
    c->boost_count = MAX(c->boost_count, place + 1);
}

void tac_hurt(battle *b, combatant *c, int damage, json_t *details)
{
    c->hp = MAX(c->hp - damage, 0);
    c->waits = false;
    b->quiet_rounds = damage > 0 ? 0 : b->quiet_rounds;
    json_object_update_new(details, json_pack("{si si}", "damage", damage, "hp", c->hp));
}

void tac_heal(combatant *c, int amount, json_t *details)
{
    int healed = MIN(amount, c->creature->hp - c->hp);

    c->hp += healed;
    json_object_update_new(details, json_pack("{si si}", "healed", healed, "hp", c->hp));
}

void tac_end(battle *b, const char *winner)
{
    int seats[MAX_COMBATANTS];
    size_t count = 0;

    for (int seat = 1; winner && seat <= th_seat_count(b->game) && count < MAX_COMBATANTS; seat++) {
        if (tac_allegiance_of(b, seat) == winner)
            seats[count++] = seat;
    }
    th_emit(b->game, json_pack("{ss ss?}", "type", "ended", "winner", winner));
    th_game_end(b->game, seats, count);
}

static void fall(battle *b, combatant *fallen)
{
    bool seat_lives = false;

    tac_reveal(b, fallen);
    tac_tell(b, "fell", fallen, NULL, json_object());
    tac_release(b, fallen);
    th_actor_remove(b->game, fallen->actor);
    fallen->actor = fallen->action_points = 0;
    fallen->grabbed_by = fallen->aiding = NULL;
    each_combatant(c, b)
        seat_lives |= c->seat == fallen->seat && c->hp > 0;
    if (!seat_lives)
        th_seat_set_alive(b->game, fallen->seat, false);
}

static bool has_lost_leader(const battle *b, const char *allegiance)
{
    each_combatant(c, b) {
        if (c->leader && c->hp == 0 && c->allegiance == allegiance)
            return true;
    }
    return false;
}

void tac_judge(battle *b)
{
    const char *standing = NULL;
    bool any_fell = false;

    each_combatant(c, b) {
        any_fell |= c->hp == 0 && c->actor;
        if (c->hp == 0 && c->actor)
            fall(b, c);
    }
    if (!any_fell || th_game_is_over(b->game))
        return;
    each_combatant(c, b) {
        if (c->hp == 0 || c->allegiance == standing || has_lost_leader(b, c->allegiance))
            continue;
        if (standing)
            return;
        standing = c->allegiance;
    }
    tac_end(b, standing);
}
