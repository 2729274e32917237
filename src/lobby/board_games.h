/* The game of a tournament's board. An order for one is JSON, since it may go to another node. */
#pragma once

#include "instance/instance.h"
#include "lobby/field.h"

/* An order to make it, or if it has a "game", to abort that. */
json_t *th_board_order(const th_field *field, const th_board *board);

/* For a step that creates. The game begins at once. */
bool th_board_create_game(th_instance *instance, const json_t *order, th_error *error);

/* For a step in the game. */
bool th_board_abort_game(th_instance *instance, const json_t *order, th_error *error);
