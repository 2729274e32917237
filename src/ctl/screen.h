/* What "play" shows of a game. */
#pragma once

#include "offline/offline.h"

/* A view or a state: a line for each member, and a list of lists as a grid. */
void th_screen_show_object(json_t *object);

void th_screen_show_events(json_t *events);
void th_screen_show_offers(json_t *offers);

/* Whose turn it is, or else the result. */
void th_screen_show_turn(const th_game *game, int seat);
