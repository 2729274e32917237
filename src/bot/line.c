#include "bot/line.h"

#include "bot/judge.h"
#include "bot/ordering.h"

#include <math.h>

#define MAX_PLIES 128
#define MAX_SHARP_PLIES 8

/* Positions in a row, past the horizon, that the rules may decline to evaluate. */
#define MAX_UNJUDGED 4

/* From these places in the order, a quiet move is first tried one and two plies less deep. */
#define LATE_MOVE 3
#define VERY_LATE_MOVE 10

typedef struct {
    th_option option;
    float rank;
} move;

/* How a move is searched. It gets the next way only if it seems better than the best so far. */
typedef enum { SHALLOW, NARROW, WHOLE } way;

/* Its values are for the side that is to move. */
typedef struct {
    th_game *mark;  /* the position, to come back to */
    uint64_t hash;  /* or 0 */
    int seat, sign; /* that is 1 for the searching side, and -1 for the other */
    int depth, unjudged;
    double first_alpha, alpha, beta, value;
    GArray *moves;
    guint next;
    way way;
    const th_action *best,
        *completed; /* the second is what the first leads to, if it is a prefix */
} frame;

struct th_line {
    th_explorer *explorer;
    th_judge judge;
    th_ordering *ordering;
    th_line_task task;
    th_line_report report;
    frame frames[MAX_PLIES]; /* the first is the root, with only the task's move */
    int ply;
    bool has_moved; /* the copy has left the last frame's position */
};

th_line *th_line_new(th_explorer *explorer, int64_t positions)
{
    th_line *l = g_new0(th_line, 1);

    l->explorer = explorer;
    l->judge = th_judge_for(explorer->root, explorer->seat);
    l->ordering = th_ordering_new(positions, MAX_PLIES);
    l->frames[0].moves = g_array_new(FALSE, FALSE, sizeof(move));
    return l;
}

void th_line_free(th_line *line)
{
    for (int ply = 0; ply < MAX_PLIES; ply++) {
        g_clear_pointer(&line->frames[ply].mark, th_game_free);
        g_clear_pointer(&line->frames[ply].moves, g_array_unref);
    }
    th_ordering_free(line->ordering);
    g_free(line);
}

void th_line_begin(th_line *line, const th_line_task *task)
{
    GArray *moves = g_array_set_size(line->frames[0].moves, 0);

    line->task = *task;
    line->report = (th_line_report){.positions = line->report.positions};
    line->ply = 0;
    line->has_moved = true;
    line->frames[0] = (frame){.seat = line->explorer->seat,
                              1,
                              task->depth + 1,
                              0,
                              task->least,
                              task->least,
                              task->most,
                              -HUGE_VAL,
                              g_array_append_vals(moves, &(move){{task->action}}, 1),
                              .way = WHOLE};
}

const th_line_report *th_line_report_of(const th_line *line)
{
    return &line->report;
}

static move *move_at(const frame *f, guint index)
{
    return &g_array_index(f->moves, move, index);
}

static int reduction(const frame *f)
{
    if (f->depth < 3 || f->next < LATE_MOVE || !th_ordering_is_quiet(move_at(f, f->next)->rank))
        return 0;
    return f->next >= VERY_LATE_MOVE && f->depth > 3 ? 2 : 1;
}

/* Most positions need only their first few moves, so the rest are never sorted. */
static void bring_up_next(frame *f)
{
    if (f->next == f->moves->len)
        return;
    for (guint i = f->next + 1; i < f->moves->len; i++) {
        if (move_at(f, i)->rank > move_at(f, f->next)->rank) {
            move better = *move_at(f, i);
            *move_at(f, i) = *move_at(f, f->next);
            *move_at(f, f->next) = better;
        }
    }
    f->way = f->next == 0 || f->depth <= 1 ? WHOLE : reduction(f) ? SHALLOW : NARROW;
}

/* The move of the last frame has come to that value, for the searching side. */
static void take_value(th_line *l, double ours, const th_action *completed)
{
    frame *f = &l->frames[l->ply];
    const th_option *option = &move_at(f, f->next)->option;
    double value = f->sign * ours;

    if (value > f->alpha && (f->way == SHALLOW || (f->way == NARROW && value < f->beta))) {
        f->way++;
        return;
    }
    if (value > f->value) {
        f->value = value;
        f->best = option->action;
        f->completed = option->action->is_complete ? option->action : completed;
    }
    f->alpha = MAX(f->alpha, value);
    if (value >= f->beta)
        th_ordering_note_refutation(l->ordering, option, l->ply, f->sign > 0, f->depth);
    f->next = value >= f->beta ? f->moves->len : f->next + 1;
    bring_up_next(f);
}

static void mark(th_line *l, frame *f)
{
    if (!f->mark)
        f->mark = th_game_copy(l->explorer->root, 0);
    th_copy_assign(f->mark, l->explorer->copy);
    if (th_game_failure(f->mark))
        th_game_fail(l->explorer->copy, "%s", th_game_failure(f->mark));
}

/* Each of these three returns true if that settles the frame's value. */
static bool guess(th_line *l, frame *f)
{
    l->report.has_guessed = true;
    f->value = f->sign * l->task.guess;
    return true;
}

/* The side to move may take the evaluation, or try for more by a sharp move. */
static bool judge_at_horizon(th_line *l, frame *f, bool *only_sharp)
{
    double ours;

    l->report.has_cut = true;
    *only_sharp = th_judge_position(&l->judge, l->explorer->copy, &ours);
    if (!*only_sharp) {
        f->unjudged = f[-1].unjudged + 1;
        return f->unjudged > MAX_UNJUDGED && guess(l, f);
    }
    f->value = f->sign * ours;
    f->alpha = MAX(f->alpha, f->value);
    return f->value >= f->beta || !l->task.follows_sharp || f->depth <= -MAX_SHARP_PLIES;
}

static bool look_up(th_line *l, frame *f)
{
    mark(l, f);
    f->hash = th_copy_hash(f->mark);

    const th_known_position *known = th_ordering_place(l->ordering, f->hash);
    if (!f->hash)
        return false;
    /* A position comes again only within a turn, and nothing is gained by that. */
    for (const frame *above = f - 1; above >= l->frames && above->seat == f->seat; above--) {
        if (f->hash == (above == l->frames ? th_copy_hash(l->explorer->root) : above->hash)) {
            f->value = -TH_WIN;
            return true;
        }
    }
    if (known->hash != f->hash)
        return false;
    f->best = known->best;
    if (known->depth < f->depth ||
        (known->least < f->beta && known->most > f->alpha && known->least < known->most))
        return false;
    l->report.has_cut = true;
    f->value = known->least >= f->beta ? known->least : known->most;
    return true;
}

static bool list_moves(th_line *l, frame *f, const json_t *prefix)
{
    bool only_sharp = false;

    if (!prefix && (f->depth > 0 ? look_up(l, f) : judge_at_horizon(l, f, &only_sharp)))
        return false;

    const GArray *options = th_explorer_list(l->explorer, f->seat, prefix, only_sharp);
    if (options->len > 0 && (prefix || f->depth <= 0))
        mark(l, f);
    f->moves = f->moves ? g_array_set_size(f->moves, options->len)
                        : g_array_set_size(g_array_new(FALSE, FALSE, sizeof(move)), options->len);
    for (guint i = 0; i < options->len; i++) {
        const th_option *option = &g_array_index(options, th_option, i);
        *move_at(f, i) = (move){
            *option, th_ordering_rank(l->ordering, option, f->best, l->ply + 1, f->sign > 0)};
    }
    bring_up_next(f);
    return options->len > 0;
}

/* A move costs no depth if it is forced; nor if its seat moves again, until that has doubled the
 * line's length. */
static bool is_free_move(const th_line *l, int next_seat)
{
    const frame *f = &l->frames[l->ply];

    return f->depth > 0 &&
           ((l->ply > 0 && f->moves->len == 1) || (next_seat == f->seat && l->task.follows_sharp &&
                                                   l->ply + f->depth < 2 * l->frames[0].depth));
}

/* The frame for the position after the last one's move. */
static frame *open_frame(th_line *l, int seat, bool is_complete)
{
    const frame *f = &l->frames[l->ply];
    frame *next = &l->frames[l->ply + 1];
    int sign =
        th_side_of(l->explorer->root, seat) == th_side_of(l->explorer->root, l->explorer->seat)
            ? 1
            : -1;
    bool is_free = !is_complete || is_free_move(l, seat);
    double beta = f->way == WHOLE ? f->beta : nextafter(f->alpha, HUGE_VAL);
    double alpha = sign == f->sign ? f->alpha : -beta;

    *next = (frame){next->mark,
                    0,
                    seat,
                    sign,
                    f->depth - !is_free - (f->way == SHALLOW ? reduction(f) : 0),
                    is_complete ? 0 : f->unjudged,
                    alpha,
                    alpha,
                    sign == f->sign ? beta : -f->alpha,
                    -HUGE_VAL,
                    next->moves};
    return next;
}

static void try_move(th_line *l)
{
    const frame *f = &l->frames[l->ply];
    const th_action *action = move_at(f, f->next)->option.action;
    th_game *copy = l->explorer->copy;
    int64_t rolls = th_copy_rolls(copy);
    int seat = f->seat;

    if (l->has_moved)
        th_copy_assign(copy, l->ply ? f->mark : l->explorer->root);
    l->has_moved = true;
    l->report.positions++;
    if (action->is_complete && !th_explorer_play(l->explorer, &seat, action)) {
        take_value(l, -f->sign * TH_WIN, NULL);
        return;
    }
    frame *next = open_frame(l, seat, action->is_complete);
    if (th_copy_rolls(copy) != rolls || (seat && th_game_is_together(copy))) {
        guess(l, next);
    } else if (!seat) {
        next->value = next->sign * th_judge_result(&l->judge, copy, l->ply);
    } else if (l->ply + 2 == MAX_PLIES) {
        next->value = next->sign * l->task.guess;
    } else if (list_moves(l, next, action->is_complete ? NULL : action->json)) {
        l->ply++;
        l->has_moved = false;
        return;
    }
    take_value(l, next->sign * next->value, NULL);
}

static void close_frame(th_line *l)
{
    const frame *f = &l->frames[l->ply--];

    if (f->hash)
        *th_ordering_place(l->ordering, f->hash) =
            (th_known_position){f->hash, f->value > f->first_alpha ? f->value : -HUGE_VAL,
                                f->value < f->beta ? f->value : HUGE_VAL, f->best, f->depth};
    take_value(l, f->sign * f->value, f->completed);
}

bool th_line_step(th_line *line)
{
    const frame *f = &line->frames[line->ply];

    if (f->next < f->moves->len)
        try_move(line);
    else
        close_frame(line);
    line->report.value = line->frames[0].value;
    line->report.action = line->frames[0].completed;
    return line->frames[0].next > 0;
}
