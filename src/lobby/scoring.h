/* From results to standings.
 *
 * A game's commit does not read, so it only lists its result as unscored. Whoever is about to read
 * a standing scores that list first, in order and in one commit with taking it off the list. So
 * nobody can see a result without its ratings, and each counts once. What a result added is kept,
 * and is taken away again if the result is voided or changed. */
#pragma once

#include "store/lobby.h"

/* Scores some. False once there are no more. */
bool th_score_results(th_db *db);

/* The player's, or a newcomer's. */
th_standing th_standing_of(th_db *db, const char *preset, int64_t player);
