/* Presets' seasons, and the tables of those that are over. As in db.h. Times are Unix times. */
#pragma once

#include "store/standings.h"

/* A preset's present season. One without seasons is in its first for good. */
typedef struct th_season {
    const char *preset;
    int number;
    int64_t began_ms; /* 0 for the first */
    int64_t ends_ms;  /* or TH_NEVER */
    int64_t rules;    /* a hash of the settings that ends_ms and its standings follow from */
} th_season;

typedef void th_each_season(const th_season *season, void *context);

th_season th_db_get_season(th_db *db, const char *preset);
void th_db_put_season(th_db *db, const th_season *season);

/* The present ones of all presets that have one stored. */
void th_db_list_seasons(th_db *db, th_each_season *each, void *context);

/* Those of a preset that are over, the latest first. */
void th_db_list_old_seasons(th_db *db, const char *preset, int limit, th_each_season *each,
                            void *context);

/* The number of the one that a time falls in. */
int th_db_season_at(th_db *db, const char *preset, int64_t at_ms);

/* Of one that is over. */
int64_t th_db_season_end_ms(th_db *db, const char *preset, int number);

/* Keeps the present table as that season's, and leaves all standings without games and due. False,
 * and it does nothing, if the table has no games. */
bool th_db_archive_season(th_db *db, const th_season *season);

/* Makes all of a preset's standings due. */
void th_db_expire_standings(th_db *db, const char *preset);

/* Some of the standings that are due by a time: of a preset, or with NULL of any. */
void th_db_list_due_standings(th_db *db, const char *preset, int64_t now_ms, int limit,
                              th_each_standing *each, void *context);
