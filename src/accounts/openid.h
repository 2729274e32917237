/* Signing in at an OpenID Connect provider, by the code flow.
 *
 * The client keeps a ticket, which is a secret that no URL has. The state, the nonce and PKCE's
 * verifier are all made from it, from the provider and from the URL to come back to. So nothing is
 * stored until the provider has vouched for somebody, any node can end what another began, and a
 * code is of no use to any browser but the one that asked for it.
 *
 * These functions wait for the provider, and any thread may call them. A message of theirs goes on
 * from a colon. */
#pragma once

#include "base/error.h"
#include "config/providers.h"

typedef struct th_openid th_openid;

th_openid *th_openid_new(void);
void th_openid_free(th_openid *openid);

/* Cuts short whatever waits for a provider, now or later. */
void th_openid_stop(th_openid *openid);

typedef struct th_openid_attempt {
    const th_provider *provider;
    const char *ticket, *redirect_uri;
    int64_t now_ms;
} th_openid_attempt;

/* Where the browser is to go, for g_free; or NULL. */
char *th_openid_begin(th_openid *openid, const th_openid_attempt *attempt, th_error *error);

bool th_openid_has_state(const th_openid_attempt *attempt, const char *state);

/* Trades the code for the claims of an ID token; or NULL. */
json_t *th_openid_finish(th_openid *openid, const th_openid_attempt *attempt, const char *code,
                         th_error *error);
