#include "world/virtual/redis/pool.h"

/* A chunk or a large block follows its own link, which is padded to keep it aligned. */
enum { HEADER_SIZE = 2 * POOL_GRAIN };
G_STATIC_ASSERT(sizeof(GList) <= HEADER_SIZE);

static char *hold(Pool *pool, GQueue *blocks, GList *spare, size_t size)
{
    GList *link = spare ? spare : g_malloc(HEADER_SIZE + size);
    *link = (GList){0};
    g_queue_push_tail_link(blocks, link);
    pool->held += size;
    return (char *)link + HEADER_SIZE;
}

static void free_all(GQueue *blocks)
{
    while (blocks->head)
        g_free(g_queue_pop_head_link(blocks));
}

void pool_add_chunk(Pool *pool)
{
    GList *spare = g_queue_pop_head_link(&pool->spare_chunks);
    pool->next = hold(pool, &pool->chunks, spare, POOL_CHUNK);
    pool->room = POOL_CHUNK;
}

void *pool_take_large(Pool *pool, size_t size)
{
    return hold(pool, &pool->large_blocks, NULL, size);
}

void pool_give_large(Pool *pool, void *block, size_t size)
{
    GList *link = (void *)((char *)block - HEADER_SIZE);
    g_queue_unlink(&pool->large_blocks, link);
    g_free(link);
    pool->held -= size;
}

void pool_reset_fully(Pool *pool)
{
    free_all(&pool->large_blocks);
    if (pool->recycling)
        memset(pool->recycled, 0, sizeof pool->recycled);
    pool->recycling = false;
    while (pool->chunks.length > 1)
        g_queue_push_head_link(&pool->spare_chunks, g_queue_pop_tail_link(&pool->chunks));
    pool->held = pool->room = pool->chunks.head ? POOL_CHUNK : 0;
    if (pool->chunks.head)
        pool->next = (char *)pool->chunks.head + HEADER_SIZE;
}

void pool_free(Pool *pool)
{
    free_all(&pool->large_blocks);
    free_all(&pool->chunks);
    free_all(&pool->spare_chunks);
}
