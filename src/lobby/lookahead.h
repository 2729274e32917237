/* The best pairing for one round of a Swiss can leave none for a later round, when a small field
 * plays many. Whether the rounds to come can be paired does not depend on their results, so this
 * searches for a way through them, for a bounded time. */
#pragma once

#include "lobby/swiss.h"

/* As th_swiss_pair, with so many rounds to play, including this one. It departs from that one's
 * pairing only if it finds no way on from there, and finds one from another. */
bool th_swiss_pair_ahead(const th_swiss_player *players, int count, const uint8_t *met, int rounds,
                         int *order);
