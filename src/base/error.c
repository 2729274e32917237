#include "base/error.h"
#include "base/duration.h"
#include "base/time.h"

#include <glib.h>
#include <string.h>

bool th_failv(th_error *error, th_reason reason, const char *format, va_list args)
{
    g_autofree char *message = g_strdup_vprintf(format, args);
    g_autofree char *valid = g_utf8_make_valid(message, -1);
    const char *end;

    error->reason = reason;
    error->detail = 0;
    error->cause[0] = error->parameter[0] = '\0';
    g_strlcpy(error->message, valid, sizeof error->message);
    /* The cut may have fallen inside a character. */
    g_utf8_validate(error->message, -1, &end);
    error->message[end - error->message] = '\0';
    return false;
}

bool th_fail(th_error *error, th_reason reason, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    th_failv(error, reason, format, args);
    va_end(args);
    return false;
}

void th_error_reword(th_error *error, const char *message)
{
    th_error worded;

    th_fail(&worded, error->reason, "%s", message);
    memcpy(error->message, worded.message, sizeof error->message);
}

bool th_fail_for_now(th_error *error, int64_t wait_ms, const char *what)
{
    g_autofree char *wait =
        wait_ms > 10 * TH_MINUTE_MS
            ? th_duration_format((wait_ms + TH_MINUTE_MS - 1) / TH_MINUTE_MS * TH_MINUTE_MS)
            : g_strdup_printf("%.1f s", (double)(wait_ms + 49) / 1000);

    th_fail(error, TH_RATE_LIMITED, "Too many %s; try again in %s.", what, wait);
    error->detail = wait_ms;
    return false;
}

bool th_forbid(th_error *error, const char *cause, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    th_failv(error, TH_FORBIDDEN, format, args);
    va_end(args);
    g_strlcpy(error->cause, cause, sizeof error->cause);
    return false;
}

bool th_fail_parameter(th_error *error, const char *name, const char *problem)
{
    th_fail(error, TH_INVALID_PARAMS, "The parameter \"%s\" %s", name, problem);
    g_strlcpy(error->parameter, name, sizeof error->parameter);
    return false;
}

const char *th_error_problem(const th_error *error)
{
    const char *name_end = strstr(error->message, "\" ");

    return name_end ? name_end + 2 : error->message;
}

const char *th_reason_word(th_reason reason)
{
    static const char *const words[] = {
        "ok",           "unauthenticated", "forbidden",     "not_found",
        "conflict",     "stale_turn",      "not_your_turn", "illegal_action",
        "rate_limited", "too_large",       "unavailable"};

    switch (reason) {
    case TH_PARSE_ERROR:
        return "parse_error";
    case TH_INVALID_REQUEST:
        return "invalid_request";
    case TH_METHOD_NOT_FOUND:
        return "method_not_found";
    case TH_INVALID_PARAMS:
        return "invalid_params";
    default:
        return words[reason];
    }
}
