/* Plays a game with bots in every seat, and no clock. */
#pragma once

#include "game/game.h"

/* A game that is still running after this many rounds is given up. */
#define TH_MAX_SIMULATED_ROUNDS 2000

/* entry is checked. The game is over, unless it was given up. */
th_game *th_simulate(const th_catalog *catalog, const json_t *entry, const char *seed);
