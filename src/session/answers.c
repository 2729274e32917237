/* What a session is sent, and in which order.
 *
 * An answer comes before the notifications that its request causes, and before those that follow
 * what it shows. So from the moment that a call has seen its game until its answer is written, and
 * in the middle of a batch's answers, notifications are held back. */
#include "base/buffer.h"
#include "protocol/messages.h"
#include "session/state.h"

/* The answers to a batch are sent in pieces once they are this long. */
#define MAX_GATHERED_BYTES (2 << 20)

void th_session_flush_soon(th_session *session)
{
    th_enqueue(&session->server->answered, &session->in_answered, session);
}

void th_session_tell(th_subscriber *subscriber, const char *text, size_t length, GBytes *shared)
{
    th_session *session = (th_session *)subscriber;

    if (session->one_shot || session->closed)
        return;
    if (session->holds > 0 || session->answers)
        th_put_bytes(session->held ? session->held : (session->held = g_string_new(NULL)), text,
                     length);
    else if (shared)
        th_output_share(&session->output, shared);
    else
        th_put_bytes(th_output_text(&session->output), text, length);
    th_enqueue(&session->server->notified, &session->in_notified, session);
}

void th_call_hold_notifications(th_call *call)
{
    call->session->holds += !call->flow.holds_notifications;
    call->flow.holds_notifications = true;
}

static void send_later(th_session *session, GString **text)
{
    if (*text)
        th_put_bytes(th_output_text(&session->output), (*text)->str, (*text)->len);
    th_string_clear(text);
}

static void report_refusal(const th_call *call)
{
    th_server *server = call->server;
    const th_identity *who = call->who;

    if (!call->session->proxy) {
        th_server_count_refusal(server, call->step.error.reason);
        th_log(&server->log, TH_DEBUG, "refused %s of %s: %s",
               call->method ? call->method->name : "a request",
               who->name ? who->name : "a stranger", th_reason_word(call->step.error.reason));
    }
    if (call->flow.limit &&
        th_buckets_take(server->complaints, call->flow.limit, call->now.steady_ms) == 0)
        th_log(&server->log, TH_WARNING, "turned away %s, by limits.%s",
               who->name ? who->name : who->address, call->flow.limit);
}

/* Where the call's answer goes, after whatever must come before it. */
static GString *begin_answer(const th_call *call)
{
    th_session *session = call->session;

    if (!call->flow.in_batch)
        return th_output_text(&session->output);
    if (session->answers)
        return th_put(session->answers, ",");
    return session->answers = g_string_new("[");
}

static void write_answer(const th_call *call)
{
    const json_t *id = json_object_get(call->flow.request, "id");
    const th_step *step = &call->step;

    if (call->flow.request && !id && (step->ok || step->error.reason != TH_INVALID_REQUEST))
        return;
    GString *out = begin_answer(call);
    if (step->ok)
        th_write_answer(out, id, call->result);
    else
        th_write_error(out, th_is_fit_id(id) ? id : NULL, &step->error);
    th_put(out, call->flow.in_batch ? "" : "\n");
}

void th_call_answer(th_call *call)
{
    th_session *session = call->session;

    call->server->requests += call->flow.request && !session->proxy;
    if (call->flow.request && !call->step.ok)
        report_refusal(call);
    if (session->proxy)
        session->proxy->answer(session->link.context, call);
    else if (call->flow.request || !call->step.ok)
        write_answer(call);
    else if (call->result->len > 0)
        th_put_bytes(th_output_text(&session->output), call->result->str, call->result->len);
    if (call->flow.ends_batch && session->answers) {
        th_put(session->answers, "]\n");
        send_later(session, &session->answers);
    }
    session->holds -= call->flow.holds_notifications;
    if (session->holds == 0 && !session->answers)
        send_later(session, &session->held);
    th_session_flush_soon(session);
}

void th_session_count_unread(th_session *session)
{
    const th_link *link = &session->link;
    bool counts = session->who->address && !session->closed && !session->relay;

    session->unsent = counts && link->unsent ? link->unsent(link->context) : 0;
    session->share->unread -= session->unread;
    session->unread = session->unsent;
    session->unread += counts && session->answers ? session->answers->len : 0;
    session->unread += counts && session->held ? session->held->len : 0;
    session->share->unread += session->unread;
}

/* Of a player who has left too much unread, the connection that is furthest behind goes. */
static void enforce_limit(th_server *server, const th_share *share)
{
    size_t limit = (size_t)th_server_limits(server)->unsent_output;
    th_session *worst = NULL;

    if (!limit || share->unread <= limit)
        return;
    for (const GList *link = share->sessions.head; link; link = link->next) {
        th_session *session = link->data;
        th_session_count_unread(session);
        worst = worst && worst->unread >= session->unread ? worst : session;
    }
    if (!worst || share->unread <= limit)
        return;
    th_log(&server->log, TH_WARNING,
           "dropped a client at %s, which has stopped reading, by limits.unsent_output",
           worst->who->address);
    worst->closing = worst->closed = true;
    if (worst->link.drop)
        worst->link.drop(worst->link.context);
    th_session_count_unread(worst);
}

/* What is gathered is as unread as the rest, and only sending it can make it less. */
static void release_long_answers(th_session *session)
{
    GString *answers = session->answers;

    if (!answers || answers->len == 0 ||
        (answers->len < MAX_GATHERED_BYTES &&
         !th_share_is_congested(session->share, th_server_limits(session->server))))
        return;
    th_put_bytes(th_output_text(&session->output), answers->str, answers->len);
    session->answers = th_string_recycle(answers);
}

void th_session_flush(th_session *session)
{
    th_server *server = session->server;
    bool ends = session->closing && !th_session_has_message(session) && !session->calls.head;

    th_dequeue(&server->answered, &session->in_answered);
    th_dequeue(&server->notified, &session->in_notified);
    enforce_limit(server, session->share);
    release_long_answers(session);
    if (ends && session->dismissal) {
        th_write_error(th_output_text(&session->output), NULL, session->dismissal);
        th_put(session->output.text, "\n");
    }
    if (session->output.text && !session->closed) {
        const GString *whole = th_output_flatten(&session->output, server->scratch);
        session->link.send(session->link.context, whole->str, whole->len);
        if (th_session_has_message(session))
            th_session_wake(session);
    }
    th_output_clear(&session->output);
    th_session_count_unread(session);
    if (ends && !session->closed && session->link.close)
        session->link.close(session->link.context);
    session->closed |= ends;
}
