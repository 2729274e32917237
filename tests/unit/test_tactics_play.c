/* Tactics as a whole: routes against brute force, random play, secrets, and the bots' characters.
 */
#include "base/json.h"
#include "field.h"
#include "rules/catalog.h"

#define SIDE 8
#define AT(x, y) ((y) * (SIDE + 1) + (x))

/* Tries every walk of up to 25 feet. */
static void walk(const char *rows, int x, int y, int cost, int diagonals, int *cheapest)
{
    cheapest[AT(x, y)] = MIN(cheapest[AT(x, y)], cost);
    for (int i = 0; i < 9; i++) {
        int nx = x + i % 3 - 1;
        int ny = y + i / 3 - 1;
        bool diagonal = nx != x && ny != y;
        if (i == 4 || nx < 0 || ny < 0 || nx >= SIDE || ny >= SIDE ||
            strchr("#%+B", rows[AT(nx, ny)]))
            continue;
        int next = cost + (diagonal && diagonals % 2 ? 10 : 5) + 5 * (rows[AT(nx, ny)] == '~');
        if (next <= 25 &&
            !(diagonal && (strchr("#+", rows[AT(nx, y)]) || strchr("#+", rows[AT(x, ny)]))))
            walk(rows, nx, ny, next, diagonals + diagonal, cheapest);
    }
}

START_TEST(the_reachable_squares_are_those_of_brute_force)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    json_auto_t *prefix = parse("{'type': 'stride'}");

    for (int trial = 0; trial < 60; trial++) {
        char rows[AT(0, SIDE)] = "";
        int cheapest[AT(0, SIDE)];
        size_t reachable = 0;
        for (int i = 0; i < AT(SIDE, SIDE - 1); i++) {
            rows[i] =
                "|.......~~##%+"[i % (SIDE + 1) == SIDE ? 0 : g_rand_int_range(chance, 1, 14)];
            cheapest[i] = 99;
        }
        rows[AT(3, 3)] = 'A';
        rows[AT(4, g_rand_int_range(chance, 0, SIDE))] = 'B';
        rows[AT(2, g_rand_int_range(chance, 0, SIDE))] = 'C';
        walk(rows, 3, 3, 0, 0, cheapest);
        for (int i = 0; i < AT(SIDE, SIDE - 1); i++)
            reachable += cheapest[i] <= 25 && !g_ascii_isalpha(rows[i]);

        g_autoptr(table) t = field_new(rows, "A hero 1, B post 2, C post 1", "", 1);
        json_auto_t *offers = th_game_actions(t->game, 1, prefix, &t->error);
        ck_assert_uint_eq(json_array_size(offers), reachable);
        for (size_t i = 0; i < reachable; i++) {
            const json_t *route = json_object_get(json_array_get(offers, i), "route");
            const json_t *end = json_array_get(route, json_array_size(route) - 1);
            ck_assert_int_eq(th_get_integer(json_array_get(offers, i), "cost"),
                             cheapest[AT(json_integer_value(json_array_get(end, 0)),
                                         json_integer_value(json_array_get(end, 1)))]);
        }
    }
}
END_TEST

static table *shipped(int index, int seed)
{
    static const char *const scenarios[] = {"tutorial", "duel", "ford", "vault"};
    g_autofree char *settings = g_strdup_printf("'ruleset': 'tactics', 'seed': %d, 'scheduler': "
                                                "{'order': '%s'}, 'options': {'scenario': '%s'}",
                                                seed, seed ? "paced" : "ranked", scenarios[index]);

    return table_new(settings, index == 1 ? 2 : 1);
}

/* Loading is the check of the invariants: nobody in a wall, on another, or out of range. The
 * twin is never saved, and never asked. */
START_TEST(random_play_is_accepted_keeps_the_invariants_and_survives_saving_in_mid_go)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed((guint32)_i);
    g_autoptr(table) t = shipped(_i % 4, _i / 4);
    g_autoptr(table) twin = shipped(_i % 4, _i / 4);

    for (int step = 0; step < 120 && !th_game_is_over(t->game); step++) {
        int seat = th_game_active(t->game);
        json_auto_t *offers = th_game_actions(t->game, seat, NULL, &t->error);
        json_auto_t *action = pick_action(t, seat, chance);
        for (size_t i = 0; i < json_array_size(offers); i++) {
            json_auto_t *told = th_game_preview(
                t->game, seat, json_object_get(json_array_get(offers, i), "action"), &t->error);
            ck_assert_int_eq(told != NULL, th_get_boolean(json_array_get(offers, i), "complete"));
        }
        int64_t turn = th_game_turn(t->game);
        th_input input = action ? (th_input){TH_INPUT_ACT, .seat = seat, .act = {turn, action}}
                                : (th_input){TH_INPUT_FINISH, .seat = seat, .finish = {turn, true}};
        ck_assert_msg(submit(t, input) == TH_OK, "%s", t->error.message);
        submit(twin, input);
        json_auto_t *saved = th_game_save(t->game);
        reload(t, saved);
    }
    ck_assert_uint_gt(json_array_size(t->events), 10);
    ck_assert(json_equal(t->events, twin->events));
}
END_TEST

START_TEST(an_edited_save_is_refused_or_plays_safely)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    g_autoptr(table) t = shipped(3, 0);
    json_auto_t *saved = th_game_save(t->game);
    int accepted = 0;

    for (int i = 0; i < 400; i++) {
        g_autoptr(th_check) check = th_check_new(EPOCH_MS);
        json_auto_t *edited = json_deep_copy(saved);
        spoil(i % 2 ? json_object_get(edited, "state")
                    : json_object_get(json_object_get(edited, "entry"), "options"),
              chance);
        th_game *game = th_game_load(&th_builtin_catalog, edited, TH_FROM_OUTSIDE, check);
        if (!game)
            continue;
        accepted++;
        th_game_free(t->game);
        t->game = game;
        json_decref(th_game_own_view(game, 1));
        submit(t, (th_input){TH_INPUT_AUTOPILOT, .seat = 1, .autopilot.on = true});
        ck_assert_int_eq(submit(t, (th_input){.type = TH_INPUT_END_TURN}), TH_OK);
    }
    ck_assert(accepted > 20 && accepted < 380);
}
END_TEST

/* All that seat 1 and a spectator can learn. */
static json_t *all_that_shows(const char *rows, const char *cast)
{
    static const char *const prefixes[] = {"{}", "{'type': 'stride'}", "{'type': 'step'}",
                                           "{'type': 'strike'}"};
    g_autoptr(table) t = field_new(rows, cast, "", 1);
    json_t *all = json_pack("[o o o]", th_game_own_view(t->game, 1), th_game_own_view(t->game, 0),
                            th_game_forecast(t->game, 1, 12));

    json_array_append_new(all, preview(t, "{'type': 'stride', 'to': [5, 0]}"));
    ck_assert_int_eq(
        act(t, 1, "{'type': 'interact', 'do': 'swap', 'weapon': 'longsword', 'for': 'sling'}"),
        TH_OK);
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        json_auto_t *prefix = parse("%s", prefixes[i]);
        json_array_append_new(all, th_game_actions(t->game, 1, prefix, &t->error));
    }
    act(t, 1, "{'type': 'strike', 'target': 'H'}");
    json_array_append_new(all, json_string(t->error.message));
    return all;
}

START_TEST(a_hidden_enemy_is_as_if_it_were_not_there)
{
    json_auto_t *with =
        all_that_shows("AH......B|.........", "A hero 1, B post 2, H rival 2 hidden");
    json_auto_t *without = all_that_shows("A.......B|.........", "A hero 1, B post 2");

    ck_assert(json_equal(with, without));
}
END_TEST

START_TEST(bots_go_the_same_way_wherever_the_hidden_are)
{
    g_autoptr(table) near =
        field_new("A.........P|.........H.", "A hero 1, P guard 0, H shade 1 hidden", "", 1);
    g_autoptr(table) far =
        field_new("A.........P|H..........", "A hero 1, P guard 0, H shade 1 hidden", "", 1);

    pass_until(near, "A");
    pass_until(far, "A");
    ck_assert_ptr_nonnull(last_event(far, "stride"));
    ck_assert(json_equal(json_array_get(near->events, 0), json_array_get(far->events, 0)));
}
END_TEST

static bool did(const table *t, const char *type, const char *target)
{
    for (size_t i = 0; i < json_array_size(t->events); i++) {
        const json_t *event = json_array_get(t->events, i);
        if (strcmp(th_get_text(event, "type"), type) == 0 &&
            g_strcmp0(th_get_text(event, "actor"), "P") == 0 &&
            (!target || g_strcmp0(th_get_text(event, "target"), target) == 0))
            return true;
    }
    return false;
}

static bool wrestles(const table *t)
{
    return did(t, "trip", NULL) || did(t, "grapple", NULL);
}

static bool charges(const table *t)
{
    return did(t, "feat", NULL) && did(t, "strike", "A");
}

static bool flanks(const table *t)
{
    return number_of(t, "P", "x") == 3 && number_of(t, "P", "y") == 1;
}

static bool hinders(const table *t)
{
    return did(t, "disarm", NULL) || did(t, "grapple", NULL);
}

static bool picks_the_frail(const table *t)
{
    return did(t, "strike", "F");
}

static bool slips_away(const table *t)
{
    return did(t, "strike", NULL) && number_of(t, "P", "x") > 1;
}

static bool hides_and_shoots(const table *t)
{
    return did(t, "hide", NULL) && did(t, "strike", "F");
}

static bool keeps_off(const table *t)
{
    return did(t, "strike", NULL) && number_of(t, "P", "x") > 4;
}

static bool heals(const table *t)
{
    return did(t, "heal", "Q");
}

static const struct trait {
    const char *creature, *behaviour, *rows, *others;
    bool (*shows)(const table *t);
    int least; /* of ten seeds */
} traits[] = {
    {"reaver", "berserker", "AP", "A post 1", wrestles, 1},
    {"reaver", "berserker", "A..........P", "A post 1", charges, 10},
    {"guard", "soldier", "..P..|.QA..|.....", "A post 1, Q rival 2", flanks, 10},
    {"guard", "soldier", "AP", "A post 1", hinders, 10},
    {"cutthroat", "melee_assassin", "AP...F|......", "A post 1, F frail 1", picks_the_frail, 10},
    {"cutthroat", "melee_assassin", "AP..........", "A post 1", slips_away, 10},
    {"shade", "ranged_assassin", "A....%P|F....%.", "A post 1, F frail 1", hides_and_shoots, 10},
    {"sniper", "ranged_assassin", "A.P.........", "A post 1", keeps_off, 10},
    {"hexer", "support", "AQ...P", "A post 1, Q guard 2", heals, 1},
};

static int count_shown(const struct trait *trait, const char *behaviour)
{
    g_autofree char *cast =
        g_strdup_printf("%s, P %s 0 %s", trait->others, trait->creature, behaviour);
    int count = 0;

    for (int seed = 0; seed < 10; seed++) {
        g_autoptr(table) t = field_new(trait->rows, cast, "", seed);
        if (trait->shows == heals)
            act(t, 1, "{'type': 'strike', 'target': 'Q'}");
        while (th_game_round(t->game) == 1)
            finish(t, th_game_active(t->game));
        count += trait->shows(t);
    }
    return count;
}

START_TEST(each_archetype_does_what_a_chaser_in_its_place_does_not)
{
    int own = count_shown(&traits[_i], traits[_i].behaviour);
    int chasers = count_shown(&traits[_i], "chaser");

    ck_assert_msg(own >= traits[_i].least && chasers == 0, "trait %d: %d, and chasers %d", _i, own,
                  chasers);
}
END_TEST

START_TEST(a_chaser_goes_by_the_path_and_not_as_the_crow_flies)
{
    g_autoptr(table) t = field_new("A#P.|.#..|.#..|.#..|.#..|....", "A post 1, P hound 0", "", 1);

    pass_until(t, "A");
    ck_assert(did(t, "strike", "A"));
}
END_TEST

START_TEST(a_bot_makes_the_choices_that_a_modification_adds_to_its_move)
{
    g_autoptr(table) t = field_new("A........P", "A post 1, P herald 0", "", 1);

    pass_until(t, "A");
    ck_assert(did(t, "stride", NULL) && did(t, "heal", "P"));
}
END_TEST

void add_tactics_play_tests(TCase *tests)
{
    tcase_add_test(tests, a_bot_makes_the_choices_that_a_modification_adds_to_its_move);
    tcase_add_test(tests, the_reachable_squares_are_those_of_brute_force);
    tcase_add_loop_test(
        tests, random_play_is_accepted_keeps_the_invariants_and_survives_saving_in_mid_go, 0, 8);
    tcase_add_test(tests, an_edited_save_is_refused_or_plays_safely);
    tcase_add_test(tests, a_hidden_enemy_is_as_if_it_were_not_there);
    tcase_add_test(tests, bots_go_the_same_way_wherever_the_hidden_are);
    tcase_add_loop_test(tests, each_archetype_does_what_a_chaser_in_its_place_does_not, 0,
                        G_N_ELEMENTS(traits));
    tcase_add_test(tests, a_chaser_goes_by_the_path_and_not_as_the_crow_flies);
}
