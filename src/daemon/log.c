/* Where the log goes. */
#include "daemon/daemon.h"

#include <stdio.h>
#include <sys/stat.h>
#include <syslog.h>
#include <time.h>
#include <unistd.h>

static void flush(void *context G_GNUC_UNUSED)
{
    fflush(stderr);
}

static const char *stamp(th_log_sink *sink)
{
    time_t now = (time_t)(g_get_real_time() / G_USEC_PER_SEC);
    struct tm local;

    if (now != sink->stamped)
        strftime(sink->stamp, sizeof sink->stamp, "%Y-%m-%d %H:%M:%S", localtime_r(&now, &local));
    sink->stamped = now;
    return sink->stamp;
}

static void write_line(void *context, th_level level, const char *line)
{
    static const char *const prefixes[] = {"debug: ", "", "warning: ", "error: "};
    static const int priorities[] = {LOG_DEBUG, LOG_INFO, LOG_WARNING, LOG_ERR};
    th_log_sink *sink = context;

    if (sink->target == TH_LOG_SYSLOG) {
        syslog(LOG_DAEMON | priorities[level], "%s", line);
    } else if (sink->journal) {
        fprintf(stderr, "<%d>%s\n", priorities[level], line);
    } else {
        fprintf(stderr, "%s %s%s\n", stamp(sink), prefixes[level], line);
    }
    if (level > TH_INFO)
        flush(context);
}

th_logger th_log_open(th_log_sink *sink)
{
    struct stat status = {0};

    fstat(STDERR_FILENO, &status);

    g_autofree char *stream =
        g_strdup_printf("%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    *sink = (th_log_sink){TH_INFO, .journal = g_strcmp0(g_getenv("JOURNAL_STREAM"), stream) == 0};
    openlog("turnhostd", LOG_PID, LOG_DAEMON);
    /* One write for all the lines of a pass. */
    setvbuf(stderr, NULL, _IOFBF, BUFSIZ);
    return (th_logger){write_line, sink, &sink->level, flush};
}

void th_log_configure(th_log_sink *sink, const th_options *options, const th_config *config)
{
    sink->level = options->log_level >= 0 ? (th_level)options->log_level : config->server.log_level;
    sink->target = config->server.log;
}
