/* The catalog of a config: what is built in, and what its plug-ins bring. */
#pragma once

#include "game/spec.h"

/* paths is the checked "plugins" list, relative to folder. A plug-in is never unloaded, and its
 * tables are never freed. */
th_catalog *th_plugins_load(const th_catalog *builtin, const json_t *paths, const char *folder,
                            th_check *check);
void th_plugins_free(th_catalog *catalog);
