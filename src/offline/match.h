/* A game with no clock, in which some seats are played from outside, and the rest by bots. It runs
 * on by itself until it waits for one of the first. */
#pragma once

#include "offline/simulate.h"

typedef struct th_match th_match;

/* Begins the simulation's game, whose players must be given. It borrows the simulation, and leaves
 * the game there. */
th_match *th_match_new(th_simulation *simulation);
void th_match_free(th_match *match);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(th_match, th_match_free)

/* The lowest outside seat that is waited for; or 0 once the game is over, has failed or is given
 * up. */
int th_match_to_move(const th_match *match);

/* Appends a JSON object with what the seat is shown. It has the events since the seat last moved,
 * and the offers that go on from prefix, which may be NULL. False if the rules refuse that. */
bool th_match_observe(th_match *match, int seat, const json_t *prefix, GString *out,
                      th_error *error);

/* move has an "action", as an offer does, or "finish". If it is not "complete", nothing is done but
 * to fill *prefix. */
bool th_match_move(th_match *match, int seat, const json_t *move, const json_t **prefix,
                   th_error *error);
void th_match_resign(th_match *match, int seat);

/* A position to come back to, with its dice. */
typedef struct th_match_position th_match_position;
th_match_position *th_match_save(const th_match *match);
void th_match_position_free(th_match_position *position);
bool th_match_restore(th_match *match, const th_match_position *position, th_error *error);
