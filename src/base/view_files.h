/* The files of a game's folder that a browser may have. A set of them is a JSON object: each file's
 * bytes in base64, by its path in the folder. It is stored, served and asked for by its hash. */
#pragma once

#include "base/error.h"

#include <glib.h>

#define TH_MAX_VIEW_FILES 1000
#define TH_MAX_VIEW_FILE_BYTES (4 << 20)
#define TH_MAX_VIEW_BYTES (16 << 20)
#define TH_VIEW_HASH_DIGITS 32

/* The media type of a script, style, picture, sound or font; NULL for any other file. */
const char *th_view_file_type(const char *name);

/* For g_free. */
char *th_view_files_hash(const json_t *files);

/* Whether text begins with such a hash. */
bool th_begins_with_view_hash(const char *text);

/* Whether a set that has come from outside keeps to the limits, and has this hash. */
bool th_view_files_check(const json_t *files, const char *hash, th_error *error);
