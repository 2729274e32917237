#include "lobby/ties.h"

static int count_bits(uint64_t bits)
{
    return __builtin_popcountll(bits);
}

static uint64_t find_present(const th_board *board)
{
    uint64_t present = 0;

    for (int seat = 0; seat < board->count; seat++)
        present |= (uint64_t)!board->seats[seat].is_absent << seat;
    return present;
}

/* Those of the seats that have fewer than places of them ahead, by keys of which less is better. */
static uint64_t find_best(uint64_t seats, const int *keys, int count, int places)
{
    uint64_t best = 0;

    for (int seat = 0; seat < count; seat++) {
        int ahead = 0;
        for (int other = 0; other < count; other++)
            ahead += seats >> other & 1 && keys[other] < keys[seat];
        best |= (uint64_t)(ahead < places) << seat;
    }
    return best & seats;
}

static uint64_t best_by_rank(const th_board *board, int places)
{
    int ranks[TH_MAX_TABLE_SEATS];

    for (int seat = 0; seat < board->count; seat++)
        ranks[seat] = board->seats[seat].rank;
    return find_best(find_present(board), ranks, board->count, places);
}

/* A team has the seed of its best player. */
static uint64_t best_by_seed(const th_field *field, const th_board *board, int places)
{
    int seeds[TH_MAX_TABLE_SEATS];

    for (int seat = 0; seat < board->count; seat++) {
        seeds[seat] = INT_MAX;
        for (int other = 0; other < board->count; other++) {
            const th_board_seat *one = &board->seats[other];
            const th_competitor *c = g_hash_table_lookup(field->by_player, &one->player);
            if (other == seat || (one->team && one->team == board->seats[seat].team))
                seeds[seat] = MIN(seeds[seat], c->entrant.seed);
        }
    }
    return find_best(find_present(board), seeds, board->count, places);
}

/* A game that is void is played again without counting as a draw. */
static void decide(const th_field *field, th_tie *tie, int places)
{
    int draws = 0;

    tie->state = TH_TIE_NEEDS_REPLAY;
    while (tie->state == TH_TIE_NEEDS_REPLAY && tie->first + tie->games < tie->end) {
        const th_board *board = th_field_board(field, tie->first + tie->games++);
        int most = MAX(MIN(places, board->count - 1), 1);
        uint64_t best = best_by_rank(board, most);

        if (!board->has_ended) {
            tie->state = TH_TIE_IS_OPEN;
        } else if (board->count == 1 || count_bits(best) < board->count) {
            tie->state = TH_TIE_IS_DECIDED;
            tie->winners = best;
        } else if (!board->is_void && ++draws > TH_MAX_REPLAYS) {
            tie->state = TH_TIE_IS_DECIDED;
            tie->winners = best_by_seed(field, board, most);
        }
    }
}

static int count_places(const th_tournament *t, int tables, int byes)
{
    if (t->seats == 2 || t->sides < t->seats || tables == 0 || tables + byes == 1)
        return 1;
    return MAX(t->seats / 2, (t->seats - byes + tables - 1) / tables);
}

GArray *th_ties_of_round(const th_field *field, guint first)
{
    GArray *ties = g_array_new(FALSE, FALSE, sizeof(th_tie));
    int byes = 0;

    for (guint i = first; i < field->boards->len; i++) {
        const th_board *board = th_field_board(field, i);
        if (board->round != th_field_board(field, first)->round)
            break;
        if (i == first || board->position != board[-1].position)
            g_array_append_vals(ties, &(th_tie){i}, 1);
        g_array_index(ties, th_tie, ties->len - 1).end = i + 1;
        byes += board->count == 1;
    }
    for (guint i = 0; i < ties->len; i++)
        decide(field, &g_array_index(ties, th_tie, i),
               count_places(&field->tournament, (int)ties->len - byes, byes));
    return ties;
}
