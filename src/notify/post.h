/* One HTTP POST to a webhook's receiver, or to a push service. No redirect is followed. */
#pragma once

#include "config/push.h"

#include <jansson.h>
#include <stdatomic.h>

typedef struct th_post_result {
    long status; /* 0 if there was no answer */
    const char *problem;
    double retry_after_seconds;
    bool is_refused; /* by this server, which sent nothing */
} th_post_result;

static inline bool th_post_is_to_be_retried(const th_post_result *result)
{
    return result->status == 0 || result->status == 408 || result->status == 429 ||
           result->status >= 500;
}

/* Before the first post, on the main thread. */
void th_post_init(void);

/* Waits for the answer, or until stopping is set. */
th_post_result th_post(const json_t *hook, const char *body, atomic_bool *stopping);

/* The same, to an address that the settings allow, and through no proxy. headers ends with NULL. */
th_post_result th_post_push(const th_push_settings *settings, const char *url,
                            const char *const *headers, const GByteArray *body,
                            atomic_bool *stopping);
