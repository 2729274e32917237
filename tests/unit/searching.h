/* What the tests of the search share. */
#pragma once

#include "bot/search.h"
#include "config/config.h"
#include "offline/offline.h"

/* Takes entry, and returns the config whose preset "p" it is. */
th_config *search_config(json_t *entry);
th_config *search_config_of(const char *script);

th_offline *search_game(const th_config *config, const char *seed);

/* The action that a search of the game finds; the request's game is filled in. */
json_t *search_action(const th_offline *offline, th_search_request request);
