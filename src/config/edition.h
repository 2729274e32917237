/* A config that worked must keep its meaning, so a better default comes with a new edition. */
#pragma once

#include <glib.h>
#include <turnhost/settings.h>

#define TH_NEWEST_EDITION 2

/* The edition's defaults that differ from the table's, of the keys that an unchecked entry lacks.
 */
json_t *th_edition_defaults(int edition, json_t *entry);

/* What a config of an older edition is missing, for g_free; or NULL. */
char *th_edition_advice(int edition);
