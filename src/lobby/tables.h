/* Who sits with whom in a round robin or a Swiss of three seats or more. In a round robin of teams,
 * two players have met only once they have been partners. */
#pragma once

#include "lobby/boards.h"

/* For each of the players, how many of the others they have yet to meet. For g_free. */
int *th_tables_count_strangers(const th_draw *draw, th_competitor *const *players, int count);

/* Puts the players in order, table by table. rounds is as in a th_grouping. */
void th_tables_fill(const th_draw *draw, th_competitor **players, int count, int rounds);

/* The same without a search, for a round robin in teams of two: each two are partners once, and one
 * who is left over comes last. False, and it does nothing, for any other field. */
bool th_tables_rotate(const th_draw *draw, th_competitor **players, int count);
