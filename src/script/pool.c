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

static void *take(scr_pool *pool, size_t grains)
{
    void *block = pool->free[grains];

    if (block) {
        pool->free[grains] = *(void **)block;
        return block;
    }
    if (pool->unused_bytes < grains * GRAIN) {
        pool->unused = g_malloc(pool->unused_bytes = CHUNK_BYTES);
        g_ptr_array_add(pool->chunks, pool->unused);
    }
    pool->unused_bytes -= grains * GRAIN;
    return pool->unused + pool->unused_bytes;
}

void *scr_pool_resize(scr_pool *pool, void *block, size_t old_size, size_t size)
{
    size_t had = (old_size + GRAIN - 1) / GRAIN;
    size_t grains = (size + GRAIN - 1) / GRAIN;

    if (had >= SIZES && grains >= SIZES)
        return g_realloc(block, size);
    if (had == grains)
        return block;

    void *new = grains >= SIZES ? g_malloc(size) : grains ? take(pool, grains) : NULL;
    if (new &&block)
        memcpy(new, block, MIN(old_size, size));
    if (had >= SIZES) {
        g_free(block);
    } else if (block) {
        *(void **)block = pool->free[had];
        pool->free[had] = block;
    }
    return new;
}
