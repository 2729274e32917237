/* A player's results and chat, a page at a time. */
#pragma once

#include "store/db.h"

#include <jansson.h>

/* Returns "results", "chat" and "next". after is an earlier page's "next", or NULL. */
json_t *th_export_page(th_db *db, int64_t player, const char *after);
