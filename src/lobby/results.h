/* Tournaments as the protocol shows them. */
#pragma once

#include "lobby/field.h"

#include <jansson.h>

/* An entry of tournament.list. */
json_t *th_tournament_describe(const th_tournament *tournament);

/* The result of tournament.show, with the games of a round or with 0 of all. viewer may be 0. */
json_t *th_tournament_show(const th_field *field, int round, int64_t viewer);

/* Those that a player has entered, as tournament.list has them. */
json_t *th_tournaments_of_player(th_db *db, int64_t player);
