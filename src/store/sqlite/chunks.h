/* How a game's two logs are laid out.
 *
 * A table in the order of its games would have each move dirty pages of its own. So the lines that
 * a game adds in one go are a chunk, and all games' chunks go to the end of one table, "leaves",
 * where a commit writes few pages. Each chunk names the one before it in its span of numbers. The
 * game's own row names the newest chunk of each log, its head, since a move updates that row
 * anyway. The table "spans" names the newest chunk of every other span. */
#pragma once

#include "store/sqlite/connection.h"

/* Adds an append's lines, and gives the heads to store in the game's row; 0 for none. */
void th_chunks_add(th_db *db, const th_append *append, int64_t newest[TH_LOG_KINDS]);

/* The lines after a number, in order, until each returns false. */
void th_chunks_read(th_db *db, int64_t game, th_log_kind kind, int64_t after, th_each_line *each,
                    void *context);

/* Puts the heads in "spans", before the game's row is deleted. */
void th_chunks_detach(th_db *db, int64_t game);

/* Deletes one span of a deleted game, and returns how many rows that was; 0 if it has none. */
int th_chunks_purge(th_db *db, int64_t game);

/* Deletes all of a game's chunks. */
void th_chunks_clear(th_db *db, int64_t game);
