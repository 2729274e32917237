/* A seeded stream that players cannot predict: SHA-256 of a secret seed and a counter. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define TH_MAX_SEED 128

typedef struct th_random {
    char seed[4 * TH_MAX_SEED + 1];
    int64_t drawn; /* words so far; with the seed, the whole state */
    unsigned char block[32];
    bool is_quick;
    uint64_t quick_seed;
} th_random;

/* seed has at most TH_MAX_SEED characters. */
void th_random_init(th_random *random, const char *seed, int64_t drawn);

/* A much cheaper stream, for dice that no player has a stake in. It cannot be saved. */
void th_random_init_quick(th_random *random, uint64_t seed);

/* Uniform in [0, bound), for a bound above 0. */
uint64_t th_random_below(th_random *random, uint64_t bound);
