/* A clock for each seat, which runs while the turn waits for it.
 *
 * What lasts is "left", by seat. The turn's memory has each seat's part in it so far, and the time
 * at which they were last charged. */
#include "timer/bank.h"

#include <glib.h>

/* With no increment, an empty bank is lent this much, so that turns do not fly by. */
#define LEAST_MS 1000

/* These numbers are stored. */
enum { ABSENT, STOPPED, RUNNING };

typedef struct {
    int64_t ms; /* what it has left; or while it runs, the elapsed time at which it is empty */
    int64_t part;
} seat_clock;

struct th_bank {
    int64_t charged_ms; /* the elapsed time of the last answer */
    GTree *running;     /* of the clocks, the first to run out first */
    GArray *marked;     /* seat numbers */
    int count;
    seat_clock clocks[]; /* by seat, so [0] is unused */
};

static const th_setting settings[] = {
    {"initial", TH_DURATION, .required = true, .min = TH_MIN_TURN_MS},
    {"increment", TH_DURATION, .fallback = "0"},
    {"max", TH_DURATION, .fallback = "0"},
    {0},
};

static void check_amounts(json_t *given, th_check *check)
{
    int64_t increment_ms = th_get_duration_ms(given, "increment");
    int64_t max_ms = th_get_duration_ms(given, "max");

    if (increment_ms > 0 && increment_ms < TH_MIN_TURN_MS)
        th_check_fail(check, "increment", "must be at least %dms, or 0", TH_MIN_TURN_MS);
    if (max_ms > 0 && max_ms < th_get_duration_ms(given, "initial"))
        th_check_fail(check, "max", "must be at least \"initial\", or 0 for no limit");
}

static int64_t item(const json_t *object, const char *key, int seat, int64_t fallback)
{
    const json_t *value = json_array_get(json_object_get(object, key), (size_t)seat - 1);

    return json_is_integer(value) ? CLAMP(json_integer_value(value), 0, 4 * TH_MAX_DURATION_MS)
                                  : fallback;
}

static int64_t charged_ms(const th_turn *turn)
{
    return CLAMP(th_get_integer(turn->memory, "charged"), -TH_MAX_EXACT, TH_MAX_EXACT);
}

static seat_clock read_clock(const th_turn *turn, int seat)
{
    seat_clock c = {item(turn->lasting, "left", seat, -1),
                    item(turn->memory, "parts", seat, ABSENT)};

    c.ms = c.ms < 0 ? th_get_duration_ms(turn->settings, "initial") : c.ms;
    c.ms += c.part == RUNNING ? charged_ms(turn) : 0;
    return c;
}

static int64_t left_at_ms(seat_clock c, int64_t elapsed_ms)
{
    return MAX(c.ms - (c.part == RUNNING ? elapsed_ms : 0), 0);
}

static int by_end(const void *first, const void *second)
{
    const seat_clock *a = first;
    const seat_clock *b = second;

    return a->ms != b->ms ? (a->ms > b->ms) - (a->ms < b->ms) : (a > b) - (a < b);
}

th_bank *th_bank_new(const th_turn *turn)
{
    int count = th_seat_count(turn->game);
    th_bank *bank = g_malloc(sizeof *bank + sizeof(seat_clock) * (size_t)(count + 1));

    *bank = (th_bank){charged_ms(turn), g_tree_new(by_end), g_array_new(FALSE, FALSE, sizeof(int)),
                      count};
    for (int seat = 1; seat <= count; seat++) {
        bank->clocks[seat] = read_clock(turn, seat);
        th_bank_mark(bank, seat);
    }
    return bank;
}

void th_bank_free(th_bank *bank)
{
    g_tree_unref(bank->running);
    g_array_unref(bank->marked);
    g_free(bank);
}

void th_bank_write(const th_bank *bank, json_t *memory, json_t *lasting)
{
    json_t *banks = json_array();
    json_t *parts = json_array();

    for (int seat = 1; seat <= bank->count; seat++) {
        json_array_append_new(banks, json_integer(th_bank_left_ms(bank, seat, bank->charged_ms)));
        json_array_append_new(parts, json_integer(bank->clocks[seat].part));
    }
    json_object_set_new(lasting, "left", banks);
    json_object_set_new(memory, "parts", parts);
    json_object_set_new(memory, "charged", json_integer(bank->charged_ms));
}

void th_bank_mark(th_bank *bank, int seat)
{
    g_array_append_val(bank->marked, seat);
}

int64_t th_bank_left_ms(const th_bank *bank, int seat, int64_t elapsed_ms)
{
    return left_at_ms(bank->clocks[seat], elapsed_ms);
}

/* Starts or stops a seat's clock, and finishes the seat if that has run out. */
static void review(th_bank *bank, const th_turn *turn, int seat)
{
    seat_clock *c = &bank->clocks[seat];
    int64_t ms = left_at_ms(*c, turn->elapsed_ms);

    g_tree_remove(bank->running, c);
    if (ms == 0 && th_seat_is_waited_for(turn->game, seat))
        th_seat_finish(turn->game, seat);
    if (ms > 0 && th_seat_is_waited_for(turn->game, seat)) {
        *c = (seat_clock){turn->elapsed_ms + ms, RUNNING};
        g_tree_insert(bank->running, c, c);
    } else {
        *c = (seat_clock){ms, ms == 0 || c->part != ABSENT ? STOPPED : ABSENT};
    }
}

static const seat_clock *clock_at(GTreeNode *node)
{
    return node ? g_tree_node_value(node) : NULL;
}

th_deadline th_bank_decide(th_bank *bank, const th_turn *turn)
{
    const seat_clock *first;

    for (guint i = 0; i < bank->marked->len; i++)
        review(bank, turn, g_array_index(bank->marked, int, i));
    g_array_set_size(bank->marked, 0);
    while ((first = clock_at(g_tree_node_first(bank->running))) && first->ms <= turn->elapsed_ms)
        review(bank, turn, (int)(first - bank->clocks));
    bank->charged_ms = turn->elapsed_ms;
    if (!first)
        return (th_deadline){.ends = turn->all_finished ? TH_ENDS_NOW : TH_ENDS_NEVER,
                             .reason = "bank"};
    return (th_deadline){TH_ENDS_AFTER, clock_at(g_tree_node_last(bank->running))->ms, "bank",
                         first->ms - turn->elapsed_ms};
}

static int64_t topped_up_ms(const th_turn *turn, int64_t ms)
{
    int64_t max_ms = th_get_duration_ms(turn->settings, "max");

    ms += th_get_duration_ms(turn->settings, "increment");
    return MIN(ms ? ms : LEAST_MS, max_ms ? max_ms : TH_MAX_DURATION_MS);
}

void th_bank_add(const json_t *given, json_t *lasting, int seat, int64_t ms)
{
    int64_t max_ms = th_get_duration_ms(given, "max");
    int64_t initial_ms = th_get_duration_ms(given, "initial");

    ms += item(lasting, "left", seat, initial_ms);
    if (!json_is_array(json_object_get(lasting, "left")))
        json_object_set_new(lasting, "left", json_array());

    json_t *banks = json_object_get(lasting, "left");
    while (json_array_size(banks) < (size_t)seat)
        json_array_append_new(banks, json_integer(initial_ms));
    json_array_set_new(banks, (size_t)seat - 1,
                       json_integer(CLAMP(ms, 0, max_ms ? max_ms : TH_MAX_DURATION_MS)));
}

static th_deadline decide(const th_turn *turn)
{
    th_bank *bank = th_bank_new(turn);
    th_deadline answer = th_bank_decide(bank, turn);

    for (int seat = 1; turn->ending && seat <= bank->count; seat++) {
        seat_clock *c = &bank->clocks[seat];
        if (c->part != ABSENT)
            *c = (seat_clock){topped_up_ms(turn, left_at_ms(*c, turn->elapsed_ms)), STOPPED};
    }
    th_bank_write(bank, turn->memory, turn->lasting);
    th_bank_free(bank);
    return answer;
}

static int64_t left_ms(const th_turn *turn, int seat)
{
    return left_at_ms(read_clock(turn, seat), turn->elapsed_ms);
}

const th_timer th_bank_timer = {.abi = TH_TIMER_ABI,
                                .name = "bank",
                                .settings = settings,
                                .check = check_amounts,
                                .decide = decide,
                                .seat_left_ms = left_ms};
