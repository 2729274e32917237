#include "game/copy.h"

#include "base/check.h"
#include "base/hash.h"
#include "game/internal.h"

#define MAX_TURNS_WITHOUT_A_MOVE 1000

/* Those of a seat's flags that decide how a copy plays on. */
#define RULES_FLAGS                                                                                \
    (TH_SEAT_DEAD | TH_SEAT_WANTED | TH_SEAT_FINISHED | TH_SEAT_ASKED | TH_SEAT_TOOK_ACTION)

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

void th_copy_begin_search(th_game *copy, bool is_checked)
{
    copy->is_search = true;
    copy->is_unchecked = !is_checked;
}

bool th_copy_is_sound(th_game *copy)
{
    return !copy->shortcuts->is_sound || copy->shortcuts->is_sound(copy->state);
}

static bool assign_state(th_game *copy, const th_game *from)
{
    if (copy->shortcuts->assign)
        return copy->shortcuts->assign(copy->state, from->state);
    copy->spec.ruleset->destroy(copy->state);

    /* As in a new copy, making the state is no input. */
    th_outcome *outcome = g_steal_pointer(&copy->outcome);
    bool is_loaded = copy_state(copy, from);
    copy->outcome = outcome;
    return is_loaded;
}

void th_copy_assign(th_game *copy, const th_game *from)
{
    if (copy->failure)
        return;
    copy->status = from->status;
    copy->epoch++;
    copy->turn = from->turn;
    json_decref(copy->result.winners);
    copy->result = from->result;
    json_incref(copy->result.winners);
    th_roster_rewind(&copy->roster, &from->roster);
    th_actors_assign(copy, from);
    if (!assign_state(copy, from))
        th_game_fail(copy, "its state cannot be copied");
}

void th_copy_reseed(th_game *copy, uint64_t seed)
{
    th_random_init_quick(&copy->random, seed);
}

uint64_t th_copy_hash(const th_game *copy)
{
    const th_plan *plan = &copy->turn.plan;
    uint64_t hash = copy->shortcuts->hash ? copy->shortcuts->hash(copy->state) : 0;
    const int64_t numbers[] = {copy->turn.number, copy->actors.up, plan->actor,
                               4 * copy->turn.is_extra + 2 * plan->asks + plan->hides};

    if (!hash)
        return 0;
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        hash = th_hash_mix(hash + (uint64_t)numbers[i]);
    for (int number = 1; number <= copy->roster.count; number++) {
        const th_seat *seat = &copy->roster.seats[number];
        hash = th_hash_mix(th_hash_number(hash + (seat->flags & RULES_FLAGS), seat->lasted));
    }
    return th_hash_mix(hash + copy->actors.changes) + th_sched_hash(copy->actors.sched);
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

void th_copy_show_offers(th_game *copy, int seat, const json_t *prefix, th_picker picker)
{
    th_pick_and_act(copy, seat, prefix, picker);
}

bool th_copy_may_finish(th_game *copy, int seat)
{
    return copy->traits.decides_finish ? th_rules_let_finish(copy, seat)
                                       : !th_must_take_an_offer(copy, seat);
}

json_t *th_copy_choose(th_game *copy, int seat)
{
    return copy->spec.ruleset->choose(copy->state, seat);
}

bool th_copy_move(th_game *copy, int seat, const json_t *action)
{
    bool is_legal = !action || th_take_action(copy, seat, action);

    if (!action || !is_legal)
        th_seat_finish(copy, seat);
    return is_legal;
}

void th_copy_play_turn(th_game *copy, int seat, th_picker picker)
{
    copy->picker = picker;
    th_bot_play(copy, &copy->roster.seats[seat]);
    copy->picker = (th_picker){0};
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

int64_t th_copy_rolls(const th_game *copy)
{
    return copy->random.drawn;
}
