/* Distance, sight, cover and flanking. Nobody hidden counts for any of them, since the figures
 * would give them away. */
#include "rules/tactics/battle.h"

typedef struct {
    int x, y;
} offset;

static offset between(const battle *b, int from, int to)
{
    int width = b->map->width;

    return (offset){to % width - from % width, to / width - from / width};
}

int tac_squares_apart(const battle *b, int from, int to)
{
    offset d = between(b, from, to);

    return MAX(abs(d.x), abs(d.y));
}

int tac_distance(const battle *b, int from, int to)
{
    offset d = between(b, from, to);

    return 5 * (MAX(abs(d.x), abs(d.y)) + MIN(abs(d.x), abs(d.y)) / 2);
}

static int obstacle(const battle *b, int square, const combatant *except, bool creatures)
{
    if (tac_is_solid(b->squares[square]))
        return tac_is_opaque(b->squares[square]) ? BLOCKED : 2;
    const combatant *there = creatures ? tac_occupant(b, square, except) : NULL;
    return there && !there->hidden;
}

/* The line from centre to centre. Where it runs exactly between two squares, one wall is cover
 * and two block it; so it is the same from either end. */
static int trace(const battle *b, int from, int to, const combatant *except, bool creatures)
{
    int width = b->map->width;
    offset d = between(b, from, to);
    int length = MAX(abs(d.x), abs(d.y));
    int last = from;
    int cover = 0;

    for (int i = 1; i <= length; i++) {
        int x = 2 * (from % width * length + d.x * i) + length;
        int y = 2 * (from / width * length + d.y * i) + length;
        int high = y / (2 * length) * width + x / (2 * length);
        int low = (y - 1) / (2 * length) * width + (x - 1) / (2 * length);
        int first = i < length ? obstacle(b, high, except, creatures) : 0;
        int second = low != high ? obstacle(b, low, except, creatures) : first;
        int open = first == BLOCKED ? low : high;
        bool squeezed = last % width != open % width && last / width != open / width &&
                        tac_is_opaque(b->squares[last - last % width + open % width]) &&
                        tac_is_opaque(b->squares[open - open % width + last % width]);
        if ((first == BLOCKED && second == BLOCKED) || squeezed)
            return BLOCKED;
        cover = first == BLOCKED || second == BLOCKED ? 2 : MAX(cover, MAX(first, second));
        last = open;
    }
    return cover;
}

int tac_cover(const battle *b, int from, int to, const combatant *except)
{
    return trace(b, from, to, except, true);
}

bool tac_can_see(const battle *b, int from, int to)
{
    return trace(b, from, to, NULL, false) != BLOCKED;
}

bool tac_can_reach(const battle *b, int from, int to, int reach)
{
    return tac_squares_apart(b, from, to) <= reach / 5 && tac_can_see(b, from, to);
}

const weapon *tac_threatens(const battle *b, const combatant *c, int from, int square)
{
    for (int i = 0; i < c->weapon_count; i++) {
        const weapon *w = c->weapons[i].weapon;
        if (c->weapons[i].held && !w->range && tac_can_reach(b, from, square, w->reach))
            return w;
    }
    return NULL;
}

static int sign(int value)
{
    return (value > 0) - (value < 0);
}

bool tac_flanks(const battle *b, const combatant *c, int from, const combatant *target)
{
    offset own = between(b, target->square, from);

    each_combatant(ally, b) {
        if (ally == c || !tac_is_ally(ally, c) || !tac_is_seen(NULL, ally))
            continue;
        offset other = between(b, target->square, ally->square);
        if (sign(other.x) == -sign(own.x) && sign(other.y) == -sign(own.y) &&
            tac_threatens(b, ally, ally->square, target->square))
            return true;
    }
    return false;
}

bool tac_is_screened(const battle *b, const combatant *c, int square)
{
    each_combatant(enemy, b) {
        if (tac_is_foe(c, enemy) && trace(b, enemy->square, square, NULL, false) == 0)
            return false;
    }
    return true;
}
