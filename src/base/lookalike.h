/* Names that look the same, by Unicode's table of confusable characters (UTS 39). */
#pragma once

#include <glib.h>

/* Two names look alike if they share either of these. A capital can look like one letter and its
 * small form like another, so one is taken as it is written, and one after case folding. */
typedef struct th_skeletons {
    char *written, *folded;
} th_skeletons;

th_skeletons th_skeletons_of(const char *name);
void th_skeletons_clear(th_skeletons *skeletons);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(th_skeletons, th_skeletons_clear)

gboolean th_names_look_alike(const char *a, const char *b);
