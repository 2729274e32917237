/* A call's way to the node that holds its game, and back. */
#include "base/buffer.h"
#include "base/json.h"
#include "base/numbers.h"
#include "cluster/remote.h"
#include "runtime/entries.h"

/* Past this, they are all forgotten, and found again as they are needed. */
#define MAX_ROUTES 200000

/* How much longer than a lease a call waits for its shard. */
#define PATIENCE_MS 3000

void th_forward_learn(th_server *server, const char *id, int64_t key)
{
    GHashTable *routes = server->remote->routes;

    if (g_hash_table_size(routes) >= MAX_ROUTES)
        g_hash_table_remove_all(routes);
    g_hash_table_insert(routes, g_strdup(id), g_memdup2(&key, sizeof key));
}

int64_t th_forward_route(const th_call *call)
{
    const th_server *server = call->server;
    const int64_t *key = g_hash_table_lookup(server->remote->routes, call->id);
    int64_t own = th_cluster_process(server->cluster);

    if (!key || call->session->relay || call->method->target == TH_NO_GAME)
        return 0;
    return th_runtime_holds(server->runtime, th_shard_of(*key)) &&
                   th_follows_is_at(call->session, *key, own)
               ? 0
               : *key;
}

int th_forward_pick_shard(th_call *call)
{
    th_remote *remote = call->server->remote;
    const char *id = th_get_text(call->params, "as");

    if (id)
        return th_shard_for_id(id);
    if (call->forwarding.key)
        return th_shard_of(call->forwarding.key);
    for (int tries = 0; tries < TH_SHARDS; tries++) {
        remote->next_shard = (remote->next_shard + TH_SHARD_STRIDE) % TH_SHARDS;
        if (th_cluster_holder(call->server->cluster, remote->next_shard))
            break;
    }
    return remote->next_shard;
}

void th_forward_forget(th_call *call)
{
    th_remote *remote = call->server->remote;

    if (!call->forwarding.in_open.data)
        return;
    g_hash_table_remove(remote->calls, &call->forwarding.number);
    th_dequeue(&remote->open, &call->forwarding.in_open);
}

static void park(th_call *call)
{
    th_enqueue(&call->server->remote->parked, &call->forwarding.in_parked, call);
}

static void send_call(th_call *call, int64_t peer)
{
    th_forwarding *f = &call->forwarding;
    th_channel *channel = th_channel_open(call->session, peer, call->who);
    GString *text = g_string_truncate(call->result, 0);
    int64_t numbers[TH_CALL_NUMBERS] = {f->number, f->key,
                                        th_session_count_following(call->session), f->is_in_doubt};

    f->peer = peer;
    f->sent_us = th_runtime_monotonic_us(call->server->runtime);
    th_put(th_put_numbers(text, numbers, TH_CALL_NUMBERS), "{\"jsonrpc\":\"2.0\",\"method\":\"");
    th_put(th_put(text, call->method->name), "\",\"params\":{");
    th_json_append_members(text, call->params);
    th_channel_send(channel, TH_FRAME_CALL, th_put(text, "}}"));
    g_string_truncate(text, 0);
}

static void end_call(th_call *call, bool ok)
{
    call->step.ok = ok;
    call->flow.next = NULL;
    th_call_resume(call);
}

/* One that is in doubt cannot be refused, since it may have been done. It waits for as long as its
 * client does. */
static bool is_given_up(const th_call *call, th_error *error)
{
    const th_server *server = call->server;
    const th_forwarding *f = &call->forwarding;

    if (f->is_in_doubt && !call->session->closed && !server->remote->is_closed)
        return false;
    if (!th_server_is_healthy(server, error))
        return true;
    th_fail(error, TH_UNAVAILABLE, "That game cannot be reached just now; try again shortly.");
    return server->remote->is_closed ||
           th_server_steady_ms(server) - f->since_ms > call->config->cluster.lease_ms + PATIENCE_MS;
}

static void attempt(th_call *call)
{
    th_cluster *cluster = call->server->cluster;
    int64_t key = call->forwarding.key;
    int64_t holder = th_cluster_holder(cluster, th_shard_of(key));

    if (is_given_up(call, &call->step.error))
        end_call(call, false);
    else if (!holder || call != th_queue_first(&call->session->calls) ||
             !th_follows_is_at(call->session, key, holder))
        park(call);
    else if (holder == th_cluster_process(cluster))
        th_call_restart(call);
    else
        send_call(call, holder);
}

static void set_key(th_call *call, int64_t key)
{
    if (call->method->target != TH_NO_GAME && th_forward_route(call) != key)
        th_forward_learn(call->server, call->id, key);
    call->forwarding.key = key;
}

void th_call_forward(th_call *call, int64_t key)
{
    th_remote *remote = call->server->remote;
    th_forwarding *f = &call->forwarding;

    if (call->session->relay) {
        call->step.error = (th_error){(th_reason)TH_MOVED, key};
        end_call(call, false);
        return;
    }
    set_key(call, key);
    /* Or two nodes could each wait for a call that they have sent to the other. */
    th_call_let_others_go(call);
    call->flow.has_run = false;
    if (!f->number) {
        f->number = ++remote->last_call;
        f->since_ms = call->now.steady_ms;
        g_hash_table_insert(remote->calls, &f->number, call);
        th_enqueue(&remote->open, &f->in_open, call);
    }
    th_enqueue(&remote->ready, &f->in_ready, call);
}

void th_forward_wake(th_session *session)
{
    th_call *call = th_queue_first(&session->calls);

    if (call && call->forwarding.in_parked.data) {
        th_dequeue(&session->server->remote->parked, &call->forwarding.in_parked);
        th_enqueue(&session->server->remote->ready, &call->forwarding.in_ready, call);
    }
}

void th_forward_pass(th_server *server)
{
    for (th_call *call; (call = th_queue_pop(&server->remote->ready));)
        attempt(call);
}

/* The same key again means that one of the two nodes has old news. */
static void take_bounce(th_call *call, int64_t key)
{
    if (th_shard_of(key) != th_shard_of(call->forwarding.key)) {
        th_call_forward(call, key);
        return;
    }
    park(call);
    th_cluster_refresh(call->server->cluster, false);
}

static void take_refusal(th_call *call, const int64_t *numbers, const char *text, size_t length)
{
    json_auto_t *texts = json_loadb(text, length, 0, NULL);
    th_error *error = &call->step.error;
    const char *message = "";
    const char *cause = "";
    const char *parameter = "";

    json_unpack(texts, "[sss]", &message, &cause, &parameter);
    th_call_fail(call, (th_reason)numbers[TH_ANSWER_REASON], "%s", message);
    g_strlcpy(error->cause, cause, sizeof error->cause);
    g_strlcpy(error->parameter, parameter, sizeof error->parameter);
    error->detail = numbers[TH_ANSWER_DETAIL];
    if (call->step.error.reason == TH_UNAVAILABLE && call->forwarding.is_in_doubt)
        park(call);
    else
        end_call(call, false);
}

bool th_forward_take_answer(th_server *server, int64_t peer, const char *line, size_t length)
{
    th_remote *remote = server->remote;
    int64_t numbers[TH_ANSWER_NUMBERS];
    const char *text = th_read_numbers(line + 1, numbers, TH_ANSWER_NUMBERS);
    th_call *call = text ? g_hash_table_lookup(remote->calls, &numbers[TH_ANSWER_NUMBER]) : NULL;

    if (!call || call->forwarding.peer != peer ||
        (numbers[TH_ANSWER_REASON] == TH_MOVED && numbers[TH_ANSWER_DETAIL] <= 0))
        return false;
    length -= (size_t)(text - line) + 1;
    call->forwarding.peer = 0;
    if (numbers[TH_ANSWER_REASON] == TH_MOVED) {
        take_bounce(call, numbers[TH_ANSWER_DETAIL]);
        return true;
    }
    th_follows_take_answer(call);
    remote->forwarded++;
    th_histogram_add(&remote->delays,
                     th_runtime_monotonic_us(server->runtime) - call->forwarding.sent_us);
    if (numbers[TH_ANSWER_REASON] != TH_OK) {
        take_refusal(call, numbers, text, length);
        return true;
    }
    th_put_bytes(call->result, text, length);
    end_call(call, true);
    return true;
}

void th_forward_lose(th_server *server, int64_t peer)
{
    for (const GList *link = server->remote->open.head; link; link = link->next) {
        th_call *call = link->data;
        if (call->forwarding.peer != peer)
            continue;
        call->forwarding.peer = 0;
        call->forwarding.is_in_doubt = !call->method->shows;
        park(call);
    }
}

void th_forwarding_write_metrics(const th_server *server, GString *out)
{
    const th_remote *remote = server->remote;

    th_metric(out, "forwarded_total", "counter",
              "Requests that another node has answered for this one.", remote->forwarded);
    th_metric(out, "forwards_waiting", "gauge",
              "Requests that wait for their game to be reachable.", remote->parked.length);
    th_metric_histogram(out, "forward_seconds", "From forwarding a request to its answer.",
                        &remote->delays);
}
