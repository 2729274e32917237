#include "session/share.h"

#include "base/json.h"

#include <string.h>

#define MAX_RUNNING 4

/* A tenth of a core, in microseconds. What is owed is forgiven past a few seconds, so that a player
 * whose burst is over is soon like any other. */
#define TIME_RATE ((th_rate){100000, TH_SECOND_MS})
#define MAX_TIME_DEBT_MS 5000

#define FIRST_SWEEP 1024

struct th_shares {
    GHashTable *by_key;
    guint sweep_at;
};

th_shares *th_shares_new(void)
{
    th_shares *shares = g_new(th_shares, 1);

    *shares =
        (th_shares){g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free), FIRST_SWEEP};
    return shares;
}

void th_shares_free(th_shares *shares)
{
    g_hash_table_unref(shares->by_key);
    g_free(shares);
}

static gboolean is_unused(void *key G_GNUC_UNUSED, void *data, void *now_ms)
{
    const th_share *share = data;

    return share->references == 0 && !share->in_woken.data &&
           th_bucket_is_full(MAX(share->time, share->stored), *(int64_t *)now_ms);
}

th_share *th_shares_get(th_shares *shares, int64_t player, const char *address, int64_t now_ms)
{
    char digits[TH_INTEGER_BYTES];
    const char *key = player || !address ? th_integer_text(player, digits) : address;
    th_share *share = g_hash_table_lookup(shares->by_key, key);

    if (share)
        return th_share_ref(share);
    if (g_hash_table_size(shares->by_key) >= shares->sweep_at) {
        g_hash_table_foreach_remove(shares->by_key, is_unused, &now_ms);
        shares->sweep_at = FIRST_SWEEP + 2 * g_hash_table_size(shares->by_key);
    }
    share = g_malloc0(sizeof *share + strlen(key) + 1);
    g_hash_table_insert(shares->by_key, memcpy(share->key, key, strlen(key) + 1), share);
    return th_share_ref(share);
}

th_share *th_share_ref(th_share *share)
{
    share->references++;
    return share;
}

void th_share_unref(th_share *share)
{
    share->references--;
}

static th_rate storage_rate(const th_limits *limits)
{
    return (th_rate){limits->stored_per_hour, TH_HOUR_MS};
}

void th_share_charge(th_share *share, const th_limits *limits, int64_t cpu_us, size_t stored_bytes,
                     int64_t now_ms)
{
    th_bucket_charge(&share->time, TIME_RATE, cpu_us, now_ms);
    th_bucket_forgive(&share->time, TIME_RATE, MAX_TIME_DEBT_MS, now_ms);
    th_bucket_charge(&share->stored, storage_rate(limits), (int64_t)stored_bytes, now_ms);
}

th_priority th_share_priority(const th_share *share, int64_t now_ms)
{
    return th_bucket_debt_ms(share->time, TIME_RATE, now_ms) > 0 ? TH_BACKGROUND : TH_NORMAL;
}

bool th_share_has_room(const th_share *share, int64_t now_ms)
{
    return share->running < (th_share_priority(share, now_ms) == TH_NORMAL ? MAX_RUNNING : 1);
}

int64_t th_share_storage_wait_ms(const th_share *share, const th_limits *limits, int64_t now_ms)
{
    return th_bucket_debt_ms(share->stored, storage_rate(limits), now_ms);
}

int64_t th_share_autopilot_wait_ms(const th_share *share, const th_limits *limits, int64_t now_ms)
{
    return th_share_storage_wait_ms(share, limits, now_ms - TH_HOUR_MS / 2);
}

bool th_share_is_congested(const th_share *share, const th_limits *limits)
{
    return limits->unsent_output && share->unread > (size_t)limits->unsent_output / 2;
}
