/* What a handler does to its own call. */
#include "base/json.h"
#include "session/state.h"

const th_reason th_refusal_kinds[TH_REFUSAL_KINDS] = {
    TH_UNAUTHENTICATED, TH_FORBIDDEN,       TH_NOT_FOUND,        TH_CONFLICT,      TH_STALE_TURN,
    TH_NOT_YOUR_TURN,   TH_ILLEGAL_ACTION,  TH_RATE_LIMITED,     TH_TOO_LARGE,     TH_UNAVAILABLE,
    TH_PARSE_ERROR,     TH_INVALID_REQUEST, TH_METHOD_NOT_FOUND, TH_INVALID_PARAMS};

void th_server_count_refusal(th_server *server, th_reason reason)
{
    for (size_t i = 0; i < TH_REFUSAL_KINDS; i++)
        server->refusals[i] += th_refusal_kinds[i] == reason;
}

bool th_call_fail(th_call *call, th_reason reason, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    th_failv(&call->step.error, reason, format, args);
    va_end(args);
    return false;
}

bool th_call_fail_for_now(th_call *call, int64_t wait_ms, const char *what, const char *limit)
{
    call->flow.limit = limit;
    return th_fail_for_now(&call->step.error, wait_ms, what);
}

bool th_reply(th_call *call, json_t *result)
{
    if (result)
        th_json_append(call->result, result);
    json_decref(result);
    return result != NULL;
}

int64_t th_call_integer(const th_call *call, const char *name, int64_t fallback)
{
    return json_object_get(call->params, name) ? th_get_integer(call->params, name) : fallback;
}

bool th_call_then(th_call *call, th_place place, th_handler *next)
{
    call->flow.place = place;
    call->flow.next = next;
    return true;
}

void th_call_suspend(th_call *call)
{
    call->flow.waits++;
}

void *th_call_keep(th_call *call, void *state, GDestroyNotify free_state)
{
    if (call->state)
        call->flow.free_state(call->state);
    call->flow.free_state = free_state;
    return call->state = state;
}

bool th_server_is_healthy(const th_server *server, th_error *error)
{
    return th_context_is_up(th_runtime_context(server->runtime), error);
}
