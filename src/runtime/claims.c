#include "runtime/claims.h"

#include <glib.h>
#include <pthread.h>

struct th_claims {
    pthread_mutex_t lock;
    int64_t last_key;
    GHashTable *ids;
};

th_claims *th_claims_new(int64_t last_key)
{
    th_claims *claims = g_new(th_claims, 1);

    pthread_mutex_init(&claims->lock, NULL);
    claims->last_key = last_key;
    claims->ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return claims;
}

void th_claims_free(th_claims *claims)
{
    pthread_mutex_destroy(&claims->lock);
    g_hash_table_unref(claims->ids);
    g_free(claims);
}

int64_t th_claims_next_key(th_claims *claims)
{
    pthread_mutex_lock(&claims->lock);
    int64_t key = ++claims->last_key;
    pthread_mutex_unlock(&claims->lock);
    return key;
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
