/* The sessions that stand in for clients of other nodes. */
#include "base/buffer.h"
#include "base/json.h"
#include "base/numbers.h"
#include "cluster/remote.h"

typedef struct th_relay {
    int64_t peer, channel;
    th_server *server;
    th_session *session;           /* NULL once that is destroyed */
    int64_t call[TH_CALL_NUMBERS]; /* the last */
    GList in_finished, in_abandoned;
} th_relay;

static guint hash_relay(const void *relay)
{
    return (guint)(((const th_relay *)relay)->peer + ((const th_relay *)relay)->channel);
}

static gboolean is_same_relay(const void *a, const void *b)
{
    return ((const th_relay *)a)->peer == ((const th_relay *)b)->peer &&
           ((const th_relay *)a)->channel == ((const th_relay *)b)->channel;
}

GHashTable *th_relays_new(void)
{
    return g_hash_table_new(hash_relay, is_same_relay);
}

static void send_output(void *context, const char *bytes, size_t length)
{
    const th_relay *relay = context;

    th_cluster_send(relay->server->cluster, relay->peer,
                    (th_frame){TH_FRAME_OUTPUT, relay->channel, bytes, length});
}

static void on_closed(void *context)
{
    th_relay *relay = context;

    th_enqueue(&relay->server->remote->finished, &relay->in_finished, relay);
}

static void tell_mark(th_session *session, th_mark mark, const th_follow *follow)
{
    g_autoptr(GString) line = g_string_new(NULL);

    th_mark_write(line, mark, follow);
    th_session_tell(&session->subscriber, line->str, line->len, NULL);
}

static void on_orphaned(th_subscriber *subscriber, const th_follow *follow)
{
    tell_mark((th_session *)subscriber, TH_MARK_ORPHANED, follow);
}

static void write_answer(th_session *session, int64_t number, int64_t reason, int64_t detail)
{
    GString *out = g_string_append_c(th_output_text(&session->output), TH_MARK_ANSWER);

    th_put_numbers(out, (int64_t[]){number, reason, detail}, TH_ANSWER_NUMBERS);
}

/* Reading a long request is a call too, and has no answer unless it fails. */
static void answer(void *context G_GNUC_UNUSED, const th_call *call)
{
    th_session *session = call->session;
    const th_step *step = &call->step;

    if (!call->flow.request && step->ok && call->result->len == 0)
        return;
    GString *out = th_output_text(&session->output);
    /* Also if there was no subscription left to end, since the client's node would renew it. */
    if (step->ok && step->resubscribes && step->player == TH_NOBODY)
        th_mark_write(out, TH_MARK_ENDS, &(th_follow){call->key});
    write_answer(session, session->relay->call[TH_CALL_NUMBER],
                 step->ok ? TH_OK : step->error.reason, step->ok ? 0 : step->error.detail);
    if (step->ok) {
        th_put_bytes(out, call->result->str, call->result->len);
    } else {
        json_auto_t *texts =
            json_pack("[sss]", step->error.message, step->error.cause, step->error.parameter);
        th_json_append(out, texts);
    }
    th_put(out, "\n");
}

static void prepare(void *context, th_call *call)
{
    const th_relay *relay = context;

    call->forwarding = (th_forwarding){.process = relay->peer,
                                       .number = relay->call[TH_CALL_NUMBER],
                                       .key = relay->call[TH_CALL_KEY],
                                       .following = (int)relay->call[TH_CALL_FOLLOWING],
                                       .is_in_doubt = relay->call[TH_CALL_IN_DOUBT] != 0};
}

static void destroy(void *context)
{
    th_relay *relay = context;

    th_dequeue(&relay->server->remote->abandoned, &relay->in_abandoned);
    relay->session = NULL;
    g_rc_box_release(relay);
}

static const th_proxy proxy = {answer, prepare, destroy};

static th_relay *add_relay(th_server *server, int64_t peer, int64_t channel, const char *address)
{
    th_relay *relay = g_rc_box_new(th_relay);
    th_session *session = th_session_new_internal(
        server, (th_link){send_output, on_closed, .context = relay}, address, &proxy);

    *relay = (th_relay){peer, channel, server, session};
    session->relay = relay;
    session->subscriber.is_relay = true;
    session->subscriber.orphan = on_orphaned;
    g_hash_table_add(server->remote->relays, relay);
    return relay;
}

static bool take_identity(th_server *server, th_relay *relay, int64_t peer, th_frame frame)
{
    json_auto_t *who = json_loadb(frame.bytes, frame.length, 0, NULL);
    th_player player = {th_get_integer(who, "player"), (char *)th_get_text(who, "name"),
                        .admin = th_get_boolean(who, "admin"),
                        .moderator = th_get_boolean(who, "moderator")};

    if (!who || player.id < 0 || (player.id && !player.name))
        return false;
    if (!relay)
        relay = add_relay(server, peer, frame.channel, th_get_text(who, "address"));
    if (player.id)
        th_session_sign_in(relay->session, &player, NULL);
    return true;
}

static bool has_abandoned_call(const th_server *server, int64_t peer, int64_t number)
{
    for (const GList *link = server->remote->abandoned.head; link; link = link->next) {
        const th_relay *relay = link->data;
        if (relay->peer == peer && relay->call[TH_CALL_NUMBER] == number)
            return true;
    }
    return false;
}

/* A receipt can be looked for only once the first try has ended, or can no longer commit. */
static bool take_call(th_relay *relay, th_frame frame)
{
    th_session *session = relay->session;
    const int64_t *call = relay->call;
    bool is_free = !th_session_is_busy(session) && !session->calls.head;
    const char *request =
        is_free ? th_read_numbers(frame.bytes, relay->call, TH_CALL_NUMBERS) : NULL;

    if (!request || call[TH_CALL_KEY] <= 0)
        return false;
    if (th_runtime_holds(relay->server->runtime, th_shard_of(call[TH_CALL_KEY])) &&
        !(call[TH_CALL_IN_DOUBT] &&
          has_abandoned_call(relay->server, relay->peer, call[TH_CALL_NUMBER]))) {
        th_session_receive(session, request, frame.length - (size_t)(request - frame.bytes));
        return true;
    }
    write_answer(session, call[TH_CALL_NUMBER], TH_MOVED, call[TH_CALL_KEY]);
    th_put(session->output.text, "\n");
    th_session_flush_soon(session);
    return true;
}

static void on_rejoined(void *context, const th_follow *follow, bool is_over, const GString *gone)
{
    th_session *session = ((th_relay *)context)->session;

    if (session && gone)
        th_session_tell(&session->subscriber, gone->str, gone->len, NULL);
    if (session && (gone || !is_over))
        tell_mark(session, gone ? TH_MARK_ENDS : TH_MARK_ORPHANED, follow);
    g_rc_box_release(context);
}

static bool take_rejoin(th_relay *relay, th_frame frame)
{
    th_follow follow;

    if (!th_mark_read(frame.bytes, &follow))
        return false;
    if (th_runtime_holds(relay->server->runtime, th_shard_of(follow.key)))
        th_session_rejoin(relay->session, &follow, on_rejoined, g_rc_box_acquire(relay));
    else
        tell_mark(relay->session, TH_MARK_ORPHANED, &follow);
    return true;
}

bool th_relays_receive(th_server *server, int64_t peer, th_frame frame)
{
    th_relay *relay = g_hash_table_lookup(server->remote->relays, &(th_relay){peer, frame.channel});

    if (frame.kind == TH_FRAME_IDENTITY)
        return take_identity(server, relay, peer, frame);
    if (!relay)
        return false;
    if (frame.kind == TH_FRAME_CALL)
        return take_call(relay, frame);
    if (frame.kind == TH_FRAME_REJOIN)
        return take_rejoin(relay, frame);
    th_session_finish(relay->session);
    return frame.kind == TH_FRAME_CLOSE;
}

static void end_relay(th_relay *relay)
{
    th_remote *remote = relay->server->remote;

    g_hash_table_remove(remote->relays, relay);
    th_dequeue(&remote->finished, &relay->in_finished);
    th_enqueue(&remote->abandoned, &relay->in_abandoned, relay);
    th_session_free(relay->session);
}

void th_relays_lose(th_server *server, int64_t peer)
{
    g_autoptr(GList) relays = g_hash_table_get_keys(server->remote->relays);

    for (const GList *link = relays; link; link = link->next) {
        if (((th_relay *)link->data)->peer == peer)
            end_relay(link->data);
    }
}

void th_relays_pass(th_server *server)
{
    while (server->remote->finished.head)
        end_relay(server->remote->finished.head->data);
}
