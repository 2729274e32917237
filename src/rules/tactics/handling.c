/* Interact, and Raise a Shield. */
#include "rules/tactics/battle.h"

const char *const tac_handling_names[] = {"draw",  "sheathe", "swap", "pick_up",
                                          "drink", "open",    NULL};

static int find_carried(const combatant *c, const weapon *w, bool held)
{
    for (int i = 0; i < c->weapon_count; i++) {
        if (c->weapons[i].weapon == w && c->weapons[i].held == held && !w->natural)
            return i;
    }
    return -1;
}

static int free_hands(const combatant *c)
{
    int hands = HANDS - c->creature->shield;

    for (int i = 0; i < c->weapon_count; i++)
        hands -=
            c->weapons[i].held && !c->weapons[i].weapon->natural ? c->weapons[i].weapon->hands : 0;
    return hands;
}

static int find_dropped(const battle *b, const combatant *c, const weapon *w)
{
    for (guint i = 0; i < b->dropped->len; i++) {
        const dropped *item = &g_array_index(b->dropped, dropped, i);
        if (item->weapon == w && tac_can_reach(b, c->square, item->square, 5))
            return (int)i;
    }
    return -1;
}

static const char *object_to_interact(battle *b, const combatant *c, const step *s G_GNUC_UNUSED,
                                      choice *ch)
{
    const weapon *taken = ch->how == SWAP ? ch->other : ch->weapon;
    bool puts_away = ch->how == SHEATHE || ch->how == SWAP;

    if (ch->how == DRINK)
        return c->potions > 0 ? NULL : "This combatant has no potion.";
    if (ch->how == OPEN)
        return ch->to != NOWHERE && b->squares[ch->to] == '+' &&
                       tac_squares_apart(b, c->square, ch->to) == 1
                   ? NULL
                   : "\"at\" must be a closed door on a neighbouring square.";
    if (puts_away && find_carried(c, ch->weapon, true) < 0)
        return "The \"weapon\" must be one that is held.";
    if (ch->how == SHEATHE)
        return NULL;
    if (!taken ||
        (ch->how == PICK_UP ? find_dropped(b, c, taken) : find_carried(c, taken, false)) < 0)
        return ch->how == PICK_UP ? "The \"weapon\" must lie on this square or a neighbouring one."
                                  : "The weapon to draw must be one that is sheathed.";
    if (ch->how == PICK_UP && c->weapon_count == MAX_CARRIED)
        return "A combatant carries at most 8 weapons.";
    return free_hands(c) + (puts_away ? ch->weapon->hands : 0) >= taken->hands
               ? NULL
               : "There are not enough free hands; sheathe or swap a weapon.";
}

static void assume_handled(combatant *c, const choice *ch)
{
    c->hidden = false;
    if (ch->how == SHEATHE || ch->how == SWAP)
        c->weapons[find_carried(c, ch->weapon, true)].held = false;
    if (ch->how == DRAW || ch->how == SWAP)
        c->weapons[find_carried(c, ch->how == SWAP ? ch->other : ch->weapon, false)].held = true;
    if (ch->how == PICK_UP)
        c->weapons[c->weapon_count++] = (carried){ch->weapon, true};
    c->potions -= ch->how == DRINK;
}

static bool run_interact(battle *b, combatant *c, const step *s, const choice *ch)
{
    if (!s->modifiers.safe && !tac_provoke(b, c))
        return false;
    tac_reveal(b, c);

    json_t *details = json_pack("{ss}", "do", tac_handling_names[ch->how]);
    if (ch->how <= PICK_UP)
        json_object_set_new(details, "weapon", json_string(ch->weapon->is.name));
    if (ch->how == SWAP)
        json_object_set_new(details, "for", json_string(ch->other->is.name));
    if (ch->how == PICK_UP)
        g_array_remove_index(b->dropped, (guint)find_dropped(b, c, ch->weapon));
    if (ch->how == DRINK)
        tac_heal(c, tac_roll_dice(b, POTION), details);
    if (ch->how == OPEN) {
        b->squares[ch->to] = '/';
        json_object_set_new(details, "at", tac_square_json(b->map, ch->to));
    }
    assume_handled(c, ch);
    tac_tell(b, "interact", c, NULL, details);
    return true;
}

const deed_rules tac_interact = {object_to_interact, assume_handled, run_interact};

static const char *object_to_shield(battle *b G_GNUC_UNUSED, const combatant *c,
                                    const step *s G_GNUC_UNUSED, choice *ch G_GNUC_UNUSED)
{
    if (!c->creature->shield)
        return "This combatant has no shield.";
    return c->shield_raised ? "The shield is raised already." : NULL;
}

static void assume_raised(combatant *c, const choice *ch G_GNUC_UNUSED)
{
    c->shield_raised = true;
}

static bool run_shield(battle *b, combatant *c, const step *s G_GNUC_UNUSED, const choice *ch)
{
    assume_raised(c, ch);
    tac_tell(b, "raise_shield", c, NULL, json_object());
    return true;
}

const deed_rules tac_raise_shield = {object_to_shield, assume_raised, run_shield};
