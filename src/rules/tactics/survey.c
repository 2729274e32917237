/* What each square within two Strides is worth to a combatant. */
#include "rules/tactics/bot.h"

/* Caution is gone after this many rounds in which nobody was hurt, so that no battle stalls. */
#define PATIENCE_ROUNDS 4
#define FAR_ENOUGH 60
#define CLOSE_ENOUGH 10

static const int strike_halves[] = {0, 0, 2, 4};

static int expected_damage(const contest *k, dice damage, const int halves[4], int cap)
{
    int odds[4];
    int sum = 0;

    tac_count_odds(k, odds);
    for (int result = 0; result < 4; result++) {
        int amount = tac_average(damage) * halves[result] / 2;
        sum += odds[result] * MIN(amount, cap);
    }
    return sum / 20;
}

int tac_harm(const survey *s, const combatant *target, const contest *k, dice damage,
             const int halves[4])
{
    int weight = s->weights->damage + s->weights->frailty * s->least_hp / target->hp;

    /* A blow that fells is worth a little more than the hit points that it takes. */
    return (int)((int64_t)expected_damage(k, damage, halves, 100 * target->hp + 600) * weight /
                 100);
}

int tac_strike_worth(const survey *s, int from, int attacks, const step *strike, const weapon *w,
                     const combatant *target)
{
    contest k = tac_contest(s->battle, s->self, from, attacks, strike, w, target);

    return tac_harm(s, target, &k, tac_strike_dice(s->self, strike, w), strike_halves);
}

static const weapon *first_held(const combatant *c)
{
    for (int i = 0; i < c->weapon_count; i++) {
        if (c->weapons[i].held)
            return c->weapons[i].weapon;
    }
    return NULL;
}

/* In percent of one Strike: how much the foe could do to that square in its go. */
static int exposure(const battle *b, const combatant *foe, int square)
{
    const weapon *w = first_held(foe);

    if (!w || w->range)
        return w && tac_can_see(b, foe->square, square) ? 140 : 0;
    int gap = tac_distance(b, foe->square, square) - w->reach;
    if (gap <= foe->creature->speed)
        return gap <= 0 ? 190 : 140;
    return gap <= 2 * foe->creature->speed ? 80 : 0;
}

int tac_danger(const survey *s, int square)
{
    int64_t sum = 0;

    for (int i = 0; s->caution > 0 && i < s->foe_count; i++)
        sum += (int64_t)s->threats[i] * exposure(s->battle, s->foes[i], square) / 100;
    return (int)MIN(sum * s->caution / 100, 1000000);
}

static void size_up(survey *s)
{
    const combatant *c = s->self;
    int allies = 0;

    s->least_hp = INT32_MAX;
    each_combatant(other, s->battle) {
        if (tac_is_foe(c, other)) {
            const weapon *w = first_held(other);
            contest k = {tac_tally(other, STAT_ATTACK, other->creature->attack), c->creature->ac};
            s->threats[s->foe_count] =
                w ? expected_damage(&k, tac_strike_dice(other, &(step){STRIKE}, w), strike_halves,
                                    100 * c->hp)
                  : 0;
            s->foes[s->foe_count++] = other;
            s->least_hp = MIN(s->least_hp, other->hp);
        } else if (other != c && other->hp > 0 && tac_is_ally(c, other)) {
            allies++;
            s->ward = !s->ward || other->hp < s->ward->hp ? other : s->ward;
        }
    }
    /* With allies about, not every blow will come this way. */
    s->caution = s->weights->danger * MAX(PATIENCE_ROUNDS - s->battle->quiet_rounds, 0) /
                 PATIENCE_ROUNDS * 2 / (2 + allies);
}

/* Toward the foes in view or, with none, to where any were seen to hide. */
static void search_for_foes(const survey *s, int margin)
{
    int goals[MAX_COMBATANTS];
    int count = 0;

    each_combatant(other, s->battle) {
        if (tac_is_foe(s->self, other))
            goals[count++] = other->square;
        else if (s->foe_count == 0 && !tac_is_ally(s->self, other) && other->last_seen != NOWHERE)
            goals[count++] = other->last_seen;
    }
    tac_search_field(s->battle, goals, count, s->self->square, margin);
}

/* Fills in the Strikes from a spot. Returns whether the best of them flanks. */
static bool aim_from(const survey *s, spot *at)
{
    const combatant *c = s->self;
    bool flanks = false;

    for (int i = 0; i < c->weapon_count; i++) {
        const weapon *w = c->weapons[i].weapon;
        for (int f = 0; c->weapons[i].held && f < s->foe_count; f++) {
            if (tac_strike_objection(s->battle, at->square, w, s->foes[f]))
                continue;
            contest k = tac_contest(s->battle, c, at->square, 0, &(step){STRIKE}, w, s->foes[f]);
            for (int attacks = 0; attacks < POINTS_PER_GO; attacks++) {
                int worth = 1 + tac_harm(s, s->foes[f], &k, tac_strike_dice(c, &(step){STRIKE}, w),
                                         strike_halves);
                if (attacks == 0 && worth > at->strikes[0])
                    flanks = !w->range && tac_flanks(s->battle, c, at->square, s->foes[f]);
                at->strikes[attacks] = MAX(at->strikes[attacks], worth);
                k.modifier.untyped -= tac_attack_penalty(1, w);
            }
        }
    }
    return flanks;
}

static void weigh(const survey *s, spot *at, int farthest)
{
    const battle *b = s->battle;
    const behaviour *weights = s->weights;
    bool flanks = aim_from(s, at);
    int way = tac_cost(&b->field, at->square);
    int nearest = FAR_ENOUGH;

    at->worth = 3 * weights->flanking * flanks - tac_danger(s, at->square) -
                weights->approach * at->cost / 5 - (at->cost > 0);
    if (s->ward && s->caution > 0)
        at->worth -=
            weights->escort *
            CLAMP(tac_distance(b, at->square, s->ward->square) - CLOSE_ENOUGH, 0, FAR_ENOUGH) / 5;
    if (at->strikes[0] == 0) {
        at->worth -= weights->approach * (MIN(way, farthest) + CLOSE_ENOUGH);
        return;
    }
    for (int i = 0; weights->distance && i < s->foe_count; i++) {
        int distance = tac_distance(b, at->square, s->foes[i]->square);
        nearest = MIN(nearest, distance);
    }
    at->worth += weights->distance * nearest / 5;
    if (weights->cover && tac_is_screened(b, s->self, at->square))
        at->worth += 3 * weights->cover;
}

/* What leaving its square by a Stride would provoke. */
static int toll(const survey *s)
{
    int sum = 0;

    for (int i = 0; i < s->foe_count; i++)
        sum += tac_would_react(s->battle, s->foes[i], s->self, s->self->square)
                   ? s->threats[i] / 100 * s->weights->danger
                   : 0;
    return sum;
}

void tac_survey(battle *b, const combatant *c, survey *s)
{
    int speed = c->prone || c->grabbed_by ? 0 : tac_stride_budget(c, &(step){STRIDE});

    *s = (survey){b, c, c->behaviour, .spots = g_array_new(FALSE, FALSE, sizeof(spot))};
    size_up(s);
    search_for_foes(s, speed);
    tac_search(b, c, c->square, c->diagonals, speed * MIN(c->action_points, 2));

    int way = tac_cost(&b->field, c->square);
    int farthest = way == UNREACHED ? 0 : way + speed;
    int provoked = toll(s);
    for (guint i = 0; i < b->moves.reached->len; i++) {
        spot at = {g_array_index(b->moves.reached, int, i)};
        if (!tac_is_free(b, c, at.square))
            continue;
        at.cost = tac_cost(&b->moves, at.square);
        at.by_step = tac_squares_apart(b, c->square, at.square) == 1 &&
                     b->squares[at.square] != '~' && tac_is_passable(b, c->square, at.square);
        at.strides = at.by_step ? 1 : (at.cost + speed - 1) / MAX(speed, 1);
        at.strides = at.cost > 0 ? at.strides : 0;
        weigh(s, &at, farthest);
        at.worth -= at.cost > 0 && !at.by_step ? provoked : 0;
        g_array_append_val(s->spots, at);
    }
}
