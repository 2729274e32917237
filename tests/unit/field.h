/* Battles of tactics, set up for one test each. */
#pragma once

#include "support.h"

/* rows are parted by '|'. In them, each of the letters A to Z stands for the combatant of that
 * name; cast gives its creature and seat, and perhaps a behaviour or "hidden": "A hero 1, B post
 * 2". Seat 2 and the letters from P on are red, and the rest blue.
 * more is further members of the scenario, each followed by a comma. */
table *field_new(const char *rows, const char *cast, const char *more, int seed);

/* As the seat sees it, or NULL. */
json_t *seen(const table *t, int seat, const char *name);

/* A number or flag of a combatant that seat 1 sees; also "x" and "y". */
int64_t number_of(const table *t, const char *name, const char *key);

/* The last event of that type, or NULL. It is still the table's. */
const json_t *last_event(const table *t, const char *type);
json_t *preview(table *t, const char *action);

/* Finishes goes until that combatant is up again. */
void pass_until(table *t, const char *name);
