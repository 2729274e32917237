#include "lobby/pairing.h"

#include "lobby/parties.h"

#include <math.h>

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

static guint count_players(const GPtrArray *group)
{
    guint count = group->len;

    for (guint i = 0; i < group->len; i++)
        count += ((const th_seeker *)group->pdata[i])->partners;
    return count;
}

static bool has_room(const GPtrArray *group, const th_seeker *candidate, const th_pairing *pairing)
{
    if (!candidate->partners)
        return true;

    g_autofree guint *sizes = g_new(guint, group->len + 1);
    for (guint i = 0; i < group->len; i++)
        sizes[i] = ((const th_seeker *)group->pdata[i])->partners + 1;
    sizes[group->len] = candidate->partners + 1;
    return th_parties_fit(pairing->entry, sizes, group->len + 1, NULL);
}

static bool fits(const GPtrArray *group, const th_seeker *candidate, const th_pairing *pairing)
{
    for (guint i = 0; i < group->len; i++) {
        const th_seeker *member = group->pdata[i];
        if (fabs(candidate->mu - member->mu) > MIN(range_of(member), range_of(candidate)) ||
            (member->is_program && !candidate->takes_programs) ||
            (candidate->is_program && !member->takes_programs) ||
            pairing->is_blocked(member->player, candidate->player, pairing->context))
            return false;
    }
    return has_room(group, candidate, pairing);
}

static bool will_do(const GPtrArray *group, const th_pairing *pairing)
{
    for (guint i = 0; i < group->len; i++) {
        if (((const th_seeker *)group->pdata[i])->waited_ms >= pairing->bots_after_ms)
            return true;
    }
    return count_players(group) == pairing->seats;
}

typedef struct {
    th_seeker *all;
    int count;
    bool *is_taken;
    GPtrArray *group;
    const th_pairing *pairing;
} pool;

/* Tries to fill a game with one seeker and the nearest in skill: those above, or on either side. */
static void gather(const pool *p, int first, bool looks_below)
{
    int below = looks_below ? first - 1 : -1;
    int above = first;

    g_ptr_array_set_size(p->group, 0);
    for (guint tried = 0;
         tried < p->pairing->seats + MAX_PASSED_OVER &&
         count_players(p->group) < p->pairing->seats && (below >= 0 || above < p->count);
         tried++) {
        double mu = p->all[first].mu;
        bool goes_down = below >= 0 && above > first &&
                         (above == p->count || mu - p->all[below].mu <= p->all[above].mu - mu);
        int next = goes_down ? below-- : above++;
        if (!p->is_taken[next] && fits(p->group, &p->all[next], p->pairing))
            g_ptr_array_add(p->group, &p->all[next]);
    }
    if (!will_do(p->group, p->pairing))
        return;
    for (guint i = 0; i < p->group->len; i++)
        p->is_taken[(th_seeker *)p->group->pdata[i] - p->all] = true;
    p->pairing->found((th_seeker *const *)p->group->pdata, p->group->len, p->pairing->context);
}

void th_pair(GArray *seekers, const th_pairing *pairing)
{
    g_autofree bool *is_taken = g_new0(bool, seekers->len + 1);
    g_autoptr(GPtrArray) group = g_ptr_array_new();
    pool p = {(th_seeker *)(void *)seekers->data, (int)seekers->len, is_taken, group, pairing};

    g_array_sort(seekers, by_skill);
    for (int i = 0; i < p.count; i++) {
        if (p.all[i].goes_first && !is_taken[i])
            gather(&p, i, true);
    }
    for (int i = 0; i < p.count; i++) {
        if (!is_taken[i])
            gather(&p, i, false);
    }
}
