#include "rules/catalog.h"

#include "rules/arena/arena.h"
#include "rules/tactics/tactics.h"
#include "script/script.h"
#include "timer/timers.h"

static const th_ruleset *const rulesets[] = {&th_arena, &th_tactics, NULL};

static const th_timer *const timers[] = {&th_basic_timer,     &th_players_finished_timer,
                                         &th_threshold_timer, &th_calendar_timer,
                                         &th_bank_timer,      NULL};

const th_catalog th_builtin_catalog = {rulesets, timers, &th_script_ruleset};
