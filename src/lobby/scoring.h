/* From results to standings.
 *
 * A game's commit does not read, so it only lists its result as unscored. Whoever is about to read
 * a standing scores that list first, oldest result first and in one commit with taking it off the
 * list. So nobody can see a result without its ratings, and each counts once.
 *
 * A result is rated from the skills that its players had after their previous results. What it
 * added is kept. If it is voided or changed, that is taken away again, and each player's next
 * result is listed as unscored. So a table is always that of the results that count, in their
 * order. */
#pragma once

#include "config/config.h"
#include "store/standings.h"

/* Scores some results, or does some of what seasons.h has. False once the tables are up to date.
 * The second only reads, and tells whether there is any such work. */
bool th_standings_update(th_db *db, const th_config *config, int64_t now_ms);
bool th_standings_are_due(th_db *db, const th_config *config, int64_t now_ms);

/* The player's, or a newcomer's. */
th_standing th_standing_of(th_db *db, const char *preset, int64_t player);
