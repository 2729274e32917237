/* An error is a value: a reason from the protocol, and a sentence for whoever can fix it. */
#pragma once

#include <stdarg.h>
#include <turnhost/settings.h>

typedef enum th_reason {
    TH_OK = 0,
    TH_UNAUTHENTICATED = 1,
    TH_FORBIDDEN = 2,
    TH_NOT_FOUND = 3,
    TH_CONFLICT = 4,
    TH_STALE_TURN = 5,
    TH_NOT_YOUR_TURN = 6,
    TH_ILLEGAL_ACTION = 7,
    TH_RATE_LIMITED = 8,
    TH_TOO_LARGE = 9,
    TH_UNAVAILABLE = 10,
    TH_PARSE_ERROR = -32700,
    TH_INVALID_REQUEST = -32600,
    TH_METHOD_NOT_FOUND = -32601,
    TH_INVALID_PARAMS = -32602,
} th_reason;

typedef struct th_error {
    th_reason reason;
    int64_t detail;     /* the turn for TH_STALE_TURN; the wait in ms for TH_RATE_LIMITED */
    char message[512];  /* valid UTF-8 */
    char cause[24];     /* a word that narrows the reason down, or empty */
    char parameter[24]; /* the one that is at fault, or empty */
} th_error;

/* Both return false, so that a refusal is one statement. */
bool th_fail(th_error *error, th_reason reason, const char *format, ...) TH_PRINTF(3, 4);
bool th_failv(th_error *error, th_reason reason, const char *format, va_list args) TH_PRINTF(3, 0);

/* Gives an error another message, and keeps the rest. */
void th_error_reword(th_error *error, const char *message);

/* Refuses something as too soon; what is in the plural. Returns false. */
bool th_fail_for_now(th_error *error, int64_t wait_ms, const char *what);

/* Refuses as forbidden, with a cause. Returns false. */
bool th_forbid(th_error *error, const char *cause, const char *format, ...) TH_PRINTF(3, 4);

/* Refuses a parameter. The problem goes on from its name, as in "is blank." Returns false. */
bool th_fail_parameter(th_error *error, const char *name, const char *problem);

/* That problem again, for an error that has a parameter. */
const char *th_error_problem(const th_error *error);

const char *th_reason_word(th_reason reason);
