/* How hard a search tries. */
#pragma once

#include "game/spec.h"

typedef struct th_effort {
    int playouts;
    int foresight; /* how many moves it looks ahead, at most */
    double whim;   /* how readily alpha-beta takes a move that is nearly as good, from 0 to 1 */
} th_effort;

/* level is 0 for none, and playouts 0 for the level's or the default. */
th_effort th_effort_of(int level, int playouts);
