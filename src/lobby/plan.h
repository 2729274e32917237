/* What a tournament is to do next: pair a round, replay a game, or end. This reads no store and no
 * clock. It may take a second for a large field, so it is not for the loop. */
#pragma once

#include "lobby/field.h"

#include <jansson.h>

/* For a tournament that has begun and is not cancelled. Changes the field's tournament, and returns
 * the th_board that are to be stored with that: the new ones, and those that are dropped. teams is
 * as in the preset, or NULL. */
GArray *th_plan_tournament(th_field *field, const json_t *teams);
