/* Alpha-beta with iterative deepening: the passes over the root's moves. line.h searches each of
 * them.
 *
 * Pass 0 only evaluates the position after each move, and pass n looks n moves ahead and along
 * sharp moves. Each move has a small bonus of its own, so that the bot does not always play the
 * same game. */
#include "bot/judge.h"
#include "bot/line.h"
#include "bot/method.h"

#include <math.h>

/* A position costs about this much less than a playout. */
#define POSITIONS_PER_PLAYOUT 10

/* What pass 0 may take, however few the playouts. */
#define LEAST_POSITIONS 2000

#define MAX_PASSES 60

/* What has to be guessed in these first passes is too near to be left to a guess. */
#define SURE_PASSES 3

typedef struct {
    const th_action *action, *completed;
    double value, bonus;
} root_move;

typedef struct {
    th_explorer *explorer;
    th_effort effort;
    int64_t most_positions;
    th_random chance;
    th_line *line;
    GArray *moves; /* the best first; NULL until they are listed */
    int pass;
    guint next;
    bool is_under_way; /* the line has that move's task */
    bool is_narrow;    /* which is only to tell whether it beats the best */
    bool has_cut;      /* in this pass */
} search;

bool th_alphabeta_may_suit(const th_game *game)
{
    const th_traits *traits = th_game_traits(game);
    int seat = th_game_active(game);

    return traits->evaluates && !traits->resamples && !th_game_is_together(game) && seat &&
           th_judge_for(game, seat).them;
}

static void *begin(const th_search_task *task)
{
    search *s = g_new(search, 1);
    int64_t positions = (int64_t)task->effort.playouts * POSITIONS_PER_PLAYOUT;

    *s = (search){task->explorer, task->effort, positions,
                  .line = th_line_new(task->explorer, positions)};
    th_random_init_quick(&s->chance, task->seed);
    return s;
}

static void end(void *data)
{
    search *s = data;

    th_line_free(s->line);
    g_clear_pointer(&s->moves, g_array_unref);
    g_free(s);
}

static root_move *move_at(const search *s, guint index)
{
    return &g_array_index(s->moves, root_move, index);
}

static void list_moves(search *s)
{
    g_autoptr(GArray) options =
        g_array_copy((GArray *)th_explorer_list(s->explorer, s->explorer->seat, NULL, false));

    th_shuffle_options(options, &s->chance);
    s->moves = g_array_new(FALSE, FALSE, sizeof(root_move));
    for (guint i = 0; i < options->len; i++) {
        const th_action *action = g_array_index(options, th_option, i).action;
        g_array_append_vals(s->moves, &(root_move){action, action->is_complete ? action : NULL}, 1);
    }
}

static double plus(double value, double bonus)
{
    return th_is_decisive(value) ? value : value + bonus;
}

static int by_value(const void *first, const void *second)
{
    const root_move *a = first;
    const root_move *b = second;

    return (plus(a->value, a->bonus) < plus(b->value, b->bonus)) -
           (plus(a->value, a->bonus) > plus(b->value, b->bonus));
}

/* The rules' numbers may have any scale. What ordinary moves differ by gives one. */
static void give_bonuses(search *s)
{
    guint count = s->moves->len;

    g_array_sort(s->moves, by_value);

    double spread =
        move_at(s, (count + 1) / 3)->value - move_at(s, count - 1 - (count + 1) / 3)->value;
    for (guint i = 0; spread > 0 && !th_is_decisive(spread) && i < count; i++)
        move_at(s, i)->bonus =
            2 * spread * s->effort.whim * (double)th_random_below(&s->chance, 1000) / 1000;
    g_array_sort(s->moves, by_value);
}

/* What the next move's value must pass, to be the best. */
static double to_beat(const search *s)
{
    const root_move *best = move_at(s, 0);

    return s->pass == 0 || s->next == 0
               ? -HUGE_VAL
               : plus(best->value, best->bonus - move_at(s, s->next)->bonus);
}

static void begin_move(search *s)
{
    double least = to_beat(s);
    double guess = th_is_decisive(move_at(s, 0)->value) ? 0 : move_at(s, 0)->value;

    th_line_begin(s->line, &(th_line_task){
                               move_at(s, s->next)->action, MAX(s->pass - 1, 0), s->pass > 0, least,
                               s->is_narrow ? nextafter(least, HUGE_VAL) : HUGE_VAL, guess});
    s->is_under_way = true;
}

static void put_first(search *s)
{
    root_move best = *move_at(s, s->next);

    g_array_prepend_val(g_array_remove_index(s->moves, s->next), best);
}

static th_progress end_pass(search *s)
{
    if (s->pass == 0)
        give_bonuses(s);

    bool is_certain = !s->has_cut || TH_WIN - fabs(move_at(s, 0)->value) <= s->pass;
    /* Pass 1 would see answers, along sharp moves. */
    int last_pass = s->effort.foresight == 1 ? 0 : MIN(s->effort.foresight, MAX_PASSES);
    s->next = 0;
    s->has_cut = s->is_narrow = false;
    return s->pass++ == last_pass || is_certain ? TH_SEARCHED : TH_SEARCHING;
}

static th_progress end_move(search *s, const th_line_report *report)
{
    root_move *move = move_at(s, s->next);
    bool is_better = report->value > to_beat(s);

    s->is_under_way = false;
    s->has_cut |= report->has_cut;
    if (is_better && s->is_narrow) {
        s->is_narrow = false;
        return TH_SEARCHING;
    }
    if (is_better) {
        move->value = report->value;
        move->completed = report->action;
    }
    if (is_better && s->pass > 0)
        put_first(s);
    s->is_narrow = s->pass > 1;
    return ++s->next == s->moves->len ? end_pass(s) : TH_SEARCHING;
}

static bool is_forced(const search *s)
{
    return s->moves->len == 1 && move_at(s, 0)->action->is_complete;
}

static th_progress take_step(void *data)
{
    search *s = data;
    const th_line_report *report = th_line_report_of(s->line);

    if (!s->moves) {
        list_moves(s);
        return TH_SEARCHING;
    }
    if (is_forced(s) || (s->pass > 0 && (report->positions >= s->most_positions ||
                                         th_explorer_is_full(s->explorer))))
        return TH_SEARCHED;
    if (s->pass == 0 &&
        report->positions >= MAX(s->most_positions / 2, LEAST_POSITIONS + s->moves->len))
        return TH_UNSUITED;
    if (!s->is_under_way)
        begin_move(s);

    bool is_done = th_line_step(s->line);
    if (report->has_guessed && s->pass < SURE_PASSES)
        return TH_UNSUITED;
    return is_done ? end_move(s, report) : TH_SEARCHING;
}

static const th_action *best(void *data)
{
    const search *s = data;

    return s->moves && (s->pass > 0 || is_forced(s)) ? move_at(s, 0)->completed : NULL;
}

static int count_playouts(const void *data)
{
    return (int)(th_line_report_of(((const search *)data)->line)->positions /
                 POSITIONS_PER_PLAYOUT);
}

const th_search_method th_alphabeta = {begin, end, take_step, best, count_playouts};
