#include "base/log.h"

#include "base/text.h"

#include <glib.h>
#include <stdio.h>
#include <time.h>

static void write_to_stderr(void *context G_GNUC_UNUSED, th_level level, const char *line)
{
    static const char *const prefixes[] = {"", "warning: ", "error: "};
    time_t now = (time_t)(g_get_real_time() / G_USEC_PER_SEC);
    struct tm local;
    char stamp[32];

    strftime(stamp, sizeof stamp, "%Y-%m-%d %H:%M:%S", localtime_r(&now, &local));
    fprintf(stderr, "%s %s%s\n", stamp, prefixes[level], line);
}

const th_logger th_stderr_logger = {.write = write_to_stderr};

void th_log(const th_logger *logger, th_level level, const char *format, ...)
{
    va_list args;

    if (!logger->write)
        return;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *line = th_text_escape(message);
    logger->write(logger->context, level, line);
}
