/* Holds the scheduler to a model that follows the manual word for word, one tick at a time. */
#include "sched/sched.h"
#include "support.h"

#define MOST 64
#define LOOK 8

typedef struct {
    bool present, player, waiting;
    int speed, actions, taken, priority;
    int64_t meter, last_win;
} fighter;

/* fighters[0] is the round marker. */
typedef struct {
    th_sched_options options;
    int64_t seed, tick, wins;
    int pace, added;
    bool mid_round;
    fighter fighters[MOST];
} model;

static uint64_t scramble(uint64_t x)
{
    x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
    return x ^ x >> 31;
}

static int64_t floored(int64_t value, int64_t divisor)
{
    return (value - (value % divisor + divisor) % divisor) / divisor;
}

static int64_t full(const model *m)
{
    return (int64_t)m->pace * TH_METER_UNIT;
}

/* Above zero if a goes before b by everything but the tie rule. */
static int64_t lead(const model *m, int a, int b)
{
    const fighter *x = &m->fighters[a];
    const fighter *y = &m->fighters[b];

    if (m->options.order != TH_RANKED && x->meter != y->meter)
        return x->meter - y->meter;
    if (a == 0 || b == 0)
        return a - b;
    if (m->options.order == TH_RANKED && x->taken != y->taken)
        return y->taken - x->taken;
    if (m->options.order == TH_RANKED && x->priority != y->priority)
        return x->priority - y->priority;
    return x->speed - y->speed;
}

static int64_t tie_key(const model *m, int actor)
{
    if (m->options.ties == TH_TIES_ADDED)
        return 0;
    if (m->options.ties == TH_TIES_PLAYERS)
        return !m->fighters[actor].player;
    if (m->options.ties == TH_TIES_ALTERNATE && m->fighters[actor].last_win)
        return INT32_MAX + m->fighters[actor].last_win;
    return (int64_t)(scramble(scramble(scramble((uint64_t)m->seed + 1) + (uint64_t)m->tick) +
                              (uint64_t)actor) >>
                     33);
}

static bool is_ready(const model *m, int actor)
{
    const fighter *f = &m->fighters[actor];

    return f->present && (m->options.order == TH_RANKED ? !f->waiting && f->taken < f->actions
                                                        : f->meter >= full(m));
}

static int first_ready(const model *m)
{
    int best = -1;

    for (int actor = 0; actor <= m->added; actor++) {
        if (is_ready(m, actor) &&
            (best < 0 || lead(m, actor, best) > 0 ||
             (lead(m, actor, best) == 0 && tie_key(m, actor) < tie_key(m, best))))
            best = actor;
    }
    return best;
}

static int model_next(model *m)
{
    int best;

    while ((best = first_ready(m)) < 0) {
        m->tick++;
        for (int actor = 0; actor <= m->added; actor++)
            m->fighters[actor].meter += (int64_t)m->fighters[actor].speed * TH_METER_UNIT;
    }
    for (int other = 1; other <= m->added; other++) {
        if (other != best && is_ready(m, other) && lead(m, best, other) == 0)
            m->fighters[best].last_win = ++m->wins;
    }
    m->fighters[best].meter -= full(m);
    m->fighters[best].taken++;
    m->mid_round = best != 0;
    for (int actor = 0; best == 0 && actor <= m->added; actor++) {
        m->fighters[actor].taken = m->fighters[actor].priority = 0;
        m->fighters[actor].waiting = false;
    }
    m->tick += best == 0 && m->options.order == TH_RANKED;
    return best;
}

static void model_change(model *m, th_change change)
{
    fighter *f = &m->fighters[change.actor];
    int pace = 0;

    if (change.op == TH_OP_ADD)
        *f = (fighter){true, change.player, m->mid_round, change.value, change.actions};
    f->present &= change.op != TH_OP_REMOVE;
    f->speed = change.op == TH_OP_SPEED ? change.value : f->speed;
    f->priority = change.op == TH_OP_PRIORITY ? change.value : f->priority;
    f->meter += change.op == TH_OP_SHIFT ? floored(full(m) * change.value, 100) : 0;
    m->added = MAX(m->added, change.actor);
    for (int actor = 0; m->options.order == TH_PACED && actor <= m->added; actor++)
        pace = m->fighters[actor].present ? MAX(pace, m->fighters[actor].speed) : pace;
    for (int actor = 0; pace && actor <= m->added; actor++)
        m->fighters[actor].meter = floored(m->fighters[actor].meter * pace, m->pace);
    m->pace = pace ? pace : m->pace;
}

/* Few speeds, so that ties are common. The model takes the change. */
static th_change random_change(model *m, GRand *chance)
{
    static const int speeds[] = {0, 25, 50, 50, 100, 100, 100, 150, 33, 600};
    th_change change = {(th_op)g_rand_int_range(chance, 0, 5),
                        g_rand_int_range(chance, 1, m->added + 2)};

    if ((change.actor > m->added || change.op == TH_OP_ADD || m->added < 24) && m->added + 2 < MOST)
        change = (th_change){TH_OP_ADD, m->added + 1, 0, g_rand_boolean(chance),
                             g_rand_int_range(chance, 1, 3)};
    else if (change.op == TH_OP_ADD)
        change.op = TH_OP_SPEED;
    change.value = speeds[g_rand_int_range(chance, 0, G_N_ELEMENTS(speeds))];
    if (change.op == TH_OP_PRIORITY || change.op == TH_OP_SHIFT)
        change.value = g_rand_int_range(chance, -3, 4) * 37;
    model_change(m, change);
    return change;
}

static void check_preview(th_sched *sched, model trial, GRand *chance)
{
    size_t count = (size_t)g_rand_int_range(chance, 1, 4);
    th_change changes[3];
    th_entry entries[LOOK];

    for (size_t i = 0; i < count; i++)
        changes[i] = random_change(&trial, chance);
    th_sched_preview(sched, changes, count, 0, entries, LOOK);
    for (size_t i = 0; i < LOOK; i++)
        ck_assert_int_eq(entries[i].actor, model_next(&trial));
}

static th_sched *save_and_load(th_sched *sched, const th_sched_options *options)
{
    g_autoptr(th_check) check = th_check_new(0);
    json_auto_t *saved = th_sched_save(sched);

    th_sched_free(sched);
    return th_sched_load(options, saved, check);
}

static void play(th_order order, th_ties ties, guint32 seed)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(seed);
    model m = {{order, ties, seed % 2 ? 100 : 170, seed % 3 ? 100 : 60}, seed};
    g_autoptr(th_sched) sched = th_sched_new(&m.options, seed);

    m.fighters[0] = (fighter){.present = true, .speed = m.options.round_speed, .actions = 1};
    m.pace = order == TH_PACED ? m.options.round_speed : m.options.threshold;
    for (int step = 0; step < 250; step++) {
        int what = g_rand_int_range(chance, 0, 20);
        model ahead = m;
        if (what < 6)
            th_sched_change(sched, random_change(&m, chance));
        else if (what < 9)
            check_preview(sched, m, chance);
        else if (what == 9)
            sched = save_and_load(sched, &m.options);
        for (size_t i = 0; what >= 10 && what < 13 && i < LOOK; i++)
            ck_assert_int_eq(th_sched_peek(sched, i).actor, model_next(&ahead));
        for (int i = 12; i < what; i++)
            ck_assert_int_eq(th_sched_next(sched).actor, model_next(&m));
        if (order != TH_RANKED && m.fighters[1].present)
            ck_assert_int_eq(th_sched_meter(sched, 1), m.fighters[1].meter);
    }
}

START_TEST(goes_forecasts_previews_and_saves_agree_with_the_model)
{
    for (guint32 seed = 1; seed <= 20; seed++)
        play((th_order)(_i / 4), (th_ties)(_i % 4), seed);
}
END_TEST

void add_sched_model_tests(TCase *tests)
{
    tcase_add_loop_test(tests, goes_forecasts_previews_and_saves_agree_with_the_model, 0, 12);
}
