/* Giving a game what the config now says of it. */
#pragma once

#include "instance/instance.h"

typedef struct th_entry_change {
    const char *name;
    json_t *entry; /* NULL if the config no longer has it */
    bool creates;
} th_entry_change;

/* For a step in the game, or one that creates. It takes the password out of the entry. True if it
 * has created the game. */
bool th_instance_configure(th_instance *instance, th_entry_change change);

/* An entry as it is stored, for g_free. append may be NULL. */
char *th_entry_text(const json_t *entry, th_append *append);
