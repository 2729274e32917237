/* Calls the daemon: over its admin socket, or as an admin account on a remote one. */
#include "base/json.h"
#include "ctl/ctl.h"
#include "net/net.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#define PATIENCE_SECONDS 120
#define LONGEST_WAIT_MS 2000

void th_ctl_set_patience(int socket, bool limited)
{
    struct timeval patience = {.tv_sec = limited ? PATIENCE_SECONDS : 0};

    setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
}

static BIO *open_admin_socket(th_ctl *ctl)
{
    g_autofree char *path = th_ctl_state_path(ctl, TH_ADMIN_SOCKET);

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
    th_ctl_set_patience(fd, true);
    return BIO_new_socket(fd, BIO_CLOSE);
}

static json_t *read_message(const th_ctl *ctl)
{
    g_autoptr(GString) line = g_string_new(NULL);
    char piece[8192];

    for (int length; line->len <= TH_MAX_LOCAL_MESSAGE &&
                     (length = BIO_gets(ctl->link, piece, sizeof piece)) > 0;) {
        g_string_append_len(line, piece, length);
        if (piece[length - 1] == '\n')
            return json_loads(line->str, 0, NULL);
    }
    return NULL;
}

json_t *th_ctl_listen(th_ctl *ctl)
{
    th_ctl_set_patience((int)BIO_get_fd(ctl->link, NULL), false);
    return read_message(ctl);
}

static json_t *exchange(th_ctl *ctl, const char *method, json_t *params)
{
    json_auto_t *request =
        json_pack("{ss si ss so}", "jsonrpc", "2.0", "id", 1, "method", method, "params", params);
    g_autoptr(GString) line = g_string_new(NULL);

    if (!request) {
        th_fail(&ctl->error, TH_INVALID_REQUEST, "arguments and passwords must be UTF-8 text");
        return NULL;
    }
    th_json_append(line, request);
    g_string_append_c(line, '\n');
    for (bool sent = false;;) {
        bool up = sent ||
                  (BIO_write(ctl->link, line->str, (int)line->len) > 0 && BIO_flush(ctl->link) > 0);
        json_auto_t *answer = up ? read_message(ctl) : NULL;
        const json_t *refusal = json_object_get(answer, "error");
        int64_t wait_ms = th_get_integer(json_object_get(refusal, "data"), "retry_after_ms");
        sent = json_object_get(answer, "method");
        if (wait_ms > 0 && wait_ms <= LONGEST_WAIT_MS)
            g_usleep((gulong)wait_ms * 1000);
        if (sent || (wait_ms > 0 && wait_ms <= LONGEST_WAIT_MS))
            continue;
        if (!json_object_get(answer, "result")) {
            th_fail(&ctl->error, TH_CONFLICT, "%s",
                    th_get_text(refusal, "message") ? th_get_text(refusal, "message")
                                                    : "turnhostd did not answer; see its log");
            ctl->error.detail = th_get_integer(refusal, "code");
        }
        return json_incref(json_object_get(answer, "result"));
    }
}

static bool sign_in(th_ctl *ctl)
{
    g_autofree char *prompt = g_strdup_printf("Password of %s: ", ctl->user);
    char password[TH_PASSWORD_BYTES];
    json_auto_t *signed_in =
        th_ctl_read_password(ctl, prompt, false, password)
            ? exchange(ctl, "auth.login",
                       json_pack("{ss ss}", "name", ctl->user, "password", password))
            : NULL;

    return signed_in != NULL;
}

bool th_ctl_connect(th_ctl *ctl)
{
    if (ctl->link)
        return true;
    if (!ctl->server != !ctl->user || (ctl->fingerprint && !ctl->server))
        return th_fail(&ctl->error, TH_INVALID_REQUEST,
                       "a remote daemon takes both --server HOST:PORT and --user NAME");
    BIO *stream = ctl->server ? th_ctl_dial(ctl) : open_admin_socket(ctl);
    ctl->link = stream ? BIO_push(BIO_new(BIO_f_buffer()), stream) : NULL;
    if (stream && (!ctl->server || sign_in(ctl)))
        return true;
    g_clear_pointer(&ctl->link, BIO_free_all);
    return false;
}

void th_ctl_hang_up(th_ctl *ctl)
{
    if (ctl->link && ctl->server)
        json_decref(exchange(ctl, "auth.logout", json_object()));
    g_clear_pointer(&ctl->link, BIO_free_all);
}

json_t *th_ctl_call(th_ctl *ctl, const char *method, json_t *params)
{
    if (!params || th_ctl_connect(ctl))
        return exchange(ctl, method, params);
    json_decref(params);
    return NULL;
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
        if (json_is_null(json_object_get(page, "next"))) {
            json_object_del(page, "next");
            json_object_set(page, key, all);
            return json_incref(page);
        }
        json_object_set(asked, "after", json_object_get(page, "next"));
    }
}
