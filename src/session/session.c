/* A session's life, as its transport sees it. */
#include "base/buffer.h"
#include "session/state.h"

th_session *th_session_new(th_server *server, th_link link, const char *address)
{
    th_session *session = g_new0(th_session, 1);

    session->subscriber.tell = th_session_tell;
    session->subscriber.orphan = server->router ? server->router->orphan : NULL;
    session->server = server;
    session->link = link;
    session->output.spares = server->spare_texts;
    session->who = th_identity_new(NULL, NULL, address);
    th_enqueue(&server->sessions, &session->in_all, session);
    th_session_sign_in(session, NULL, NULL);
    return session;
}

th_session *th_session_new_internal(th_server *server, th_link link, const char *address,
                                    const th_proxy *proxy)
{
    th_session *session = th_session_new(server, link, address);

    session->proxy = proxy;
    th_dequeue(&server->sessions, &session->in_all);
    th_dequeue(&server->unauthenticated, &session->in_unauthenticated);
    return session;
}

void th_session_free(th_session *session)
{
    session->detached = session->closing = session->closed = true;
    th_dequeue(&session->server->sessions, &session->in_all);
    th_session_unfollow_all(session);
    th_session_update_presence(session);
    th_session_count_unread(session);
    th_session_advance(session);
}

void th_session_receive(th_session *session, const char *message, size_t length)
{
    th_session_take(session, NULL, message, length);
    th_session_advance(session);
    session->was_busy = th_session_is_busy(session);
}

void th_session_finish(th_session *session)
{
    session->closing = true;
    th_session_flush_soon(session);
}

void th_session_receive_only(th_session *session, const char *token, const char *message,
                             size_t length)
{
    session->one_shot = true;
    th_session_take(session, token, message, length);
    th_session_finish(session);
    th_session_advance(session);
}

void th_session_serve_task(th_session *session, th_task task)
{
    th_dequeue(&session->server->sessions, &session->in_all);
    session->task = task;
    th_session_finish(session);
    th_session_advance(session);
}

void th_session_dismiss(th_session *session, th_reason reason, const char *why)
{
    if (session->closing)
        return;
    th_server_count_refusal(session->server, reason);
    th_fail(session->dismissal = g_new(th_error, 1), reason, "%s", why);
    th_session_finish(session);
}

void th_session_overflow(th_session *session, size_t limit)
{
    g_autofree char *why = g_strdup_printf("A message is at most %zu bytes.", limit);

    th_session_dismiss(session, TH_TOO_LARGE, why);
}

void th_session_drained(th_session *session)
{
    if (session->unsent == 0)
        return;
    th_session_count_unread(session);
    th_session_wake(session);
}
