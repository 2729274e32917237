/* How a game that is over came out. */
#pragma once

#include "base/showing.h"

#include <turnhost/ruleset.h>

/* These numbers follow the names, which are stored. */
typedef enum th_end_reason {
    TH_BY_RULES,
    TH_BY_RESIGNATION,
    TH_BY_TIMEOUT,
    TH_BY_AGREEMENT,
    TH_ABANDONED,
    TH_ABORTED,
    TH_BY_ADMIN,
} th_end_reason;
extern const char *const th_end_reason_names[];

/* Wherever many games are told of at once, a result has only so many of its best seats. */
#define TH_SUMMARY_SEATS 100

/* The protocol's result, with at most so many seats; or NULL until the game is over. */
json_t *th_game_result(const th_game *game, int most_seats);

/* For a game that is over: each seat's rank, by its number, with 0 for an empty one; for g_free. */
int *th_game_ranks(const th_game *game);

/* Likewise, whether each has won, drawn or lost, as for th_showing_at. */
char *th_game_showings(const th_game *game);

bool th_game_was_aborted(const th_game *game);

/* Whether it is over, and was neither aborted nor abandoned. */
bool th_game_has_ranks(const th_game *game);

/* Whether it is played as a rated game: its entry says so, and no seat of it is a bot's. */
bool th_game_is_rated(const th_game *game);

/* The same; but once it is over, only if it has ranks and every seat that had a go has moved. */
bool th_game_moves_ratings(const th_game *game);

/* For a game that is over: whether the seat has lost on time without ever moving; and a text with a
 * th_stay for each player's seat, as a digit, for g_free. */
bool th_game_was_absent(const th_game *game, int number);
char *th_game_stays(const th_game *game);
