/* What time does to a preset's table: seasons end, and players are idle.
 *
 * A standing's skill is that of its player's last score, widened for the seasons that have ended
 * and the time that has passed since. It is stored with the time at which it is next due to change.
 * Nothing runs by the clock: whoever is about to read a standing brings the tables up to date.
 * These are for a commit, and times are Unix times. */
#pragma once

#include "config/config.h"
#include "store/seasons.h"

/* A score's skill, as it is at a time in a season. */
th_skill th_skill_after(const th_config *config, const th_score *score, int season, int64_t at_ms);

/* Stores a standing with the skill that it has at a time in its season. */
void th_standing_store(th_db *db, const th_config *config, th_standing standing, int season,
                       int64_t at_ms);

/* Each does some of the work that is due, and is false if there was none. The first takes up
 * changes to the config; the second ends a preset's season, or with NULL any; the third ages
 * standings. */
bool th_seasons_configure(th_db *db, const th_config *config, int64_t now_ms);
bool th_seasons_end(th_db *db, const th_config *config, const char *preset, int64_t at_ms);
bool th_seasons_age(th_db *db, const th_config *config, int64_t now_ms);

/* Whether any of those has work. It only reads. */
bool th_seasons_are_due(th_db *db, const th_config *config, int64_t now_ms);
