/* The share of their recent games that a player has played to the end. */
#pragma once

#include "store/db.h"

#include <jansson.h>

typedef struct th_reliability {
    int games, finished;
    bool is_known; /* there are enough games to judge by */
} th_reliability;

th_reliability th_reliability_of(th_db *db, int64_t player, int64_t now_ms);

/* Whether a player has the entry's min_reliability, as one with few recent games does. */
bool th_reliability_suffices(th_db *db, const json_t *entry, int64_t player, int64_t now_ms,
                             th_error *error);
