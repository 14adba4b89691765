/* A shop under test, from one sale to the next: its service, its Redis, and how to read its books.
 */
#pragma once

#include "scenario/scenario.h"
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
} Shop;

/* What is not on loopback is refused before any look-up, unless it is allowed. */
Shop *shop_open(const ShopOptions *options, GPtrArray *notes, GError **error);
void shop_close(Shop *shop);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Shop, shop_close)

/* Starts the instances that are down, resets the stock, and checks it. */
bool shop_restock(Shop *shop, const Scenario *scenario, GError **error);

/* Reads the final stock and the shop's count. If they do not balance, it waits until they settle.
 */
bool shop_read_books(Shop *shop, const Scenario *scenario, ShopBooks *books, GError **error);
