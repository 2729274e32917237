/* A game's inputs, and its events, are each a strand of numbered lines.
 *
 * A table in the order of its games would have each move dirty pages of its own. So the lines that
 * a game adds in one go are a leaf, and all games' leaves go to the end of one table, where a
 * commit writes few pages. Each leaf names the one before it in its span of numbers, and a small
 * table names the newest leaf of each span. */
#pragma once

#include "store/store.h"

/* These numbers are stored. */
typedef enum th_strand { TH_INPUTS, TH_EVENTS, TH_STRANDS } th_strand;

/* Neither text has a line end, and the tag has no space. */
typedef struct th_line {
    int64_t number;
    const char *tag, *body;
} th_line;

/* The leaf that is being filled. */
typedef struct th_leaf {
    int64_t game, last;
    GString *lines;
} th_leaf;

void th_strand_add(th_store *store, int64_t game, th_strand strand, th_line line);

/* Writes the leaves that are being filled. */
void th_strands_close(th_store *store);

/* The lines after a number, in order, until each returns false. It must not use the store. */
typedef bool th_each_line(const th_line *line, void *context);
void th_strand_read(th_store *store, int64_t game, th_strand strand, int64_t after,
                    th_each_line *each, void *context);

/* Deletes one of a game's spans, and returns how many rows that was; 0 if it has none. */
int th_strands_shorten(th_store *store, int64_t game);
