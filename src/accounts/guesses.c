#include "accounts/guesses.h"

#include "base/bucket.h"
#include "base/text.h"

/* The tries that an address keeps at a name which others are guessing at. */
#define TRIES_UNDER_ATTACK 3

struct th_guesses {
    th_buckets *by_address, *by_name, *by_both;
};

th_guesses *th_guesses_new(void)
{
    th_guesses *guesses = g_new(th_guesses, 1);

    *guesses = (th_guesses){th_buckets_new((th_rate){0}), th_buckets_new((th_rate){0}),
                            th_buckets_new((th_rate){TRIES_UNDER_ATTACK, TH_HOUR_MS})};
    return guesses;
}

void th_guesses_free(th_guesses *guesses)
{
    th_buckets_free(guesses->by_address);
    th_buckets_free(guesses->by_name);
    th_buckets_free(guesses->by_both);
    g_free(guesses);
}

void th_guesses_set_limit(th_guesses *guesses, int failures_per_hour)
{
    th_buckets_set_rate(guesses->by_address, (th_rate){failures_per_hour, TH_HOUR_MS});
    th_buckets_set_rate(guesses->by_name, (th_rate){failures_per_hour, TH_HOUR_MS});
}

int64_t th_guesses_take(th_guesses *guesses, const char *address, const char *name, int64_t now_ms)
{
    g_autofree char *key = th_name_key(name);
    g_autofree char *both = g_strconcat(address, "\n", key, NULL);
    int64_t address_ms = th_buckets_take(guesses->by_address, address, now_ms);

    if (address_ms > 0)
        return address_ms;
    int64_t name_ms = th_buckets_take(guesses->by_name, key, now_ms);
    int64_t both_ms = th_buckets_take(guesses->by_both, both, now_ms);
    if (name_ms > 0 && both_ms > 0)
        th_buckets_refund(guesses->by_address, address);
    return MIN(name_ms, both_ms);
}

void th_guesses_refund(th_guesses *guesses, const char *address, const char *name)
{
    g_autofree char *key = th_name_key(name);
    g_autofree char *both = g_strconcat(address, "\n", key, NULL);

    th_buckets_refund(guesses->by_address, address);
    th_buckets_refund(guesses->by_name, key);
    th_buckets_refund(guesses->by_both, both);
}
