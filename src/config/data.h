/* The files that a game's entry names: data, a script and its modules, and a view. */
#pragma once

#include "base/check.h"

#define TH_MAX_SCRIPT_BYTES (1 << 20)

typedef struct th_data_files {
    const char *folder; /* the config's */
    char *script;       /* the first that was read for this entry */
} th_data_files;

/* A th_file_reader, whose context is a th_data_files. It looks beside the config, and then among
 * the data that comes with turnhost. A script is given as its "path" and "text". */
json_t *th_data_read(const char *name, th_check *check, void *context);

/* Ends an entry: adds to views, by name, the path of RULESET.js and RULESET.css if they are beside
 * its script, or else beside the config. */
void th_data_find_views(th_data_files *files, const char *ruleset, json_t *views, th_check *check);

/* A Lua file's "path" and "text", or NULL after telling check why not. */
json_t *th_data_read_script(const char *path, th_check *check);
