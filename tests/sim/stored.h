/* What the store has of a game, as a player would be told it. */
#pragma once

#include "store/names.h"

/* All its events, or only those for everybody, with their chat and their names put in. */
json_t *stored_events(th_store *store, th_db *db, int64_t key, bool is_public);
