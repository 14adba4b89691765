/* A shop under test, from one sale to the next: its service and its Redis. */
#pragma once

#include "shop/books.h"
#include "shop/locks.h"
#include "shop/redis.h"

/* What the options say. */
typedef struct {
    const ShopFile *file;
    const char *redis_url, *redis_ca; /* either may be NULL */
    bool allows_remote;
} ShopOptions;

typedef struct {
    const ShopFile *file;
    RedisAccess access[MOST_INSTANCES + 1];
    ShopRedis *redis; /* NULL for a running service with no --redis */
    Service *service;
    ShopProfile profile;
    GPtrArray *notes;      /* borrowed */
    int64_t orders_before; /* its own count, after the reset */
    ShopBooks unsettled;   /* the last sale's, if it may have writes to come; else no products */
    bool has_no_queue;     /* such writes were awaited once, and none came */
} Shop;

/* What is not on loopback is refused before any look-up, unless it is allowed. */
Shop *shop_open(const ShopOptions *options, GPtrArray *notes, GError **error);
void shop_close(Shop *shop);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Shop, shop_close)
