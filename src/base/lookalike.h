/* Names that look the same, by Unicode's table of confusable characters (UTS 39). */
#pragma once

#include <glib.h>
#include <stdint.h>

/* A capital can look like one letter and its small form like another, so a name has several
 * skeletons. A new name looks like an old one if they share written or folded, or if its exact is
 * the old one's capitals. Those two keep their case: BlLL then looks like Bill, and Kal not like
 * Kai. */
typedef struct th_skeletons {
    char *written, *folded;
    char *exact, *capitals;
} th_skeletons;

th_skeletons th_skeletons_of(const char *name);
void th_skeletons_clear(th_skeletons *skeletons);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(th_skeletons, th_skeletons_clear)

/* Skeletons can be compared only if this was the same for both. It is never 0. */
int64_t th_skeletons_version(void);

/* Whether a name looks like a word with any of its letters in either case. */
gboolean th_name_imitates(const char *name, const char *word);
