/* No level throws a move away at random. A low one plays what looks best as far as it can see, and
 * so it takes what is on offer, and overlooks the answer. */
#include "bot/effort.h"

#define FAR 1000

/* Enough to vary its games. */
#define LEAST_WHIM 0.1

th_effort th_effort_of(int level, int playouts)
{
    static const th_effort levels[TH_MAX_LEVEL + 1] = {
        {1000, FAR, LEAST_WHIM}, {20, 1, 1},       {55, 2, 0.8},     {160, 3, 0.6},
        {450, 4, 0.4},           {1300, FAR, 0.3}, {3600, FAR, 0.2}, {10000, FAR, LEAST_WHIM},
        {30000, FAR, LEAST_WHIM}};
    th_effort effort = levels[level];

    if (playouts)
        effort.playouts = level ? MIN(playouts, effort.playouts) : playouts;
    return effort;
}
