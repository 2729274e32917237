/* What a webhook is told, before it is put in the receiver's format. */
#pragma once

#include "game/game.h"
#include "store/records.h"

/* game is NULL if it is halted. */
json_t *th_webhook_message(const char *event, const char *server, const th_record *record,
                           const th_game *game, th_time now);
