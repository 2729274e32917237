/* Makes files safe for libconfig, which chokes on a byte-order mark or a last line with no end,
 * wraps large numbers round in silence, and ends the process on some includes. */
#pragma once

#include <glib.h>
#include <turnhost/settings.h>

typedef struct th_source_line {
    const char *file;
    int number;
} th_source_line;

typedef struct th_source {
    GString *text; /* with every include spliced in */
    GArray *lines; /* th_source_line, for each line of text */
    GStringChunk *files;
} th_source;

/* False after telling check why. Either way the caller clears source. */
bool th_source_read(th_source *source, const char *path, th_check *check);
void th_source_clear(th_source *source);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(th_source, th_source_clear)

/* Where a line of text, counted from 1, came from. */
th_source_line th_source_origin(const th_source *source, int line);
