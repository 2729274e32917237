#include "lobby/swiss.h"

#include "lobby/matching.h"

#include <glib.h>
#include <stdlib.h>

#define MAX_BALANCE 2

/* Greater differences in score count as this, so that no sum of costs overflows. */
#define MAX_GAP 40
#define MAX_SEAT_COST (MAX_BALANCE + 1)

typedef struct {
    const th_swiss_player *players;
    int count;
    const uint8_t *met;
    bool keeps_balance;
} field;

/* A side is 1 for the first seat, and -1 for the second. */
static bool may_have(const field *r, int player, int side)
{
    const th_swiss_player *own = &r->players[player];

    return own->streak * side < TH_MAX_STREAK &&
           (!r->keeps_balance || own->balance * side < MAX_BALANCE);
}

static bool may_sit(const field *r, int first, int second)
{
    return may_have(r, first, 1) && may_have(r, second, -1);
}

/* Above 0 if the player is due the first seat, and below for the second. */
static int claim_of(const th_swiss_player *player)
{
    return player->balance ? -CLAMP(player->balance * 2, -MAX_SEAT_COST, MAX_SEAT_COST)
                           : -CLAMP(player->streak, -1, 1);
}

/* Each aim's unit is more than all the later aims can add up to. */
static int64_t cost_of(const field *r, int a, int b)
{
    int64_t pairs = r->count / 2 + 1;
    int64_t gap_unit = pairs * MAX_SEAT_COST;
    int64_t square_unit = gap_unit * pairs * MAX_GAP;
    const th_swiss_player *one = &r->players[a];

    if (b == r->count)
        return one->has_had_bye ? TH_NO_EDGE
                                : (one->score - r->players[r->count - 1].score) * square_unit *
                                      pairs * MAX_GAP * MAX_GAP;
    if (r->met[(size_t)a * r->count + b] || !(may_sit(r, a, b) || may_sit(r, b, a)))
        return TH_NO_EDGE;

    int64_t gap = MIN(abs(one->score - r->players[b].score), MAX_GAP);
    int own = claim_of(one);
    int other = claim_of(&r->players[b]);
    return gap * gap * square_unit + gap * gap_unit +
           (own * other > 0 ? MIN(abs(own), abs(other)) : 0);
}

/* The matching leans to neighbours, so each score's upper and lower halves take turns. The bye
 * comes after the last player. For g_free. */
static int *list_vertices(const field *r)
{
    int *vertices = g_new(int, r->count + 1);

    for (int first = 0, end = 0; first < r->count; first = end) {
        while (end < r->count && r->players[end].score == r->players[first].score)
            end++;
        int half = (end - first) / 2;
        for (int i = 0; i < end - first; i++)
            vertices[first + i] = first + (i < 2 * half ? i / 2 + i % 2 * half : i);
    }
    vertices[r->count] = r->count;
    return vertices;
}

/* Gives each player their opponent, or count for the bye. */
static bool find_opponents(const field *r, int *opponents)
{
    size_t size = (size_t)r->count + r->count % 2;
    g_autofree int *vertices = list_vertices(r);
    g_autofree int64_t *costs = g_new(int64_t, size * size);
    g_autofree int *mates = g_new(int, size);

    for (size_t i = 0; i < size; i++) {
        costs[i * size + i] = TH_NO_EDGE;
        for (size_t j = i + 1; j < size; j++)
            costs[i * size + j] = costs[j * size + i] = cost_of(r, vertices[i], vertices[j]);
    }
    if (!th_match_cheapest((int)size, costs, mates))
        return false;
    for (int i = 0; i < r->count; i++)
        opponents[vertices[i]] = vertices[mates[i]];
    return true;
}

/* Of two equal claims, the better player's counts. Without any, the boards take turns. */
static bool goes_first(const field *r, int better, int worse, int board)
{
    const th_swiss_player *a = &r->players[better];
    const th_swiss_player *b = &r->players[worse];

    if (may_sit(r, better, worse) != may_sit(r, worse, better))
        return may_sit(r, better, worse);
    if (a->balance != b->balance)
        return a->balance < b->balance;
    if (a->streak != b->streak)
        return a->streak < b->streak;
    return claim_of(a) ? claim_of(a) > 0 : board % 2 == 0;
}

bool th_swiss_pair(const th_swiss_player *players, int count, const uint8_t *met, int *order)
{
    g_autofree int *opponents = g_new0(int, count);
    field r = {players, count, met, true};

    if (!find_opponents(&r, opponents)) {
        r.keeps_balance = false;
        if (!find_opponents(&r, opponents))
            return false;
    }
    for (int player = 0, placed = 0; player < count; player++) {
        int other = opponents[player];
        if (other == count) {
            order[count - 1] = player;
        } else if (other > player) {
            bool is_first = goes_first(&r, player, other, placed / 2);
            order[placed++] = is_first ? player : other;
            order[placed++] = is_first ? other : player;
        }
    }
    return true;
}
