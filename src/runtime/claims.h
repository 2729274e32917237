/* Keys and ids for new games. An id is claimed from the step that picks it until that step is
 * committed or has failed, since in between the store cannot tell others that it is taken. Any
 * thread may call these. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct th_claims th_claims;

th_claims *th_claims_new(int64_t last_key);
void th_claims_free(th_claims *claims);

int64_t th_claims_next_key(th_claims *claims);

/* False if it is claimed already. */
bool th_claims_add(th_claims *claims, const char *id);
void th_claims_remove(th_claims *claims, const char *id);
