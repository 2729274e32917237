/* Rulesets in Lua: turnhost-ruleset(7). One table plays them all, each game from the script in its
 * own entry. */
#pragma once

#include "base/error.h"

#include <turnhost/ruleset.h>

extern const th_ruleset th_script_ruleset;

/* What a file of tests runs against. */
typedef struct th_test_host {
    /* Returns a result, or NULL with an error. */
    json_t *(*call)(void *context, const char *name, json_t *params, th_error *error);
    void *context;
    void (*print)(const char *line);
} th_test_host;

/* Runs harness with a function for the host's calls, one that reads a saved state, one that saves a
 * state, and the text as a function. Returns what has gone wrong, for g_free; or NULL. */
char *th_script_run_tests(const char *harness, const char *path, const char *text,
                          const th_test_host *host);
