#include "rules/catalog.h"
#include "sim.h"

typedef struct {
    th_game *game;
    int64_t sum; /* of the orders and rolls, so that a replay that differs shows */
} ledger;

static void *create(th_game *game, const json_t *options G_GNUC_UNUSED)
{
    return g_memdup2(&(ledger){game}, sizeof(ledger));
}

static json_t *save(const void *state)
{
    return json_pack("{sI}", "sum", (json_int_t)((const ledger *)state)->sum);
}

static void load(void *state, json_t *saved, th_check *check G_GNUC_UNUSED)
{
    ((ledger *)state)->sum = th_get_integer(saved, "sum");
}

static void seat(void *state, int number)
{
    th_game *game = ((ledger *)state)->game;

    th_actor_add(game, &(th_actor_spec){th_seat_name(game, number), number,
                                        .speed = 40 + th_roll(game, 100)});
    th_emit(game, json_pack("{ss}", "type", "joined"));
}

static json_t *secret_of(const ledger *l, int number)
{
    return json_sprintf("SECRET:%s:", th_seat_name(l->game, number));
}

static bool act(void *state, int number, const json_t *action)
{
    ledger *l = state;

    l->sum += th_get_integer(action, "n") + th_roll(l->game, 6);
    th_seat_set_profile(l->game, number, json_pack("{sI}", "sum", (json_int_t)l->sum));
    th_seat_add_time(l->game, number, 1);
    th_emit_to(l->game,
               json_pack("{ss sI so}", "type", "order", "n",
                         (json_int_t)th_get_integer(action, "n"), "secret", secret_of(l, number)),
               &number, 1);
    return true;
}

static void go(void *state, th_actor actor)
{
    const ledger *l = state;

    th_emit(l->game, json_pack("{ss ss sI}", "type", "go", "actor",
                               th_seat_name(l->game, th_actor_seat(l->game, actor)), "sum",
                               (json_int_t)l->sum));
}

static json_t *view(const void *state, int number)
{
    return number ? json_pack("{so}", "secret", secret_of(state, number)) : NULL;
}

static bool check_setup(const void *state, const json_t *setup, int number G_GNUC_UNUSED)
{
    return th_get_integer(setup, "row") != 1 || th_refuse(((const ledger *)state)->game, "No.");
}

const th_catalog *sim_catalog(void)
{
    static const th_ruleset ruleset = {.abi = TH_RULESET_ABI,
                                       .name = "ledger",
                                       .both_modes = true,
                                       .create = create,
                                       .destroy = g_free,
                                       .save = save,
                                       .load = load,
                                       .seat = seat,
                                       .act = act,
                                       .go = go,
                                       .view = view,
                                       .check_setup = check_setup};
    static const th_ruleset *rulesets[] = {&ruleset, NULL, NULL, NULL};
    static th_catalog catalog;

    catalog = th_builtin_catalog;
    rulesets[1] = th_ruleset_find(&th_builtin_catalog, "arena");
    rulesets[2] = th_ruleset_find(&th_builtin_catalog, "tactics");
    catalog.rulesets = rulesets;
    return &catalog;
}
