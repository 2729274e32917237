/* Fills tables of three seats or more, so that few players meet again.
 *
 * No quick way is known to find the best such tables. So this is a search of bounded length, which
 * swaps players between tables. It gives the same tables for the same input. */
#pragma once

#include <stdint.h>

typedef struct th_grouping {
    int count, seats;   /* the first is a multiple of the second */
    const uint8_t *met; /* a row of count for each player: how often they have met each other one */
    const int *scores;  /* the highest first; or NULL if they need not be close */
    int rounds;         /* that these players are to play yet, with this one, to all meet; or 0 */
} th_grouping;

/* Fills order with the players, table by table. */
void th_group(const th_grouping *grouping, int *order);
