/* A call's trip to the thread that hashes passwords. */
#include "rpc/session.h"

bool th_call_may_hash(th_call *call)
{
    int most = call->config->limits.password_queue;

    return !most || !call->who->address || call->server->hashings < most ||
           th_call_fail_for_now(call, TH_SECOND_MS, "sign-ins at once", "password_queue");
}

static void run(th_job *job)
{
    th_password_run(&((th_hashing *)job)->work);
}

void th_call_hash(th_call *call, const char *stored, const char *given, const char *wanted)
{
    th_server *server = call->server;

    call->hashing = g_new(th_hashing, 1);
    *call->hashing = (th_hashing){{run}, call, th_password_prepare(stored, given, wanted)};
    th_pool_submit(server->hasher, &call->hashing->job);
    server->hashings++;
    server->hasher_us = 0;
    th_call_suspend(call);
}

void th_server_collect_hashings(th_server *server)
{
    for (th_job *job; server->hashings > 0 && (job = th_pool_collect(server->hasher));) {
        server->hashings--;
        th_call_resume(((th_hashing *)job)->call);
    }
}

void th_hashing_abandon(th_job *job)
{
    th_call *call = ((th_hashing *)job)->call;

    call->step.ok = th_server_is_healthy(call->server, &call->step.error);
    th_call_resume(call);
}

bool th_call_take_hash(th_call *call)
{
    g_free(call->player.password);
    call->player.password = g_strdup(call->hashing->work.hash);
    return call->player.password ||
           th_call_fail(call, TH_UNAVAILABLE, "The server is short of memory; try again shortly.");
}
