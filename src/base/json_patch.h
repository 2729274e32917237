/* The difference between two JSON objects, as a JSON Patch (RFC 6902). */
#pragma once

#include <glib.h>

/* An object may be made of parts that are compared separately. If a key can move from one part to
 * another, the removals of all parts must come before the rest of any. */
typedef enum th_patch_pass {
    TH_PATCH_REMOVALS, /* of the object's own keys */
    TH_PATCH_THE_REST,
    TH_PATCH_PASSES
} th_patch_pass;

/* Appends the operations that turn before into after, with a comma in front of each. Both are
 * members as th_json_append_members writes them. The time is linear in their lengths. */
void th_json_patch_members(GString *ops, const char *before, size_t before_length,
                           const char *after, size_t after_length, th_patch_pass pass);
