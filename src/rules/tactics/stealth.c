/* Hide and Seek. */
#include "rules/tactics/battle.h"

#define SEEK_RANGE 60
#define TRAP_SEEK_RANGE 30

static const char *object_to_hiding(battle *b, const combatant *c, const step *s G_GNUC_UNUSED,
                                    choice *ch G_GNUC_UNUSED)
{
    if (c->hidden)
        return "This combatant is hidden already.";
    if (c->grabbed_by)
        return "A grabbed combatant cannot Hide.";
    return tac_is_screened(b, c, c->square)
               ? NULL
               : "To Hide, a combatant must be out of sight of every enemy, or behind cover.";
}

contest tac_hiding_contest(const battle *b, const combatant *c, const step *s)
{
    contest k = {tac_tally(c, STAT_CHECKS, c->creature->stealth + s->modifiers.check_bonus)};

    each_combatant(enemy, b) {
        int dc = tac_is_foe(c, enemy)
                     ? 10 + tac_total(enemy, STAT_CHECKS, enemy->creature->perception)
                     : 0;
        k.dc = MAX(k.dc, dc);
    }
    return k;
}

static bool run_hide(battle *b, combatant *c, const step *s, const choice *ch G_GNUC_UNUSED)
{
    contest k = tac_hiding_contest(b, c, s);
    json_t *details = json_object();
    bool hid = tac_roll(b, &k, details) >= SUCCESS;

    tac_tell(b, "hide", c, NULL, details);
    tac_release(b, c);
    c->hidden = hid;
    c->last_seen = hid ? c->square : NOWHERE;
    return hid;
}

const deed_rules tac_hide = {object_to_hiding, NULL, run_hide};

static bool finds(const battle *b, const combatant *c, int square, int range, degree result)
{
    return result >= SUCCESS && tac_distance(b, c->square, square) <= range &&
           tac_can_see(b, c->square, square);
}

/* One roll, told without any DC: that would say whether there was something to find. */
static bool run_seek(battle *b, combatant *c, const step *s, const choice *ch G_GNUC_UNUSED)
{
    int roll = th_roll(b->game, 20);
    int modifier = tac_total(c, STAT_CHECKS, c->creature->perception + s->modifiers.check_bonus);
    bool found = false;

    tac_tell(b, "seek", c, NULL, json_pack("{si si}", "roll", roll, "modifier", modifier));
    each_combatant(enemy, b) {
        int dc = 10 + tac_total(enemy, STAT_CHECKS, enemy->creature->stealth);
        if (enemy->hidden && !tac_is_ally(c, enemy) &&
            finds(b, c, enemy->square, SEEK_RANGE, tac_degree(roll, modifier, dc))) {
            tac_reveal(b, enemy);
            found = true;
        }
    }
    for (guint i = 0; i < b->traps->len; i++) {
        trap *t = &g_array_index(b->traps, trap, i);
        if (!t->spent && t->allegiance != c->allegiance &&
            finds(b, c, t->square, TRAP_SEEK_RANGE, tac_degree(roll, modifier, t->dc))) {
            t->spent = found = true;
            tac_tell(b, "trap_found", c, NULL,
                     json_pack("{ss so}", "trap", t->name, "position",
                               tac_square_json(b->map, t->square)));
        }
    }
    return found;
}

const deed_rules tac_seek = {NULL, NULL, run_seek};
