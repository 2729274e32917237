#include "game/result.h"

#include "game/internal.h"

#include <math.h>
#include <stdlib.h>

const char *const th_end_reason_names[] = {"rules",     "resignation", "timeout", "agreement",
                                           "abandoned", "aborted",     "admin",   NULL};

/* The lower each is, the better; the first counts most. */
typedef struct {
    const th_seat *seat;
    double keys[3];
    int rank;
} placing;

static int by_merit(const void *first, const void *second)
{
    const placing *a = first;
    const placing *b = second;

    for (size_t i = 0; i < G_N_ELEMENTS(a->keys); i++) {
        if (a->keys[i] != b->keys[i])
            return a->keys[i] < b->keys[i] ? -1 : 1;
    }
    return 0;
}

static int by_seat(const void *first, const void *second)
{
    return ((const placing *)first)->seat->number - ((const placing *)second)->seat->number;
}

static int by_merit_and_seat(const void *first, const void *second)
{
    return by_merit(first, second) ? by_merit(first, second) : by_seat(first, second);
}

/* A rank from the rules counts first, and then a score. Seats with neither come after those. */
static placing weigh(const th_seat *seat, bool has_won)
{
    double lasted = seat->flags & TH_SEAT_DEAD ? -(double)seat->lasted : -HUGE_VAL;

    if (seat->rank)
        return (placing){seat, {0, seat->rank}};
    if (seat->has_score)
        return (placing){seat, {1, -seat->score}};
    return (placing){seat, {2, !has_won, has_won ? 0 : lasted}};
}

static GArray *list_placings(const th_game *game)
{
    GArray *placings = g_array_new(FALSE, FALSE, sizeof(placing));
    g_autofree bool *has_won = g_new0(bool, game->roster.count + 1);

    for (size_t i = 0; i < json_array_size(game->winners); i++)
        has_won[CLAMP(json_integer_value(json_array_get(game->winners, i)), 0,
                      game->roster.count)] = true;
    for (int number = 1; number <= game->roster.count; number++) {
        if (!th_roster_seat(&game->roster, number))
            continue;
        placing one = weigh(&game->roster.seats[number], has_won[number]);
        g_array_append_val(placings, one);
    }
    g_array_sort(placings, by_merit_and_seat);
    for (guint i = 0; i < placings->len; i++) {
        placing *one = &g_array_index(placings, placing, i);
        one->rank = i > 0 && by_merit(one - 1, one) == 0 ? one[-1].rank : (int)i + 1;
    }
    return placings;
}

int *th_game_ranks(const th_game *game)
{
    g_autoptr(GArray) placings = list_placings(game);
    int *ranks = g_new0(int, game->roster.count + 1);

    for (guint i = 0; i < placings->len; i++)
        ranks[g_array_index(placings, placing, i).seat->number] =
            g_array_index(placings, placing, i).rank;
    return ranks;
}

static json_t *score_of(const th_seat *seat)
{
    if (!seat->has_score)
        return NULL;
    return fabs(seat->score) <= (double)TH_MAX_EXACT && seat->score == (double)(int64_t)seat->score
               ? json_integer((json_int_t)seat->score)
               : json_real(seat->score);
}

json_t *th_game_result(const th_game *game, int most_seats)
{
    if (game->status != TH_OVER)
        return NULL;
    g_autoptr(GArray) placings = list_placings(game);
    bool is_ranked = game->end_reason != TH_ABANDONED && game->end_reason != TH_ABORTED;
    json_t *seats = json_array();

    g_array_sort(g_array_set_size(placings, MIN(placings->len, (guint)most_seats)), by_seat);
    for (guint i = 0; i < placings->len; i++) {
        const placing *one = &g_array_index(placings, placing, i);
        json_array_append_new(seats, json_pack("{si ss so so*}", "seat", one->seat->number, "name",
                                               one->seat->name, "rank",
                                               is_ranked ? json_integer(one->rank) : json_null(),
                                               "score", score_of(one->seat)));
    }
    return json_pack("{ss so}", "reason", th_end_reason_names[game->end_reason], "seats", seats);
}

bool th_game_is_rated(const th_game *game)
{
    for (int number = 1; game->spec.rated && number <= game->roster.count; number++) {
        if (game->roster.seats[number].flags & TH_SEAT_BOT)
            return false;
    }
    return game->spec.rated;
}

void th_game_end_by(th_game *game, th_end_reason reason, const int *winners, size_t count)
{
    game->end_reason = reason;
    for (int number = 1; number <= game->roster.count; number++) {
        game->roster.seats[number].rank = 0;
        game->roster.seats[number].has_score = false;
    }
    th_game_end(game, winners, count);
}

static th_seat *placeable(th_game *game, int seat)
{
    th_checkpoint_keep_seats(game);
    return game->outcome ? th_roster_seat(&game->roster, seat) : NULL;
}

void th_seat_set_score(th_game *game, int seat, double score)
{
    th_seat *own = placeable(game, seat);

    if (own && isfinite(score)) {
        own->has_score = true;
        own->score = score;
    }
}

void th_seat_set_rank(th_game *game, int seat, int rank)
{
    th_seat *own = placeable(game, seat);

    if (own)
        own->rank = CLAMP(rank, 0, TH_MAX_SEATS);
}
