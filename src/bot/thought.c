#include "bot/thought.h"

#include "base/hash.h"

#define MAX_PLANNED_ACTIONS 100

/* What a seat gets even if its time has gone by while others had the thread. */
#define LEAST_US 10000

typedef struct {
    int seat;
    th_bot_spec bot;
    GBytes *memory; /* from its last search, and then from this one; or NULL */
} thinker;

struct th_thought {
    th_game *copy; /* NULL if there is none that a search may see */
    int64_t turn;
    uint64_t seed;
    GArray *thinkers;
    GArray *inputs; /* th_input, which own their data */
    char *failure;

    /* How far it has got. */
    bool has_begun;
    int64_t began_us;
    guint next;    /* of the thinkers */
    th_game *plan; /* with the actions that this one has planned, if it plans */
    int planned;
    uint64_t plan_seed;
    th_searcher *searcher; /* or NULL */
    int64_t until_us;      /* for that, */
    int64_t owed_us;       /* once it has had this much more */
};

static void clear_thinker(void *one)
{
    g_bytes_unref(((thinker *)one)->memory);
}

static void clear_input(void *input)
{
    json_decref((json_t *)((th_input *)input)->bot.action);
}

/* Rules without resample hide nothing but the orders of a turn that is not over. */
static bool has_secrets(const th_game *game)
{
    const th_traits *traits = th_game_traits(game);
    const th_roster *roster = th_game_roster(game);

    for (int seat = 1; !traits->resamples && th_game_is_together(game) && seat <= roster->count;
         seat++) {
        if (roster->seats[seat].orders > 0)
            return true;
    }
    return !traits->resamples && !traits->is_perfect;
}

th_thought *th_thought_new(const th_game *game)
{
    th_thought *thought = g_new(th_thought, 1);

    *thought = (th_thought){has_secrets(game) ? NULL : th_game_copy(game, 0), th_game_turn(game),
                            .seed = th_game_search_seed(game),
                            .thinkers = g_array_new(FALSE, FALSE, sizeof(thinker)),
                            .inputs = g_array_new(FALSE, FALSE, sizeof(th_input))};
    g_array_set_clear_func(thought->inputs, clear_input);
    g_array_set_clear_func(thought->thinkers, clear_thinker);
    for (int seat = 1; seat <= th_seat_count(game); seat++) {
        if (!th_game_is_thinking_for(game, seat))
            continue;
        GBytes *memory = th_game_memory(game, seat);
        thinker one = {seat, *th_game_bot(game, seat), memory ? g_bytes_ref(memory) : NULL};
        g_array_append_val(thought->thinkers, one);
    }
    return thought;
}

void th_thought_free(th_thought *thought)
{
    g_clear_pointer(&thought->searcher, th_searcher_free);
    g_clear_pointer(&thought->plan, th_game_free);
    g_clear_pointer(&thought->copy, th_game_free);
    g_array_unref(thought->thinkers);
    g_array_unref(thought->inputs);
    g_free(thought->failure);
    g_free(thought);
}

static thinker *current(const th_thought *thought)
{
    return &g_array_index(thought->thinkers, thinker, thought->next);
}

/* Once others have given orders the game cannot be copied again, so a seat plans all of its own at
 * once. */
static bool plans(const th_thought *thought)
{
    return th_game_is_together(thought->copy) && !th_game_traits(thought->copy)->resamples;
}

/* Each action of a plan gets half of the time that is left. */
static void begin_search(th_thought *thought, int64_t now_us)
{
    const thinker *one = current(thought);
    guint count = thought->thinkers->len;
    th_search_request request = {thought->copy,     one->seat,
                                 one->bot.playouts, th_hash_mix(thought->seed + thought->next),
                                 one->bot.level,    one->memory};
    int64_t max_time_us = one->bot.max_time_ms * 1000;

    thought->until_us = thought->began_us + max_time_us * (thought->next + 1) / count;
    thought->owed_us = MIN(LEAST_US, max_time_us / count);
    if (plans(thought)) {
        if (!thought->plan) {
            thought->plan = th_game_copy(thought->copy, request.seed);
            thought->plan_seed = request.seed;
        }
        request.game = thought->plan;
        request.seed = thought->plan_seed = th_hash_mix(thought->plan_seed + 1);
        thought->until_us -= (thought->until_us - now_us) / 2;
        thought->owed_us >>= MIN(thought->planned + 1, 32);
    }
    thought->searcher = request.game ? th_searcher_new(&request) : NULL;
}

/* Takes action. Without one the seat finishes, or else is left to the plain bot. */
static void add_input(th_thought *thought, json_t *action, bool is_found)
{
    g_array_append_vals(thought->inputs,
                        &(th_input){TH_INPUT_BOT, .seat = current(thought)->seat,
                                    .bot.turn = thought->turn, .bot.action = action,
                                    .bot.found_nothing = !is_found},
                        1);
}

static bool plans_more(th_thought *thought, const json_t *action)
{
    int seat = current(thought)->seat;

    return thought->plan && action && ++thought->planned < MAX_PLANNED_ACTIONS &&
           th_copy_move(thought->plan, seat, action) &&
           th_game_status(thought->plan) == TH_RUNNING &&
           th_seat_is_to_move(&th_game_roster(thought->plan)->seats[seat]);
}

static void end_search(th_thought *thought)
{
    th_search_result found =
        thought->searcher ? th_searcher_result(thought->searcher) : (th_search_result){0};

    g_clear_pointer(&thought->searcher, th_searcher_free);
    if (found.failure) {
        g_free(thought->failure);
        thought->failure = found.failure;
    }
    if (found.memory) {
        g_bytes_unref(current(thought)->memory);
        current(thought)->memory = found.memory;
    }
    add_input(thought, found.action, found.is_found);
    if (found.is_endless)
        add_input(thought, NULL, true);
    else if (plans_more(thought, found.action))
        return;
    g_clear_pointer(&thought->plan, th_game_free);
    thought->planned = 0;
    thought->next++;
}

/* Returns whether the search is over. */
static bool search_on(th_thought *thought, th_search_clock clock, int64_t pause_us)
{
    int64_t before_us = th_search_now_us(clock);
    int64_t until_us = MAX(thought->until_us, before_us + thought->owed_us);
    bool is_done = th_searcher_run(thought->searcher, clock, MIN(until_us, pause_us));
    int64_t now_us = th_search_now_us(clock);

    thought->owed_us -= now_us - before_us;
    return is_done || now_us >= until_us;
}

bool th_thought_run(th_thought *thought, th_search_clock clock, int64_t slice_us)
{
    int64_t pause_us = th_search_now_us(clock) + slice_us;

    if (!thought->has_begun)
        thought->began_us = pause_us - slice_us;
    thought->has_begun = true;
    while (thought->next < thought->thinkers->len) {
        if (!thought->searcher && thought->copy)
            begin_search(thought, th_search_now_us(clock));
        if (!thought->searcher || search_on(thought, clock, pause_us))
            end_search(thought);
        if (clock.now_us && th_search_now_us(clock) >= pause_us)
            break;
    }
    if (thought->next == thought->thinkers->len)
        g_clear_pointer(&thought->copy, th_game_free);
    return thought->next == thought->thinkers->len;
}

bool th_thought_input(const th_thought *thought, size_t index, th_input *input)
{
    if (index < thought->inputs->len)
        *input = g_array_index(thought->inputs, th_input, index);
    return index < thought->inputs->len;
}

void th_thought_keep(const th_thought *thought, th_game *game)
{
    for (guint i = 0; i < thought->thinkers->len; i++) {
        const thinker *one = &g_array_index(thought->thinkers, thinker, i);
        if (one->memory)
            th_game_set_memory(game, one->seat, one->memory);
    }
}

const char *th_thought_failure(const th_thought *thought)
{
    return thought->failure;
}
