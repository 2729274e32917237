#include "offline/simulate.h"

#include "offline/offline.h"

#define MAX_TURNS (100 * TH_MAX_SIMULATED_ROUNDS)
#define MAX_STUCK_TURNS 50 /* for each seat */

void th_simulation_clear(th_simulation *simulation)
{
    g_clear_pointer(&simulation->game, th_game_free);
    json_decref(simulation->failure);
}

th_input th_simulated_input(const th_game *game)
{
    th_input input;

    if (!th_game_due(game, th_game_now(game), &input))
        input.type = TH_INPUT_END_TURN;
    return input;
}

/* A turn of bots is a round, but for an extra one, and for one that is a single bot's go. */
bool th_simulation_goes_on(th_simulation *simulation)
{
    th_game *game = simulation->game;
    int most_stuck = MAX_STUCK_TURNS * th_seat_count(game);

    if (th_game_turn(game) > simulation->turns) {
        simulation->turns = th_game_turn(game);
        if (th_game_active(game))
            simulation->rounds = (int)th_game_round(game);
        else
            simulation->rounds += !th_game_is_extra_turn(game);
    }
    if (th_game_stuck_turns(game) >= most_stuck && !simulation->is_stuck)
        th_trace(game, "the bots find no end to their turns; does act call game.finish?");
    simulation->is_stuck = th_game_stuck_turns(game) >= most_stuck;
    simulation->is_inexact |= th_game_is_inexact(game);
    return th_game_status(game) < TH_OVER && simulation->rounds <= TH_MAX_SIMULATED_ROUNDS &&
           simulation->turns <= MAX_TURNS && !simulation->is_stuck;
}

void th_simulation_think(th_simulation *simulation, GArray *events)
{
    simulation->failed_searches +=
        !th_offline_think(simulation->game, events, simulation->failed_searches == 0);
}

void th_simulation_fail(th_simulation *simulation, const th_game *game, const char *why)
{
    json_auto_t *saved = simulation->failure ? NULL : th_game_save(game);
    g_autofree char *valid = g_utf8_make_valid(why, -1);

    if (saved)
        simulation->failure =
            json_pack("{ss sI so sO}", "why", valid, "turn", (json_int_t)th_game_turn(game),
                      "moves", th_game_moves(game) ? json_copy(th_game_moves(game)) : json_array(),
                      "state", json_object_get(saved, "state"));
}

static void play(th_simulation *simulation, json_t *moves)
{
    const json_t *entry = simulation->entry;
    int seats = th_entry_seat_count(entry);
    th_game *game = th_offline_create(
        simulation->catalog, entry,
        json_pack("{si si ss}", "seats", 0, "bots", seats, "seed", simulation->seed), (th_time){0});
    th_error error;

    simulation->game = game;
    th_game_record_moves(game, moves);
    for (int seat = 1; simulation->players && seat <= seats; seat++)
        th_game_set_bot(game, seat, simulation->players[seat].bot);
    while (th_simulation_goes_on(simulation)) {
        g_auto(th_outcome) outcome = {0};
        th_input input = th_simulated_input(game);
        if (input.type == TH_INPUT_END_TURN && th_game_is_thinking(game))
            th_simulation_think(simulation, NULL);
        else
            th_game_apply(game, &input, &outcome, &error);
    }
}

/* Only a game that has failed is played with its moves recorded. */
void th_simulate(th_simulation *simulation)
{
    play(simulation, NULL);
    if (!th_game_failure(simulation->game))
        return;

    json_auto_t *moves = json_array();
    g_autofree char *why = g_strdup(th_game_failure(simulation->game));
    th_game_free(simulation->game);
    simulation->turns = simulation->rounds = 0;
    play(simulation, moves);
    th_simulation_fail(simulation, simulation->game, why);
}
