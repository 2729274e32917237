#include "lobby/plan.h"

#include "game/game.h"
#include "lobby/boards.h"

static th_early_end explain_end(const th_field *field)
{
    const th_tournament *t = &field->tournament;
    int players = 0;

    for (guint i = 0; i < field->competitors->len; i++)
        players += th_competitor_is_in(field->competitors->pdata[i]);
    if (players < t->seats)
        return TH_TOO_FEW_PLAYERS;
    return t->last_round ? TH_NO_PAIRING : TH_NOT_EARLY;
}

static void plan_rounds(th_draw *draw)
{
    th_tournament *t = &draw->field->tournament;

    t->status = TH_RUNNING;
    for (guint i = 0; i < draw->field->boards->len; i++) {
        if (!th_field_board(draw->field, i)->has_ended)
            return;
    }
    if (th_draw_next_round(draw)) {
        t->round++;
        t->rounds = MAX(t->rounds, t->round);
    } else {
        t->status = TH_OVER;
        if (t->round < t->rounds)
            t->early_end = (int)explain_end(draw->field);
        t->rounds = t->last_round = t->round;
    }
}

GArray *th_plan_tournament(th_field *field, const json_t *teams)
{
    th_draw draw = {field, teams, th_boards_new()};

    if (field->tournament.format == TH_KNOCKOUT)
        field->tournament.status = th_draw_knockout(&draw) ? TH_RUNNING : TH_OVER;
    else
        plan_rounds(&draw);
    return draw.changes;
}
