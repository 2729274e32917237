#include "bot/reward.h"

#include <math.h>

#define DRAW 0.5

/* An evaluation is never as good as a win, or as bad as a loss. */
#define MARGIN 0.05

static void widen(th_scale *scale, double value)
{
    scale->least = scale->is_set ? MIN(scale->least, value) : value;
    scale->most = scale->is_set ? MAX(scale->most, value) : value;
    scale->is_set = true;
}

static double share_of(const th_scale *scale, double value)
{
    double span = scale->most - scale->least;

    return span > 0 && isfinite(span) ? (value - scale->least) / span : DRAW;
}

/* The share of the other seats that it has beaten, with a tie as half. */
static double standing(const int *ranks, int count, int seat)
{
    double beaten = 0;
    int others = 0;

    for (int other = 1; other <= count; other++) {
        if (other == seat || !ranks[other])
            continue;
        others++;
        beaten += ranks[other] == ranks[seat] ? DRAW : ranks[other] > ranks[seat];
    }
    return others ? beaten / others : DRAW;
}

/* Half is for the rank, and half for winning, so that seats which win or lose together still try.
 */
void th_reward_result(const th_game *copy, th_scale *scale, double *rewards)
{
    const json_t *winners = th_game_winners(copy);
    const th_seat *first = &th_game_roster(copy)->seats[1];
    int count = th_seat_count(copy);
    g_autofree int *ranks = th_game_is_over(copy) ? th_game_ranks(copy) : NULL;

    for (int seat = 1; seat <= count; seat++) {
        double alive = th_seat_is_alive(copy, seat) ? DRAW : 0;
        rewards[seat] =
            ranks ? (standing(ranks, count, seat) + (json_array_size(winners) ? 0 : DRAW)) / 2
                  : alive;
    }
    if (ranks && count == 1 && first->has_score) {
        widen(scale, first->score);
        rewards[1] = share_of(scale, first->score) / 2 + (json_array_size(winners) ? 0 : DRAW / 2);
    }
    for (size_t i = 0; i < json_array_size(winners); i++) {
        double *reward = &rewards[json_integer_value(json_array_get(winners, i))];
        *reward = MIN(*reward + DRAW, 1);
    }
}

bool th_reward_evaluation(th_game *copy, th_scale *scale, double *rewards)
{
    int count = th_seat_count(copy);

    for (int seat = 1; seat <= count; seat++) {
        if (th_seat_is_alive(copy, seat) &&
            !(th_copy_evaluate(copy, seat, &rewards[seat]) && isfinite(rewards[seat])))
            return false;
    }
    for (int seat = 1; seat <= count; seat++) {
        if (th_seat_is_alive(copy, seat))
            widen(scale, rewards[seat]);
    }
    for (int seat = 1; seat <= count; seat++)
        rewards[seat] = th_seat_is_alive(copy, seat)
                            ? MARGIN + (1 - 2 * MARGIN) * share_of(scale, rewards[seat])
                            : 0;
    return true;
}
