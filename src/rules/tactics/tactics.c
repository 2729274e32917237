/* Tactics as the engine sees it: its start, each go's two ends, and the round's. */
#include "rules/tactics/tactics.h"

#include "rules/tactics/bot.h"

static void check_entry(json_t *entry, th_check *check)
{
    const json_t *options = json_object_get(entry, "options");
    rules *r = tac_rules_new(options, check);
    const definition *scenario =
        tac_find(r, SCENARIOS, th_get_text(options, "scenario"), "options.scenario");
    int64_t seats = 0;
    size_t index;
    json_t *item;

    json_array_foreach(scenario ? json_object_get(scenario->json, "combatants") : NULL, index, item)
        seats = MAX(seats, th_get_integer(item, "seat"));
    if (scenario && th_get_integer(entry, "seats") + th_get_integer(entry, "bots") > MAX(seats, 1))
        th_check_fail(check, "seats",
                      "seats and bots together must be at most %d, which is all that \"%s\" has",
                      (int)MAX(seats, 1), scenario->name);
    if (g_strcmp0(th_get_text(entry, "start"), "full") != 0)
        th_check_fail(check, "start",
                      "must be \"full\": nobody can join a battle once it has begun");
    tac_rules_free(r);
}

static void *create(th_game *game, const json_t *options)
{
    battle *b = g_new0(battle, 1);
    size_t index;
    json_t *item;

    b->game = game;
    b->rules = tac_rules_new(options, NULL);
    b->scenario =
        ((const definition *)tac_find(b->rules, SCENARIOS, th_get_text(options, "scenario"), NULL))
            ->json;
    b->map = tac_find(b->rules, MAPS, th_get_text(b->scenario, "map"), NULL);
    b->squares = g_strdup(b->map->squares);
    b->names = g_string_chunk_new(256);
    b->traps = g_array_new(FALSE, FALSE, sizeof(trap));
    b->dropped = g_array_new(FALSE, FALSE, sizeof(dropped));
    json_array_foreach(json_object_get(b->scenario, "traps"), index, item) {
        const char *allegiance = th_get_text(item, "allegiance");
        trap t = {th_get_text(item, "name"),
                  g_string_chunk_insert_const(b->names, allegiance ? allegiance : ""),
                  tac_read_square(b->map, json_object_get(item, "position")),
                  (int)th_get_integer(item, "dc"), tac_read_dice(b->rules, item, "damage")};
        g_array_append_val(b->traps, t);
    }
    b->combatants = g_new0(combatant, 1);
    return b;
}

static void destroy(void *state)
{
    battle *b = state;

    tac_grid_clear(&b->moves);
    tac_grid_clear(&b->field);
    g_array_unref(b->traps);
    g_array_unref(b->dropped);
    g_string_chunk_free(b->names);
    g_free(b->combatants);
    g_free(b->squares);
    tac_rules_free(b->rules);
    g_free(b);
}

/* The living seat of that allegiance with the fewest combatants, other than one; or 0. */
static int least_busy_seat(const battle *b, const char *allegiance, int except)
{
    int counts[MAX_COMBATANTS + 1] = {0};
    int best = 0;

    each_combatant(c, b)
        counts[c->seat] +=
            c->allegiance == allegiance && c->seat != except && th_seat_is_alive(b->game, c->seat);
    for (int seat = 1; seat <= MAX_COMBATANTS; seat++) {
        if (counts[seat] > 0 && (!best || counts[seat] < counts[best]))
            best = seat;
    }
    return best;
}

static void start(void *state)
{
    battle *b = state;

    tac_muster(b, json_object_get(b->scenario, "combatants"));
    each_combatant(c, b) {
        if (c->seat && !th_seat_name(b->game, c->seat))
            c->seat = least_busy_seat(b, c->allegiance, 0);
        c->initiative = th_roll(b->game, 20) + c->creature->perception;
        c->initiative = MAX(c->initiative, 1);
        c->actor = th_actor_add(
            b->game,
            &(th_actor_spec){.name = c->name, .seat = c->seat, .speed = tac_speed_in_order(b, c)});
    }
}

/* With no ally left to take them, a seat's creatures fall with it. */
static void pass_to_allies(void *state, int seat)
{
    battle *b = state;

    each_combatant(c, b) {
        int ally = c->seat == seat && c->hp > 0 ? least_busy_seat(b, c->allegiance, seat) : 0;
        if (ally) {
            c->seat = ally;
            th_actor_set_seat(b->game, c->actor, ally);
        }
    }
}

/* A creature may do nothing with its go. */
static bool may_finish(const void *state G_GNUC_UNUSED, int seat G_GNUC_UNUSED)
{
    return true;
}

static void resign(void *state, int seat)
{
    battle *b = state;

    each_combatant(c, b)
        c->hp = c->seat == seat ? 0 : c->hp;
    tac_judge(b);
}

static json_t *choose(void *state, int seat G_GNUC_UNUSED)
{
    battle *b = state;
    combatant *c = tac_whose_go(b);
    plan p;

    return c && tac_decide(b, c, &p) ? tac_plan_json(b, &p, p.count) : NULL;
}

static void begin_go(void *state, th_actor actor)
{
    combatant *c = tac_of_actor(state, actor);

    if (!c)
        return;
    c->action_points = POINTS_PER_GO;
    c->reaction = true;
    c->shield_raised = false;
    c->aiding = NULL;
}

static void wear_off(battle *b, combatant *c)
{
    int kept = 0;

    c->action_points = c->attacks = c->diagonals = 0;
    c->frightened -= c->frightened > 0;
    c->off_guard -= c->off_guard > 0;
    if (c->hold > 0 && --c->hold == 0)
        tac_release(b, c);
    for (int i = 0; i < c->boost_count; i++) {
        if (--c->boosts[i].goes > 0)
            c->boosts[kept++] = c->boosts[i];
    }
    c->boost_count = kept;
}

static void go(void *state, th_actor actor)
{
    battle *b = state;
    combatant *c = tac_of_actor(b, actor);
    plan p;

    if (!c)
        return;
    while (!c->seat && !th_game_is_over(b->game) && tac_decide(b, c, &p))
        tac_perform(b, c, &p);
    wear_off(b, c);
}

static void end_round(void *state)
{
    battle *b = state;
    const char *defender = th_get_text(b->scenario, "defender");

    b->quiet_rounds = MIN(b->quiet_rounds + 1, 1000);
    if (th_game_round(b->game) > th_get_integer(b->scenario, "rounds"))
        tac_end(b, defender ? g_string_chunk_insert_const(b->names, defender) : NULL);
}

static bool sees(const void *state, int seat, th_actor actor)
{
    const combatant *c = tac_of_actor(state, actor);

    return c && tac_is_seen(tac_allegiance_of(state, seat), c);
}

const th_ruleset th_tactics = {
    .abi = TH_RULESET_ABI,
    .name = "tactics",
    .mode = TH_SEQUENTIAL,
    .order = TH_RANKED,
    .options = tac_options,
    .check = check_entry,
    .create = create,
    .destroy = destroy,
    .save = tac_save,
    .load = tac_load,
    .start = start,
    .resign = resign,
    .may_finish = may_finish,
    .before_resign = pass_to_allies,
    .actions = tac_actions,
    .act = tac_act,
    .preview = tac_preview,
    .choose = choose,
    .begin_go = begin_go,
    .go = go,
    .end_round = end_round,
    .common_view = tac_common_view,
    .view = tac_own_view,
    .sees = sees,
    .help = "Beat the other side, or fell its leader. Creatures take turns on a grid of 5-foot "
            "squares.\n"
            "A go has 3 action points. Most actions, such as Stride and Strike, cost 1.\n"
            "An attack is d20 + a modifier against armour. Beating that by 10 doubles the damage.\n"
            "A second attack in one go is at -5 and a third at -10, so use the last point to move "
            "or raise a shield.\n"
            "Flank an enemy from both sides to hit it more easily.",
};
