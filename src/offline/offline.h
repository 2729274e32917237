/* A game with no server: its players are the caller's, and its clock moves only when it is told to.
 */
#pragma once

#include "game/game.h"

typedef struct th_offline th_offline;

/* entry is checked. Players sit in so many of its seats, and it is started. */
th_offline *th_offline_new(const th_catalog *catalog, const json_t *entry, const char *seed,
                           int players);

/* The same, where brought has "setups" and "profiles" by seat. NULL if a setup is refused. */
th_offline *th_offline_new_with(const th_catalog *catalog, const json_t *entry, const char *seed,
                                int players, const json_t *brought, th_error *error);
void th_offline_free(th_offline *offline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(th_offline, th_offline_free)

th_game *th_offline_game(const th_offline *offline);

/* Gives input its time and turn, applies it, and runs all that this makes due, searches too. */
bool th_offline_apply(th_offline *offline, th_input input, th_error *error);
void th_offline_wait(th_offline *offline, int64_t ms);

/* The events after a place in the log that a seat, or with 0 a spectator, has been told. */
json_t *th_offline_events(const th_offline *offline, int seat, int64_t after);

/* Takes the game back or forth to one of its saves, and forgets any events after that. */
bool th_offline_restore(th_offline *offline, json_t *saved, th_error *error);

/* For those who drive a game themselves. */

/* Both parts of what the seat is shown. */
json_t *th_offline_view(const th_game *game, int seat);

/* A game of the entry with these of its keys replaced, which it takes; a null "bot" is none. It
 * waits for no set time, and its bots for no delay. */
th_game *th_offline_create(const th_catalog *catalog, const json_t *entry, json_t *changes,
                           th_time now);

/* Applies an input, and adds what it has told to events, which may be NULL. */
bool th_offline_submit(th_game *game, th_input input, GArray *events, th_error *error);

/* Seats so many players, named with that word and their number, and starts the game. */
void th_offline_begin(th_game *game, int players, const char *word, GArray *events);

/* Has the search bots of a game that is thinking move. Each outcome's events are added to events,
 * which may be NULL. False if the rules have failed in a search, and then the trace may say why. */
bool th_offline_think(th_game *game, GArray *events, bool traces);
