/* A simulated game, held to what the server relies on.
 *
 * Bots play it once, and then players who act at random, let their time run out, and finish without
 * acting. Every so often it is saved: a twin that is loaded from the save must play on alike, and
 * a probe of it has a mishap. That costs as much as dozens of moves, so it is done at nearly every
 * turn only early in the first game. */
#include "offline/checks.h"
#include "offline/offline.h"

#define MAX_MENU_DEPTH 16

#define DENSE_STEPS 24
#define MOVES_PER_CHECK 80
#define STEPS_PER_VIEW 4
#define TWIN_STEPS 8
#define PROBE_STEPS 6
#define MISHAP_ODDS 25
#define MOST_OFFERS 64
#define FEW_OFFERS 1

#define DISAGREEMENT                                                                               \
    "a replay from a save disagrees: something that matters is not saved, or is not deterministic"

typedef enum { TIME_OUT, FINISH, RESIGN, MISHAPS } mishap;

static bool happens(th_verifier *v, uint64_t odds)
{
    return th_random_below(&v->chance, odds) == 0;
}

static int pick_seat(th_verifier *v, const th_game *game)
{
    return 1 + (int)th_random_below(&v->chance, (uint64_t)th_seat_count(game));
}

static int pick_pending_seat(th_verifier *v, const th_game *game)
{
    int count = th_seat_count(game);
    int first = th_simulated_input(game).type == TH_INPUT_END_TURN ? pick_seat(v, game) : 0;

    for (int i = 0; first && i < count; i++) {
        if (th_game_is_turn_of(game, (first + i) % count + 1))
            return (first + i) % count + 1;
    }
    return 0;
}

/* A complete action, down a menu at random; or NULL. */
static json_t *pick_action(th_verifier *v, th_game *game, int seat)
{
    json_auto_t *action = NULL;
    th_error error;

    for (int depth = 0; depth < MAX_MENU_DEPTH; depth++) {
        json_auto_t *offers = th_game_actions(game, seat, action, &error);
        if (th_verify_sound(v, game) && !offers)
            th_verify_fail(v, game, "seat %d is offered a prefix that is refused: %s", seat,
                           error.message);
        if (json_array_size(offers) == 0)
            break;
        const json_t *offer =
            json_array_get(offers, th_random_below(&v->chance, json_array_size(offers)));
        json_decref(action);
        action = json_incref(json_object_get(offer, "action"));
        if (th_get_boolean(offer, "complete"))
            return json_incref(action);
    }
    return NULL;
}

static th_input suffer(th_game *game, int seat, mishap what)
{
    static const char *const words[] = {"runs out of time", "finishes", "resigns"};
    static const th_input_type types[] = {TH_INPUT_END_TURN, TH_INPUT_FINISH, TH_INPUT_RESIGN};

    json_array_append_new(th_game_moves(game),
                          json_pack("{sI si ss}", "turn", (json_int_t)th_game_turn(game), "seat",
                                    seat, "mishap", words[what]));
    if (what == FINISH)
        return (th_input){TH_INPUT_FINISH, .seat = seat, .finish = {th_game_turn(game), true}};
    return (th_input){types[what], .seat = seat};
}

/* An action's data is the caller's. */
static th_input next_input(th_verifier *v, th_game *game)
{
    int seat = pick_pending_seat(v, game);

    if (!seat)
        return th_simulated_input(game);
    if (happens(v, MISHAP_ODDS))
        return suffer(game, seat, TIME_OUT);

    bool has_acted = th_game_roster(game)->seats[seat].orders > 0;
    if (happens(v, has_acted && th_game_is_together(game) ? 2 : MISHAP_ODDS) &&
        th_game_may_finish(game, seat))
        return suffer(game, seat, FINISH);

    /* Another seat may have something that it can do at any time. */
    int actor = happens(v, MISHAP_ODDS) ? pick_seat(v, game) : seat;
    json_t *action = pick_action(v, game, actor);
    if (action)
        return (th_input){TH_INPUT_ACT, .seat = actor, .act.turn = th_game_turn(game),
                          .act.action = action};
    if (actor == seat && !th_game_may_finish(game, seat) && th_verify_sound(v, game))
        th_verify_fail(v, game, "seat %d is awaited, has no action, and may not finish", seat);
    return suffer(game, seat, FINISH);
}

/* Applies the next input to the game, and to its twin if it has one. */
static bool step(th_verifier *v, th_game *game, th_game *twin)
{
    th_input input = next_input(v, game);
    json_auto_t *action = input.type == TH_INPUT_ACT ? (json_t *)input.act.action : NULL;
    uint64_t digests[2] = {0};
    th_error unused;

    if (action)
        th_verify_action(v, game, input.seat, action, twin ? &digests[0] : NULL);
    else
        th_verify_apply(game, input, twin ? &digests[0] : NULL, &unused);
    if (twin)
        th_verify_apply(twin, input, &digests[1], &unused);
    return th_verify_sound(v, game) && !v->simulation->failure &&
           (digests[0] == digests[1] || th_verify_fail(v, game, DISAGREEMENT));
}

static bool check_twin(th_verifier *v, th_game *game, const th_game *twin)
{
    json_auto_t *own = th_game_save(game);
    json_auto_t *other = th_game_save(twin);

    return json_equal(own, other) || th_verify_fail(v, game, DISAGREEMENT);
}

static void set_autopilot(th_game *game, bool on)
{
    th_error unused;

    for (int seat = 1; seat <= th_seat_count(game); seat++)
        th_verify_apply(game, (th_input){TH_INPUT_AUTOPILOT, .seat = seat, .autopilot.on = on},
                        NULL, &unused);
}

/* Players take over a copy, and the first who is awaited has the mishap. With MISHAPS, so many of
 * their offers are tried instead. */
static bool probe(th_verifier *v, const th_game *original, const json_t *saved, mishap what,
                  size_t offers)
{
    g_autoptr(th_game) game = th_verify_reload(v, original, saved);
    int seat = 0;
    th_error unused;

    if (!game)
        return false;
    set_autopilot(game, false);
    for (int i = 0;
         i < PROBE_STEPS && !th_game_is_over(game) && !(seat = pick_pending_seat(v, game)); i++) {
        if (!step(v, game, NULL))
            return false;
    }
    if (seat && what == MISHAPS)
        return th_verify_offers(v, game, seat, offers) && th_verify_search(v, game, seat);
    if (seat)
        th_verify_apply(game, suffer(game, what == RESIGN ? pick_seat(v, game) : seat, what), NULL,
                        &unused);
    for (int i = 0; i < PROBE_STEPS && th_game_status(game) < TH_OVER; i++) {
        if (!step(v, game, NULL))
            return false;
    }
    return th_verify_view(v, game, pick_seat(v, game));
}

/* Returns the twin, or NULL after a fault. */
static th_game *check_position(th_verifier *v, th_game *game, bool is_thorough)
{
    json_auto_t *saved = th_game_save(game);
    g_autoptr(th_game) twin = th_verify_reload(v, game, saved);
    mishap chosen = (mishap)th_random_below(&v->chance, MISHAPS + 1);

    if (!twin || !th_verify_twin(v, game, twin, saved))
        return NULL;
    for (int what = MISHAPS; what >= 0; what--) {
        if ((is_thorough || (mishap)what == chosen) &&
            !probe(v, game, saved, (mishap)what, is_thorough ? MOST_OFFERS : FEW_OFFERS))
            return NULL;
    }
    return g_steal_pointer(&twin);
}

static bool goes_on(th_verifier *v, const th_game *game, size_t most_moves, size_t steps)
{
    if (game == v->simulation->game)
        return th_simulation_goes_on(v->simulation);
    return th_game_status(game) < TH_OVER && json_array_size(th_game_moves(game)) < most_moves &&
           steps < 4 * most_moves;
}

static bool looks_for_leaks(th_verifier *v, size_t steps)
{
    return (v->simulation->number < 2 && steps < 2 * DENSE_STEPS) || happens(v, MOVES_PER_CHECK);
}

static bool play(th_verifier *v, th_game *game, bool is_dense, size_t most_moves)
{
    g_autoptr(th_game) twin = NULL;
    size_t next_check = th_random_below(&v->chance, MOVES_PER_CHECK);
    size_t twin_ends = 0;

    for (size_t steps = 0; goes_on(v, game, most_moves, steps); steps++) {
        size_t work = MAX(json_array_size(th_game_moves(game)), steps / 3);
        bool is_early =
            is_dense && steps < DENSE_STEPS && th_simulated_input(game).type == TH_INPUT_END_TURN;
        if (twin && (is_early || steps >= twin_ends)) {
            check_twin(v, game, twin);
            g_clear_pointer(&twin, th_game_free);
        }
        if (!twin && (is_early || work >= next_check)) {
            twin = check_position(v, game, is_early && twin_ends < DENSE_STEPS / 2);
            twin_ends = steps + TWIN_STEPS;
            next_check = work + 1 + th_random_below(&v->chance, 2 * (uint64_t)MOVES_PER_CHECK);
        }
        if (v->simulation->failure || (looks_for_leaks(v, steps) && !th_verify_secrets(v, game)) ||
            !step(v, game, twin) ||
            (steps % STEPS_PER_VIEW == 0 &&
             !th_verify_view(v, game, happens(v, 4) ? 0 : pick_seat(v, game))))
            return false;
    }
    for (int seat = 0; seat <= MIN(th_seat_count(game), 2); seat++)
        th_verify_view(v, game, seat);
    return (!twin || check_twin(v, game, twin)) && !v->simulation->failure;
}

static th_game *begin(const th_simulation *simulation, int players, const char *word)
{
    const json_t *entry = simulation->entry;
    json_int_t seats = th_entry_seat_count(entry);
    json_auto_t *moves = json_array();
    th_game *game =
        th_offline_create(simulation->catalog, entry,
                          json_pack("{sI si ss ss si sn}", "seats", seats, "bots", 0, "seed",
                                    simulation->seed, "away_after", "0", "missed_turns", 0, "bot"),
                          (th_time){0});

    th_game_record_moves(game, moves);
    if (players < th_seat_count(game))
        json_array_append_new(moves,
                              json_pack("{si si ss}", "turn", 0, "seat", players + 1, "mishap",
                                        "and those after it are not taken as the game is started"));
    th_offline_begin(game, players, word, NULL);
    return game;
}

static bool play_badly(th_verifier *v, int players, size_t most_moves)
{
    g_autoptr(th_game) game = begin(v->simulation, players, "Player");

    return th_verify_sound(v, game) && play(v, game, false, most_moves);
}

void th_simulate_verified(th_simulation *simulation)
{
    const json_t *entry = simulation->entry;
    int seats = th_entry_seat_count(entry);
    bool is_first = simulation->number == 0;
    th_verifier v = {simulation};

    th_random_init(&v.chance, simulation->seed, 0);
    simulation->game = begin(simulation, seats, "Bot");
    set_autopilot(simulation->game, true);
    if (!play(&v, simulation->game, is_first, 0))
        return;

    size_t moves = MIN(json_array_size(th_game_moves(simulation->game)) + DENSE_STEPS,
                       TH_MAX_SIMULATED_ROUNDS);
    bool is_short = seats > 1 && (is_first || simulation->number % 3 == 2);
    if ((is_first || !is_short) && !play_badly(&v, seats, moves))
        return;
    if (is_short)
        play_badly(&v, is_first ? 1 : 1 + (int)th_random_below(&v.chance, (uint64_t)seats - 1),
                   moves);
}
