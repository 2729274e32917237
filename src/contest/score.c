#include "contest/score.h"

#include <math.h>

/* Standard deviations, for 95%. */
#define Z 1.96

double th_score_of_game(const th_game *game, const int *bots, int bot)
{
    g_autofree int *ranks = th_game_is_over(game) ? th_game_ranks(game) : NULL;
    int count = th_seat_count(game);
    double beaten = 0;
    double pairs = 0;

    for (int seat = 1; seat <= count; seat++) {
        int team = th_seat_team(game, seat);
        for (int other = 1; bots[seat] == bot && other <= count; other++) {
            if (bots[other] == bot || (team && th_seat_team(game, other) == team))
                continue;
            pairs++;
            beaten += !ranks || ranks[seat] == ranks[other] ? 0.5 : ranks[seat] < ranks[other];
        }
    }
    return pairs > 0 ? beaten / pairs : -1;
}

static json_t *elo_of(double score)
{
    return score > 1e-9 && score < 1 - 1e-9 ? json_integer(lround(400 * log10(score / (1 - score))))
                                            : json_null();
}

/* Wilson's interval. It is for wins and losses, so with draws it errs on the wide side. */
json_t *th_score_describe(double total, int64_t games)
{
    double n = (double)games;
    double score = total / n;
    double middle = (total + Z * Z / 2) / (n + Z * Z);
    double half = Z * sqrt(n * score * (1 - score) + Z * Z / 4) / (n + Z * Z);
    double low = MAX(middle - half, 0);
    double high = MIN(middle + half, 1);

    return json_pack("{sf s[ff] so s[oo]}", "score", score, "interval", low, high, "elo",
                     elo_of(score), "elo_interval", elo_of(low), elo_of(high));
}
