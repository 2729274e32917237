/* Presets' tables, as the protocol shows them. Every result must have been scored. */
#pragma once

#include "config/config.h"
#include "store/db.h"

/* The result of standings.list. */
json_t *th_standings_page(th_db *db, const th_config *config, const char *preset, int64_t viewer,
                          int64_t skipped, int limit);

/* A player's row of each table. */
json_t *th_standings_of_player(th_db *db, const th_config *config, int64_t player);

/* What a rated game has done to its players' ratings, as a list. */
json_t *th_standings_of_game(th_db *db, int64_t key);
