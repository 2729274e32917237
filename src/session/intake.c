/* From a message to its calls: reading it, and starting each request when its turn has come and its
 * sender's share allows. */
#include "base/buffer.h"
#include "base/secret.h"
#include "protocol/messages.h"
#include "session/state.h"
#include "store/moderation.h"

/* A longer message is read on a worker. */
#define MAX_SHORT_BYTES 4096

#define MAX_UNANSWERED 128

/* One who would have to wait longer than this to store more is refused instead. */
#define MAX_STORAGE_WAIT_MS 10000

static json_t *read_message(const th_limits *limits, const th_identity *who, const char *text,
                            size_t length, th_error *error)
{
    return th_read_message(text, length, who->address ? limits->json_depth : 0,
                           who->address ? limits->batch_length : 0, error);
}

/* A message that a worker reads, and the token that came with it. */
typedef struct {
    char *text, *token;
    size_t length;
    th_player player;
    json_t *message;
} reading;

static void free_reading(void *state)
{
    g_autofree reading *r = state;

    g_free(r->text);
    g_free(r->token);
    th_player_clear(&r->player);
    json_decref(r->message);
}

static bool take_read_message(th_call *call)
{
    th_session *session = call->session;
    reading *r = call->state;

    if (r->player.id && !r->player.banned)
        th_session_sign_in(session, &r->player, r->token);
    else
        session->bad_token = r->token;
    session->message = g_steal_pointer(&r->message);
    if (!session->message) {
        th_server_count_refusal(call->server, call->step.error.reason);
        th_call_charge_request(call);
        call->flow.limit = NULL;
    }
    return true;
}

static bool read_on_worker(th_call *call)
{
    reading *r = call->state;
    g_autofree char *text = g_steal_pointer(&r->text);

    if (r->token) {
        TH_READ(db, call->batch);
        th_db_player_by_token(db, r->token, call->now.wall_ms, &r->player);
        r->player.banned |= th_db_is_address_banned(db, call->who->address);
    }
    r->message = read_message(&call->config->limits, call->who, text, r->length, &call->step.error);
    if (!r->message)
        th_write_unread(call->result, text, r->length, &call->step.error);
    return th_call_then(call, TH_ON_LOOP, take_read_message);
}

static const th_method reading_task = {"a message",      read_on_worker,
                                       TH_ANYBODY,       .place = TH_ON_WORKER,
                                       .diskless = true, .keeps_markers = true};

void th_session_take(th_session *session, const char *token, const char *text, size_t length)
{
    th_error unused;

    session->next = 0;
    session->is_large = length > MAX_SHORT_BYTES;
    if (!token && !session->is_large)
        session->message =
            read_message(th_server_limits(session->server), session->who, text, length, &unused);
    if (session->message)
        return;
    reading r = {length ? g_memdup2(text, length) : g_strdup(""),
                 token ? th_secret_hash(token) : NULL, length};
    session->task = (th_task){&reading_task, NULL, g_memdup2(&r, sizeof r), free_reading};
}

static json_t *next_request(const th_session *session)
{
    return json_is_array(session->message) ? json_array_get(session->message, session->next)
                                           : session->message;
}

/* Requests take effect in order. So one waits until the last has run, or is ahead of it in the same
 * game's queue; and unless both overlap, until the last is on disk. */
static bool is_its_turn(const th_session *session, const th_method *method)
{
    const th_call *last = session->calls.tail ? session->calls.tail->data : NULL;

    if (!last)
        return true;
    if (!method || !method->overlaps || !last->method || !last->method->overlaps ||
        session->calls.length >= MAX_UNANSWERED)
        return false;
    const char *id = th_get_text(json_object_get(next_request(session), "params"), "game");
    return last->flow.has_run || (last->step.is_queued && id && g_strcmp0(id, last->step.id) == 0);
}

static bool is_exclusive(const th_session *session, const th_method *method)
{
    return method && method->is_exclusive && session->who->player &&
           method->is_exclusive(th_server_limits(session->server));
}

static int64_t storage_wait_ms(const th_session *session, const th_method *method)
{
    return method && th_method_is_metered(method) && session->who->address && !session->who->admin
               ? th_share_storage_wait_ms(session->share, th_server_limits(session->server),
                                          th_server_steady_ms(session->server))
               : 0;
}

/* If not, the session is left where it will be woken. */
static bool share_allows(th_session *session, const th_method *method)
{
    th_server *server = session->server;
    th_share *share = session->share;
    int64_t now_ms = th_server_steady_ms(server);
    int64_t wait_ms = storage_wait_ms(session, method);

    if ((session->unsent > 0 || (session->output.text && session->who->address)) &&
        th_share_is_congested(share, th_server_limits(server)))
        return false;
    if ((session->who->address && !th_share_has_room(share, now_ms)) ||
        (share->has_exclusive && is_exclusive(session, method))) {
        th_enqueue(&share->waiting, &session->in_waiting, session);
        return false;
    }
    if (wait_ms == 0 || wait_ms > MAX_STORAGE_WAIT_MS ||
        th_runtime_context(server->runtime)->stopping)
        return true;
    session->sleeps_until_ms = now_ms + wait_ms;
    server->wake_ms = MIN(server->wake_ms, session->sleeps_until_ms);
    th_enqueue(&server->sleeping, &session->in_sleeping, session);
    return false;
}

static void start_task(th_session *session)
{
    th_task task = session->task;
    th_call *call = th_call_new(session, task.method, NULL);

    session->task = (th_task){0};
    call->params = task.params;
    th_call_keep(call, task.state, task.free_state);
    th_call_start(call, true);
}

static void start_request(th_session *session, const th_method *method)
{
    th_call *call = th_call_new(session, method, json_incref(next_request(session)));
    int64_t wait_ms = storage_wait_ms(session, method);

    call->flow.in_batch = json_is_array(session->message);
    call->flow.is_large = session->is_large && !call->flow.in_batch;
    call->flow.ends_batch = ++session->next >= json_array_size(session->message);
    if (call->flow.ends_batch)
        g_clear_pointer(&session->message, json_decref);
    call->flow.is_exclusive = is_exclusive(session, method);
    call->flow.share->has_exclusive |= call->flow.is_exclusive;
    if (session->proxy && session->proxy->prepare)
        session->proxy->prepare(session->link.context, call);
    th_call_start(call, th_call_check(call) && (wait_ms == 0 || call->forwarding.is_in_doubt ||
                                                th_call_fail_for_now(call, wait_ms, "bytes stored",
                                                                     "stored_per_hour")));
}

static void drop_message(th_session *session)
{
    g_clear_pointer(&session->message, json_decref);
    json_decref(session->task.params);
    if (session->task.state)
        session->task.free_state(session->task.state);
    session->task = (th_task){0};
}

/* For a detached session, once it has no call left. */
static void destroy(th_session *session)
{
    th_server *server = session->server;

    th_session_unfollow_all(session);
    if (session->proxy && session->proxy->destroy)
        session->proxy->destroy(session->link.context);
    th_session_leave_share(session);
    th_dequeue(&server->sleeping, &session->in_sleeping);
    th_dequeue(&server->unauthenticated, &session->in_unauthenticated);
    th_dequeue(&server->answered, &session->in_answered);
    th_dequeue(&server->notified, &session->in_notified);
    th_output_clear(&session->output);
    th_string_clear(&session->answers);
    th_string_clear(&session->held);
    th_identity_unref(session->who);
    g_free(session->dismissal);
    g_free(session);
}

/* A call without a request is still reading the message. */
bool th_session_is_busy(const th_session *session)
{
    const th_call *first = th_queue_first(&session->calls);

    return th_session_has_message(session) || session->closing || (first && !first->flow.request);
}

void th_session_advance(th_session *session)
{
    th_server *server = session->server;

    th_dequeue(&session->share->waiting, &session->in_waiting);
    th_dequeue(&server->sleeping, &session->in_sleeping);
    while (th_session_has_message(session)) {
        const th_method *method = session->task.method
                                      ? session->task.method
                                      : th_request_method(session, next_request(session));
        if (!is_its_turn(session, method))
            break;
        bool allowed = share_allows(session, method);
        /* Nobody can count the connections that are gone, so none of those may queue up. */
        if (!allowed && session->detached)
            drop_message(session);
        else if (!allowed)
            break;
        else if (session->task.method)
            start_task(session);
        else
            start_request(session, method);
    }
    th_dequeue(&server->ready, &session->in_ready);
    if (session->detached && !session->calls.head) {
        destroy(session);
    } else if (session->was_busy && !th_session_is_busy(session)) {
        session->was_busy = false;
        if (session->link.resume)
            session->link.resume(session->link.context);
    }
}
