/* Plays a simulation in which some players are programs. */
#pragma once

#include "contest/program.h"
#include "offline/simulate.h"

/* programs is by seat, with NULL for a bot. One that breaks the protocol or the rules resigns, and
 * forfeits gets its "seat", the "turn" and the "reason". */
void th_referee(th_simulation *simulation, th_program *const *programs, json_t *forfeits);
