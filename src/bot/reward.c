#include "bot/reward.h"
#include "bot/explorer.h"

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

/* The share of the other sides' seats that it has beaten, with a tie as half. */
static double standing(const th_game *copy, const int *ranks, int seat)
{
    double beaten = 0;
    int others = 0;

    for (int other = th_seat_count(copy); other > 0; other--) {
        if (!ranks[other] || th_side_of(copy, other) == th_side_of(copy, seat))
            continue;
        others++;
        beaten += ranks[other] == ranks[seat] ? DRAW : ranks[other] > ranks[seat];
    }
    return others ? beaten / others : DRAW;
}

static bool has_won(const th_game *copy, int seat)
{
    const json_t *winners = th_game_winners(copy);

    for (size_t i = 0; i < json_array_size(winners); i++) {
        if (th_side_of(copy, (int)json_integer_value(json_array_get(winners, i))) ==
            th_side_of(copy, seat))
            return true;
    }
    return false;
}

/* Half is for the rank, and half for winning, so that seats which win or lose together still try.
 */
void th_worth_of_result(const th_game *copy, th_scale *scale, th_worth *worths)
{
    const th_seat *first = &th_game_roster(copy)->seats[1];
    int count = th_seat_count(copy);
    bool is_scored = count == 1 && first->has_score;
    g_autofree int *ranks = th_game_is_over(copy) ? th_game_ranks(copy) : NULL;

    if (ranks && is_scored)
        widen(scale, first->score);
    for (int seat = 1; seat <= count; seat++) {
        if (!ranks) {
            worths[seat] = (th_worth){th_seat_is_alive(copy, seat) ? DRAW : 0};
            continue;
        }
        double placed = is_scored ? share_of(scale, first->score) : standing(copy, ranks, seat);
        double won = json_array_size(th_game_winners(copy)) ? has_won(copy, seat) : DRAW;
        worths[seat] = (th_worth){(placed + won) / 2};
    }
}

static bool evaluate(th_game *copy, int seat, double *worth)
{
    return th_copy_evaluate(copy, seat, worth) && isfinite(*worth);
}

bool th_evaluate_side(th_game *copy, int seat, double *mean)
{
    int team = th_seat_team(copy, seat);
    int members = 0;
    double worth;

    if (!team)
        return evaluate(copy, seat, mean);
    *mean = 0;
    for (int other = th_seat_count(copy); other > 0; other--) {
        if (th_seat_team(copy, other) != team || !th_seat_is_alive(copy, other))
            continue;
        if (!evaluate(copy, other, &worth))
            return false;
        *mean += (worth - *mean) / ++members;
    }
    return members > 0;
}

/* The first living seat on the seat's side, or 0. */
static int leader_of(const th_game *copy, int seat)
{
    int team = th_seat_team(copy, seat);

    for (int other = 1; team && other <= th_seat_count(copy); other++) {
        if (th_seat_team(copy, other) == team && th_seat_is_alive(copy, other))
            return other;
    }
    return th_seat_is_alive(copy, seat) ? seat : 0;
}

bool th_worth_of_position(th_game *copy, th_scale *scale, th_worth *worths)
{
    int count = th_seat_count(copy);

    for (int seat = 1; seat <= count; seat++) {
        worths[seat] = (th_worth){0, leader_of(copy, seat) == seat};
        if (worths[seat].is_evaluation && !th_evaluate_side(copy, seat, &worths[seat].number))
            return false;
    }
    for (int seat = 1; seat <= count; seat++) {
        if (leader_of(copy, seat)) {
            worths[seat] = worths[leader_of(copy, seat)];
            widen(scale, worths[seat].number);
        }
    }
    return true;
}

double th_reward_of(const th_scale *scale, th_worth worth)
{
    return worth.is_evaluation ? MARGIN + (1 - 2 * MARGIN) * share_of(scale, worth.number)
                               : worth.number;
}
