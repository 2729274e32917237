/* Notifications, written as text from the start. Each th_write function appends a whole line. Ids,
 * keys and words need no escaping. */
#pragma once

#include "game/game.h"
#include "protocol/seats.h"

/* A notification is begun, given more members by th_notification_key, and ended. */
GString *th_notification_begin(GString *out, const char *method, const char *id);
GString *th_notification_key(GString *out, const char *key);
void th_notification_end(GString *out);

void th_write_turn_started(GString *out, const char *id, const th_game *game, th_time now,
                           int viewer);
void th_write_turn_deadline(GString *out, const char *id, const th_game *game, th_time now,
                            const char *reason);
void th_write_turn_actions(GString *out, const char *id, th_game *game, int seat);
void th_write_turn_ended(GString *out, const char *id, const th_outcome *outcome, th_time now);

/* With the seats of those numbers. places is as for th_write_seats. */
void th_write_game_seats(GString *out, const char *id, const th_game *game, const GArray *numbers,
                         th_seat_places *places);
void th_write_game_host(GString *out, const th_record *record, const th_game *game);

/* kept_as may be NULL. */
void th_write_game_over(GString *out, const char *id, const th_game *game, const char *kept_as);

void th_write_game_proposals(GString *out, const char *id, const th_game *game, th_time now);

/* Up to the first event of a game.events. */
void th_begin_game_events(GString *out, const char *id, int64_t turn);

/* One that is for a player, rather than for those who follow a game. Takes params. */
void th_write_notification(GString *out, const char *method, json_t *params);

#define TH_AUTH_ENDED(reason)                                                                      \
    "{\"jsonrpc\":\"2.0\",\"method\":\"auth.ended\",\"params\":{\"reason\":\"" reason "\"}}\n"
