/* Seeks, blocks and standings. As in db.h. */
#pragma once

#include "store/db.h"

typedef struct th_seek {
    int64_t player;
    const char *name; /* only read */
    const char *preset;
    int64_t since_ms;
    double mu;
    bool is_guest; /* only read */
} th_seek;

typedef void th_each_seek(const th_seek *seek, void *context);
typedef void th_each_block(int64_t player, int64_t blocked, void *context);

/* A player has one seek. One for the same preset keeps its time. */
void th_db_put_seek(th_db *db, const th_seek *seek);

/* The preset that the player seeks, for g_free; or NULL. */
char *th_db_sought_preset(th_db *db, int64_t player);

/* Only if it began by then. True if there was one. */
bool th_db_end_seek(th_db *db, int64_t player, int64_t latest_ms);

/* The oldest first. */
void th_db_list_seeks(th_db *db, th_each_seek *each, void *context);
void th_db_list_blocks_of_seekers(th_db *db, th_each_block *each, void *context);

void th_db_set_block(th_db *db, int64_t player, int64_t blocked, bool on);
bool th_db_has_blocked(th_db *db, int64_t player, int64_t blocked);

/* Each gets only a name. */
void th_db_list_blocked(th_db *db, int64_t player, th_each_text *each, void *context);

/* These numbers are stored. */
typedef enum th_showing { TH_WON, TH_DREW, TH_LOST, TH_SHOWINGS } th_showing;

typedef struct th_standing {
    const char *preset, *name;
    int64_t player;
    double mu, sigma;
    int64_t rating, counts[TH_SHOWINGS];
} th_standing;

/* What one result has added to one player's standing. */
typedef struct th_score {
    int64_t player;
    const char *preset;
    int rank;
    th_showing showing;
    double mu, sigma;
} th_score;

typedef void th_each_standing(const th_standing *standing, void *context);
typedef void th_each_score(const th_score *score, void *context);
typedef void th_each_seated(int seat, int64_t player, void *context);

/* Fills the numbers of the standing with that preset and player, if there is one. */
bool th_db_get_standing(th_db *db, th_standing *standing);

/* One without any game is removed. A NULL name stays as it is. */
void th_db_put_standing(th_db *db, const th_standing *standing);

/* The best first: by rating, or by wins. */
void th_db_list_standings(th_db *db, const char *preset, bool by_rating, int64_t skipped, int limit,
                          th_each_standing *each, void *context);
void th_db_list_standings_of(th_db *db, int64_t player, th_each_standing *each, void *context);

/* A game is unscored from the commit that changes its result. The first gives the oldest's key or
 * 0, and the second takes that one off the list. */
int64_t th_db_first_unscored(th_db *db, int64_t *id);
void th_db_end_unscored(th_db *db, int64_t id);

/* The body of a game's result, unless it has none or that is void. entry is for g_free too. */
char *th_db_get_result(th_db *db, int64_t key, char **entry, bool *is_rated);
void th_db_list_result_seats(th_db *db, int64_t key, th_each_seated *each, void *context);

/* The newest result of a game of that id. False if there is none. */
bool th_db_void_result(th_db *db, const char *id);

void th_db_list_scores(th_db *db, int64_t key, th_each_score *each, void *context);
void th_db_put_score(th_db *db, int64_t key, const th_score *score);
void th_db_delete_scores(th_db *db, int64_t key);
