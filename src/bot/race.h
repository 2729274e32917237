/* Chooses among a seat's moves where cards are hidden. The luck of a deal counts for much more than
 * one move does, so all moves are tried on the same deals, and compared deal by deal. A move drops
 * out once it is clearly behind. */
#pragma once

#include "bot/reward.h"

typedef struct th_race th_race;

/* The moves are numbered from 0, and are tried in that order. With has_favourite, the first is
 * played unless another is shown to be better. */
th_race *th_race_new(guint moves, bool has_favourite);
void th_race_free(th_race *race);

/* The move to try next, and on which deal. */
guint th_race_next(const th_race *race, int *deal);
void th_race_record(th_race *race, const th_scale *scale, th_worth worth);

bool th_race_is_decided(const th_race *race);
guint th_race_best(const th_race *race, const th_scale *scale);
