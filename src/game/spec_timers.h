/* An entry's timers: finding each one's kind, and checking its settings. */
#pragma once

#include "game/spec.h"

/* The entry's "timers" take the place of the ruleset's of the same names. */
void th_spec_merge_timers(const th_ruleset *ruleset, json_t *entry, th_check *check);

void th_spec_check_timers(const th_catalog *catalog, json_t *timers, th_origin origin,
                          th_check *check);
