#include "lobby/tables.h"

#include "lobby/grouping.h"

static uint8_t *count_meetings(const th_draw *draw, th_competitor *const *players, int count)
{
    const th_tournament *t = &draw->field->tournament;

    return th_group_size(t) < t->seats ? th_draw_count_partners(draw, players, count)
                                       : th_draw_count_meetings(draw, players, count);
}

int *th_tables_count_strangers(const th_draw *draw, th_competitor *const *players, int count)
{
    g_autofree uint8_t *met = count_meetings(draw, players, count);
    int *strangers = g_new0(int, count);

    for (int i = 0; i < count * count; i++)
        strangers[i / count] += i / count != i % count && !met[i];
    return strangers;
}

/* While some have yet to meet, it does not matter how often the others have. */
static void favour_strangers(uint8_t *met, int count)
{
    bool has_strangers = false;

    for (int i = 0; i < count * count; i++)
        has_strangers |= i / count != i % count && !met[i];
    for (int i = 0; has_strangers && i < count * count; i++)
        met[i] = MIN(met[i], 1);
}

/* Moves the players in runs of size, into the order that the grouping of those runs gives. */
static void regroup(const th_grouping *grouping, th_competitor **players, int size)
{
    int count = grouping->count * size;
    g_autofree th_competitor **before = g_memdup2(players, count * sizeof(th_competitor *));
    g_autofree int *order = g_new0(int, grouping->count);

    th_group(grouping, order);
    for (int i = 0; i < count; i++)
        players[i] = before[order[i / size] * size + i % size];
}

/* The players are in order team by team. */
static void match_teams(const th_draw *draw, th_competitor **players, int count, int size)
{
    int teams = count / size;
    g_autofree uint8_t *met = th_draw_count_meetings(draw, players, count);
    g_autofree uint8_t *sums = g_new0(uint8_t, (size_t)teams * teams);

    for (int i = 0; i < count * count; i++) {
        uint8_t *sum = &sums[i / count / size * teams + i % count / size];
        *sum = (uint8_t)MIN(*sum + met[i], UINT8_MAX);
    }
    regroup(&(th_grouping){teams, draw->field->tournament.sides, sums}, players, size);
}

void th_tables_fill(const th_draw *draw, th_competitor **players, int count, int rounds)
{
    const th_tournament *t = &draw->field->tournament;
    int size = th_group_size(t);
    g_autofree uint8_t *met = count_meetings(draw, players, count);
    g_autofree int *scores = t->format == TH_SWISS ? g_new0(int, count) : NULL;

    for (int i = 0; scores && i < count; i++)
        scores[i] = players[i]->points;
    if (!scores)
        favour_strangers(met, count);
    regroup(&(th_grouping){count, size, met, scores, rounds}, players, 1);
    if (size < t->seats)
        match_teams(draw, players, count, size);
}

/* The players stand in a circle, and those who are as far to either side of this round's centre are
 * partners. The centre sits out; or in an even field, joins the one who is outside the circle. */
bool th_tables_rotate(const th_draw *draw, th_competitor **players, int count)
{
    const th_tournament *t = &draw->field->tournament;
    int circle = count - 1 + count % 2;
    int centre = t->round % circle;

    if (th_group_size(t) != 2 || count % t->seats > 1)
        return false;

    g_autofree th_competitor **before = g_memdup2(players, count * sizeof(th_competitor *));
    for (int i = 0; i < circle - 1; i++)
        players[i] = before[(centre + circle + (i % 2 ? 1 : -1) * (i / 2 + 1)) % circle];
    players[circle - 1] = before[centre];
    match_teams(draw, players, count - count % 2, 2);
    return true;
}
