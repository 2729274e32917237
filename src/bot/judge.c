#include "bot/judge.h"

#include "bot/explorer.h"
#include "bot/reward.h"

#define MOST_EVALUATION (TH_WIN / 10)

/* After so many, it is enough to ask about one side. */
#define ENOUGH_MIRRORED 64

th_judge th_judge_for(const th_game *game, int seat)
{
    th_judge judge = {seat};

    for (int other = th_seat_count(game); other > 0; other--) {
        if (!th_seat_is_alive(game, other) || th_side_of(game, other) == th_side_of(game, seat))
            continue;
        if (judge.them && th_side_of(game, other) != th_side_of(game, judge.them))
            return (th_judge){seat};
        judge.them = other;
    }
    return judge;
}

bool th_judge_position(th_judge *judge, th_game *copy, double *value)
{
    double ours;

    if (!th_evaluate_side(copy, judge->us, &ours))
        return false;

    double theirs = -ours;
    if (judge->mirrored < ENOUGH_MIRRORED && !th_evaluate_side(copy, judge->them, &theirs))
        return false;
    if (theirs != -ours)
        judge->mirrored = -1;
    else if (ours != 0 && judge->mirrored >= 0 && judge->mirrored < ENOUGH_MIRRORED)
        judge->mirrored++;
    *value = CLAMP(ours - theirs, -MOST_EVALUATION, MOST_EVALUATION);
    return true;
}

double th_judge_result(const th_judge *judge, const th_game *copy, int ply)
{
    g_autofree th_worth *worths = g_new(th_worth, th_seat_count(copy) + 1);

    th_worth_of_result(copy, &(th_scale){0}, worths);

    double reward = worths[judge->us].number;
    return reward > 0.5 ? TH_WIN - ply : reward < 0.5 ? ply - TH_WIN : 0;
}
