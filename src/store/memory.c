/*
 * The stock as counters in this process, as the published program has it. Every step is atomic,
 * so the only races are those between the steps of an update.
 */
#include "store/store.h"

#include "world/mutex.h"

typedef struct {
    int64_t stock, version, fence;
} Counter;

typedef struct {
    Mutex mutex;
    GHashTable *marks; /* NULL without dedupe */
    Counter of_shelf[];
} Memory;

static Counter *enter(Store *store)
{
    Memory *memory = store->state;
    if (!store->has_one_thread)
        mutex_lock(&memory->mutex);
    return memory->of_shelf;
}

static StoreAnswer leave(Store *store, bool is_done)
{
    Memory *memory = store->state;
    if (!store->has_one_thread)
        mutex_unlock(&memory->mutex);
    return is_done ? STORE_DONE : STORE_REFUSED;
}

static StoreAnswer read_stock(Store *store, G_GNUC_UNUSED Task *task, StockItem *item)
{
    Counter *counter = &enter(store)[item->shelf];
    if (item->guard.kind == GUARD_FENCE)
        counter->fence = MAX(counter->fence, item->guard.token);
    item->guard.version = counter->version;
    item->read = counter->stock;
    return leave(store, true);
}

static StoreAnswer overwrite(Store *store, G_GNUC_UNUSED Task *task, StockItem *item)
{
    item->left = enter(store)[item->shelf].stock = item->read - item->units;
    return leave(store, true);
}

static StoreAnswer write_if_guarded(Store *store, G_GNUC_UNUSED Task *task, StockItem *items,
                                    int count)
{
    Counter *counters = enter(store);
    for (const StockItem *item = items; item < items + count; item++) {
        const Counter *counter = &counters[item->shelf];
        if (item->guard.version != counter->version ||
            (item->guard.kind == GUARD_FENCE && item->guard.token < counter->fence))
            return leave(store, false);
    }
    for (StockItem *item = items; item < items + count; item++) {
        item->left = counters[item->shelf].stock = item->read - item->units;
        /* A fenced write makes no new version, which would hide a repeated token. */
        counters[item->shelf].version += item->guard.kind == GUARD_VERSION;
    }
    return leave(store, true);
}

static StoreAnswer decrement(Store *store, G_GNUC_UNUSED Task *task, StockItem *item)
{
    item->left = enter(store)[item->shelf].stock -= item->units;
    return leave(store, true);
}

static StoreAnswer decrement_if_enough(Store *store, G_GNUC_UNUSED Task *task, StockItem *items,
                                       int count)
{
    Counter *counters = enter(store);
    for (const StockItem *item = items; item < items + count; item++)
        if (counters[item->shelf].stock < item->units)
            return leave(store, false);
    for (StockItem *item = items; item < items + count; item++)
        item->left = counters[item->shelf].stock -= item->units;
    return leave(store, true);
}

static StoreAnswer put_back(Store *store, G_GNUC_UNUSED Task *task, StockItem *item)
{
    Counter *counter = &enter(store)[item->shelf];
    counter->version++;
    item->left = counter->stock += item->units;
    return leave(store, true);
}

static StoreAnswer look_for_mark(Store *store, G_GNUC_UNUSED Task *task, int64_t request)
{
    const Memory *memory = store->state;
    enter(store);
    return leave(store, !g_hash_table_contains(memory->marks, &request));
}

static StoreAnswer mark(Store *store, G_GNUC_UNUSED Task *task, int64_t request)
{
    const Memory *memory = store->state;
    enter(store);
    return leave(store, g_hash_table_add(memory->marks, g_memdup2(&request, sizeof request)));
}

static StoreAnswer count(Store *store, G_GNUC_UNUSED Task *supervisor, int64_t *stocks)
{
    const Counter *counters = enter(store);
    for (int shelf = 0; shelf < shelf_count(store->scenario); shelf++)
        stocks[shelf] = counters[shelf].stock;
    return leave(store, true);
}

static void digest_store(const Store *store, Digest *digest)
{
    const Memory *memory = store->state;
    for (int shelf = 0; shelf < shelf_count(store->scenario); shelf++) {
        digest_add(digest, memory->of_shelf[shelf].stock);
        digest_add(digest, memory->of_shelf[shelf].version);
        digest_add_number(digest, memory->of_shelf[shelf].fence);
    }
    if (!memory->marks)
        return;
    GHashTableIter each;
    g_hash_table_iter_init(&each, memory->marks);
    for (void *request; g_hash_table_iter_next(&each, &request, NULL);) {
        digest_end_item(digest);
        digest_add(digest, *(const int64_t *)request);
    }
}

static void set_up(Store *store, G_GNUC_UNUSED Task *supervisor)
{
    const Scenario *scenario = store->scenario;
    Memory *memory = store->state =
        g_malloc(sizeof(Memory) + shelf_count(scenario) * sizeof(Counter));
    *memory = (Memory){.mutex = MUTEX_UNLOCKED};
    if (scenario->dedupe != DEDUPE_NONE)
        memory->marks = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    for (int shelf = 0; shelf < shelf_count(scenario); shelf++)
        memory->of_shelf[shelf] = (Counter){.stock = shelf_first_stock(scenario, shelf)};
}

static void tear_down(Store *store, G_GNUC_UNUSED Task *supervisor)
{
    g_autofree Memory *memory = store->state;
    g_clear_pointer(&memory->marks, g_hash_table_unref);
}

const StoreType store_memory = {
    .name = "memory",
    .summary = "a counter in this process",
    .set_up = set_up,
    .tear_down = tear_down,
    .read = read_stock,
    .overwrite = overwrite,
    .write_if_guarded = write_if_guarded,
    .decrement = decrement,
    .decrement_if_enough = decrement_if_enough,
    .put_back = put_back,
    .look_for_mark = look_for_mark,
    .mark = mark,
    .count = count,
    .digest = digest_store,
};
