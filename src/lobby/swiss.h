/* One round of a Swiss tournament of two seats.
 *
 * No pair meets twice, nobody has a second bye, and nobody has the same seat three times in a row.
 * Among the pairings that keep to that, each of these aims outweighs those after it:
 *
 * - nobody has had one seat three times more than the other;
 * - the bye goes to as low a score as can be;
 * - the squares of the differences in score add up to as little as can be, and then the
 *   differences themselves;
 * - players get the seat that they are due;
 * - among equal scores, the upper half meets the lower. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define TH_MAX_STREAK 2

typedef struct th_swiss_player {
    int score;
    int balance; /* games in the first seat, less those in the second */
    int streak;  /* games in a row in the first seat, or minus those in the second */
    bool has_had_bye;
} th_swiss_player;

/* players has the best first. met has a row of count for each, and is not 0 for two who have met.
 * Fills order with the players two by two, the first seat first, and then the one with the bye.
 * False if there is no pairing. */
bool th_swiss_pair(const th_swiss_player *players, int count, const uint8_t *met, int *order);
