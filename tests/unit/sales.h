/* Virtual sales for tests, described as on the command line. */
#pragma once

#include "sale/sale.h"
#include "world/virtual/virtual.h"

typedef struct {
    Scenario *scenario;
    Plan plan;
    World *world;
    Sale *sale;
} Shop;

/* `keys` is like "lock=queue stock=3 fault=kind=crash,hold=2". NULL if they cannot work. */
Shop *shop_try(Polls polls, const char *keys);

/* Fails the test if they cannot. */
Shop *shop_open(Polls polls, const char *format, ...) G_GNUC_PRINTF(2, 3);
void shop_close(Shop *shop);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Shop, shop_close)

Outcome shop_sell(Shop *shop, int64_t seed);

#define PICK(random, ...)                                                                          \
    ((const char *const[]){__VA_ARGS__}[random_below(random, COUNT_OF(const char *, __VA_ARGS__))])

#define ASSERT_OF_SALE(shop, outcome, condition)                                                   \
    do {                                                                                           \
        if (!(condition))                                                                          \
            fail_msg("%s is false of: flashlock run --engine virtual %s --seed %d", #condition,    \
                     (shop)->scenario->arguments, (int)(outcome).seed);                            \
    } while (0)

/* Sanitizers make a sale fifty times slower, so they get fewer. */
int fewer_if_sanitized(int count);
