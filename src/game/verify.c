/* A simulated game, held at every turn to what the server relies on. */
#include "base/check.h"
#include "base/json.h"
#include "base/random.h"
#include "game/simulate.h"

#include <string.h>

/* In each turn, a copy of the game takes this many listed actions at random. */
#define PROBE_ACTIONS 12
#define MAX_MENU_DEPTH 16
#define MAX_TRIED 64
#define MAX_VIEWED 16

typedef struct {
    const th_catalog *catalog;
    th_random chance;
    GString *fault;
} verifier;

TH_PRINTF(2, 3) static bool fail(verifier *v, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    if (v->fault->len == 0)
        g_string_append_vprintf(v->fault, format, args);
    va_end(args);
    return false;
}

/* A failure in a question shows only in the trace. */
static bool is_sound(verifier *v, th_game *game)
{
    g_autofree char *trace = th_game_take_trace(game);
    const char *error = trace ? strstr(trace, "error: ") : NULL;

    if (th_game_failure(game))
        return fail(v, "%s", th_game_failure(game));
    return !error || fail(v, "%s", error + strlen("error: "));
}

static th_game *copy_of(verifier *v, const json_t *saved)
{
    g_autoptr(th_check) check = th_check_new(0);
    g_autofree char *text = th_json_text(saved);
    json_auto_t *read_back = json_loads(text, 0, NULL);
    th_game *game = th_game_load(v->catalog, read_back, TH_FROM_STORE, check);
    th_error error;

    if (!th_check_passed(check, TH_CONFLICT, &error))
        fail(v, "its save does not load: %s", error.message);
    return game;
}

static bool is_saved_as(const th_game *game, const json_t *saved)
{
    json_auto_t *now = th_game_save(game);

    return json_equal(now, saved);
}

static bool apply(th_game *game, th_input input, uint64_t *digest, th_error *error)
{
    g_auto(th_outcome) outcome = {0};
    bool accepted = th_game_apply(game, &input, &outcome, error);

    if (digest)
        *digest = th_outcome_digest(&outcome);
    return accepted;
}

static void set_autopilot(th_game *game, bool on)
{
    th_error error;

    for (int seat = 1; seat <= th_seat_count(game); seat++)
        apply(game, (th_input){TH_INPUT_AUTOPILOT, .seat = seat, .on = on}, NULL, &error);
}

static bool is_accepted(verifier *v, th_game *game, int seat, const json_t *offer)
{
    const json_t *action = json_object_get(offer, "action");
    g_autofree char *text = th_json_text(action);
    th_error error;
    json_auto_t *preview = th_game_preview(game, seat, action, &error);
    bool accepted = preview && apply(game,
                                     (th_input){TH_INPUT_ACT, .seat = seat,
                                                .turn = th_game_turn(game), .data = action},
                                     NULL, &error);

    return is_sound(v, game) && (accepted || fail(v, "seat %d is offered %s, which is refused: %s",
                                                  seat, text, error.message));
}

/* Each from the same position. */
static bool are_all_accepted(verifier *v, const th_game *game, int seat, const json_t *offers)
{
    json_auto_t *saved = th_game_save(game);

    for (size_t i = 0; i < MIN(json_array_size(offers), MAX_TRIED); i++) {
        const json_t *offer = json_array_get(offers, i);
        g_autoptr(th_game) copy = th_get_boolean(offer, "complete") ? copy_of(v, saved) : NULL;
        if (copy && !is_accepted(v, copy, seat, offer))
            return false;
    }
    return v->fault->len == 0;
}

static bool take_any_action(verifier *v, th_game *game, int seat, bool thorough)
{
    json_auto_t *offers = NULL;
    const json_t *offer = NULL;
    th_error error;

    for (int depth = 0; depth < MAX_MENU_DEPTH && !th_get_boolean(offer, "complete"); depth++) {
        json_t *next = th_game_actions(game, seat, json_object_get(offer, "action"), &error);
        json_decref(offers);
        offers = next;
        if (!is_sound(v, game) ||
            (!offers &&
             !fail(v, "seat %d is offered a prefix that is refused: %s", seat, error.message)))
            return false;
        if (json_array_size(offers) == 0)
            return apply(
                game,
                (th_input){TH_INPUT_FINISH, .seat = seat, .turn = th_game_turn(game), .on = true},
                NULL, &error);
        if (thorough && !are_all_accepted(v, game, seat, offers))
            return false;
        offer = json_array_get(offers, th_random_below(&v->chance, json_array_size(offers)));
    }
    return is_accepted(v, game, seat, offer);
}

static int pick_pending_seat(verifier *v, const th_game *game)
{
    int count = th_seat_count(game);
    int first = (int)th_random_below(&v->chance, (uint64_t)count);

    for (int i = 0; i < count; i++) {
        if (th_seat_is_pending(&th_game_roster(game)->seats[(first + i) % count + 1]))
            return (first + i) % count + 1;
    }
    return 0;
}

/* Plays on in a copy, as players would. Trying every action is slow, so it is done in turns 1, 2,
 * 4, 8 and so on. */
static bool probe(verifier *v, const json_t *saved, int64_t turn)
{
    g_autoptr(th_game) game = copy_of(v, saved);
    th_error error;

    if (game)
        set_autopilot(game, false);
    for (int step = 0, taken = 0;
         game && step < 4 * PROBE_ACTIONS && taken < PROBE_ACTIONS && !th_game_is_over(game);
         step++) {
        th_input input = th_simulated_input(game);
        int seat = input.type == TH_INPUT_END_TURN ? pick_pending_seat(v, game) : 0;
        if (!seat)
            apply(game, input, NULL, &error);
        if (!is_sound(v, game) ||
            (seat && !take_any_action(v, game, seat, taken++ == 0 && !(turn & (turn - 1)))))
            return false;
    }
    return game != NULL;
}

static json_t *look_at(th_game *game)
{
    json_t *seen = json_pack("[o?]", th_game_common_view(game));

    for (int seat = 0; seat <= MIN(th_seat_count(game), MAX_VIEWED); seat++)
        json_array_append_new(
            seen, json_pack("[o? o]", th_game_own_view(game, seat),
                            th_game_forecast(game, seat, th_game_spec(game)->scheduler.forecast)));
    return seen;
}

/* Applies the next input to the game, and to a copy that has been through a save. */
static bool step(verifier *v, th_game *game)
{
    json_auto_t *before = th_game_save(game);
    g_autoptr(th_game) copy = copy_of(v, before);
    th_input input = th_simulated_input(game);
    uint64_t digests[2];
    th_error error;

    if (!copy || (!is_saved_as(copy, before) && !fail(v, "saving and loading changes the game")))
        return false;
    json_auto_t *seen = look_at(game);
    json_auto_t *seen_in_copy = look_at(copy);
    if (!is_sound(v, game) ||
        (!is_saved_as(game, before) && !fail(v, "drawing the views changes the game")) ||
        (!json_equal(seen, seen_in_copy) && !fail(v, "saving and loading changes a view")) ||
        (input.type == TH_INPUT_END_TURN && !probe(v, before, th_game_turn(game))))
        return false;
    apply(game, input, &digests[0], &error);
    apply(copy, input, &digests[1], &error);
    if (!is_sound(v, game))
        return false;
    json_auto_t *after = th_game_save(game);
    return (digests[0] == digests[1] && is_saved_as(copy, after)) ||
           fail(v, "a replay from a save disagrees: something that matters is not saved, or is not "
                   "deterministic");
}

th_game *th_simulate_verified(const th_catalog *catalog, const json_t *entry, const char *seed,
                              GString *fault)
{
    json_auto_t *players_only = json_deep_copy(entry);
    json_int_t seats = th_get_integer(entry, "seats") + th_get_integer(entry, "bots");
    verifier v = {catalog, .fault = fault};
    th_error error;

    json_object_update_new(players_only, json_pack("{sI si ss ss}", "seats", seats, "bots", 0,
                                                   "seed", seed, "away_after", "0"));
    th_random_init(&v.chance, seed, 0);
    json_object_del(players_only, "start_at");
    th_game *game = th_game_new(catalog, players_only, seed, (th_time){0});
    for (int seat = 1; seat <= seats; seat++) {
        g_autofree char *name = g_strdup_printf("Bot %d", seat);
        apply(game, (th_input){TH_INPUT_JOIN, .player = seat, .text = name}, NULL, &error);
    }
    set_autopilot(game, true);
    while (th_simulation_goes_on(game) && step(&v, game))
        continue;
    if (fault->len == 0) {
        json_decref(look_at(game));
        is_sound(&v, game);
    }
    return game;
}
