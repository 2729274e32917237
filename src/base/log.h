/* The admin's log. Whatever is formatted into a message comes out as one harmless line. */
#pragma once

#include <turnhost/settings.h>

typedef enum th_level { TH_DEBUG, TH_INFO, TH_WARNING, TH_ERROR } th_level;
extern const char *const th_level_names[];

typedef struct th_logger {
    void (*write)(void *context, th_level level, const char *line); /* NULL drops everything */
    void *context;
    const th_level *least;        /* what is below it is dropped; may be NULL */
    void (*flush)(void *context); /* if lines can be held back; or NULL */
} th_logger;

void th_log(const th_logger *logger, th_level level, const char *format, ...) TH_PRINTF(3, 4);

/* Passes on a line that th_log has made for another logger. */
void th_log_line(const th_logger *logger, th_level level, const char *line);
void th_log_flush(const th_logger *logger);
