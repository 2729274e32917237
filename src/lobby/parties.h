/* Players who seek a game together, and the seats that they get. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

#define TH_MAX_PARTY 16

/* The same text for all who name the same players, which are int64_t and get sorted; for g_free. */
char *th_party_name(GArray *players);

/* How many that names; 1 for an empty name. */
guint th_party_size(const char *name);

/* Whether an entry's teams have room for parties of these sizes, each within one team. If seats is
 * not NULL, it is given a seat for each of their players in order, by chance as far as they fit. */
bool th_parties_fit(const json_t *entry, const guint *sizes, guint count, int *seats);
