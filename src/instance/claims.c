#include "instance/claims.h"

#include "store/records.h"

#include <glib.h>
#include <pthread.h>

struct th_claims {
    pthread_mutex_t lock;
    int shards;
    int64_t last_keys[TH_SHARDS];
    GHashTable *ids;
};

th_claims *th_claims_new(int64_t last_key, bool is_sharded)
{
    th_claims *claims = g_new0(th_claims, 1);

    pthread_mutex_init(&claims->lock, NULL);
    claims->shards = is_sharded ? TH_SHARDS : 1;
    claims->last_keys[0] = last_key;
    claims->ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return claims;
}

void th_claims_free(th_claims *claims)
{
    pthread_mutex_destroy(&claims->lock);
    g_hash_table_unref(claims->ids);
    g_free(claims);
}

int64_t th_claims_next_key(th_claims *claims, int shard)
{
    int count = claims->shards;
    int64_t *last = &claims->last_keys[shard % count];

    pthread_mutex_lock(&claims->lock);
    int64_t key = *last += 1 + (shard + count - 1 - *last % count) % count;
    pthread_mutex_unlock(&claims->lock);
    return key;
}

void th_claims_set_last_key(th_claims *claims, int shard, int64_t key)
{
    pthread_mutex_lock(&claims->lock);
    claims->last_keys[shard] = key;
    pthread_mutex_unlock(&claims->lock);
}

bool th_claims_add(th_claims *claims, const char *id)
{
    pthread_mutex_lock(&claims->lock);
    bool added = g_hash_table_add(claims->ids, g_strdup(id));
    pthread_mutex_unlock(&claims->lock);
    return added;
}

void th_claims_remove(th_claims *claims, const char *id)
{
    pthread_mutex_lock(&claims->lock);
    g_hash_table_remove(claims->ids, id);
    pthread_mutex_unlock(&claims->lock);
}
