#include "game/simulate.h"

th_input th_simulated_input(const th_game *game)
{
    th_input input;

    if (!th_game_due(game, th_game_now(game), &input))
        input.type = TH_INPUT_END_TURN;
    return input;
}

bool th_simulation_goes_on(const th_game *game)
{
    return th_game_status(game) < TH_OVER && th_game_turn(game) <= TH_MAX_SIMULATED_ROUNDS;
}

th_game *th_simulate(const th_catalog *catalog, const json_t *entry, const char *seed)
{
    json_auto_t *bots_only = json_deep_copy(entry);
    json_int_t seats = th_get_integer(entry, "seats") + th_get_integer(entry, "bots");
    th_time now = {0};
    th_error error;

    json_object_update_new(bots_only,
                           json_pack("{si sI ss}", "seats", 0, "bots", seats, "seed", seed));
    json_object_del(bots_only, "start_at");
    th_game *game = th_game_new(catalog, bots_only, seed, now);
    while (th_simulation_goes_on(game)) {
        g_auto(th_outcome) outcome = {0};
        th_input input = th_simulated_input(game);
        th_game_apply(game, &input, &outcome, &error);
    }
    return game;
}
