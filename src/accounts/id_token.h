/* Checking an ID token, as OpenID Connect Core says in 3.1.3.7. */
#pragma once

#include "base/error.h"

#include <jansson.h>

typedef struct th_id_expected {
    const json_t *keys; /* the provider's JWK set */
    const char *issuer, *client_id, *nonce;
    int64_t now_ms;
} th_id_expected;

/* Its claims, which have a "sub"; or NULL. */
json_t *th_id_token_read(const char *token, const th_id_expected *expected, th_error *error);
