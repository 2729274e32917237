/* Joins the network to the server: each connection is one session. */
#include "base/json.h"
#include "daemon/daemon.h"

#include <string.h>

static void link_send(void *connection, const char *bytes, size_t length)
{
    th_connection_send(connection, bytes, length);
}

static void link_close(void *connection)
{
    th_connection_close(connection);
}

static void link_resume(void *connection)
{
    th_connection_resume(connection);
}

static size_t link_unsent(void *connection)
{
    return th_connection_unsent(connection);
}

static void link_drop(void *connection)
{
    th_connection_drop(connection);
}

static void *on_open(void *server, th_connection *connection, const char *address)
{
    return th_session_new(server,
                          (th_link){link_send, link_close, link_resume, link_unsent, link_drop,
                                    connection, th_connection_is_exposed(connection)},
                          address);
}

static bool is_busy(void *session)
{
    return th_session_is_busy(session);
}

static void on_message(void *session, const char *text, size_t length)
{
    th_session_receive(session, text, length);
}

static void on_only_message(void *session, const char *token, const char *text, size_t length)
{
    th_session_receive_only(session, token, text, length);
}

static void on_unsubscribe(void *session, const char *code)
{
    json_auto_t *request = json_pack("{ss si ss s{ss}}", "jsonrpc", "2.0", "id", 1, "method",
                                     "auth.unsubscribe", "params", "code", code);
    g_autofree char *text = th_json_text(request);

    th_session_receive_only(session, NULL, text, strlen(text));
}

static void on_metrics(void *session)
{
    th_session_serve_metrics(session);
}

static void on_overflow(void *session, size_t limit)
{
    th_session_overflow(session, limit);
}

static void on_finished(void *session)
{
    th_session_finish(session);
}

static void on_drained(void *session)
{
    th_session_drained(session);
}

static void on_closed(void *session)
{
    th_session_free(session);
}

static char *refuse(void *server, const char *why)
{
    return th_server_turn_away(server, why);
}

static bool report_health(void *server, GString *body)
{
    th_error error;
    bool well = th_server_check_health(server, &error);

    g_string_printf(body, "%s\n", well ? "ok" : error.message);
    return well;
}

th_net *th_sessions_open(struct event_base *base, th_server *server,
                         const th_environment *environment)
{
    th_net_handler handler = {on_open,     refuse,          report_health,  is_busy,
                              on_message,  on_only_message, on_unsubscribe, on_metrics,
                              on_overflow, on_finished,     on_drained,     on_closed,
                              server};

    return th_net_new(base, handler, environment->log, environment->executor);
}
