/* Runs the scheduler on its own, from a script in the format of turnhost-scheduler(7). */
#pragma once

#include "sched/sched.h"

#define TH_MAX_SCRIPT_ENTRIES 1000000

typedef struct th_script_step {
    const th_sched *sched; /* just after the entry */
    th_entry entry;
    const char *name; /* NULL at the end of a round */
} th_script_step;

/* Checks the whole script and, only if it is sound, runs it and reports each entry. Actors are
 * numbered from 1, in the order in which the script adds them. */
bool th_script_run(json_t *script, th_check *check,
                   void (*report)(const th_script_step *step, void *context), void *context);
