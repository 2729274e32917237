/* A game has two logs of numbered lines: its inputs, and its events. Each line is
 * "NUMBER TAG BODY". An input's tag is its digest, and an event's is its header and audience. */
#pragma once

#include "base/event.h"

#include <glib.h>
#include <stdbool.h>

/* These numbers are stored. */
typedef enum th_log_kind { TH_INPUTS, TH_EVENTS, TH_LOG_KINDS } th_log_kind;

typedef struct th_line {
    int64_t number;
    const char *tag, *body;
} th_line;

/* Each returns false to stop, and so then does th_lines_read. */
typedef bool th_each_line(const th_line *line, void *context);

/* Those of a log's lines that come after a number. */
bool th_lines_read(const char *lines, int64_t after, th_each_line *each, void *context);
void th_line_write(GString *log, th_line line);

/* audience is a GArray of seat numbers, or NULL for everybody. */
void th_line_write_event(GString *log, const th_event_header *header, const GArray *audience,
                         const char *body);

/* Of an event's line. */
th_event_header th_line_header(const th_line *line);
bool th_line_is_for(const th_line *line, int seat);
