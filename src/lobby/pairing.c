#include "lobby/pairing.h"

/* In units of mu, of which the readable rating has 40. */
#define FIRST_RANGE 5.0
#define RANGE_PER_SECOND 0.25

/* So many are passed over at most in filling one game, which keeps a round's time in proportion. */
#define MAX_PASSED_OVER 32

static int by_skill(const void *first, const void *second)
{
    const th_seeker *a = first;
    const th_seeker *b = second;

    if (a->mu != b->mu)
        return a->mu < b->mu ? -1 : 1;
    return (a->waited_ms < b->waited_ms) - (a->waited_ms > b->waited_ms);
}

static double range_of(const th_seeker *seeker)
{
    return FIRST_RANGE + RANGE_PER_SECOND * (double)seeker->waited_ms / 1000;
}

/* The candidate has at least the skill of any in the group. */
static bool fits(const GPtrArray *group, const th_seeker *candidate, const th_pairing *pairing)
{
    for (guint i = 0; i < group->len; i++) {
        const th_seeker *member = group->pdata[i];
        if (candidate->mu - member->mu > MIN(range_of(member), range_of(candidate)) ||
            pairing->is_blocked(member->player, candidate->player, pairing->context))
            return false;
    }
    return true;
}

static bool will_do(const GPtrArray *group, const th_pairing *pairing)
{
    for (guint i = 0; i < group->len; i++) {
        if (((const th_seeker *)group->pdata[i])->waited_ms >= pairing->bots_after_ms)
            return true;
    }
    return group->len == pairing->seats;
}

void th_pair(GArray *seekers, const th_pairing *pairing)
{
    th_seeker *all = (th_seeker *)(void *)seekers->data;
    g_autofree bool *is_taken = g_new0(bool, seekers->len + 1);
    g_autoptr(GPtrArray) group = g_ptr_array_new();

    g_array_sort(seekers, by_skill);
    for (guint first = 0; first < seekers->len; first++) {
        guint end = MIN(seekers->len, first + pairing->seats + MAX_PASSED_OVER);
        g_ptr_array_set_size(group, 0);
        for (guint i = first; !is_taken[first] && i < end && group->len < pairing->seats; i++) {
            if (!is_taken[i] && fits(group, &all[i], pairing))
                g_ptr_array_add(group, &all[i]);
        }
        if (!will_do(group, pairing))
            continue;
        for (guint i = 0; i < group->len; i++)
            is_taken[(th_seeker *)group->pdata[i] - all] = true;
        pairing->found((th_seeker *const *)group->pdata, group->len, pairing->context);
    }
}
