/* What a preset lets players choose. Once checked, its "choices" has for each of the ruleset's
 * options, and for "seats" and "bots", a list of values; and for "timer" and "bot", a group of
 * alternatives by name. */
#pragma once

#include "base/check.h"
#include "game/spec.h"

/* For a preset that is sound otherwise. It checks in place. */
void th_choices_check(const th_catalog *catalog, json_t *preset, th_check *check);

/* The entry of a game with what a player has chosen, which may be NULL. It is a new reference, or
 * NULL after a refusal. */
json_t *th_choices_apply(const th_catalog *catalog, json_t *preset, json_t *chosen, int64_t now_ms,
                         th_error *error);

/* As server.info has them. */
json_t *th_choices_describe(const json_t *preset);
