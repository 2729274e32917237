/* Squad combat with three action points on a grid: turnhost-tactics(6) and turnhost-tactics(5). */
#pragma once

#include <turnhost/ruleset.h>

extern const th_ruleset th_tactics;
