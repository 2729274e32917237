/* One client's messages, in order: parsed, served and answered. */
#include "base/json.h"
#include "base/secret.h"
#include "rpc/internal.h"
#include "rpc/password.h"

/* A client may send this many seconds' worth of requests at once. */
#define BURST_SECONDS 2

#define MAX_SPARE_OUTBOXES 256

static void resume(void *context, const th_answer *answer);

static bool is_waiting(const th_session *session)
{
    return session->job || session->waiter.room;
}

static int by_key(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

th_session *th_session_new(th_server *server, th_link link, const char *address)
{
    th_session *session = g_new0(th_session, 1);

    session->server = server;
    session->link = link;
    session->waiter = (th_waiter){resume, session};
    session->address = g_strdup(address);
    session->following = g_tree_new_full(by_key, NULL, g_free, NULL);

    th_enqueue(&server->sessions, &session->in_all, session);
    th_session_sign_in(session, NULL, NULL);
    th_session_settle_identity(session, true);
    return session;
}

void th_session_free(th_session *session)
{
    th_server *server = session->server;

    th_waiter_cancel(&session->waiter);
    if (session->carried)
        g_string_free(session->carried, TRUE);
    th_session_sign_in(session, NULL, NULL);
    th_session_settle_identity(session, true);
    if (session->job)
        session->job->session = NULL;
    th_dequeue(&server->sessions, &session->in_all);
    th_dequeue(&server->dirty, &session->in_dirty);
    th_dequeue(&server->strangers, &session->in_strangers);
    th_dequeue(&server->backlog, &session->in_backlog);
    th_letter_clear(&session->unsent);
    g_clear_pointer(&session->outbox, th_outbox_free);
    g_tree_unref(session->following);
    json_decref(session->message);
    g_free(session->address);
    g_free(session);
}

void th_session_touch(th_session *session)
{
    th_enqueue(&session->server->dirty, &session->in_dirty, session);
}

static th_outbox *outbox_of(th_session *session)
{
    GPtrArray *spares = session->server->spare_outboxes;

    if (!session->outbox)
        session->outbox = spares->len > 0 ? g_ptr_array_steal_index_fast(spares, spares->len - 1)
                                          : th_outbox_new();
    return session->outbox;
}

GString *th_session_notes(void *data)
{
    th_session *session = data;

    if (session->brief)
        return g_string_truncate(session->server->unheard, 0);
    th_session_touch(session);
    return th_outbox_notes(outbox_of(session));
}

void th_session_share(void *data, GBytes *passage)
{
    th_session *session = data;

    if (!session->brief)
        th_outbox_share(session->outbox, passage);
}

static void send_letter(const th_session *session, const th_letter *letter)
{
    const GString *whole = th_letter_spell(letter, session->server->spelled);

    session->link.send(session->link.context, whole->str, whole->len);
}

void th_session_send(th_session *session)
{
    th_dequeue(&session->server->backlog, &session->in_backlog);
    if (session->unsent.text)
        send_letter(session, &session->unsent);
    th_letter_clear(&session->unsent);
}

static void empty_outbox(th_session *session, bool committed, bool defer)
{
    GPtrArray *spares = session->server->spare_outboxes;
    th_letter *letter = th_outbox_settle(session->outbox, committed);
    bool any = letter->text->len > 0 && !session->closed;

    if (any && (defer || session->unsent.text)) {
        th_letter_move(&session->unsent, letter);
        th_enqueue(&session->server->backlog, &session->in_backlog, session);
    } else if (any) {
        send_letter(session, letter);
    }
    th_outbox_sent(session->outbox);
    if (session->outbox->in_message)
        return;
    if (spares->len < MAX_SPARE_OUTBOXES)
        g_ptr_array_add(spares, g_steal_pointer(&session->outbox));
    g_clear_pointer(&session->outbox, th_outbox_free);
}

void th_session_flush(th_session *session, bool committed, bool may_defer)
{
    bool defer = may_defer && !session->closing &&
                 !(session->outbox && th_outbox_has_answers(session->outbox));

    th_session_settle_identity(session, committed);
    th_dequeue(&session->server->dirty, &session->in_dirty);
    if (session->outbox)
        empty_outbox(session, committed, defer);
    if (!defer)
        th_session_send(session);
    if (session->closing && !session->closed && !is_waiting(session)) {
        session->closed = true;
        if (session->link.close)
            session->link.close(session->link.context);
    }
}

bool th_session_is_busy(const th_session *session)
{
    return is_waiting(session) || session->closing;
}

void th_session_finish(th_session *session)
{
    session->closing = true;
    th_session_touch(session);
}

static void refuse_message(th_session *session, const th_error *error)
{
    th_server_count_refusal(session->server, error->reason);
    th_outbox_begin(outbox_of(session));
    th_outbox_refuse(session->outbox, "null", error);
    th_outbox_end(session->outbox, false);
}

void th_session_dismiss(th_session *session, th_reason reason, const char *why)
{
    th_error error;

    th_fail(&error, reason, "%s", why);
    refuse_message(session, &error);
    th_session_finish(session);
}

void th_session_overflow(th_session *session, size_t limit)
{
    g_autofree char *why = g_strdup_printf("A message is at most %zu bytes.", limit);

    th_session_dismiss(session, TH_TOO_LARGE, why);
}

char *th_refusal_line(const char *why)
{
    GString *line = g_string_new(NULL);
    th_error error;

    th_fail(&error, TH_RATE_LIMITED, "%s", why);
    error.detail = 5 * TH_SECOND_MS;
    th_write_error(line, "null", &error);
    return g_string_free(g_string_append_c(line, '\n'), FALSE);
}

th_rate th_request_rate(const th_limits *limits)
{
    return (th_rate){limits->requests_per_second * BURST_SECONDS, BURST_SECONDS * TH_SECOND_MS};
}

/* Brief sessions share the rate of one connection: a player's, or else an address's. */
static bool charge(th_call *call)
{
    th_session *session = call->session;
    th_server *server = call->server;
    int64_t now_ms = th_host_now(server->host).steady_ms;
    int64_t wait_ms = 0;

    if (session->brief) {
        g_autofree char *player = g_strdup_printf("%" G_GINT64_FORMAT, session->who.player);
        wait_ms = th_buckets_take(server->brief_requests,
                                  session->who.player ? player : session->address, now_ms);
    } else if (session->address) {
        wait_ms = th_bucket_take(&session->requests, th_request_rate(&server->world.config->limits),
                                 now_ms);
    }
    return wait_ms == 0 || th_call_wait(call, wait_ms, "requests");
}

/* What a request has been waiting for, if it is not new. */
typedef struct {
    th_job *job;
    bool game;
    const th_answer *answer;
} resumption;

static bool run(th_call *call, const json_t *request, resumption from)
{
    th_session *session = call->session;
    g_autoptr(GString) carried = g_steal_pointer(&session->carried);

    if (!from.game)
        return (from.job || charge(call)) && th_call_run(call, request);
    g_string_append(call->result, carried ? carried->str : "");
    call->bookmark = session->bookmark;
    return th_call_resume(call, request, session->waiter.key, from.answer);
}

/* Answers one request, unless it has no id or must wait. */
static void serve(th_session *session, const json_t *request, resumption from)
{
    th_server *server = session->server;
    th_call call = {.server = server,
                    .session = session,
                    .result = g_string_truncate(server->result, 0),
                    .job = from.job};
    const json_t *id = json_object_get(request, "id");
    bool fit_id = !id || json_is_null(id) || json_is_string(id) || json_is_number(id);
    bool succeeded =
        fit_id ? run(&call, request, from)
               : th_fail(&call.error, TH_INVALID_REQUEST, "\"id\" must be a string or a number.");

    if (call.job != from.job) {
        session->job = call.job;
        return;
    }
    if (!succeeded && (call.error.reason == TH_BUSY || call.error.reason == TH_UNDER_WAY)) {
        session->bookmark = call.bookmark;
        session->carried = call.result->len > 0 ? g_string_new(call.result->str) : NULL;
        th_host_wait(server->host, &session->waiter, &call.error);
        return;
    }
    server->requests++;
    if (!succeeded) {
        th_server_count_refusal(server, call.error.reason);
        th_log(&server->world.log, TH_DEBUG, "refused %s of %s: %s",
               call.bookmark.method ? call.bookmark.method->name : "a request",
               session->who.name ? session->who.name : "a stranger",
               th_reason_word(call.error.reason));
    }
    if (!id && (succeeded || call.error.reason != TH_INVALID_REQUEST))
        return;
    g_autofree char *id_text = id && fit_id ? th_json_text(id) : g_strdup("null");
    if (succeeded)
        th_outbox_answer(session->outbox, id_text, call.result);
    else
        th_outbox_refuse(session->outbox, id_text, &call.error);
}

static void serve_message(th_session *session, resumption from)
{
    bool batch = json_is_array(session->message);
    bool resumed = from.job || from.game;

    th_session_touch(session);
    for (; session->next < (batch ? json_array_size(session->message) : 1); session->next++) {
        serve(session, batch ? json_array_get(session->message, session->next) : session->message,
              from);
        from = (resumption){0};
        if (is_waiting(session))
            return;
    }
    th_outbox_end(session->outbox, batch);
    g_clear_pointer(&session->message, json_decref);
    if (resumed && session->link.resume)
        session->link.resume(session->link.context);
}

void th_session_continue(th_session *session)
{
    serve_message(session, (resumption){.job = g_steal_pointer(&session->job)});
}

static void resume(void *context, const th_answer *answer)
{
    serve_message(context, (resumption){.game = true, .answer = answer});
}

static json_t *parse(const th_session *session, const char *text, size_t length, th_error *error)
{
    const th_limits *limits = &session->server->world.config->limits;
    json_error_t problem;

    if (session->address && limits->json_depth &&
        th_json_is_deeper(text, length, limits->json_depth)) {
        th_fail(error, TH_TOO_LARGE, "A message nests at most %d deep.", limits->json_depth);
        return NULL;
    }
    json_auto_t *message =
        json_loadb(text, length, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &problem);
    if (!message)
        th_fail(error, TH_PARSE_ERROR, "That is not JSON: %s, at byte %d.", problem.text,
                problem.position);
    else if (json_is_array(message) && json_array_size(message) == 0)
        th_fail(error, TH_INVALID_REQUEST, "A batch holds at least one request.");
    else if (session->address && limits->batch_length &&
             json_array_size(message) > (size_t)limits->batch_length)
        th_fail(error, TH_TOO_LARGE, "A batch holds at most %d requests.", limits->batch_length);
    else
        return json_incref(message);
    return NULL;
}

void th_session_receive(th_session *session, const char *message, size_t length)
{
    th_call call = {.server = session->server, .session = session};

    session->message = parse(session, message, length, &call.error);
    session->next = 0;
    if (session->message) {
        th_outbox_begin(outbox_of(session));
        serve_message(session, (resumption){0});
    } else {
        charge(&call);
        th_session_touch(session);
        refuse_message(session, &call.error);
    }
}

void th_session_receive_only(th_session *session, const char *token, const char *message,
                             size_t length)
{
    th_server *server = session->server;
    g_autofree char *hash = token ? th_secret_hash(token) : NULL;
    g_auto(th_player) player = {0};

    session->brief = true;
    if (hash &&
        th_store_player_by_token(server->world.store, hash, th_host_now(server->host).wall_ms,
                                 &player) &&
        !player.banned)
        th_session_sign_in(session, &player, hash);
    else
        session->bad_token = hash;
    th_session_receive(session, message, length);
    th_session_finish(session);
}
