/* Where the stock lives. Each call is one atomic step; the updates build their races from them. */
#pragma once

#include "base/digest.h"
#include "world/world.h"

typedef struct StoreType StoreType;

/* One sale's stock, shared by all its tasks. */
typedef struct {
    const StoreType *type;
    void *state; /* the type's own */
} Store;

/* What protects a write from whatever happened since the read. */
typedef struct {
    enum { GUARD_NONE, GUARD_FENCE, GUARD_VERSION } kind;
    int64_t token;   /* the lock's, for a fence */
    int64_t version; /* the read sets it, and the write checks it */
} Guard;

typedef enum {
    STORE_DONE,
    STORE_REFUSED, /* by a guard, or for lack of stock */
    STORE_STOPPED,
} StoreAnswer;

struct StoreType {
    const char *name, *summary;
    bool on_redis, on_postgres;
    const StoreType *model; /* stands in for it in virtual time; NULL if it needs none */

    void (*set_up)(Store *store, Task *supervisor, int64_t stock);
    void (*tear_down)(Store *store, Task *supervisor); /* optional */

    /* With a fence, the same step raises the store's fence to the token. */
    StoreAnswer (*read)(Store *store, Task *task, Guard *guard, int64_t *stock);
    StoreAnswer (*write)(Store *store, Task *task, const Guard *guard, int64_t stock);

    /* Each gives the stock that it leaves. */
    StoreAnswer (*decrement)(Store *store, Task *task, int64_t *stock);
    StoreAnswer (*decrement_if_any)(Store *store, Task *task, int64_t *stock);
    /* Adds 1, and so refuses the guarded writes of all who read before. */
    StoreAnswer (*put_back)(Store *store, Task *task, int64_t *stock);

    /* The final stock, for the checker. It fails the sale if the figure cannot be trusted. */
    StoreAnswer (*count)(Store *store, Task *supervisor, int64_t *stock);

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
static inline StoreAnswer store_look(Store *store, Task *task, int64_t *stock)
{
    return store->type->read(store, task, &(Guard){GUARD_NONE, 0, 0}, stock);
}
