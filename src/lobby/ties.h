/* A tie is the games at one position of a knockout's round: the first, and its replays. This says
 * who goes on from it.
 *
 * The better half of a table goes on; more, if the next round would not fill a table; and only the
 * winners in a final or among teams. A game that would put out nobody, or has no places, is a draw
 * and is played again. After the last replay, the better seeds go on. */
#pragma once

#include "lobby/field.h"

#define TH_MAX_REPLAYS 2

/* A tie's winners are a set of bits. */
#define TH_MAX_TABLE_SEATS 64

typedef enum th_tie_state { TH_TIE_IS_OPEN, TH_TIE_NEEDS_REPLAY, TH_TIE_IS_DECIDED } th_tie_state;

typedef struct th_tie {
    guint first, end; /* among the field's boards */
    guint games;      /* that count; any after those have followed a result that is taken back */
    th_tie_state state;
    uint64_t winners; /* by their seats in the last game that counts */
} th_tie;

/* The th_tie of the round whose first board is at an index. */
GArray *th_ties_of_round(const th_field *field, guint first);

static inline bool th_tie_is_won_by(const th_tie *tie, int seat)
{
    return tie->winners >> seat & 1;
}
