/* The server's own calls. Each has a session to itself, and goes the way of any client's. */
#include "rpc/session.h"

typedef struct {
    th_server *server;
    th_session *session;
    th_ask_done *done;
    void *context;
    json_t *answer;
} asking;

static void take_answer(void *context, const char *bytes, size_t length)
{
    asking *a = context;

    a->answer = json_loadb(bytes, length, 0, NULL);
    g_queue_push_tail(&a->server->asked, a);
}

void th_server_ask(th_server *server, const char *method, json_t *params, th_ask_done *done,
                   void *context)
{
    asking *a = g_new(asking, 1);

    *a = (asking){server,
                  th_session_new_internal(server, (th_link){take_answer, .context = a}, NULL), done,
                  context};
    a->session->message =
        json_pack("{ss si ss so}", "jsonrpc", "2.0", "id", 1, "method", method, "params", params);
    th_session_wake(a->session);
}

void th_server_take_answers(th_server *server)
{
    for (asking *a; (a = g_queue_pop_head(&server->asked)); g_free(a)) {
        const json_t *refusal = json_object_get(a->answer, "error");
        th_error error;
        th_session_free(a->session);
        if (refusal)
            th_fail(&error, (th_reason)th_get_integer(refusal, "code"), "%s",
                    th_get_text(refusal, "message"));
        a->done(a->context, json_object_get(a->answer, "result"), refusal ? &error : NULL);
        json_decref(a->answer);
    }
}
