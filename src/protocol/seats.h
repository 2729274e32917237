/* Lists of seats. A list is written once for everybody, with "yours" false in every seat; a
 * viewer's copy has TH_YOURS in place of one such word. */
#pragma once

#include "game/game.h"
#include "store/names.h"

/* As long as "false". */
#define TH_YOURS "true "

/* Where in a text those words are. A list that notes them fills in the names up to each, so that
 * they do not move afterwards. Begin with by_seat unset. */
typedef struct th_seat_places {
    th_namer *namer;
    size_t named;    /* the text before this has no markers left */
    GArray *by_seat; /* of size_t */
    int viewer;      /* in a secret turn, the one seat that may be shown as awaited; or 0 */
} th_seat_places;

void th_seat_places_clear(th_seat_places *places);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(th_seat_places, th_seat_places_clear)

/* Each appends a list: of the seats that are taken, or of those with the numbers. places may be
 * NULL. */
void th_write_seats(GString *out, const th_game *game, th_seat_places *places);
void th_write_some_seats(GString *out, const th_game *game, const GArray *numbers,
                         th_seat_places *places);

/* The place in the player's own seat, or 0 if the list has none. The game may be NULL. */
size_t th_seat_place_of(const th_seat_places *places, const th_game *game, int64_t player);
