/* Slows down the guessing of passwords.
 *
 * Each try counts as a failure until it succeeds, so that tries in parallel gain nothing. Once a
 * name has run out of tries, each address still has a few of its own at it. So only the owner's own
 * mistakes can keep the owner out. Any thread may call these. */
#pragma once

#include <stdint.h>

typedef struct th_guesses th_guesses;

th_guesses *th_guesses_new(void);
void th_guesses_free(th_guesses *guesses);

/* For each address, and for each name; 0 is no limit. */
void th_guesses_set_limit(th_guesses *guesses, int failures_per_hour);

/* Takes one try and returns 0, or returns the milliseconds to wait. */
int64_t th_guesses_take(th_guesses *guesses, const char *address, const char *name, int64_t now_ms);

/* For a try that has succeeded. */
void th_guesses_refund(th_guesses *guesses, const char *address, const char *name);
