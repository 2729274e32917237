/* A quick checksum, against accident and not against malice: FNV-1a. Its results are stored, so
 * it can never change. */
#pragma once

#include <stdint.h>

#define TH_HASH_START UINT64_C(0xcbf29ce484222325)

static inline uint64_t th_hash_number(uint64_t hash, int64_t number)
{
    return (hash ^ (uint64_t)number) * UINT64_C(0x100000001b3);
}

/* NULL counts as empty. */
static inline uint64_t th_hash_text(uint64_t hash, const char *text)
{
    while (text && *text)
        hash = th_hash_number(hash, (unsigned char)*text++);
    return th_hash_number(hash, 0);
}

/* Spreads each bit of x over the result, as SplitMix64 does. */
static inline uint64_t th_hash_mix(uint64_t x)
{
    x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
    return x ^ x >> 31;
}
