#include "contest/program.h"

#include "base/duration.h"

#include <errno.h>
#include <glib-unix.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#define MAX_ANSWER_BYTES (1 << 20)

/* One that has been started so often since its last answer is not started again. */
#define MAX_SILENT_STARTS 3

#define EXIT_POLL_US 1000

struct th_program {
    const char *command;
    int64_t patience_ms;
    GPid process; /* or 0 */
    int input, output;
    GString *heard;
    int silent_starts;
};

th_program *th_program_new(const char *command, int64_t patience_ms)
{
    return g_memdup2(&(th_program){command, patience_ms, .heard = g_string_new(NULL)},
                     sizeof(th_program));
}

/* In a group of its own, which a Ctrl-C does not reach. */
static void set_up_child(void *unused G_GNUC_UNUSED)
{
    setpgid(0, 0);
    signal(SIGPIPE, SIG_DFL);
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
}

static bool start(th_program *p, th_error *error)
{
    g_autoptr(GError) problem = NULL;

    if (p->silent_starts == MAX_SILENT_STARTS)
        return th_fail(error, TH_UNAVAILABLE,
                       "has not answered in %d games, and is not started again", MAX_SILENT_STARTS);
    p->silent_starts++;
    if (!g_spawn_async_with_pipes(NULL, (char *[]){"/bin/sh", "-c", (char *)p->command, NULL}, NULL,
                                  G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES, set_up_child,
                                  NULL, &p->process, &p->input, &p->output, NULL, &problem))
        return th_fail(error, TH_UNAVAILABLE, "cannot be started: %s", problem->message);
    g_unix_set_fd_nonblocking(p->input, TRUE, NULL);
    return true;
}

/* Its input is closed first, and it gets so long to exit. Returns its status, as wait does. */
static int stop(th_program *p, int64_t grace_ms)
{
    int64_t until_us = g_get_monotonic_time() + 1000 * grace_ms;
    siginfo_t ended = {0};
    int status = 0;

    if (!p->process)
        return 0;
    close(p->input);
    while (waitid(P_PID, (id_t)p->process, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 &&
           !ended.si_pid && g_get_monotonic_time() < until_us)
        g_usleep(EXIT_POLL_US);
    kill(-p->process, SIGKILL);
    waitpid(p->process, &status, 0);
    close(p->output);
    p->process = 0;
    g_string_truncate(p->heard, 0);
    return status;
}

void th_program_kill(th_program *program)
{
    stop(program, 0);
}

void th_program_free(th_program *program)
{
    stop(program, program->patience_ms);
    g_string_free(program->heard, TRUE);
    g_free(program);
}

static bool fail_as_ended(th_program *p, th_error *error)
{
    int status = stop(p, p->patience_ms);

    return WIFEXITED(status)
               ? th_fail(error, TH_UNAVAILABLE, "has exited with status %d", WEXITSTATUS(status))
               : th_fail(error, TH_UNAVAILABLE, "has ended: %s", g_strsignal(WTERMSIG(status)));
}

static bool wait_for(const th_program *p, struct pollfd wanted, int64_t until_us, th_error *error)
{
    for (int64_t left_us; (left_us = until_us - g_get_monotonic_time()) > 0;) {
        if (poll(&wanted, 1, (int)(left_us / 1000) + 1) > 0)
            return true;
    }
    g_autofree char *patience = th_duration_format(p->patience_ms);
    return th_fail(error, TH_UNAVAILABLE,
                   "has not answered within %s; is it slow, or does it not flush each line?",
                   patience);
}

static bool send_line(th_program *p, GString *line, int64_t until_us, th_error *error)
{
    if (!p->process && !start(p, error))
        return false;
    g_string_append_c(line, '\n');
    for (size_t sent = 0; sent < line->len;) {
        ssize_t count = write(p->input, line->str + sent, line->len - sent);
        if (count < 0 && errno != EAGAIN)
            return fail_as_ended(p, error);
        if (count < 0 && !wait_for(p, (struct pollfd){p->input, POLLOUT}, until_us, error))
            return false;
        sent += (size_t)MAX(count, 0);
    }
    return true;
}

bool th_program_tell(th_program *program, GString *line, th_error *error)
{
    return send_line(program, line, g_get_monotonic_time() + 1000 * program->patience_ms, error);
}

/* Returns the line's length, with its end; or 0. */
static size_t receive_line(th_program *p, int64_t until_us, th_error *error)
{
    char buffer[4096];
    const char *end;

    for (size_t searched = 0;
         !(end = memchr(p->heard->str + searched, '\n', p->heard->len - searched));) {
        searched = p->heard->len;
        if (searched > MAX_ANSWER_BYTES)
            return th_fail(error, TH_PARSE_ERROR, "has answered with a line of over 1 MiB");
        if (!wait_for(p, (struct pollfd){p->output, POLLIN}, until_us, error))
            return 0;
        ssize_t count = read(p->output, buffer, sizeof buffer);
        if (count <= 0)
            return fail_as_ended(p, error);
        g_string_append_len(p->heard, buffer, count);
    }
    return (size_t)(end + 1 - p->heard->str);
}

json_t *th_program_ask(th_program *program, GString *line, th_error *error)
{
    int64_t until_us = g_get_monotonic_time() + 1000 * program->patience_ms;
    size_t length =
        send_line(program, line, until_us, error) ? receive_line(program, until_us, error) : 0;
    json_auto_t *answer = length ? json_loadb(program->heard->str, length, 0, NULL) : NULL;
    g_autofree char *text = length && !json_is_object(answer)
                                ? g_utf8_make_valid(program->heard->str, (gssize)MIN(length, 80))
                                : NULL;

    if (text)
        th_fail(error, TH_PARSE_ERROR, "has answered \"%s\", which is no JSON object",
                g_strstrip(text));
    if (!length || text)
        return NULL;
    g_string_erase(program->heard, 0, (gssize)length);
    program->silent_starts = 0;
    return json_incref(answer);
}
