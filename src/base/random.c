#include "base/random.h"

#include "base/hash.h"

#include <glib.h>
#include <openssl/sha.h>

#define WORDS_PER_BLOCK 4

static void fill_block(th_random *random)
{
    char input[sizeof random->seed + 24];
    int length = g_snprintf(input, sizeof input, "%" G_GINT64_FORMAT ":%s",
                            random->drawn / WORDS_PER_BLOCK, random->seed);

    SHA256((const unsigned char *)input, (size_t)length, random->block);
}

void th_random_init(th_random *random, const char *seed, int64_t drawn)
{
    g_strlcpy(random->seed, seed, sizeof random->seed);
    random->drawn = drawn;
    random->is_quick = false;
    fill_block(random);
}

void th_random_init_quick(th_random *random, uint64_t seed)
{
    random->seed[0] = '\0';
    random->drawn = 0;
    random->is_quick = true;
    random->quick_seed = th_hash_mix(seed);
}

static uint64_t next_word(th_random *random)
{
    if (random->is_quick)
        return th_hash_mix(random->quick_seed +
                           (uint64_t)++random->drawn * UINT64_C(0x9e3779b97f4a7c15));

    const unsigned char *bytes = random->block + 8 * (random->drawn % WORDS_PER_BLOCK);
    uint64_t word = 0;

    for (int i = 0; i < 8; i++)
        word = word << 8 | bytes[i];
    if (++random->drawn % WORDS_PER_BLOCK == 0)
        fill_block(random);
    return word;
}

uint64_t th_random_below(th_random *random, uint64_t bound)
{
    /* Words below this would favour the small results. */
    uint64_t uneven = -bound % bound;
    uint64_t word;

    do
        word = next_word(random);
    while (word < uneven);
    return word % bound;
}
