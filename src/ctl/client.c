/* Calls the daemon over its admin socket. */
#include "base/json.h"
#include "ctl/ctl.h"
#include "net/net.h"

#include <errno.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#define PATIENCE_SECONDS 60

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

static FILE *connect_to_daemon(th_ctl *ctl)
{
    g_autofree char *path = th_ctl_state_path(ctl, TH_ADMIN_SOCKET);
    struct timeval patience = {.tv_sec = PATIENCE_SECONDS};

    if (!path)
        return NULL;
    int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    if (th_local_socket_attach(fd, path, false) != 0) {
        th_fail(&ctl->error, TH_UNAVAILABLE, "cannot reach turnhostd at %s: %s; %s", path,
                g_strerror(errno),
                errno == EACCES ? "run this as the daemon's user"
                                : "is it running, with this config?");
        close(fd);
        return NULL;
    }
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    return fdopen(fd, "r");
}

static bool send_all(int fd, const GString *text)
{
    for (size_t done = 0; done < text->len;) {
        ssize_t sent = send(fd, text->str + done, text->len - done, MSG_NOSIGNAL);
        if (sent <= 0)
            return false;
        done += (size_t)sent;
    }
    return true;
}

json_t *th_ctl_call(th_ctl *ctl, const char *method, json_t *params)
{
    json_auto_t *request =
        json_pack("{ss si ss so}", "jsonrpc", "2.0", "id", 1, "method", method, "params", params);
    g_autoptr(GString) line = g_string_new(NULL);

    if (!request) {
        th_fail(&ctl->error, TH_INVALID_REQUEST, "arguments and passwords must be UTF-8 text");
        return NULL;
    }
    g_autoptr(FILE) daemon = connect_to_daemon(ctl);
    if (!daemon)
        return NULL;
    th_json_append(line, request);
    g_string_append_c(line, '\n');

    json_auto_t *answer =
        send_all(fileno(daemon), line) ? json_loadf(daemon, JSON_DISABLE_EOF_CHECK, NULL) : NULL;
    const char *refusal = th_get_text(json_object_get(answer, "error"), "message");
    if (!json_object_get(answer, "result"))
        th_fail(&ctl->error, TH_CONFLICT, "%s",
                refusal ? refusal : "turnhostd did not answer; see its log");
    return json_incref(json_object_get(answer, "result"));
}

json_t *th_ctl_call_pages(th_ctl *ctl, const char *method, json_t *params, const char *key)
{
    json_auto_t *asked = params;
    json_auto_t *all = json_array();

    for (;;) {
        json_auto_t *page = th_ctl_call(ctl, method, json_incref(asked));
        if (!page)
            return NULL;
        json_array_extend(all, json_object_get(page, key));
        if (!th_get_text(page, "next"))
            return json_pack("{sO}", key, all);
        json_object_set(asked, "after", json_object_get(page, "next"));
    }
}
