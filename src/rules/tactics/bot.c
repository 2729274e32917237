/* Lists plans for the points that are left, and takes the first action of the best. A plan is an
 * action here and then a move and Strikes, or the move and Strikes alone. Planning afresh for each
 * action lets a bot answer its own dice, and leaves nothing to save in mid-go. */
#include "rules/tactics/bot.h"

/* Bounds the search through a composite of many choices. */
#define MAX_TRIED 400

typedef struct {
    survey survey;
    combatant *self;
    int points;
    int onward[POINTS_PER_GO + 1]
              [POINTS_PER_GO]; /* the best move and Strikes, by points and attacks */
    const spot *charge;        /* where the action in hand strides to */
    const int *move_score;     /* set while the action in hand is only a move toward it */
    int tried, best;
    plan trial, *chosen;
    bool found;
} planner;

static const spot *spot_at(const planner *p, guint index)
{
    return &g_array_index(p->survey.spots, spot, index);
}

static int strike_from(const spot *at, int points, int attacks)
{
    int sum = at->worth;

    for (int i = 0; i < points; i++)
        sum += at->strikes[MIN(attacks + i, POINTS_PER_GO - 1)];
    return sum;
}

/* The best spot from index first on, and its score; or NULL. */
static const spot *best_move(const planner *p, guint first, int points, int attacks, int *score)
{
    const spot *best = NULL;

    for (guint i = first; i < p->survey.spots->len; i++) {
        const spot *at = spot_at(p, i);
        if (at->strides <= points &&
            (!best || strike_from(at, points - at->strides, attacks) > *score)) {
            best = at;
            *score = strike_from(at, points - at->strides, attacks);
        }
    }
    return best;
}

/* The farthest free square on the way to goal that one step gets to, or NOWHERE. */
static int toward(battle *b, const combatant *c, const step *s, const spot *goal)
{
    int route[2 * MAX_ROUTE];
    int parity;

    if (s->deed == STEP)
        return goal->square;
    tac_search(b, c, c->square, c->diagonals, goal->cost);
    int length = tac_cost(&b->moves, goal->square) == UNREACHED
                     ? 0
                     : tac_route(&b->moves, goal->square, route, &parity);
    while (length-- > 0) {
        if (tac_cost(&b->moves, route[length]) <= tac_stride_budget(c, s) &&
            tac_is_free(b, c, route[length]))
            return route[length];
    }
    return NOWHERE;
}

static void propose(planner *p, int score)
{
    if (score > p->best) {
        p->best = score;
        *p->chosen = p->trial;
        p->found = true;
    }
}

static void conclude(planner *p, int worth)
{
    int points = p->points - p->trial.cost;
    int attacks = MIN(p->self->attacks, POINTS_PER_GO - 1);

    if (p->trial.action->is.json)
        worth = (int)((int64_t)worth * p->survey.weights->feats / 100);
    if (p->move_score)
        propose(p, worth + *p->move_score);
    else if (worth > 0 && !p->charge)
        propose(p, worth + p->onward[points][attacks]);
    else if (worth > 0 && p->self->square == p->charge->square)
        propose(p, worth + strike_from(p->charge, points, attacks));
}

static void explore(planner *p, int index, int worth, int chance);

static void try_choice(planner *p, int index, int worth, int chance)
{
    const step *s = &p->trial.steps[index];
    const combatant before = *p->self;
    int own_chance;

    if (p->tried++ < MAX_TRIED && !tac_rehearse(p->survey.battle, p->self, &p->trial, index)) {
        const combatant after = *p->self;
        *p->self = before;
        int64_t own = tac_step_worth(&p->survey, s, &p->trial.choices[index], &own_chance);
        *p->self = after;
        explore(p, index + 1, worth + (int)(s->on_success ? own * chance / 100 : own), own_chance);
    }
    *p->self = before;
}

static void explore(planner *p, int index, int worth, int chance)
{
    battle *b = p->survey.battle;
    const step *s = &p->trial.steps[index];

    if (index == p->trial.count) {
        conclude(p, worth);
    } else if (!tac_needs_choice(s) || tac_is_move(s)) {
        p->trial.choices[index] = (choice){
            .to = tac_is_move(s) && p->charge ? toward(b, p->self, s, p->charge) : NOWHERE};
        try_choice(p, index, worth, chance);
    } else {
        g_autoptr(GArray) choices = tac_list_choices(b, p->self, &p->trial, index);
        for (guint i = 0; i < choices->len; i++) {
            p->trial.choices[index] = g_array_index(choices, choice, i);
            try_choice(p, index, worth, chance);
        }
    }
}

/* A composite that moves is aimed at the best spot to Strike from that its moves get to. */
static bool aim_charge(planner *p)
{
    int budget = 0;
    int moves = 0;

    p->charge = NULL;
    for (int i = 0; i < p->trial.count; i++) {
        moves += tac_is_move(&p->trial.steps[i]);
        if (tac_is_move(&p->trial.steps[i]))
            budget +=
                p->trial.steps[i].deed == STEP ? 5 : tac_stride_budget(p->self, &p->trial.steps[i]);
    }
    for (guint i = 1; moves > 0 && i < p->survey.spots->len; i++) {
        const spot *at = spot_at(p, i);
        if (at->cost <= budget && at->strides >= MIN(moves, 2) && at->strikes[0] &&
            (!p->charge || strike_from(at, 1, 0) > strike_from(p->charge, 1, 0)))
            p->charge = at;
    }
    return moves == 0 || p->charge;
}

static void consider_actions(planner *p)
{
    const feat *actions[BASIC_DEEDS + MAX_FEATS];
    int count = tac_list_actions(p->survey.battle, p->self, actions);

    for (int i = STRIKE; i < (p->survey.weights->feats ? count : BASIC_DEEDS); i++) {
        p->tried = 0;
        if (!tac_plan_begin(p->self, actions[i], &p->trial) && aim_charge(p))
            explore(p, 0, 0, 100);
    }
}

static void consider_moving(planner *p)
{
    const feat *basics = p->survey.battle->rules->basics;
    int score = 0;

    p->charge = best_move(p, 1, p->points, p->self->attacks, &score);
    p->move_score = &score;
    p->tried = 0;
    if (p->charge &&
        !tac_plan_begin(p->self, &basics[p->charge->by_step ? STEP : STRIDE], &p->trial))
        explore(p, 0, 0, 100);
    p->move_score = NULL;
}

static bool is_disturbed(const battle *b, const combatant *c)
{
    each_combatant(other, b) {
        if (tac_is_foe(c, other) && tac_can_see(b, c->square, other->square))
            return true;
    }
    return !c->waits;
}

bool tac_decide(battle *b, combatant *c, plan *p)
{
    planner planning = {.self = c, .points = c->action_points, .chosen = p};

    if (c->action_points == 0 || !is_disturbed(b, c))
        return false;
    tac_survey(b, c, &planning.survey);
    for (int points = 0; points < planning.points; points++) {
        for (int attacks = 0; attacks < POINTS_PER_GO; attacks++)
            best_move(&planning, 0, points, attacks, &planning.onward[points][attacks]);
    }
    planning.best = spot_at(&planning, 0)->worth;
    consider_actions(&planning);
    consider_moving(&planning);
    g_array_unref(planning.survey.spots);
    return planning.found;
}
