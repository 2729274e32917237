/* Rulesets in Lua: turnhost-ruleset(7). One table plays them all, each game from the script in its
 * own entry. */
#pragma once

#include <turnhost/ruleset.h>

extern const th_ruleset th_script_ruleset;
