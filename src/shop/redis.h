/*
 * The Redis that a shop uses: a private one behind the proxy, or the user's own. While it is
 * watched, everything but shop_redis_call is for the watcher, and for the functions that it runs.
 */
#pragma once

#include "shop/service.h"
#include "traffic/command.h"
#include "world/real/proxy/proxy.h"
#include "world/redis.h"

typedef struct ShopRedis ShopRedis;

/* Who sent a command through the proxy. */
typedef struct {
    int instance, connection;
} Sender;

typedef struct {
    void (*ran)(void *context, const TrafficCommand *command);
    /* The server has run all that the sender sent. True parks the reply. Only with the proxy. */
    bool (*caught_up)(void *context, Sender sender);
    void *context;
} RedisWatcher;

/* Fills in `access` for each instance, and one more for commands. */
ShopRedis *shop_redis_start(const ShopFile *file, RedisAccess *access, GError **error);

/* Looks nothing up if the server is not on loopback, unless that is allowed. */
ShopRedis *shop_redis_join(const ShopFile *file, const char *url, const char *ca_file,
                           bool may_be_remote, GError **error);

void shop_redis_free(ShopRedis *redis);

/* The reply lasts until the next command. NULL after an error. */
const Reply *shop_redis_ask(ShopRedis *redis, const Command *command, GError **error);

/* Gives the server's clock, as Unix time; or 0. */
Micros shop_redis_watch(ShopRedis *redis, RedisWatcher watcher, GError **error);
void shop_redis_unwatch(ShopRedis *redis);

/* Runs `function` while the watcher is up to date and idle. False if the watch has broken. */
bool shop_redis_call(ShopRedis *redis, void (*function)(void *context), void *context,
                     GError **error);

/* ---- For a private server only ---- */

ProxyClient *shop_redis_client(const ShopRedis *redis, int instance);

void shop_redis_remove(ShopRedis *redis, int db, const char *key);

/* FOREVER if the key has no expiry, and below 0 if it is absent. */
Micros shop_redis_time_left(ShopRedis *redis, int db, const char *key);

/* What a failover does besides losing writes: connections close, and scripts are forgotten. */
void shop_redis_drop_clients(ShopRedis *redis);
