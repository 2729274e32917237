/* A view's files are stored once, and a game's entry has only their hash, as "files". The config's
 * are stored as it is applied; others come with a save or an upgrade. */
#pragma once

#include "instance/instance.h"

/* From the config or else the store; NULL if neither has them, or hash is NULL. */
json_t *th_view_files_read(th_batch *batch, const char *hash);
bool th_view_files_exist(th_batch *batch, const char *hash);

/* Checks files that have come from outside, and stores them with the game's next commit. */
bool th_view_files_take(th_instance *instance, const json_t *files, const char *hash,
                        th_error *error);

/* In a commit: stores those of a config, and drops any that nothing has needed since the last. */
void th_view_files_store(th_db *db, const th_config *config);
