/* The rounds of a round robin and of a Swiss. */
#include "lobby/boards.h"
#include "lobby/lookahead.h"
#include "lobby/tables.h"

/* A round robin of tables takes at most so many times the rounds that could do. */
#define MAX_STRETCH 4

/* A round that is being made. */
typedef struct {
    th_draw *draw;
    const th_tournament *tournament;
    th_competitor **players; /* those who are in */
    int count;
    int boards;
} making;

static void add_board(making *m, th_competitor *const *players, int count)
{
    th_draw_add(
        m->draw,
        (th_board){.round = m->tournament->round + 1, .position = m->boards++, .count = count},
        players);
}

static th_swiss_player *describe_players(const making *m)
{
    g_autoptr(GHashTable) own = g_hash_table_new(g_int64_hash, g_int64_equal);
    th_swiss_player *players = g_new0(th_swiss_player, m->count);

    for (int i = 0; i < m->count; i++) {
        players[i] =
            (th_swiss_player){m->players[i]->points, .has_had_bye = m->players[i]->byes > 0};
        g_hash_table_insert(own, &m->players[i]->entrant.player, &players[i]);
    }
    for (guint i = 0; i < m->draw->field->boards->len; i++) {
        const th_board *board = th_field_board(m->draw->field, i);
        for (int seat = 0; board->count == 2 && seat < 2; seat++) {
            th_swiss_player *player = g_hash_table_lookup(own, &board->seats[seat].player);
            int side = seat == 0 ? 1 : -1;
            if (!player)
                continue;
            player->balance += side;
            player->streak = player->streak * side > 0 ? player->streak + side : side;
        }
    }
    return players;
}

static bool pair_swiss(making *m)
{
    g_autofree th_swiss_player *players = describe_players(m);
    g_autofree uint8_t *met = th_draw_count_meetings(m->draw, m->players, m->count);
    g_autofree int *order = g_new0(int, m->count + 1);

    if (!th_swiss_pair_ahead(players, m->count, met,
                             m->tournament->last_round - m->tournament->round, order))
        return false;
    for (int i = 0; i < m->count; i += 2)
        add_board(m, (th_competitor *[]){m->players[order[i]], m->players[order[i + 1]]},
                  MIN(m->count - i, 2));
    return true;
}

/* The rounds in which those who were there at the start all meet once, two by two. */
static int count_cycle(const th_field *field)
{
    int seeds = 0;

    for (guint i = 0; i < field->competitors->len; i++)
        seeds = MAX(seeds, ((th_competitor *)field->competitors->pdata[i])->entrant.seed);
    return MAX(seeds + seeds % 2 - 1, 1);
}

/* As in Berger's tables. a is the better seed, and both count from 0. */
static bool meet_in_round(int a, int b, int cycle, int round)
{
    return a >= 0 && b >= 0 && (b == cycle ? 2 * a : a + b) % cycle == round % cycle;
}

static bool goes_first(int a, int b, int cycle)
{
    return b == cycle ? 2 * a > cycle : (a + b) % 2 == 1;
}

/* Late entries and withdrawals leave gaps in the schedule. So after its own pairs, any two who are
 * free and have yet to meet do so. */
static bool pair_round_robin(making *m)
{
    const th_tournament *t = m->tournament;
    g_autofree uint8_t *met = th_draw_count_meetings(m->draw, m->players, m->count);
    g_autofree bool *is_paired = g_new0(bool, m->count);
    int cycle = count_cycle(m->draw->field);
    int meetings = t->last_round ? t->round / cycle + 1 : 1;

    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < m->count * m->count; i++) {
            int a = i / m->count;
            int b = i % m->count;
            int own = m->players[a]->entrant.seed - 1;
            int other = m->players[b]->entrant.seed - 1;
            if (a >= b || is_paired[a] || is_paired[b] || met[i] >= meetings ||
                (pass == 0 && !meet_in_round(own, other, cycle, t->round)))
                continue;
            bool is_first = (other < 0 ? (a + b) % 2 : goes_first(own, other, cycle)) != met[i] % 2;
            add_board(
                m, (th_competitor *[]){m->players[is_first ? a : b], m->players[is_first ? b : a]},
                2);
            is_paired[a] = is_paired[b] = true;
        }
    }
    for (int i = 0; m->boards > 0 && i < m->count; i++) {
        if (!is_paired[i])
            add_board(m, &m->players[i], 1);
    }
    return m->boards > 0;
}

/* Moves those who sit out to the end: of those with the fewest byes, the last. In a round robin,
 * those who have the fewest left to meet go before that. */
static void choose_byes(making *m, int seated)
{
    for (int end = m->count; end > seated; end--) {
        g_autofree int *strangers = m->tournament->format == TH_ROUND_ROBIN
                                        ? th_tables_count_strangers(m->draw, m->players, end)
                                        : g_new0(int, end);
        int chosen = end - 1;
        for (int i = end - 1; i >= 0; i--) {
            int more_byes = m->players[i]->byes - m->players[chosen]->byes;
            chosen = (more_byes ? more_byes : strangers[i] - strangers[chosen]) < 0 ? i : chosen;
        }

        th_competitor *player = m->players[chosen];
        for (int i = chosen; i < end - 1; i++)
            m->players[i] = m->players[i + 1];
        m->players[end - 1] = player;
    }
}

/* A round robin of tables ends when all have met, and all have sat out as often. The search for
 * tables cannot promise the first, so there is a limit. */
static bool is_complete(const making *m)
{
    const th_tournament *t = m->tournament;
    g_autofree int *strangers = th_tables_count_strangers(m->draw, m->players, m->count);
    bool are_byes_equal = t->round * (m->count % t->seats) % m->count == 0;
    bool have_all_met = true;

    for (int i = 0; i < m->count; i++)
        have_all_met &= strangers[i] == 0;
    return are_byes_equal &&
           (have_all_met || t->round >= MAX_STRETCH * th_expected_rounds(t, m->count));
}

static bool fill_tables(making *m)
{
    const th_tournament *t = m->tournament;
    int seated = m->count - m->count % t->seats;

    if (!t->last_round && is_complete(m))
        return false;
    if (!th_tables_rotate(m->draw, m->players, m->count)) {
        bool can_plan = t->format == TH_ROUND_ROBIN && seated == m->count;
        choose_byes(m, seated);
        th_tables_fill(m->draw, m->players, seated,
                       can_plan ? th_expected_rounds(t, m->count) - t->round : 0);
    }
    th_draw_choose_seats(m->draw, m->players, seated, t->seats);
    for (int i = 0; i < seated; i += t->seats)
        add_board(m, m->players + i, t->seats);
    for (int i = seated; i < m->count; i++)
        add_board(m, m->players + i, 1);
    return true;
}

static int by_points(const void *first, const void *second)
{
    return (*(th_competitor *const *)second)->points - (*(th_competitor *const *)first)->points;
}

bool th_draw_next_round(th_draw *draw)
{
    const th_tournament *t = &draw->field->tournament;
    g_autoptr(GPtrArray) players = g_ptr_array_new();

    for (guint i = 0; i < draw->field->competitors->len; i++) {
        if (th_competitor_is_in(draw->field->competitors->pdata[i]))
            g_ptr_array_add(players, draw->field->competitors->pdata[i]);
    }
    if (t->format == TH_SWISS)
        g_ptr_array_sort(players, by_points);

    making m = {draw, t, (th_competitor **)players->pdata, (int)players->len};
    if (m.count < t->seats || (t->last_round && t->round >= t->last_round))
        return false;
    if (t->seats > 2)
        return fill_tables(&m);
    return t->format == TH_SWISS ? pair_swiss(&m) : pair_round_robin(&m);
}
