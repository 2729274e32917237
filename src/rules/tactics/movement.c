/* Stride, Step and Stand. */
#include "rules/tactics/battle.h"

int tac_stride_budget(const combatant *c, const step *s)
{
    int speed = tac_total(c, STAT_SPEED, c->creature->speed) + s->modifiers.speed_bonus;
    int budget = speed * MAX(s->modifiers.speed_factor, 1);

    return CLAMP(budget, 0, MAX_STRIDE);
}

bool tac_is_free(const battle *b, const combatant *c, int square)
{
    const combatant *there = tac_occupant(b, square, c);

    return !there || !tac_is_seen(c->allegiance, there);
}

static const char *object_to_moving(const battle *b, const combatant *c, const choice *ch)
{
    if (c->prone)
        return "A prone combatant must Stand before it moves.";
    if (c->grabbed_by)
        return "A grabbed combatant must Escape before it moves.";
    if (ch->to == NOWHERE)
        return "A move needs \"to\": a square of the map, as [x, y].";
    if (tac_is_solid(b->squares[ch->to]))
        return "A move cannot end in a wall, a barricade or a closed door.";
    if (ch->to == c->square && ch->via_count == 0)
        return "A move must go somewhere.";
    return tac_is_free(b, c, ch->to) ? NULL : "A move cannot end on another combatant.";
}

bool tac_extend_route(const battle *b, choice *ch, int to)
{
    if (tac_cost(&b->moves, to) == UNREACHED)
        return false;
    ch->cost += tac_cost(&b->moves, to);
    ch->length += tac_route(&b->moves, to, ch->route + ch->length, &ch->parity);
    return true;
}

bool tac_follow_waypoints(battle *b, const combatant *c, const step *s, choice *ch)
{
    ch->length = ch->cost = 0;
    ch->parity = c->diagonals;
    for (int leg = 0; leg <= ch->via_count; leg++) {
        tac_search(b, c, leg ? ch->via[leg - 1] : c->square, ch->parity,
                   tac_stride_budget(c, s) - ch->cost);
        if (leg < ch->via_count && !tac_extend_route(b, ch, ch->via[leg]))
            return false;
    }
    return true;
}

static const char *object_to_stride(battle *b, const combatant *c, const step *s, choice *ch)
{
    const char *objection = object_to_moving(b, c, ch);

    if (objection)
        return objection;
    if (!tac_follow_waypoints(b, c, s, ch) || !tac_extend_route(b, ch, ch->to))
        return "There is no route there within the combatant's Speed.";
    return ch->length > 0 ? NULL : "A move must go somewhere.";
}

static bool is_diagonal(const battle *b, int from, int to)
{
    return from % b->map->width != to % b->map->width && from / b->map->width != to / b->map->width;
}

static const char *object_to_step(battle *b, const combatant *c, const step *s G_GNUC_UNUSED,
                                  choice *ch)
{
    const char *objection = object_to_moving(b, c, ch);

    if (objection)
        return objection;
    if (tac_squares_apart(b, c->square, ch->to) != 1 || ch->via_count > 0)
        return "A Step goes to a neighbouring square.";
    if (b->squares[ch->to] == '~')
        return "A Step cannot go into difficult ground.";
    if (!tac_is_passable(b, c->square, ch->to))
        return "No diagonal passes a wall's corner.";
    ch->route[0] = ch->to;
    ch->length = 1;
    ch->cost = 5;
    ch->parity = (c->diagonals + is_diagonal(b, c->square, ch->to)) % 2;
    return NULL;
}

static void assume_moved(combatant *c, const choice *ch)
{
    c->square = ch->to;
    c->diagonals = ch->parity;
}

static trap *armed_trap(const battle *b, const combatant *c)
{
    for (guint i = 0; i < b->traps->len; i++) {
        trap *t = &g_array_index(b->traps, trap, i);
        if (t->square == c->square && !t->spent && t->allegiance != c->allegiance)
            return t;
    }
    return NULL;
}

/* True if c gets clear. */
static bool spring(battle *b, combatant *c, trap *t)
{
    json_t *details =
        json_pack("{ss so}", "trap", t->name, "position", tac_square_json(b->map, t->square));

    t->spent = true;
    tac_reveal(b, c);
    degree saved = tac_roll(b, &(contest){{tac_save_modifier(c, REFLEX)}, t->dc}, details);
    if (saved < SUCCESS)
        tac_hurt(b, c, tac_roll_dice(b, t->damage) * (saved == CRITICAL_FAILURE ? 2 : 1), details);
    tac_tell(b, "trap", c, NULL, details);
    tac_judge(b);
    return saved >= SUCCESS;
}

static bool is_watched(const battle *b, const combatant *c)
{
    each_combatant(reactor, b) {
        if (tac_would_react(b, reactor, c, c->square))
            return true;
    }
    return false;
}

/* Tells the squares walked so far, so that events come in the order in which things happened. */
static void tell_walked(battle *b, const combatant *c, const step *s, json_t *walked)
{
    if (json_array_size(walked) > 0)
        tac_tell(b, tac_deed_names[s->deed], c, NULL,
                 json_pack("{so}", "route", json_copy(walked)));
    json_array_clear(walked);
}

/* Whatever leaving its square for the next sets off. True if c goes on. */
static bool leave_square(battle *b, combatant *c, const step *s, int next, json_t *walked)
{
    combatant *lurker = tac_occupant(b, next, c);
    bool provokes = s->deed == STRIDE && !s->modifiers.safe && is_watched(b, c);
    bool bumps = lurker && !tac_is_ally(lurker, c);
    trap *t = armed_trap(b, c);

    if (bumps || t || provokes)
        tell_walked(b, c, s, walked);
    if (bumps) {
        tac_reveal(b, lurker);
        return false;
    }
    return (!t || spring(b, c, t)) && (!provokes || tac_provoke(b, c));
}

static bool run_move(battle *b, combatant *c, const step *s, const choice *ch)
{
    json_auto_t *walked = json_array();
    int last_free = c->square;
    int done = 0;

    tac_release(b, c);
    for (; done < ch->length && leave_square(b, c, s, ch->route[done], walked); done++) {
        c->diagonals = (c->diagonals + is_diagonal(b, c->square, ch->route[done])) % 2;
        c->square = ch->route[done];
        json_array_append_new(walked, tac_square_json(b->map, c->square));
        if (!tac_occupant(b, c->square, c))
            last_free = c->square;
    }
    /* One who is stopped while passing an ally is thrown back. */
    if (c->square != last_free) {
        c->square = last_free;
        json_array_append_new(walked, tac_square_json(b->map, last_free));
    }
    tell_walked(b, c, s, walked);
    if (c->hidden && !tac_is_screened(b, c, c->square))
        tac_reveal(b, c);
    return done == ch->length;
}

const deed_rules tac_stride = {object_to_stride, assume_moved, run_move};
const deed_rules tac_step = {object_to_step, assume_moved, run_move};

static const char *object_to_standing(battle *b G_GNUC_UNUSED, const combatant *c,
                                      const step *s G_GNUC_UNUSED, choice *ch G_GNUC_UNUSED)
{
    return c->prone ? NULL : "Only a prone combatant can Stand.";
}

static void assume_standing(combatant *c, const choice *ch G_GNUC_UNUSED)
{
    c->prone = false;
}

static bool run_stand(battle *b, combatant *c, const step *s G_GNUC_UNUSED, const choice *ch)
{
    assume_standing(c, ch);
    tac_tell(b, "stand", c, NULL, json_object());
    return true;
}

const deed_rules tac_stand = {object_to_standing, assume_standing, run_stand};
