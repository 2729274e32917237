/* Making a tournament's boards, for the formats. Those are listed here too. */
#pragma once

#include "lobby/field.h"

#include <jansson.h>

typedef struct th_draw {
    th_field *field;
    const json_t *teams; /* as in the preset, or NULL */
    GArray *changes;     /* th_board */
} th_draw;

/* Adds a board to the changes, with the players in the order of their seats. One alone has a bye.
 */
void th_draw_add(th_draw *draw, th_board board, th_competitor *const *players);

/* Reorders tables of size players each, so that few have a seat or a partner that they have had.
 * Where th_group_size is a team's, the players come team by team, and those stay together. */
void th_draw_choose_seats(const th_draw *draw, th_competitor **players, int count, int size);

/* A row for each of the players: how often they have met each other one. For g_free. */
uint8_t *th_draw_count_meetings(const th_draw *draw, th_competitor *const *players, int count);

/* The same for how often they have been partners. */
uint8_t *th_draw_count_partners(const th_draw *draw, th_competitor *const *players, int count);

/* rounds.c: adds the next round of a round robin or a Swiss. False if there is none. */
bool th_draw_next_round(th_draw *draw);

/* knockout.c: makes the boards agree with the results. False once the final is decided. */
bool th_draw_knockout(th_draw *draw);
