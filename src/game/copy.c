#include "game/copy.h"

#include "base/check.h"
#include "game/internal.h"

#define MAX_TURNS_WITHOUT_A_MOVE 1000

/* A copy is always in an input, whose outcome nobody reads. */
typedef struct {
    th_game game;
    th_outcome outcome;
} game_copy;

static bool copy_state(th_game *copy, const th_game *game)
{
    const th_ruleset *rules = game->spec.ruleset;

    if (rules->copy && (copy->state = rules->copy(game->state, copy)))
        return true;

    json_auto_t *saved = rules->save(game->state);
    g_autoptr(th_check) check = th_check_new(0);
    copy->state = rules->create(copy, json_object_get(copy->spec.entry, "options"));
    rules->load(copy->state, saved, check);
    return th_check_count(check) == 0;
}

th_game *th_game_copy(const th_game *game, uint64_t seed)
{
    game_copy *whole = g_new0(game_copy, 1);
    g_autoptr(th_game) copy = &whole->game;

    copy->catalog = game->catalog;
    copy->spec = game->spec;
    json_incref(copy->spec.entry);
    copy->is_copy = true;
    copy->status = game->status;
    copy->revision = game->revision;
    copy->has_old_rules = game->has_old_rules;
    copy->now = game->now;
    copy->epoch = 1;
    copy->traits = game->traits;
    copy->shortcuts = game->shortcuts;
    th_random_init_quick(&copy->random, seed);
    for (const th_part *const *part = th_game_parts; *part; part++) {
        if ((*part)->copy)
            (*part)->copy(copy, game);
    }
    if (!copy_state(copy, game))
        return NULL;
    copy->outcome = &whole->outcome;
    return g_steal_pointer(&copy);
}

uint64_t th_game_search_seed(const th_game *game)
{
    int64_t orders = 0;
    th_random stream;

    for (int seat = 1; seat <= game->roster.count; seat++)
        orders += game->roster.seats[seat].orders;

    g_autofree char *text = g_strdup_printf("search %" G_GINT64_FORMAT " %" G_GINT64_FORMAT " %s",
                                            game->turn.number, orders, game->random.seed);
    th_random_init(&stream, text, 0);
    return th_random_below(&stream, UINT64_MAX);
}

void th_copy_resample(th_game *copy, int seat)
{
    if (copy->traits.resamples)
        copy->spec.ruleset->resample(copy->state, seat);
}

int th_copy_advance(th_game *copy, int first)
{
    const th_seat *seats = copy->roster.seats;

    for (int turns = 0; turns < MAX_TURNS_WITHOUT_A_MOVE && copy->status == TH_RUNNING; turns++) {
        copy->epoch++;
        if (th_seat_is_to_move(&seats[first]))
            return first;
        for (int number = 1; number <= copy->roster.count; number++) {
            if (th_seat_is_to_move(&seats[number]))
                return number;
        }
        th_cycle_end_turn(copy, "all_finished");
        if (copy->status == TH_RUNNING)
            th_cycle_begin_turn(copy);
    }
    return 0;
}

json_t *th_copy_offers(th_game *copy, int seat, const json_t *prefix)
{
    return th_list_offers(copy, seat, prefix);
}

bool th_copy_may_finish(th_game *copy, int seat)
{
    return th_rules_let_finish(copy, seat);
}

bool th_copy_move(th_game *copy, int seat, const json_t *action)
{
    bool is_legal = !action || th_take_action(copy, seat, action);

    if (!action || !is_legal)
        th_seat_finish(copy, seat);
    return is_legal;
}

void th_copy_play_turn(th_game *copy, int seat)
{
    th_bot_play(copy, &copy->roster.seats[seat]);
    th_seat_finish(copy, seat);
}

bool th_copy_evaluate(th_game *copy, int seat, double *worth)
{
    return copy->traits.evaluates && copy->spec.ruleset->evaluate(copy->state, seat, worth);
}

json_t *th_copy_state(const th_game *copy)
{
    return copy->spec.ruleset->save(copy->state);
}

bool th_copy_has_rolled(const th_game *copy)
{
    return copy->random.drawn > 0;
}
