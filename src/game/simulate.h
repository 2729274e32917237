/* Plays a game with bots in every seat, and no clock. */
#pragma once

#include "game/game.h"

/* A game that is still running after this many rounds is given up. */
#define TH_MAX_SIMULATED_ROUNDS 2000

/* entry is checked. The game is over, unless it was given up. */
th_game *th_simulate(const th_catalog *catalog, const json_t *entry, const char *seed);

/* The same, with checks at every turn. It stops at the first fault, which it describes. */
th_game *th_simulate_verified(const th_catalog *catalog, const json_t *entry, const char *seed,
                              GString *fault);

/* What is due, or else the end of the turn. */
th_input th_simulated_input(const th_game *game);
bool th_simulation_goes_on(const th_game *game);
