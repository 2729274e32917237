/* Ukkonen's search for the edit distance. A diagonal is the pairs of places, one in each list, that
 * have the same difference. For each number of edits in turn, it finds how far along each diagonal
 * that many can get, with equal items passed for free. */
#include "base/edits.h"

/* Each diagonal is walked at most once, so this bounds the time. */
#define MAX_EDITS 32

#define UNREACHED (-1)

/* What differs: both lists, from first up to their ends. */
typedef struct {
    const th_span *before, *after;
    int first, before_end, after_end;
} lists;

/* How far into the first list a number of edits can get on a diagonal, and the last of them. */
typedef struct {
    int place;
    th_list_edit edit;
} reach;

typedef reach reaches[2 * MAX_EDITS + 1];

static reach *on_diagonal(reaches row, int diagonal)
{
    return &row[diagonal + MAX_EDITS];
}

static int next_place(const th_list_edit *edit)
{
    return edit->place + (edit->kind != TH_INSERT_ITEM);
}

/* The furthest that one more edit can get on a diagonal. Of edits that are as good, a change wins.
 */
static reach advance(const lists *l, reaches last, int edits, int diagonal)
{
    static const int came_from[] = {
        [TH_CHANGE_ITEM] = 0, [TH_INSERT_ITEM] = -1, [TH_REMOVE_ITEM] = 1};
    reach best = {UNREACHED};

    for (int kind = 0; kind < (int)G_N_ELEMENTS(came_from); kind++) {
        int from = diagonal + came_from[kind];
        int place = ABS(from) <= edits ? on_diagonal(last, from)->place : UNREACHED;
        th_list_edit edit = {kind, place, place + from};
        int next = next_place(&edit);
        if (place != UNREACHED && next > best.place && next <= l->before_end &&
            next + diagonal <= l->after_end)
            best = (reach){next, edit};
    }
    while (best.place != UNREACHED && best.place < l->before_end &&
           best.place + diagonal < l->after_end &&
           th_span_equal(l->before[best.place], l->after[best.place + diagonal]))
        best.place++;
    return best;
}

/* False if it would take more than MAX_EDITS. */
static bool add_fewest(GArray *edits, const lists *l)
{
    int goal = l->after_end - l->before_end;
    int most = MIN(MAX_EDITS, MAX(l->before_end, l->after_end) - l->first);
    g_autofree reaches *rows = g_new0(reaches, most + 1);
    int count = 0;

    on_diagonal(rows[0], 0)->place = l->first;
    while (count < ABS(goal) || on_diagonal(rows[count], goal)->place != l->before_end) {
        if (count++ == most)
            return false;
        for (int diagonal = -count; diagonal <= count; diagonal++)
            *on_diagonal(rows[count], diagonal) = advance(l, rows[count - 1], count - 1, diagonal);
    }
    for (int diagonal = goal; count > 0; count--) {
        th_list_edit edit = on_diagonal(rows[count], diagonal)->edit;
        g_array_append_val(edits, edit);
        diagonal = edit.source - edit.place;
    }
    return true;
}

/* Pairs the items by their places. */
static void add_by_place(GArray *edits, const lists *l)
{
    for (int place = MAX(l->before_end, l->after_end) - 1; place >= l->first; place--) {
        th_list_edit edit = {TH_CHANGE_ITEM, place, place};
        if (place >= l->before_end)
            edit = (th_list_edit){TH_INSERT_ITEM, l->before_end, place};
        else if (place >= l->after_end)
            edit.kind = TH_REMOVE_ITEM;
        else if (th_span_equal(l->before[place], l->after[place]))
            continue;
        g_array_append_val(edits, edit);
    }
}

GArray *th_list_edits(const GArray *before, const GArray *after)
{
    GArray *edits = g_array_new(FALSE, FALSE, sizeof(th_list_edit));
    lists l = {(const void *)before->data, (const void *)after->data, 0, (int)before->len,
               (int)after->len};

    while (l.first < MIN(l.before_end, l.after_end) &&
           th_span_equal(l.before[l.first], l.after[l.first]))
        l.first++;
    while (l.first < MIN(l.before_end, l.after_end) &&
           th_span_equal(l.before[l.before_end - 1], l.after[l.after_end - 1])) {
        l.before_end--;
        l.after_end--;
    }
    if (!add_fewest(edits, &l))
        add_by_place(edits, &l);
    return edits;
}
