/* Presets' tables, as the protocol shows them. Every result must have been scored. */
#pragma once

#include "config/config.h"
#include "store/db.h"

typedef struct th_standings_query {
    const char *preset;
    int season; /* or 0 for the present one */
    int64_t viewer, skipped;
    int limit;
} th_standings_query;

/* The result of standings.list; or NULL, with the error. */
json_t *th_standings_page(th_db *db, const th_config *config, th_standings_query query,
                          th_error *error);

/* A player's row of each present table, or else of each old one. */
json_t *th_standings_of_player(th_db *db, const th_config *config, int64_t player, bool are_old);

/* For each of those rows that is rated: the player's rating after each of their last games. */
json_t *th_standings_history(th_db *db, const json_t *standings, int64_t player, int64_t now_ms);

/* What a rated game has done to its players' ratings, as a list. */
json_t *th_standings_of_game(th_db *db, int64_t key);
