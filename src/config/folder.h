/* Reads what a game's folder has for the browser. */
#pragma once

#include "base/check.h"

#define TH_RULES_FILE "rules.lua"

bool th_is_game_folder(const char *path);

/* Its view's files, as in base/view_files.h; or NULL after telling check why not. */
json_t *th_folder_read_view(const char *path, th_check *check);
