/* A game as answers show it, with markers for names. Wherever a record comes with its game, that is
 * NULL if it is halted.
 */
#pragma once

#include "protocol/seats.h"
#include "protocol/views.h"
#include "store/records.h"

/* A record's status, which is halted also if the stored number is none. */
th_status th_record_status(const th_record *record);

/* The name of the player who may steer a game, or null. */
json_t *th_name_host(const th_record *record, const th_game *game);

/* That player's own seat, or 0. */
int th_host_seat(const th_game *game);

/* Appends the state without seat and view, and with the members of more, which it takes. places is
 * as for th_write_seats. */
void th_write_description(GString *out, const th_record *record, const th_game *game, th_time now,
                          json_t *more, th_seat_places *places);

/* Adds to the object that ends out what the player is in this game, and the seq and the channels
 * that they have from a seat. */
void th_write_roles(GString *out, const th_record *record, th_game *game, int seat, int64_t player);

/* Whose hidden events a player gets from a seat: that seat's, or with 0 the spectators'. It is -1,
 * for nobody's, if they only watch a game in which they play. */
int th_hearer(const th_game *game, int seat, int64_t player);

/* As th_game_seq_for. */
int64_t th_record_seq_for(const th_record *record, const th_game *game, int seat);

/* The members that say how players sit down in the games of an entry, which may be NULL. */
json_t *th_describe_seating(const json_t *entry);

/* Makes the description that ends out into the state for a seat. Returns the view's hash. */
uint64_t th_write_seat_and_view(GString *out, th_views *views, int seat);

/* Adds to the object that ends out whether it is the seat's turn, whether it may finish, and
 * perhaps its actions. */
void th_write_options(GString *out, th_game *game, int seat, bool with_actions);

json_t *th_describe_listed(const th_listed_game *game, th_time now);

/* An entry of game.results. */
json_t *th_listed_result(const th_stored_result *result);

/* The record's invitations, as a new list; instance/invitations.h has their kinds. */
json_t *th_record_invitations(const th_record *record);
bool th_invitation_keeps_seat(const json_t *invitation, const th_game *game);

/* The empty seats that are kept for somebody, and those that are not. The first takes a NULL game.
 */
int th_record_kept_seats(const th_record *record, const th_game *game);
int th_record_free_seats(const th_record *record, const th_game *game);

/* Whether only its creator, or an admin, may start it. */
bool th_record_needs_creator(const th_record *record, const th_game *game);
