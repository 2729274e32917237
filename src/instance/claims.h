/* Keys and ids for new games. An id is claimed from the step that picks it until that step is
 * committed or has failed, since in between the store cannot tell others that it is taken. Any
 * thread may call these. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct th_claims th_claims;

/* Unless is_sharded, keys are simply counted, and a shard is not looked at. */
th_claims *th_claims_new(int64_t last_key, bool is_sharded);
void th_claims_free(th_claims *claims);

int64_t th_claims_next_key(th_claims *claims, int shard);
void th_claims_set_last_key(th_claims *claims, int shard, int64_t key);

/* False if it is claimed already. */
bool th_claims_add(th_claims *claims, const char *id);
void th_claims_remove(th_claims *claims, const char *id);
