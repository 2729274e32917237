#include "base/bucket.h"

#include <pthread.h>

#define FIRST_SWEEP 1024

struct th_buckets {
    th_rate rate;
    GHashTable *by_key;
    guint sweep_at;
    pthread_mutex_t lock;
};

static int64_t cost_us(th_rate rate)
{
    return rate.period_ms * 1000 / rate.count;
}

int64_t th_bucket_take(th_bucket *bucket, th_rate rate, int64_t now_ms)
{
    if (rate.count == 0)
        return 0;
    int64_t full_us = MAX(*bucket, now_ms * 1000) + cost_us(rate);
    int64_t wait_us = full_us - (now_ms + rate.period_ms) * 1000;
    if (wait_us > 0)
        return (wait_us + 999) / 1000;
    *bucket = full_us;
    return 0;
}

void th_bucket_charge(th_bucket *bucket, th_rate rate, int64_t uses, int64_t now_ms)
{
    if (rate.count > 0)
        *bucket = MAX(*bucket, now_ms * 1000) + uses * rate.period_ms * 1000 / rate.count;
}

int64_t th_bucket_debt_ms(th_bucket bucket, th_rate rate, int64_t now_ms)
{
    return rate.count == 0 ? 0 : MAX((bucket + 999) / 1000 - (now_ms + rate.period_ms), 0);
}

void th_bucket_forgive(th_bucket *bucket, th_rate rate, int64_t most_ms, int64_t now_ms)
{
    *bucket = MIN(*bucket, (now_ms + rate.period_ms + most_ms) * 1000);
}

bool th_bucket_is_full(th_bucket bucket, int64_t now_ms)
{
    return bucket <= now_ms * 1000;
}

th_buckets *th_buckets_new(th_rate rate)
{
    th_buckets *buckets = g_new(th_buckets, 1);

    *buckets = (th_buckets){rate, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                            FIRST_SWEEP};
    pthread_mutex_init(&buckets->lock, NULL);
    return buckets;
}

void th_buckets_set_rate(th_buckets *buckets, th_rate rate)
{
    pthread_mutex_lock(&buckets->lock);
    if (rate.count != buckets->rate.count)
        g_hash_table_remove_all(buckets->by_key);
    buckets->rate = rate;
    pthread_mutex_unlock(&buckets->lock);
}

void th_buckets_free(th_buckets *buckets)
{
    pthread_mutex_destroy(&buckets->lock);
    g_hash_table_unref(buckets->by_key);
    g_free(buckets);
}

static gboolean is_full(void *key G_GNUC_UNUSED, void *bucket, void *now_ms)
{
    return th_bucket_is_full(*(th_bucket *)bucket, *(int64_t *)now_ms);
}

static th_bucket *find(th_buckets *buckets, const char *key, int64_t now_ms)
{
    if (g_hash_table_size(buckets->by_key) >= buckets->sweep_at) {
        g_hash_table_foreach_remove(buckets->by_key, is_full, &now_ms);
        buckets->sweep_at = FIRST_SWEEP + 2 * g_hash_table_size(buckets->by_key);
    }
    th_bucket *bucket = g_hash_table_lookup(buckets->by_key, key);
    if (!bucket) {
        bucket = g_new0(th_bucket, 1);
        g_hash_table_insert(buckets->by_key, g_strdup(key), bucket);
    }
    return bucket;
}

int64_t th_buckets_take(th_buckets *buckets, const char *key, int64_t now_ms)
{
    int64_t wait_ms = 0;

    pthread_mutex_lock(&buckets->lock);
    if (buckets->rate.count > 0)
        wait_ms = th_bucket_take(find(buckets, key, now_ms), buckets->rate, now_ms);
    pthread_mutex_unlock(&buckets->lock);
    return wait_ms;
}

void th_buckets_refund(th_buckets *buckets, const char *key)
{
    pthread_mutex_lock(&buckets->lock);
    th_bucket *bucket = g_hash_table_lookup(buckets->by_key, key);
    if (bucket)
        *bucket -= cost_us(buckets->rate);
    pthread_mutex_unlock(&buckets->lock);
}
