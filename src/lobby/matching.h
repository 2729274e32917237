/* The cheapest way to pair off all the vertices of a graph, by Edmonds' blossom algorithm. It takes
 * at most the cube of their number in time, and the square in memory. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define TH_NO_EDGE (-1)

/* costs has a row of count for each vertex, and is symmetric. The costs of any matching must add up
 * to less than 2^60. Gives mates each vertex's partner; false if some vertex must stay single.
 *
 * Among equally cheap matchings, it leans to pairing a vertex with the nearest after it. */
bool th_match_cheapest(int count, const int64_t *costs, int *mates);
