/* The server's own calls. Each has a session to itself, so that it can be forwarded as any is. */
#include "session/state.h"

typedef struct {
    th_session *session;
    th_task_done *done;
    void *context;
    json_t *result;
    th_error error; /* unless there is a result */
} running;

static void take_answer(void *context, const th_call *call)
{
    running *r = context;

    r->error = call->step.error;
    if (call->step.ok)
        r->result = call->result->len > 0 ? json_loads(call->result->str, 0, NULL) : json_object();
    g_queue_push_tail(&call->server->finished_tasks, r);
}

void th_server_run_task(th_server *server, const th_method *method, json_t *params,
                        th_task_done *done, void *context)
{
    static const th_proxy proxy = {take_answer};
    running *r = g_new(running, 1);

    *r = (running){th_session_new_internal(server, (th_link){.context = r}, NULL, &proxy), done,
                   context};
    r->session->task = (th_task){method, params};
    th_session_wake(r->session);
}

void th_server_finish_tasks(th_server *server)
{
    for (running *r; (r = g_queue_pop_head(&server->finished_tasks)); g_free(r)) {
        th_session_free(r->session);
        r->done(r->context, r->result, r->result ? NULL : &r->error);
        json_decref(r->result);
    }
}
