#include "bot/thought.h"

#include "base/hash.h"

#define MAX_PLANNED_ACTIONS 100

typedef struct {
    int seat;
    int playouts;
} thinker;

struct th_thought {
    th_game *copy; /* NULL if there is none that a search may see */
    int64_t turn, max_time_us;
    uint64_t seed;
    GArray *thinkers;
    GArray *inputs; /* th_input, which own their data */
    char *failure;
};

static void clear_input(void *input)
{
    json_decref((json_t *)((th_input *)input)->data);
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

    *thought = (th_thought){has_secrets(game) ? NULL : th_game_copy(game, 0),
                            th_game_turn(game),
                            th_game_bot(game, 0)->max_time_ms * 1000,
                            .seed = th_game_search_seed(game),
                            .thinkers = g_array_new(FALSE, FALSE, sizeof(thinker)),
                            .inputs = g_array_new(FALSE, FALSE, sizeof(th_input))};
    g_array_set_clear_func(thought->inputs, clear_input);
    for (int seat = 1; seat <= th_seat_count(game); seat++) {
        if (th_game_is_thinking_for(game, seat))
            g_array_append_vals(thought->thinkers,
                                &(thinker){seat, th_game_bot(game, seat)->playouts}, 1);
    }
    return thought;
}

void th_thought_free(th_thought *thought)
{
    g_clear_pointer(&thought->copy, th_game_free);
    g_array_unref(thought->thinkers);
    g_array_unref(thought->inputs);
    g_free(thought->failure);
    g_free(thought);
}

static int64_t now_us(th_search_clock clock)
{
    return clock.now_us ? clock.now_us(clock.context) : 0;
}

/* Returns the input, which stays the thought's. */
static const th_input *decide(th_thought *thought, const th_search_request *request)
{
    th_search_result found = request->game ? th_search(request) : (th_search_result){0};
    th_input input = {TH_INPUT_BOT, .seat = request->seat, .turn = thought->turn,
                      .data = found.action, .on = !found.is_found};

    if (found.failure) {
        g_free(thought->failure);
        thought->failure = found.failure;
    }
    g_array_append_val(thought->inputs, input);
    return &g_array_index(thought->inputs, th_input, thought->inputs->len - 1);
}

/* Once others have given orders the game cannot be copied again, so a seat plans all of its own at
 * once. Each gets half of the time that is left. */
static void plan_turn(th_thought *thought, th_search_request request)
{
    g_autoptr(th_game) own = th_game_copy(thought->copy, request.seed);
    int64_t until_us = request.until_us;

    request.game = own;
    for (int taken = 0; taken < MAX_PLANNED_ACTIONS; taken++) {
        request.until_us = until_us - (until_us - now_us(request.clock)) / 2;
        request.seed = th_hash_mix(request.seed + 1);

        const json_t *action = decide(thought, &request)->data;
        if (!action || !th_copy_move(own, request.seat, action) ||
            th_game_status(own) != TH_RUNNING ||
            !th_seat_is_to_move(&th_game_roster(own)->seats[request.seat]))
            return;
    }
}

void th_thought_run(th_thought *thought, th_search_clock clock)
{
    const th_game *copy = thought->copy;
    int64_t began_us = MIN(now_us(clock), INT64_MAX / 2);
    guint count = thought->thinkers->len;

    for (guint i = 0; i < count; i++) {
        const thinker *one = &g_array_index(thought->thinkers, thinker, i);
        th_search_request request = {
            copy,          one->seat,
            one->playouts, th_hash_mix(thought->seed + i),
            clock,         began_us + thought->max_time_us * (i + 1) / count};
        if (copy && th_game_is_together(copy) && !th_game_traits(copy)->resamples)
            plan_turn(thought, request);
        else
            decide(thought, &request);
    }
    g_clear_pointer(&thought->copy, th_game_free);
}

bool th_thought_input(const th_thought *thought, size_t index, th_input *input)
{
    if (index < thought->inputs->len)
        *input = g_array_index(thought->inputs, th_input, index);
    return index < thought->inputs->len;
}

const char *th_thought_failure(const th_thought *thought)
{
    return thought->failure;
}
