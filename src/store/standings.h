/* Standings, and the scores that they are the sums of. As in db.h. */
#pragma once

#include "store/db.h"

/* A real is stored as a whole number of these parts, so that adding one can be undone exactly. */
#define TH_REAL_PARTS 1e9

typedef struct th_standing {
    const char *preset;
    int64_t player;
    double mu, sigma;
    int64_t rating, counts[TH_COUNTED_SHOWINGS];
    bool is_idle;
    int season;     /* if it is in the table of one that is over; or 0 */
    int64_t due_ms; /* only written: the Unix time at which it is out of date */
} th_standing;

typedef struct th_skill {
    double mu, sigma;
} th_skill;

/* What one result has added to one player's standing. */
typedef struct th_score {
    int64_t player;
    const char *preset;
    int64_t number; /* the result's */
    int rank;
    th_showing showing;
    th_skill before, change;
    int64_t at_ms; /* the result's */
    int season;
    int team; /* or 0; it is not stored */
} th_score;

typedef void th_each_standing(const th_standing *standing, void *context);
typedef void th_each_score(const th_score *score, void *context);
typedef void th_each_seated(int seat, int64_t player, void *context);

/* Fills the numbers of the standing with that preset, player and season, if there is one. */
bool th_db_get_standing(th_db *db, th_standing *standing);

/* A player who has been deleted gets none. */
void th_db_put_standing(th_db *db, const th_standing *standing);
void th_db_delete_standing(th_db *db, const th_standing *standing);

/* The best first: by rating, with the idle last, or by wins. These two leave out banned players.
 * The first lists the table that a standing's preset and season name. */
void th_db_list_standings(th_db *db, const th_standing *like, bool by_rating, int64_t skipped,
                          int limit, th_each_standing *each, void *context);
int64_t th_db_count_better(th_db *db, const th_standing *standing, bool by_rating);

/* A player's in the present tables, or else in the old ones. */
void th_db_list_standings_of(th_db *db, int64_t player, bool are_old, th_each_standing *each,
                             void *context);

/* A game is unscored from the commit that changes its result. The first gives the key of the one
 * with the oldest result or 0, and the second takes that one off the list. */
int64_t th_db_first_unscored(th_db *db, int64_t *id);
void th_db_end_unscored(th_db *db, int64_t id);

/* A game's result if it has one, and the results of all games that have had an id, newest first. */
void th_db_read_result(th_db *db, int64_t key, th_each_result *each, void *context);
void th_db_list_results_by_id(th_db *db, const char *id, th_each_result *each, void *context);

/* Those of a preset that the player may see, as th_db_list_results, with their seat if they had
 * one. */
void th_db_list_results_of_preset(th_db *db, const char *preset, int64_t player, int64_t before,
                                  th_each_result *each, void *context);

/* In the order of the players' ids, as are the scores. */
void th_db_list_result_seats(th_db *db, int64_t key, th_each_seated *each, void *context);
void th_db_list_scores(th_db *db, int64_t key, th_each_score *each, void *context);
void th_db_put_score(th_db *db, int64_t key, const th_score *score);
void th_db_delete_scores(th_db *db, int64_t key);

/* Replaces a score with its player's previous one in its preset, if there is one: of another game
 * than that of the key, and of no later season. */
bool th_db_find_score_before(th_db *db, int64_t key, int season, th_score *score);

/* A player's last in a preset, the newest first. */
void th_db_list_scores_of(th_db *db, int64_t player, const char *preset, int limit,
                          th_each_score *each, void *context);

/* How many of a player's last results since a time count for their reliability, and how many of
 * those they played to the end. */
int th_db_count_stays(th_db *db, int64_t player, int64_t since_ms, int limit, int *stayed);

/* Lists the game of the player's next score as unscored. */
void th_db_unscore_next(th_db *db, const th_score *score);

/* Of the results of games with that id: the one with that number, or with 0 the newest that is not
 * void yet, if any is. Returns its number, or 0 if there is none. */
int64_t th_db_void_result(th_db *db, const char *id, int64_t number);
