/* Plays a game with bots in every seat, and no clock. */
#pragma once

#include "game/game.h"

/* A game that is still running after this many rounds is given up. */
#define TH_MAX_SIMULATED_ROUNDS 2000

/* Who plays a seat. */
typedef struct th_contestant {
    const char *name;    /* as it was given */
    th_bot_spec bot;     /* unless it is outside */
    bool is_outside;     /* the game's caller moves for it */
    const char *command; /* of a program that does so, or NULL */
} th_contestant;

typedef struct th_simulation {
    const th_catalog *catalog;
    const json_t *entry; /* checked */
    const char *seed;
    int64_t number;               /* of this game among those that are played, from 0 */
    const th_contestant *players; /* by seat; or NULL for the entry's bot in each */

    /* What comes of it. */
    th_game *game; /* over, unless it was given up */
    int rounds;
    int64_t turns;                 /* that have been counted */
    bool is_inexact;               /* as th_game_is_inexact, at any time */
    int resamples, idle_resamples; /* that were tried, and that have changed nothing */
    int failed_searches;
    bool is_stuck;   /* it is given up, since its bots do not end their turns */
    json_t *failure; /* "why", and the "turn", "moves" and "state" then; or NULL */
} th_simulation;

void th_simulation_clear(th_simulation *simulation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(th_simulation, th_simulation_clear)

/* None of its players may be outside. */
void th_simulate(th_simulation *simulation);

/* The same with checks, and then once more with players who misbehave. It stops at the first fault.
 */
void th_simulate_verified(th_simulation *simulation);

/* What is due, or else the end of the turn. */
th_input th_simulated_input(const th_game *game);

/* Counts the rounds of its game. False once that is over, or is to be given up. */
bool th_simulation_goes_on(th_simulation *simulation);

/* As th_offline_think. Only the first search that fails in a game says why. */
void th_simulation_think(th_simulation *simulation, GArray *events);

/* Keeps the first failure, of any game of the simulation. */
void th_simulation_fail(th_simulation *simulation, const th_game *game, const char *why);
