/*
 * The stock as a counter in this process, as the published program has it. Every step is atomic,
 * so the only races are those between the steps of an update.
 */
#include "store/store.h"

#include <stdatomic.h>

/* Small enough to compare and swap as one word. */
typedef struct {
    _Alignas(8) int32_t stock;
    uint32_t version;
} Shelf;

typedef struct {
    _Atomic Shelf shelf;
    _Atomic int64_t fence;
} Memory;

static Shelf add(Memory *memory, int32_t to_stock, uint32_t to_version)
{
    Shelf seen = memory->shelf, next;
    do
        next = (Shelf){seen.stock + to_stock, seen.version + to_version};
    while (!atomic_compare_exchange_weak(&memory->shelf, &seen, next));
    return next;
}

static bool raise_fence(Memory *memory, int64_t token)
{
    int64_t fence = memory->fence;
    while (fence < token && !atomic_compare_exchange_weak(&memory->fence, &fence, token))
        continue;
    return fence < token;
}

static StoreAnswer read_stock(Store *store, G_GNUC_UNUSED Task *task, Guard *guard, int64_t *stock)
{
    Memory *memory = store->state;
    /* A new version as well, to refuse a write that has just passed the old fence. */
    bool raised = guard->kind == GUARD_FENCE && raise_fence(memory, guard->token);
    Shelf shelf = raised ? add(memory, 0, 1) : atomic_load(&memory->shelf);
    guard->version = shelf.version;
    *stock = shelf.stock;
    return STORE_DONE;
}

static StoreAnswer write_stock(Store *store, G_GNUC_UNUSED Task *task, const Guard *guard,
                               int64_t stock)
{
    Memory *memory = store->state;
    if (guard->kind == GUARD_FENCE && guard->token < memory->fence)
        return STORE_REFUSED;
    /* A fenced write makes no new version, which would hide a repeated token. */
    uint32_t new_versions = guard->kind != GUARD_FENCE;
    Shelf seen = memory->shelf;
    do {
        if (guard->kind != GUARD_NONE && seen.version != guard->version)
            return STORE_REFUSED;
    } while (!atomic_compare_exchange_weak(&memory->shelf, &seen,
                                           ((Shelf){(int32_t)stock, seen.version + new_versions})));
    return STORE_DONE;
}

static StoreAnswer decrement(Store *store, G_GNUC_UNUSED Task *task, int64_t *stock)
{
    *stock = add(store->state, -1, 1).stock;
    return STORE_DONE;
}

static StoreAnswer decrement_if_any(Store *store, G_GNUC_UNUSED Task *task, int64_t *stock)
{
    Memory *memory = store->state;
    Shelf seen = memory->shelf;
    do {
        if (seen.stock <= 0)
            return STORE_REFUSED;
    } while (!atomic_compare_exchange_weak(&memory->shelf, &seen,
                                           ((Shelf){seen.stock - 1, seen.version + 1})));
    *stock = seen.stock - 1;
    return STORE_DONE;
}

static StoreAnswer put_back(Store *store, G_GNUC_UNUSED Task *task, int64_t *stock)
{
    *stock = add(store->state, 1, 1).stock;
    return STORE_DONE;
}

static void digest_store(const Store *store, Digest *digest)
{
    const Memory *memory = store->state;
    Shelf shelf = memory->shelf;
    digest_add(digest, shelf.stock);
    digest_add(digest, shelf.version);
    digest_add_number(digest, memory->fence);
}

static void set_up(Store *store, G_GNUC_UNUSED Task *supervisor, int64_t stock)
{
    store->state = g_new0(Memory, 1);
    add(store->state, (int32_t)stock, 0);
}

static void tear_down(Store *store, G_GNUC_UNUSED Task *supervisor)
{
    g_free(store->state);
}

const StoreType store_memory = {
    .name = "memory",
    .summary = "a counter in this process",
    .set_up = set_up,
    .tear_down = tear_down,
    .read = read_stock,
    .write = write_stock,
    .decrement = decrement,
    .decrement_if_any = decrement_if_any,
    .put_back = put_back,
    .count = store_look,
    .digest = digest_store,
};
