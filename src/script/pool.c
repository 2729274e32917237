/* A search makes and drops millions of small tables and strings. Lua says how large a block is when
 * it frees one, so a list of free blocks for each size is all that they need. */
#include "script/internal.h"

#include <string.h>

#define GRAIN 16
#define SIZES 17
#define CHUNK_BYTES 32768

struct scr_pool {
    void *free[SIZES]; /* by grains; each block begins with the next */
    char *unused;
    size_t unused_bytes;
    GPtrArray *chunks;
};

scr_pool *scr_pool_new(void)
{
    return g_memdup2(&(scr_pool){.chunks = g_ptr_array_new_with_free_func(g_free)},
                     sizeof(scr_pool));
}

void scr_pool_free(scr_pool *pool)
{
    g_ptr_array_unref(pool->chunks);
    g_free(pool);
}

size_t scr_pool_size(const scr_pool *pool)
{
    return (size_t)pool->chunks->len * CHUNK_BYTES;
}

static size_t grains_in(size_t bytes)
{
    return (bytes + GRAIN - 1) / GRAIN;
}

/* Kept out of line, so that taking a free block saves no registers. */
G_GNUC_NO_INLINE static void *take_unused(scr_pool *pool, size_t bytes)
{
    if (pool->unused_bytes < bytes) {
        pool->unused = g_malloc(pool->unused_bytes = CHUNK_BYTES);
        g_ptr_array_add(pool->chunks, pool->unused);
    }
    pool->unused_bytes -= bytes;
    return pool->unused + pool->unused_bytes;
}

static void *take(scr_pool *pool, size_t size)
{
    size_t grains = grains_in(size);

    if (grains >= SIZES)
        return g_malloc(size);

    void *block = pool->free[grains];
    if (!block)
        return take_unused(pool, grains * GRAIN);
    pool->free[grains] = *(void **)block;
    return block;
}

static void give_back(scr_pool *pool, void *block, size_t size)
{
    size_t grains = grains_in(size);

    if (grains >= SIZES) {
        g_free(block);
    } else if (block) {
        *(void **)block = pool->free[grains];
        pool->free[grains] = block;
    }
}

void *scr_pool_resize(scr_pool *pool, void *block, size_t old_size, size_t size)
{
    if (size == 0) {
        give_back(pool, block, old_size);
        return NULL;
    }
    if (!block)
        return take(pool, size);
    if (grains_in(MIN(old_size, size)) >= SIZES)
        return g_realloc(block, size);
    if (grains_in(old_size) == grains_in(size))
        return block;

    void *moved = memcpy(take(pool, size), block, MIN(old_size, size));
    give_back(pool, block, old_size);
    return moved;
}
