/* How a game came out for one seat. */
#pragma once

#include <turnhost/settings.h>

/* These numbers are stored. The first three are what a table counts. */
typedef enum th_showing { TH_WON, TH_DREW, TH_LOST, TH_UNPLACED } th_showing;
#define TH_COUNTED_SHOWINGS 3

/* The protocol's word, or NULL. */
const char *th_showing_name(th_showing showing);

/* A game's showings are a text with a digit for each seat, seat 1 first. */
th_showing th_showing_at(const char *showings, size_t length, int seat);

/* For g_free: a copy of the stored ones. An earlier release stored none, and its result tells only
 * the ranks; then all drew if all are first, and otherwise those who are first won. */
char *th_showings_of(const json_t *result, const char *stored);

/* Whether its player has played it to the end. These numbers are stored. */
typedef enum th_stay { TH_LEFT_EARLY, TH_STAYED, TH_STAY_NOT_COUNTED } th_stay;
