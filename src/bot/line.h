/* One pass of alpha-beta below one move of the root, with the line that it is on as a stack, so
 * that it can pause anywhere. It searches each position's first move with the whole window, and
 * tries to show more cheaply that the others are no better. Past the horizon it follows only sharp
 * moves, and goes on where the rules cannot evaluate. */
#pragma once

#include "bot/explorer.h"

typedef struct th_line th_line;

typedef struct th_line_task {
    const th_action *action;
    int depth; /* below that */
    bool follows_sharp;
    double least, most; /* the window. These and all values are for the searching seat's side */
    double guess;       /* the value of what cannot be judged */
} th_line_task;

typedef struct th_line_report {
    double value;            /* at most least or at least most, if it is only a bound */
    const th_action *action; /* the complete one that is best, if the task's is a prefix */
    int64_t positions;       /* of all tasks so far */
    bool has_guessed;        /* it has met dice, a turn of several seats, or no evaluation */
    bool has_cut;            /* it has left a line before the game's end */
} th_line_report;

th_line *th_line_new(th_explorer *explorer, int64_t positions);
void th_line_free(th_line *line);

void th_line_begin(th_line *line, const th_line_task *task);

/* True once the task is done. */
bool th_line_step(th_line *line);
const th_line_report *th_line_report_of(const th_line *line);
