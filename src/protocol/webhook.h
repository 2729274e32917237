/* What a webhook is told, before it is put in the receiver's format. */
#pragma once

#include "game/game.h"
#include "store/records.h"

/* A list in a message has at most so many. */
#define TH_WEBHOOK_NAMES 100

/* game is NULL if it is halted. */
json_t *th_webhook_message(const char *event, const char *server, const th_record *record,
                           const th_game *game, th_time now);
