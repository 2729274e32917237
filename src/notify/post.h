/* One HTTP POST to a webhook's receiver. */
#pragma once

#include <jansson.h>
#include <stdatomic.h>

typedef struct th_post_result {
    long status; /* 0 if there was no answer */
    const char *problem;
    double retry_after_seconds;
} th_post_result;

/* Before the first post, on the main thread. */
void th_post_init(void);

/* Waits for the answer, or until stopping is set. */
th_post_result th_post(const json_t *hook, const char *body, atomic_bool *stopping);
