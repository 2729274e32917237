/* Lists of seats. A list is written once for everybody, with "yours" false in every seat; a
 * viewer's copy has TH_YOURS in place of one such word. */
#pragma once

#include "game/game.h"

/* As long as "false". */
#define TH_YOURS "true "

/* Each appends a list: of the seats that are taken, or of those that have changed. places may be
 * NULL. Otherwise it is given, by seat, where in out that word is. */
void th_write_seats(GString *out, const th_game *game, GArray *places);
void th_write_changed_seats(GString *out, const th_game *game, GArray *places);

GArray *th_seat_places_new(void);

/* The place in the player's own seat, or 0 if the list has none. The game may be NULL. */
size_t th_seat_place_of(const GArray *places, const th_game *game, int64_t player);
