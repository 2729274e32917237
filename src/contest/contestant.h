/* The names by which people ask for a bot. */
#pragma once

#include "offline/simulate.h"

/* name is plain, random, search, search:PLAYOUTS, search:TIME, level:N, exec:COMMAND, or one of the
 * preset's choices of a bot. The player borrows it. */
bool th_contestant_read(const th_catalog *catalog, const json_t *entry, const char *name,
                        th_contestant *player, th_error *error);
