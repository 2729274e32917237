/* A knockout's boards follow from its seeds and its results. This works them out round by round, up
 * to the first round that is not decided. So if a result is taken back after a later round was
 * paired, the boards that followed from it are dropped, and paired again once it is decided. */
#include "lobby/boards.h"
#include "lobby/ties.h"

/* The index of a seed, which counts from 0, in a bracket in which the best meet last. */
static int place_in_bracket(int seed, int rounds)
{
    int place = 0;

    for (int round = 0; round < rounds; round++) {
        int size = 1 << (rounds - round);
        bool is_lower = seed >= size / 2;
        seed = is_lower ? size - 1 - seed : seed;
        place |= is_lower << round;
    }
    return place;
}

/* For each position of the round, a GPtrArray of those of the players who meet there. At larger
 * tables the best seeds have the byes, and the others are dealt out to and fro. */
static GPtrArray *arrange(const th_tournament *t, const GPtrArray *players, int round)
{
    GPtrArray *positions = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    int tables = MAX((int)players->len / t->seats, 1);
    int byes = MAX((int)players->len - tables * t->seats, 0);

    for (int i = 0; i < (int)players->len; i++) {
        const th_competitor *player = players->pdata[i];
        int dealt = (i - byes) % (2 * tables);
        int position = i < byes ? tables + i : MIN(dealt, 2 * tables - 1 - dealt);
        if (t->seats == 2)
            position = place_in_bracket(player->entrant.seed - 1, t->rounds) >> round;
        while ((int)positions->len <= position)
            g_ptr_array_add(positions, g_ptr_array_new());
        g_ptr_array_add(positions->pdata[position], players->pdata[i]);
    }
    return positions;
}

static void drop(th_draw *draw, guint first, guint end)
{
    for (guint i = first; i < end; i++) {
        th_board board = *th_field_board(draw->field, i);
        board.is_dropped = true;
        board.game = NULL;
        board.seats = g_memdup2(board.seats, board.count * sizeof *board.seats);
        g_array_append_val(draw->changes, board);
    }
}

static bool has_player(const th_board *board, const th_competitor *player)
{
    for (int seat = 0; seat < board->count; seat++) {
        if (board->seats[seat].player == player->entrant.player)
            return true;
    }
    return false;
}

static bool is_for(const th_board *board, const GPtrArray *players)
{
    bool is_same = players && (int)players->len == board->count;

    for (guint i = 0; is_same && i < players->len; i++)
        is_same = has_player(board, players->pdata[i]);
    return is_same;
}

/* The seats in the opposite order, which keeps partners together. */
static void add_replay(th_draw *draw, const th_board *last)
{
    th_competitor *players[TH_MAX_TABLE_SEATS];

    for (int seat = 0; seat < last->count; seat++)
        players[last->count - 1 - seat] = th_field_find(draw->field, last->seats[seat].player);
    th_draw_add(draw, (th_board){0, last->round, last->position, last->replay + 1, last->count},
                players);
}

static void add_players(GHashTable *set, const th_field *field, const th_board *board)
{
    for (int seat = 0; seat < board->count; seat++)
        g_hash_table_add(set, th_field_find(field, board->seats[seat].player));
}

/* Drops the boards from first on that have a player whose place is in doubt, which puts the others
 * there in doubt too. Returns the last round that has a board left, or 0. */
static int drop_dependent(th_draw *draw, guint first, GHashTable *in_doubt)
{
    int round = 0;

    for (guint i = first; i < draw->field->boards->len; i++) {
        const th_board *board = th_field_board(draw->field, i);
        bool depends = false;
        for (int seat = 0; seat < board->count; seat++)
            depends |= g_hash_table_contains(in_doubt,
                                             th_field_find(draw->field, board->seats[seat].player));
        if (depends) {
            add_players(in_doubt, draw->field, board);
            drop(draw, i, i + 1);
        } else {
            round = board->round;
        }
    }
    return round;
}

/* Empties the positions that have their boards already. Returns the set of the players whose ties
 * are not decided. */
static GHashTable *review_ties(th_draw *draw, const GArray *ties, GPtrArray *positions)
{
    GHashTable *in_doubt = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < ties->len; i++) {
        const th_tie *tie = &g_array_index(ties, th_tie, i);
        const th_board *last = th_field_board(draw->field, tie->first + tie->games - 1);
        GPtrArray *players =
            last->position < (int)positions->len ? positions->pdata[last->position] : NULL;
        bool is_right = is_for(last, players);

        drop(draw, tie->first + (is_right ? tie->games : 0), tie->end);
        if (is_right && tie->state == TH_TIE_NEEDS_REPLAY)
            add_replay(draw, last);
        if (is_right)
            g_ptr_array_set_size(players, 0);
        if (!is_right || tie->state != TH_TIE_IS_DECIDED)
            add_players(in_doubt, draw->field, last);
    }
    return in_doubt;
}

static void add_ties(th_draw *draw, const GPtrArray *positions, int round)
{
    for (int i = 0; i < (int)positions->len; i++) {
        const GPtrArray *group = positions->pdata[i];
        th_competitor **players = (th_competitor **)group->pdata;
        int count = (int)group->len;
        if (count > 1)
            th_draw_choose_seats(draw, players, count, count);
        if (count > 0)
            th_draw_add(draw, (th_board){0, round, i, 0, count}, players);
    }
}

/* The set of the players of those ties, or only of their winners. */
static GHashTable *list_players(const th_field *field, const GArray *ties, bool only_winners)
{
    GHashTable *players = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < ties->len; i++) {
        const th_tie *tie = &g_array_index(ties, th_tie, i);
        const th_board *last = th_field_board(field, tie->first + tie->games - 1);
        for (int seat = 0; seat < last->count; seat++) {
            if (!only_winners || th_tie_is_won_by(tie, seat))
                g_hash_table_add(players, th_field_find(field, last->seats[seat].player));
        }
    }
    return players;
}

/* Those who have come through the round before, or with NULL are seeded. One who has withdrawn
 * stays in a round for which they were paired before that. */
static GPtrArray *list_qualified(const th_field *field, const GArray *before, const GArray *ties)
{
    g_autoptr(GHashTable) winners = before ? list_players(field, before, true) : NULL;
    g_autoptr(GHashTable) paired = list_players(field, ties, false);
    GPtrArray *qualified = g_ptr_array_new();

    for (guint i = 0; i < field->competitors->len; i++) {
        th_competitor *c = field->competitors->pdata[i];
        if ((winners ? g_hash_table_contains(winners, c) : c->entrant.seed > 0) &&
            (th_competitor_is_in(c) || g_hash_table_contains(paired, c)))
            g_ptr_array_add(qualified, c);
    }
    return qualified;
}

bool th_draw_knockout(th_draw *draw)
{
    th_field *field = draw->field;
    th_tournament *t = &field->tournament;
    g_autoptr(GArray) before = NULL;
    bool was_final = false;
    guint first = 0;
    int round = 0;

    while (!was_final) {
        g_autoptr(GArray) ties = th_ties_of_round(field, first);
        g_autoptr(GPtrArray) players = list_qualified(field, before, ties);
        if (players->len == 0)
            break;

        g_autoptr(GPtrArray) positions = arrange(t, players, ++round);
        g_autoptr(GHashTable) in_doubt = review_ties(draw, ties, positions);
        add_ties(draw, positions, round);
        first = ties->len > 0 ? g_array_index(ties, th_tie, ties->len - 1).end : first;
        if (g_hash_table_size(in_doubt) > 0 || draw->changes->len > 0) {
            int last_round = drop_dependent(draw, first, in_doubt);
            t->round = MAX(round, last_round);
            return true;
        }
        was_final = t->seats == 2 ? round == t->rounds : (int)players->len <= t->seats;
        g_clear_pointer(&before, g_array_unref);
        before = g_steal_pointer(&ties);
    }
    drop(draw, first, field->boards->len);
    t->round = round;
    return false;
}
