#include "lobby/boards.h"

/* A partner again is worse than any seat again. */
#define PARTNER_COST 1000

void th_draw_add(th_draw *draw, th_board board, th_competitor *const *players)
{
    board.number = ++draw->field->last_board;
    board.has_ended = board.count == 1;
    board.seats = g_new0(th_board_seat, board.count);
    for (int seat = 0; seat < board.count; seat++)
        board.seats[seat].player = players[seat]->entrant.player;
    g_array_append_val(draw->changes, board);
}

/* player -> their place among those, from 1. */
static GHashTable *index_players(th_competitor *const *players, int count)
{
    GHashTable *places = g_hash_table_new(g_int64_hash, g_int64_equal);

    for (int i = 0; i < count; i++)
        g_hash_table_insert(places, &players[i]->entrant.player, GINT_TO_POINTER(i + 1));
    return places;
}

/* From 0, or -1. */
static int place_of(GHashTable *places, const th_board *board, int seat)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(places, &board->seats[seat].player)) - 1;
}

/* With teams, which has one for each seat, only as partners. */
static uint8_t *count_meetings(const th_field *field, GHashTable *places, const int *teams)
{
    size_t count = g_hash_table_size(places);
    uint8_t *met = g_new0(uint8_t, count * count + 1);

    for (guint i = 0; i < field->boards->len; i++) {
        const th_board *board = th_field_board(field, i);
        for (int a = 0; a < board->count; a++) {
            int own = place_of(places, board, a);
            for (int b = 0; own >= 0 && b < board->count; b++) {
                int other = place_of(places, board, b);
                if (other >= 0 && a != b && (!teams || (teams[a] && teams[a] == teams[b])))
                    met[own * count + other] += met[own * count + other] < UINT8_MAX;
            }
        }
    }
    return met;
}

uint8_t *th_draw_count_meetings(const th_draw *draw, th_competitor *const *players, int count)
{
    g_autoptr(GHashTable) places = index_players(players, count);

    return count_meetings(draw->field, places, NULL);
}

/* What some players have had so far. */
typedef struct {
    int count, size;
    const int *teams;        /* by seat; 0 for none */
    const int *seats;        /* a row of size for each player: how often they have had each */
    const uint8_t *partners; /* a row of count for each player */
} history;

/* table has players' places. */
static int cost_at(const history *h, const int *table, int seat)
{
    int cost = h->seats[table[seat] * h->size + seat];

    for (int other = 0; h->teams[seat] && other < h->size; other++) {
        if (h->teams[other] == h->teams[seat])
            cost += PARTNER_COST * h->partners[(size_t)table[seat] * h->count + table[other]];
    }
    return cost;
}

static void swap(int *table, int a, int b)
{
    int player = table[a];

    table[a] = table[b];
    table[b] = player;
}

/* Makes each swap that lowers the cost. False if there was none. */
static bool improve(const history *h, int *table)
{
    bool has_swapped = false;

    for (int a = 0; a < h->size; a++) {
        for (int b = a + 1; b < h->size; b++) {
            int before = cost_at(h, table, a) + cost_at(h, table, b);
            swap(table, a, b);
            if (cost_at(h, table, a) + cost_at(h, table, b) < before)
                has_swapped = true;
            else
                swap(table, a, b);
        }
    }
    return has_swapped;
}

/* By seat, from 0; for g_free. */
static int *list_teams(const th_draw *draw)
{
    int seats = draw->field->tournament.seats;
    int *teams = g_new0(int, seats);
    size_t index;
    json_t *team;

    json_array_foreach(draw->teams, index, team) {
        for (size_t i = 0; i < json_array_size(team); i++) {
            json_int_t seat = json_integer_value(json_array_get(team, i));
            if (seat <= seats)
                teams[seat - 1] = (int)index + 1;
        }
    }
    return teams;
}

uint8_t *th_draw_count_partners(const th_draw *draw, th_competitor *const *players, int count)
{
    g_autoptr(GHashTable) places = index_players(players, count);
    g_autofree int *teams = list_teams(draw);

    return count_meetings(draw->field, places, teams);
}

void th_draw_choose_seats(const th_draw *draw, th_competitor **players, int count, int size)
{
    g_autoptr(GHashTable) places = index_players(players, count);
    g_autofree int *teams = list_teams(draw);
    g_autofree uint8_t *partners = count_meetings(draw->field, places, teams);
    g_autofree int *seats = g_new0(int, (size_t)count *size);
    g_autofree int *order = g_new0(int, count);
    int group = th_group_size(&draw->field->tournament);
    g_autofree th_competitor **before = g_memdup2(players, count * sizeof(th_competitor *));

    for (guint i = 0; i < draw->field->boards->len; i++) {
        const th_board *board = th_field_board(draw->field, i);
        for (int seat = 0; board->count > 1 && seat < MIN(board->count, size); seat++) {
            if (place_of(places, board, seat) >= 0)
                seats[place_of(places, board, seat) * size + seat]++;
        }
    }
    /* Teams that are made already are kept, as if all others had been partners. */
    for (int i = 0; group < draw->field->tournament.seats && i < count * count; i++)
        partners[i] = i / count / group != i % count / group;
    for (int i = 0; i < count; i++)
        order[i] = i;
    for (int first = 0; first < count; first += size) {
        while (improve(&(history){count, size, teams, seats, partners}, order + first))
            continue;
    }
    for (int i = 0; i < count; i++)
        players[i] = before[order[i]];
}
