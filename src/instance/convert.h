/* Releases before 0.2 stored players' names, and their chat, in games' logs, snapshots, saves and
 * results. This puts markers in their place, once, before the server starts.
 *
 * What the server itself wrote is converted exactly. In what a ruleset wrote, a name is found as a
 * word. That could be a mistake for a name such as "red" or "e4", so outside an event's "text" a
 * name is left if it is ASCII with fewer than three letters, or is a word of the script or its
 * options. If the state or an action has such a name, the seat keeps it too, until its player is
 * renamed or deleted. */
#pragma once

#include "base/log.h"
#include "game/spec.h"
#include "store/store.h"

/* It commits as it goes, so after a kill it goes on where it was. */
bool th_convert_store(th_store *store, const th_catalog *catalog, const th_logger *log,
                      th_error *error);

/* For a save of any format. keep is given each name that it takes out. */
void th_convert_save(json_t *document, th_each_name *keep, void *context);
