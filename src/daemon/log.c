/* Where the log goes. A reader of standard error who stalls must not stall the server, so lines
 * wait in memory until they can be written without blocking. */
#include "base/buffer.h"
#include "daemon/daemon.h"

#include <limits.h>
#include <poll.h>
#include <sys/stat.h>
#include <syslog.h>
#include <time.h>
#include <unistd.h>

#define MAX_UNWRITTEN (1 << 20)
#define CLOSING_WAIT_MS 1000

static const char *stamp(th_log_sink *sink)
{
    time_t now = (time_t)(g_get_real_time() / G_USEC_PER_SEC);
    struct tm local;

    if (now != sink->stamped)
        strftime(sink->stamp, sizeof sink->stamp, "%Y-%m-%d %H:%M:%S", localtime_r(&now, &local));
    sink->stamped = now;
    return sink->stamp;
}

static const int priorities[] = {LOG_DEBUG, LOG_INFO, LOG_WARNING, LOG_ERR};

static void append(th_log_sink *sink, th_level level, const char *line)
{
    static const char *const prefixes[] = {"debug: ", "", "warning: ", "error: "};

    if (sink->journal)
        g_string_append_printf(sink->unwritten, "<%d>", priorities[level]);
    else
        th_put(th_put(th_put(sink->unwritten, stamp(sink)), " "), prefixes[level]);
    th_put(th_put(sink->unwritten, line), "\n");
}

/* A pipe that is ready for writing takes PIPE_BUF bytes at once. */
static void write_out(th_log_sink *sink, int wait_ms)
{
    GString *text = sink->unwritten;
    size_t done = 0;

    while (done < text->len && poll(&(struct pollfd){STDERR_FILENO, POLLOUT}, 1, wait_ms) > 0) {
        ssize_t count = write(STDERR_FILENO, text->str + done, MIN(text->len - done, PIPE_BUF));
        done = count > 0 ? done + (size_t)count : text->len;
    }
    g_string_erase(text, 0, (gssize)done);
    if (sink->dropped && text->len == 0) {
        g_autofree char *line = g_strdup_printf(
            "%zu lines of the log were dropped, since nothing was reading it", sink->dropped);
        sink->dropped = 0;
        append(sink, TH_WARNING, line);
    }
}

static void flush(void *sink)
{
    write_out(sink, 0);
}

static void write_line(void *context, th_level level, const char *line)
{
    th_log_sink *sink = context;

    if (sink->unwritten->len >= MAX_UNWRITTEN)
        flush(sink);
    if (sink->target == TH_LOG_SYSLOG)
        syslog(LOG_DAEMON | priorities[level], "%s", line);
    else if (sink->dropped || sink->unwritten->len >= MAX_UNWRITTEN)
        sink->dropped++;
    else
        append(sink, level, line);
    if (level > TH_INFO)
        flush(sink);
}

th_logger th_log_open(th_log_sink *sink)
{
    struct stat status = {0};

    fstat(STDERR_FILENO, &status);

    g_autofree char *stream =
        g_strdup_printf("%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    *sink = (th_log_sink){TH_INFO, .journal = g_strcmp0(g_getenv("JOURNAL_STREAM"), stream) == 0,
                          .unwritten = g_string_new(NULL)};
    openlog("turnhostd", LOG_PID, LOG_DAEMON);
    return (th_logger){write_line, sink, &sink->level, flush};
}

void th_log_close(th_log_sink *sink)
{
    write_out(sink, CLOSING_WAIT_MS);
    g_string_free(sink->unwritten, TRUE);
}

void th_log_configure(th_log_sink *sink, const th_options *options, const th_config *config)
{
    sink->level = options->log_level >= 0 ? (th_level)options->log_level : config->server.log_level;
    sink->target = config->server.log;
}
