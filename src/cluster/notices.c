/* A call that has left a notice waits, for a second at most, until the other nodes have acted on
 * it. */
#include "cluster/remote.h"

#define PATIENCE_MS 1000

void th_notices_await(th_call *call)
{
    th_call_suspend(call);
    th_cluster_refresh(call->server->cluster, true);
    call->now = th_runtime_now(call->server->runtime);
    g_queue_push_tail(&call->server->remote->announcing, call);
}

void th_notices_pass(th_server *server)
{
    GQueue *calls = &server->remote->announcing;

    for (th_call *call; (call = g_queue_peek_head(calls)) &&
                        (th_cluster_has_seen(server->cluster, call->flow.notice) ||
                         th_server_steady_ms(server) - call->now.steady_ms >= PATIENCE_MS);) {
        call->flow.notice = 0;
        th_call_resume(g_queue_pop_head(calls));
    }
}
