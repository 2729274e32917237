/* A SQLite VFS that can fail a chosen write or sync, and can lose what was never synced. */
#pragma once

#include <stdbool.h>

/* Makes it the default VFS, with a clean slate: the operation with this number, counted from 1,
 * fails; and if it stays broken, so does each one after it. */
void disk_plan(int failing, bool stays_broken);

/* The same, counting from now, and with nothing forgotten. */
void disk_break(int failing, bool stays_broken);
void disk_mend(void);
bool disk_has_failed(void);

/* Counts all writes so far. While it stays the same, so does the data. */
long disk_write_count(void);

/* With every database closed: puts each file back to its last sync. */
void disk_lose_unsynced(void);
