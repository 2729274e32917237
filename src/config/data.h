/* The files that a game's entry names: data, a script and its modules, and a view. */
#pragma once

#include "base/check.h"
#include "game/spec.h"

#define TH_MAX_SCRIPT_BYTES (1 << 20)

/* The views of a config's rulesets. */
typedef struct th_config_views {
    json_t *files;   /* of each game's folder, by their hash: see base/view_files.h */
    json_t *folders; /* that hash, by the ruleset's name */
    json_t *loose;   /* the path of each NAME.js and NAME.css that is in no game's folder */
    json_t *digests; /* by the ruleset's name: a text that changes with its view */
} th_config_views;

th_config_views th_config_views_new(void);
void th_config_views_clear(th_config_views *views);

typedef struct th_data_files {
    const char *folder; /* the config's */
    const th_catalog *catalog;
    th_config_views *views; /* is added to */
    json_t *hashes;         /* of each folder that has been read, by its path; null if it failed */
    char *script;           /* the first that was read for this entry */
} th_data_files;

void th_data_files_clear(th_data_files *files);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(th_data_files, th_data_files_clear)

/* A th_file_reader, whose context is a th_data_files. It looks beside the config, and then among
 * the data that comes with turnhost. A script is given as its "path" and "text". An entry's first
 * script may be a game's folder, as "NAME/" or "NAME.lua", and then has the hash of its "files". */
json_t *th_data_read(const char *name, th_check *check, void *context);

/* Ends an entry, and notes its view. Without a folder, that is RULESET.js and RULESET.css beside
 * its script, or else beside the config. */
void th_data_find_views(th_data_files *files, const json_t *entry, th_check *check);

/* A Lua file's "path" and "text", or NULL after telling check why not. */
json_t *th_data_read_script(const char *path, th_check *check);
