/* Puts players' names in for their markers, as a message is written. It remembers the names that it
 * has read. Any thread may call these, but filling may read the store, so it is not for the loop.
 */
#pragma once

#include "base/marker.h"
#include "store/store.h"

typedef struct th_names th_names;

th_names *th_names_new(th_store *store);
void th_names_free(th_names *names);

/* For one thread's use of them. */
typedef struct th_namer {
    th_names *names;
    th_db *db;        /* the read that the thread is in, or NULL */
    th_error failure; /* of a read, as from th_store_end */
} th_namer;

/* Replaces the markers in text, from an offset on. A player who has no name has been deleted. False
 * if the store cannot be read. */
bool th_names_fill(th_namer *namer, GString *text, size_t from, th_text_form form);

/* The same as a copy, for g_free. NULL gives NULL. */
char *th_names_filled(th_namer *namer, const char *text, th_text_form form);

/* For a name that is on its way to the store. */
void th_names_learn(th_names *names, int64_t player, const char *name);

/* Once a change to a player's name is committed; with 0, to anybody's. */
void th_names_forget(th_names *names, int64_t player);
