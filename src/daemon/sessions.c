/* Joins the network to the server: each connection is one session. */
#include "daemon/daemon.h"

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

static void *on_open(void *server, th_connection *connection, const char *address)
{
    return th_session_new(server, (th_link){link_send, link_close, link_resume, connection},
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

static void on_overflow(void *session, size_t limit)
{
    th_session_overflow(session, limit);
}

static void on_finished(void *session)
{
    th_session_finish(session);
}

static void on_closed(void *session)
{
    th_session_free(session);
}

static char *refuse(void *server, const char *why)
{
    th_server_count_refusal(server, TH_RATE_LIMITED);
    return th_refusal_line(why);
}

static bool report(void *server, bool metrics, GString *body)
{
    th_error error;

    if (metrics) {
        th_server_write_metrics(server, body);
        return true;
    }
    bool well = th_server_is_healthy(server, &error);
    g_string_printf(body, "%s\n", well ? "ok" : error.message);
    return well;
}

th_net *th_sessions_open(struct event_base *base, th_server *server, const th_logger *log)
{
    th_net_handler handler = {on_open,         refuse,      report,      is_busy,   on_message,
                              on_only_message, on_overflow, on_finished, on_closed, server};

    return th_net_new(base, handler, *log);
}
