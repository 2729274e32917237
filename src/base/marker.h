/* A marker stands for a player's name in any text that is stored, so that the name itself is stored
 * only once. It is the player's id between two control characters, which no text that people type
 * may have. It is ASCII, so a script that cuts it or changes its case still has valid text. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#define TH_MARKER_BYTES 24

/* The result lasts until the end of the block. */
#define TH_MARKER(player) th_marker_write(player, (char[TH_MARKER_BYTES]){0})
const char *th_marker_write(int64_t player, char text[TH_MARKER_BYTES]);

/* In JSON, a marker's control characters are escaped. */
typedef enum th_text_form { TH_PLAIN_TEXT, TH_JSON_TEXT } th_text_form;

typedef struct th_found_marker {
    const char *begin, *end;
    int64_t player;
} th_found_marker;

/* Finds the first. JSON must not begin in the middle of an escape. */
bool th_marker_find(const char *text, th_text_form form, th_found_marker *found);

/* Whether text is plain, and has from min to max characters. A marker counts as one. */
bool th_is_marked_line(const char *text, int64_t min, int64_t max);

/* Whether any string or key has one. */
bool th_marker_is_in(const json_t *value);

/* markers has a marker for each of some names. These put it wherever that name stands as a word of
 * its own: in a text, for g_free; and in the strings and keys of a copy of value. */
char *th_mark_text(const char *text, GHashTable *markers);
json_t *th_mark_json(const json_t *value, GHashTable *markers);

/* A member with this key and a player's marker, after an object's first, becomes "program":true as
 * the names are put in, or else nothing. The second is how it is written, up to its value. */
#define TH_PROGRAM_KEY "\x02program"
#define TH_PROGRAM_MEMBER ",\"\\u0002program\":"
