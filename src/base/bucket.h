/* Rate limits. A bucket holds a burst of uses and refills evenly; it is stored as the time at
 * which it will be full again, so 0 is a full one. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct th_rate {
    int count; /* uses in each period, which may all come at once; 0 is no limit */
    int64_t period_ms;
} th_rate;

typedef int64_t th_bucket;

/* Takes one use and returns 0, or takes none and returns the milliseconds to wait. */
int64_t th_bucket_take(th_bucket *bucket, th_rate rate, int64_t now_ms);

/* Takes uses that have been made already, even more than there are. */
void th_bucket_charge(th_bucket *bucket, th_rate rate, int64_t uses, int64_t now_ms);

/* The milliseconds until it is no longer overdrawn, or 0. */
int64_t th_bucket_debt_ms(th_bucket bucket, th_rate rate, int64_t now_ms);

/* Leaves it overdrawn by at most so long. */
void th_bucket_forgive(th_bucket *bucket, th_rate rate, int64_t most_ms, int64_t now_ms);
bool th_bucket_is_full(th_bucket bucket, int64_t now_ms);

/* A bucket for each key, which any thread may use. Full ones are forgotten, so memory follows
 * recent use only. */
typedef struct th_buckets th_buckets;

th_buckets *th_buckets_new(th_rate rate);

/* Another rate than before starts everybody afresh. */
void th_buckets_set_rate(th_buckets *buckets, th_rate rate);
void th_buckets_free(th_buckets *buckets);
int64_t th_buckets_take(th_buckets *buckets, const char *key, int64_t now_ms);

/* Undoes one take. */
void th_buckets_refund(th_buckets *buckets, const char *key);
