/* A speed-based brawl that shows the scheduler bare: turnhost-arena(6). */
#pragma once

#include <turnhost/ruleset.h>

extern const th_ruleset th_arena;
