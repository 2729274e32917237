/* What the rules of a preset keep for a player from game to game. As in db.h. */
#pragma once

#include "store/db.h"

/* The player's, or NULL. */
char *th_db_get_profile(th_db *db, int64_t player, const char *preset);

/* After th_db_put_result, which takes away the profiles of that game's earlier result. */
void th_db_put_profile(th_db *db, int64_t key, int64_t player, const char *body);

/* Each gets a preset, and the player's profile in it. */
void th_db_list_profiles(th_db *db, int64_t player, th_each_text *each, void *context);
