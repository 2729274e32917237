/* The keys of an entry that are about its table and its players: "season", "idle_after" and
 * "min_reliability". A preset may be NULL. */
#pragma once

#include <turnhost/settings.h>

/* For an entry that has been checked against its table. It makes min_reliability a share. */
void th_entry_check_league(json_t *entry, bool is_preset, th_check *check);

/* The Unix time at which the season that is under way at another ends; or TH_NEVER. */
int64_t th_preset_season_end_ms(const json_t *preset, int64_t at_ms);

/* How long a player is without a result before they are idle; 0 for never. */
int64_t th_preset_idle_ms(const json_t *preset);
