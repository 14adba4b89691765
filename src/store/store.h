/* Where the stock lives. Each call is one atomic step; the updates build their races from them. */
#pragma once

#include "base/digest.h"
#include "scenario/cart.h"
#include "world/world.h"

typedef struct StoreType StoreType;

/* The stock on each of one sale's shelves, shared by all its tasks. */
typedef struct {
    const StoreType *type;
    const Scenario *scenario;
    bool has_one_thread; /* its tasks take turns, as in virtual time, so it needs no mutex */
    /* A holder's statements then run on the lock's connection, or inside its transaction. */
    bool lock_has_connection, lock_has_transaction;
    void *state; /* the type's own */
} Store;

/* What protects a write from whatever happened since the read. */
typedef struct {
    enum { GUARD_NONE, GUARD_FENCE, GUARD_VERSION } kind;
    int64_t token;   /* the lock's, for a fence */
    int64_t version; /* the read sets it, and the write checks it */
} Guard;

/* The units that a purchase wants from one shelf. */
typedef struct {
    int shelf, units;
    Guard guard;
    int64_t read; /* the stock, as the buyer read it */
    int64_t left; /* as its update left it */
} StockItem;

typedef enum {
    STORE_DONE,
    STORE_REFUSED, /* by a guard, for lack of stock, or as a repeat */
    STORE_STOPPED,
} StoreAnswer;

struct StoreType {
    const char *name, *summary;
    bool on_redis, on_postgres;
    const StoreType *model; /* stands in for it in virtual time; NULL if it needs none */

    void (*set_up)(Store *store, Task *supervisor);
    void (*tear_down)(Store *store, Task *supervisor); /* optional */

    /* Sets `read`. With a fence, the same step raises the shelf's fence to the token. */
    StoreAnswer (*read)(Store *store, Task *task, StockItem *item);

    /* These set `left`. Those with a count do all the items in one step, or none. */
    StoreAnswer (*overwrite)(Store *store, Task *task, StockItem *item); /* with read - units */
    StoreAnswer (*write_if_guarded)(Store *store, Task *task, StockItem *items, int count);
    StoreAnswer (*decrement)(Store *store, Task *task, StockItem *item);
    StoreAnswer (*decrement_if_enough)(Store *store, Task *task, StockItem *items, int count);
    /* Adds the units, and so refuses the guarded writes of all who read before. */
    StoreAnswer (*put_back)(Store *store, Task *task, StockItem *item);

    /* A set of the requests that have been done. Each refuses a number that is in it already. */
    StoreAnswer (*look_for_mark)(Store *store, Task *task, int64_t request);
    StoreAnswer (*mark)(Store *store, Task *task, int64_t request);

    /* The final stock of every shelf. It fails the sale if a figure cannot be trusted. */
    StoreAnswer (*count)(Store *store, Task *supervisor, int64_t *stocks);

    /* For a store on Redis: the key that holds a shelf's stock. */
    const char *(*key_of)(const Store *store, int shelf);

    /* For a store that is not on a server: adds its state to the digest's item. */
    void (*digest)(const Store *store, Digest *digest);

    /* Optional: a store that keeps the orders too. False if the sale has stopped. */
    bool (*add_order)(Task *task, int32_t hold, int64_t item);
    bool (*remove_order)(Task *task, int32_t hold);
    StoreAnswer (*count_orders)(Task *supervisor, int64_t *orders);
};

extern const StoreType *const store_types[]; /* ends in NULL */

/* NULL if there is none of that name. */
const StoreType *store_type_named(const char *name);

/* A read that raises no fence. */
static inline StoreAnswer store_look(Store *store, Task *task, int shelf, int64_t *stock)
{
    StockItem item = {.shelf = shelf};
    StoreAnswer answer = store->type->read(store, task, &item);
    *stock = item.read;
    return answer;
}
