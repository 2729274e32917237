#include "lobby/field.h"

#include "lobby/ties.h"

th_competitor *th_field_find(const th_field *field, int64_t player)
{
    return g_hash_table_lookup(field->by_player, &player);
}

bool th_competitor_is_in(const th_competitor *c)
{
    return c->entrant.state == TH_ENTERED && c->entrant.exists && !c->entrant.is_banned &&
           c->absences < TH_MAX_ABSENCES;
}

static bool are_opponents(const th_board *board, int a, int b)
{
    return a != b && (!board->seats[a].team || board->seats[a].team != board->seats[b].team);
}

/* 2 for being placed above the other seat, and 1 for being placed with it. */
static int points_against(const th_board *board, int seat, int other)
{
    const th_board_seat *own = &board->seats[seat];
    const th_board_seat *theirs = &board->seats[other];

    if (!own->rank || own->is_absent)
        return 0;
    return theirs->is_absent || own->rank < theirs->rank ? 2 : own->rank == theirs->rank;
}

/* A team is placed as its best player, or of several the first. */
static bool stands_for_side(const th_board *board, int seat)
{
    for (int other = 0; other < board->count; other++) {
        if (other != seat && !are_opponents(board, seat, other) &&
            (points_against(board, other, seat) == 2 ||
             (other < seat && points_against(board, seat, other) < 2)))
            return false;
    }
    return true;
}

/* In a round robin of two seats, everybody has as many byes. At a larger table a bye is worth the
 * middle place. */
static int points_for_bye(const th_tournament *t)
{
    if (t->seats > 2)
        return t->sides - 1;
    return t->format == TH_SWISS ? 2 : 0;
}

int th_board_points(const th_field *field, const th_board *board, int seat)
{
    int points = 0;

    if (board->count == 1)
        return points_for_bye(&field->tournament);
    for (int other = 0; other < board->count; other++) {
        if (are_opponents(board, seat, other) &&
            (!board->seats[other].team || stands_for_side(board, other)))
            points += points_against(board, seat, other);
    }
    return points;
}

static void add_board(th_field *field, const th_board *board)
{
    bool is_knockout = field->tournament.format == TH_KNOCKOUT;

    for (int seat = 0; seat < board->count; seat++) {
        th_competitor *c = th_field_find(field, board->seats[seat].player);
        c->has_played = true;
        c->byes += board->count == 1;
        c->absences += board->seats[seat].is_absent && board->round >= c->entrant.since;
        c->points += is_knockout ? 0 : th_board_points(field, board, seat);
    }
}

static void add_tie_breaks(th_field *field, const th_board *board)
{
    const th_tournament *t = &field->tournament;

    for (int seat = 0; board->has_ended && !board->is_void && seat < board->count; seat++) {
        th_competitor *c = th_field_find(field, board->seats[seat].player);
        /* A bye at a larger table is a draw with opponents who have the player's own points. */
        if (board->count == 1 && t->seats > 2) {
            c->buchholz += (t->seats - t->seats / t->sides) * c->points;
            c->berger += (t->seats - t->seats / t->sides) * c->points;
        }
        for (int other = 0; other < board->count; other++) {
            int theirs = are_opponents(board, seat, other)
                             ? th_field_find(field, board->seats[other].player)->points
                             : 0;
            c->buchholz += theirs;
            c->berger += theirs * points_against(board, seat, other);
        }
    }
}

/* In a knockout, each round that a player comes through is a point. */
static void add_ties(th_field *field)
{
    for (guint first = 0; first < field->boards->len;) {
        g_autoptr(GArray) ties = th_ties_of_round(field, first);
        for (guint i = 0; i < ties->len; i++) {
            const th_tie *tie = &g_array_index(ties, th_tie, i);
            const th_board *last = th_field_board(field, tie->first + tie->games - 1);
            for (int seat = 0; seat < last->count; seat++) {
                th_competitor *c = th_field_find(field, last->seats[seat].player);
                c->points += th_tie_is_won_by(tie, seat) ? 2 : 0;
                c->last_place = field->tournament.seats > 2 ? last->seats[seat].rank : 0;
            }
            first = tie->end;
        }
    }
}

static th_competitor *add_competitor(th_field *field, th_entrant entrant)
{
    th_competitor *c = g_memdup2(&(th_competitor){entrant}, sizeof *c);

    g_ptr_array_add(field->competitors, c);
    g_hash_table_insert(field->by_player, &c->entrant.player, c);
    return c;
}

static int by_seed(const void *first, const void *second)
{
    const th_entrant *a = &(*(th_competitor *const *)first)->entrant;
    const th_entrant *b = &(*(th_competitor *const *)second)->entrant;

    if (!a->seed != !b->seed)
        return a->seed ? -1 : 1;
    return a->seed ? a->seed - b->seed : a->number - b->number;
}

/* Takes boards. */
static void sort_out_boards(th_field *field, GArray *boards)
{
    gsize count;
    g_autofree th_board *all = g_array_steal(boards, &count);

    field->boards = boards;
    field->dropped = th_boards_new();
    for (gsize i = 0; i < count; i++) {
        g_array_append_val(all[i].is_dropped ? field->dropped : field->boards, all[i]);
        field->last_board = MAX(field->last_board, all[i].number);
        for (int seat = 0; seat < all[i].count; seat++) {
            if (!th_field_find(field, all[i].seats[seat].player))
                add_competitor(field, (th_entrant){all[i].seats[seat].player});
        }
    }
}

th_field *th_field_new(th_tournament tournament, GArray *entrants, GArray *boards)
{
    th_field *field = g_new(th_field, 1);

    *field = (th_field){tournament, g_ptr_array_new_with_free_func(g_free),
                        g_hash_table_new(g_int64_hash, g_int64_equal)};
    for (guint i = 0; i < entrants->len; i++)
        add_competitor(field, g_array_index(entrants, th_entrant, i));
    g_array_unref(entrants);
    sort_out_boards(field, boards);
    g_ptr_array_sort(field->competitors, by_seed);
    for (guint i = 0; i < boards->len; i++)
        add_board(field, th_field_board(field, i));
    if (tournament.format == TH_KNOCKOUT)
        add_ties(field);
    for (guint i = 0; tournament.format != TH_KNOCKOUT && i < boards->len; i++)
        add_tie_breaks(field, th_field_board(field, i));
    return field;
}

th_field *th_field_read(th_db *db, int64_t key)
{
    th_tournament tournament;

    if (!th_db_get_tournament(db, key, &tournament))
        return NULL;

    GArray *boards = th_db_read_boards(db, key);
    return th_field_new(tournament, th_db_read_entrants(db, &tournament), boards);
}

void th_field_free(th_field *field)
{
    th_tournament_clear(&field->tournament);
    g_hash_table_unref(field->by_player);
    g_ptr_array_unref(field->competitors);
    g_array_unref(field->boards);
    g_array_unref(field->dropped);
    g_free(field);
}

static int by_merit(const void *first, const void *second)
{
    const th_competitor *a = *(th_competitor *const *)first;
    const th_competitor *b = *(th_competitor *const *)second;

    if (a->points != b->points)
        return b->points - a->points;
    if (a->buchholz != b->buchholz)
        return b->buchholz - a->buchholz;
    return a->berger != b->berger ? b->berger - a->berger : a->last_place - b->last_place;
}

/* GLib's sort is stable, so equals stay in the order of their seeds. */
GPtrArray *th_field_rank(const th_field *field)
{
    GPtrArray *shown = g_ptr_array_new();

    for (guint i = 0; i < field->competitors->len; i++) {
        th_competitor *c = field->competitors->pdata[i];
        if (!c->entrant.is_banned && (c->has_played || th_competitor_is_in(c)))
            g_ptr_array_add(shown, c);
    }
    g_ptr_array_sort(shown, by_merit);
    for (guint i = 0; i < shown->len; i++) {
        th_competitor **c = (th_competitor **)&shown->pdata[i];
        c[0]->rank = i > 0 && by_merit(c - 1, c) == 0 ? c[-1]->rank : (int)i + 1;
    }
    return shown;
}

int th_group_size(const th_tournament *t)
{
    bool has_equal_teams = t->sides < t->seats && t->seats % t->sides == 0;

    return t->format == TH_ROUND_ROBIN && has_equal_teams ? t->seats / t->sides : t->seats;
}

int th_expected_rounds(const th_tournament *t, int players)
{
    if (t->format != TH_ROUND_ROBIN)
        return t->format == TH_KNOCKOUT && t->seats > 2 ? 0 : (int)g_bit_storage(players - 1);

    int byes = players % t->seats;
    int meetings = (players - byes) * (th_group_size(t) - 1);
    int rounds = (players * (players - 1) + meetings - 1) / meetings;
    while (rounds * byes % players != 0)
        rounds++;
    return rounds;
}

int th_most_rounds(const th_tournament *t, int players)
{
    return t->format == TH_SWISS && t->seats == 2 ? players - 1 + players % 2 : INT_MAX;
}
