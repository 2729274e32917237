/* The rulesets and timers that are built in. */
#pragma once

#include "game/spec.h"

extern const th_catalog th_builtin_catalog;
