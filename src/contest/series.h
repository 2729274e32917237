/* Many simulations of one entry, on all cores. They come out the same as on one. */
#pragma once

#include "offline/simulate.h"

typedef struct th_series {
    const th_catalog *catalog;
    const json_t *entry;
    const char *seed;
    int64_t games;
    bool verifies;

    /* The th_contestants take the seats in turn, or without any the entry's bot does. From one game
     * to the next they move on by a seat, and each deal is played until they are round. */
    const GArray *players;
    int64_t patience_ms; /* for a program's answer */
} th_series;

/* What is left of one game. */
typedef struct th_played {
    th_simulation simulation; /* with no game */
    int shift;                /* by how many seats the players had moved on */
    json_t *winners, *result; /* NULL if it was given up */
    json_t *summary;          /* the result with at most TH_SUMMARY_SEATS */
    json_t *forfeits;         /* as th_referee gives them */
    int *bots;      /* by seat: the index of the first player that has its player's name */
    double *scores; /* by those, as th_score_of_game */
    char *trace;    /* or NULL */
} th_played;

/* Which seat the player in this one had in the first game, from 0. */
guint th_series_place_at(const th_series *series, int shift, int seat);

/* Gives each game to take, one at a time and in order, until the rules fail in one. */
void th_series_play(const th_series *series, void (*take)(void *context, const th_played *game),
                    void *context);
