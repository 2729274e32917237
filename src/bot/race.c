#include "bot/race.h"

#include <math.h>

/* In standard errors: how far behind a move drops out, and how far ahead it beats the favourite. */
#define CLEARLY 2.5
#define SHOWN 1.0

#define FIRST_CUT 5

/* Two moves that have come out the same on so many deals are taken to be the same. */
#define ALIKE_DEALS 30

typedef struct {
    guint move;
    GArray *worths; /* by deal */
} runner;

struct th_race {
    GArray *runners; /* that are still in */
    guint next;
    int deals, next_cut; /* that all of those have played */
    bool has_favourite;
};

typedef struct {
    double mean, error;
} lead;

static void clear_runner(void *one)
{
    g_array_unref(((runner *)one)->worths);
}

th_race *th_race_new(guint moves, bool has_favourite)
{
    th_race *race = g_new(th_race, 1);

    *race =
        (th_race){g_array_new(FALSE, FALSE, sizeof(runner)), .next_cut = FIRST_CUT, has_favourite};
    g_array_set_clear_func(race->runners, clear_runner);
    for (guint move = 0; move < moves; move++)
        g_array_append_vals(race->runners,
                            &(runner){move, g_array_new(FALSE, FALSE, sizeof(th_worth))}, 1);
    return race;
}

void th_race_free(th_race *race)
{
    g_array_unref(race->runners);
    g_free(race);
}

static const runner *runner_at(const th_race *race, guint index)
{
    return &g_array_index(race->runners, runner, index);
}

guint th_race_next(const th_race *race, int *deal)
{
    *deal = race->deals;
    return runner_at(race, race->next)->move;
}

/* Of a over b, on the deals that both have played. */
static lead compare(const runner *a, const runner *b, const th_scale *scale)
{
    guint count = MIN(a->worths->len, b->worths->len);
    double sum = 0;
    double squares = 0;

    for (guint i = 0; i < count; i++) {
        double difference = th_reward_of(scale, g_array_index(a->worths, th_worth, i)) -
                            th_reward_of(scale, g_array_index(b->worths, th_worth, i));
        sum += difference;
        squares += difference * difference;
    }
    if (count < 2)
        return (lead){sum, 1};
    return (lead){sum / count, sqrt(MAX(squares - sum * sum / count, 0) / (count - 1) / count)};
}

static const runner *find_leader(const th_race *race, const th_scale *scale)
{
    const runner *leader = runner_at(race, 0);

    for (guint i = 1; i < race->runners->len; i++) {
        if (compare(runner_at(race, i), leader, scale).mean > 0)
            leader = runner_at(race, i);
    }
    return leader;
}

/* A few deals show little of how much the next may differ. */
static void cut(th_race *race, const th_scale *scale)
{
    runner leader = *find_leader(race, scale);
    double clearly = CLEARLY * (1 + (double)FIRST_CUT / race->deals);

    for (guint i = race->runners->len; i-- > 0;) {
        lead behind = compare(&leader, runner_at(race, i), scale);
        if (runner_at(race, i)->move != leader.move &&
            (behind.mean > clearly * behind.error ||
             (behind.error == 0 && race->deals >= ALIKE_DEALS)))
            g_array_remove_index(race->runners, i);
    }
}

void th_race_record(th_race *race, const th_scale *scale, th_worth worth)
{
    g_array_append_val(runner_at(race, race->next)->worths, worth);
    if (++race->next < race->runners->len)
        return;
    race->next = 0;
    if (++race->deals == race->next_cut) {
        cut(race, scale);
        race->next_cut += race->next_cut / 4;
    }
}

bool th_race_is_decided(const th_race *race)
{
    return race->runners->len == 1;
}

guint th_race_best(const th_race *race, const th_scale *scale)
{
    const runner *leader = find_leader(race, scale);
    const runner *first = runner_at(race, 0);
    lead ahead = compare(leader, first, scale);

    return race->has_favourite && first->move == 0 && ahead.mean <= SHOWN * ahead.error
               ? 0
               : leader->move;
}
