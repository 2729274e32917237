#include "base/log.h"

#include "base/text.h"

#include <glib.h>

const char *const th_level_names[] = {"debug", "info", "warning", "error", NULL};

static bool wants(const th_logger *logger, th_level level)
{
    return logger->write && (!logger->least || level >= *logger->least);
}

void th_log(const th_logger *logger, th_level level, const char *format, ...)
{
    va_list args;

    if (!wants(logger, level))
        return;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *line = th_text_escape(message);
    logger->write(logger->context, level, line);
}

void th_log_line(const th_logger *logger, th_level level, const char *line)
{
    if (wants(logger, level))
        logger->write(logger->context, level, line);
}

void th_log_flush(const th_logger *logger)
{
    if (logger->flush)
        logger->flush(logger->context);
}
