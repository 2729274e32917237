#include "bot/ordering.h"

/* These take 10 MB. */
#define MAX_PLACES (1 << 18)

#define BEST_RANK 4e6f
#define SHARP_RANK 3e6f
#define KILLER_RANK 2e6f
#define MOST_HISTORY 1e6f
#define LEAN_RANK 20.0f

struct th_ordering {
    th_known_position *places;
    uint64_t mask;
    const th_action *(*killers)[2]; /* by ply */
    GArray *history;                /* float, for each action and side */
};

th_ordering *th_ordering_new(int64_t positions, int plies)
{
    th_ordering *ordering = g_new(th_ordering, 1);
    uint64_t places = UINT64_C(1) << g_bit_storage((gulong)MIN(positions, MAX_PLACES - 1));

    *ordering = (th_ordering){g_new0(th_known_position, places), places - 1,
                              g_malloc0_n((gsize)plies, sizeof *ordering->killers),
                              g_array_new(FALSE, TRUE, sizeof(float))};
    return ordering;
}

void th_ordering_free(th_ordering *ordering)
{
    g_free(ordering->places);
    g_free((void *)ordering->killers);
    g_array_unref(ordering->history);
    g_free(ordering);
}

th_known_position *th_ordering_place(const th_ordering *ordering, uint64_t hash)
{
    return &ordering->places[hash & ordering->mask];
}

static float *history_of(const th_ordering *ordering, const th_action *action, bool is_ours)
{
    guint index = 2 * action->number + is_ours;

    if (index >= ordering->history->len)
        g_array_set_size(ordering->history, index + 1);
    return &g_array_index(ordering->history, float, index);
}

float th_ordering_rank(const th_ordering *ordering, const th_option *option, const th_action *best,
                       int ply, bool is_ours)
{
    const th_action *const *killers = ordering->killers[ply];
    float lean = LEAN_RANK * option->lean;

    if (option->action == best)
        return BEST_RANK;
    if (option->is_sharp)
        return SHARP_RANK + 100 * lean;
    if (option->action == killers[0] || option->action == killers[1])
        return KILLER_RANK + (float)(option->action == killers[0]);
    return *history_of(ordering, option->action, is_ours) + lean;
}

bool th_ordering_is_quiet(float rank)
{
    return rank < KILLER_RANK;
}

void th_ordering_note_refutation(th_ordering *ordering, const th_option *option, int ply,
                                 bool is_ours, int depth)
{
    const th_action **killers = ordering->killers[ply];
    float *history = history_of(ordering, option->action, is_ours);

    if (option->is_sharp || depth <= 0)
        return;
    *history = MIN(*history + (float)(depth * depth), MOST_HISTORY);
    if (killers[0] != option->action) {
        killers[1] = killers[0];
        killers[0] = option->action;
    }
}
