/* Making a tournament, entering and leaving it, and its start and cancellation. These are for a
 * commit, and fill the error if they refuse. */
#pragma once

#include "config/config.h"
#include "store/push.h"
#include "store/tournaments.h"

#define TH_MAX_TOURNAMENT_ROUNDS 100

/* In the order of th_format; ends with NULL. */
extern const char *const th_format_names[];

/* Whether a preset, which may be NULL, can make the games of a tournament. One that has no seats
 * yet takes the preset's. */
bool th_tournament_check_preset(th_tournament *tournament, const json_t *preset, th_error *error);

bool th_tournament_has_room(const th_tournament *tournament, int players, th_error *error);

/* Stores one that has its preset, format, title, last round and time. */
bool th_tournament_create(th_db *db, const th_config *config, th_tournament *tournament,
                          th_error *error);

/* An organiser can enter a player whom the preset would not admit, or who has been removed.
 * Entering or withdrawing twice does no harm. */
bool th_tournament_enter(th_db *db, const th_config *config, th_tournament *tournament,
                         const th_player *player, bool is_organisers, int64_t now_ms,
                         th_error *error);
bool th_tournament_withdraw(th_db *db, const th_tournament *tournament, int64_t player,
                            bool is_organisers, th_error *error);

/* The standings must be up to date, since they give the seeds. */
bool th_tournament_start(th_db *db, const th_config *config, th_tournament *tournament,
                         th_error *error);
bool th_tournament_cancel(th_db *db, const th_config *config, th_tournament *tournament,
                          int64_t now_ms, th_error *error);

/* Leaves news of the tournament, for mail and push. It gives the news its body. */
void th_tournament_tell(th_db *db, const th_config *config, const th_tournament *t, th_mail news);
