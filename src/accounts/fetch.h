/* One request to a provider, whose answer is JSON. It blocks, and follows no redirect. */
#pragma once

#include "base/error.h"

#include <jansson.h>
#include <stdatomic.h>

typedef struct th_fetch {
    const char *url;
    const char *form;            /* to post; or NULL */
    const char *user, *password; /* for basic authentication; or NULL */
    atomic_bool *stopping;
} th_fetch;

/* Before each, on the main thread. */
void th_fetch_prepare(void);

/* The object that has come with status 200; or NULL. */
json_t *th_fetch_json(const th_fetch *fetch, th_error *error);
