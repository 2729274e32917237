/* A short game's logs are compressed when it ends, each into one row of "bundles". Lines that it
 * adds after that go into chunks again. */
#pragma once

#include "store/sqlite/chunks.h"

/* Does nothing if the logs are too long for that to be quick. */
void th_bundles_make(th_db *db, int64_t game);
void th_bundles_delete(th_db *db, int64_t game);

/* As in th_backend: these cover a log's bundle and its chunks. */
void th_bundles_read_lines(th_db *db, int64_t game, th_log_kind kind, int64_t after,
                           th_each_line *each, void *context);
void th_bundles_clear_lines(th_db *db, int64_t game);
