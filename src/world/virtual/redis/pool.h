/* Memory that is recycled by size and can be taken back all at once, so a sale needs no malloc. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { POOL_GRAIN = 16, POOL_LARGEST_SMALL = 1024, POOL_CHUNK = 64 * 1024 };

/* Zeroed, it is ready. */
typedef struct {
    char *next;  /* the unused end of the newest chunk */
    size_t room; /* its size */
    size_t held; /* bytes in chunks and large blocks */
    GQueue chunks, spare_chunks, large_blocks;
    bool recycling;
    void *recycled[POOL_LARGEST_SMALL / POOL_GRAIN + 1];
} Pool;

/* The rare cases of pool_take, pool_give and pool_reset. */
void pool_add_chunk(Pool *pool);
void *pool_take_large(Pool *pool, size_t size);
void pool_give_large(Pool *pool, void *block, size_t size);
void pool_reset_fully(Pool *pool);

void pool_free(Pool *pool);

/* Takes back every block. */
static inline void pool_reset(Pool *pool)
{
    if (pool->held != POOL_CHUNK || pool->recycling || !pool->next) {
        pool_reset_fully(pool);
        return;
    }
    pool->next -= POOL_CHUNK - pool->room;
    pool->room = POOL_CHUNK;
}

static inline size_t pool_grains(size_t size)
{
    return (size + POOL_GRAIN - 1) / POOL_GRAIN;
}

/* `size` is at least 1. */
static inline void *pool_take(Pool *pool, size_t size)
{
    if (size > POOL_LARGEST_SMALL)
        return pool_take_large(pool, size);
    void **block = pool->recycled[pool_grains(size)];
    if (block) {
        pool->recycled[pool_grains(size)] = *block;
        return block;
    }
    size = pool_grains(size) * POOL_GRAIN;
    if (size > pool->room)
        pool_add_chunk(pool);
    pool->room -= size;
    pool->next += size;
    return pool->next - size;
}

/* `size` is the one that the block was taken with. */
static inline void pool_give(Pool *pool, void *block, size_t size)
{
    if (size > POOL_LARGEST_SMALL) {
        pool_give_large(pool, block, size);
        return;
    }
    *(void **)block = pool->recycled[pool_grains(size)];
    pool->recycled[pool_grains(size)] = block;
    pool->recycling = true;
}
