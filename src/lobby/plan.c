#include "lobby/plan.h"

#include "game/game.h"
#include "lobby/boards.h"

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
