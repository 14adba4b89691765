/* Each shelf's stock as a Redis string, with its fence and version in a hash beside it. */
#include "store/store.h"

extern const Script store_guarded_read_lua, store_guarded_write_lua, store_decrement_if_enough_lua;

typedef struct {
    const char *stock, *guards;
} ShelfKeys;

typedef struct {
    GStringChunk *built_in; /* the names that the user's script has; or NULL */
    const char *marks;      /* NULL without dedupe */
    ShelfKeys of_shelf[];
} StoreKeys;

static const ShelfKeys *keys_of(const Store *store, int shelf)
{
    return &((const StoreKeys *)store->state)->of_shelf[shelf];
}

static const char *key_of(const Store *store, int shelf)
{
    return keys_of(store, shelf)->stock;
}

static const Reply *call(Task *task, const Command *command)
{
    return redis_call(task, ROLE_STOCK, command);
}

static StoreAnswer vanished(Task *task)
{
    world_fail(task, "the stock's key has disappeared from Redis; was it flushed or evicted?");
    return STORE_STOPPED;
}

static StoreAnswer number_from(Task *task, const Reply *reply, int64_t *stock)
{
    if (reply->type == REPLY_NIL)
        return vanished(task);
    *stock = reply_number(reply);
    return reply_arrived(reply) ? STORE_DONE : STORE_STOPPED;
}

/* 0 is a refusal. */
static StoreAnswer answer_from(Task *task, const Reply *reply)
{
    int64_t number = 0;
    if (number_from(task, reply, &number) == STORE_STOPPED)
        return STORE_STOPPED;
    return number ? STORE_DONE : STORE_REFUSED;
}

static const Reply *first_of(const Reply *transaction)
{
    return transaction->type == REPLY_ARRAY ? &transaction->items[0] : transaction;
}

/* A versioned update is a guarded one with token 0. */
static Label token_of(const Guard *guard)
{
    return integer_text(guard->kind == GUARD_FENCE ? guard->token : 0);
}

static StoreAnswer read_stock(Store *store, Task *task, StockItem *item)
{
    const ShelfKeys *keys = keys_of(store, item->shelf);
    if (item->guard.kind == GUARD_NONE)
        return number_from(task, call(task, COMMAND("GET", keys->stock)), &item->read);

    Label token = token_of(&item->guard);
    const Reply *reply =
        call(task, EVAL(&store_guarded_read_lua, 2, keys->stock, keys->guards, token.text));
    if (reply->type == REPLY_ARRAY)
        item->guard.version = reply_number(&reply->items[1]);
    return number_from(task, first_of(reply), &item->read);
}

static StoreAnswer overwrite(Store *store, Task *task, StockItem *item)
{
    item->left = item->read - item->units;
    Label value = integer_text(item->left);
    const char *key = keys_of(store, item->shelf)->stock;
    return number_from(task, call(task, COMMAND("SET", key, value.text, "XX", "KEEPTTL")),
                       &(int64_t){0});
}

static StoreAnswer write_if_guarded(Store *store, Task *task, StockItem *items, int count)
{
    const char *words[5 * MOST_CART_ITEMS], **key = words, **argument = words + 2 * (size_t)count;
    Label numbers[3 * MOST_CART_ITEMS], *number = numbers;
    for (StockItem *item = items; item < items + count; item++) {
        *key++ = keys_of(store, item->shelf)->stock;
        *key++ = keys_of(store, item->shelf)->guards;
        item->left = item->read - item->units;
        *number++ = token_of(&item->guard);
        *number++ = integer_text(item->guard.version);
        *number++ = integer_text(item->left);
    }
    for (int i = 0; i < 3 * count; i++)
        argument[i] = numbers[i].text;
    Command script = {words, 5 * count, &store_guarded_write_lua, .key_count = 2 * count};
    return answer_from(task, call(task, &script));
}

static StoreAnswer decrement(Store *store, Task *task, StockItem *item)
{
    const char *key = keys_of(store, item->shelf)->stock;
    Label units = integer_text(item->units);
    const Reply *reply =
        call(task, item->units == 1 ? COMMAND("DECR", key) : COMMAND("DECRBY", key, units.text));
    return number_from(task, reply, &item->left);
}

static StoreAnswer decrement_if_enough(Store *store, Task *task, StockItem *items, int count)
{
    const char *words[2 * MOST_CART_ITEMS];
    Label units[MOST_CART_ITEMS];
    for (int i = 0; i < count; i++) {
        units[i] = integer_text(items[i].units);
        words[i] = keys_of(store, items[i].shelf)->stock;
        words[count + i] = units[i].text;
    }
    Command script = {words, 2 * count, &store_decrement_if_enough_lua, .key_count = count};
    const Reply *reply = call(task, &script);
    if (reply->type != REPLY_ARRAY)
        return answer_from(task, reply);
    for (int i = 0; i < count; i++)
        items[i].left = reply_number(&reply->items[i]);
    return STORE_DONE;
}

static StoreAnswer put_back(Store *store, Task *task, StockItem *item)
{
    const ShelfKeys *keys = keys_of(store, item->shelf);
    Label units = integer_text(item->units);
    const Reply *reply = call(task, TRANSACTION(COMMAND("INCRBY", keys->stock, units.text),
                                                COMMAND("HINCRBY", keys->guards, "version", "1")));
    return number_from(task, first_of(reply), &item->left);
}

static StoreAnswer look_for_mark(Store *store, Task *task, int64_t request)
{
    const StoreKeys *keys = store->state;
    Label number = integer_text(request);
    const Reply *reply = call(task, COMMAND("SISMEMBER", keys->marks, number.text));
    return !reply_arrived(reply) ? STORE_STOPPED : reply->integer ? STORE_REFUSED : STORE_DONE;
}

static StoreAnswer mark(Store *store, Task *task, int64_t request)
{
    const StoreKeys *keys = store->state;
    Label number = integer_text(request);
    const Reply *reply =
        call(task, TRANSACTION(COMMAND("SADD", keys->marks, number.text),
                               COMMAND("PEXPIRE", keys->marks, world_key_life(task))));
    return answer_from(task, first_of(reply));
}

/* ---- All the shelves, many to a round trip ---- */

enum { SHELVES_IN_BATCH = 200, MOST_STEPS_FOR_SHELF = 3, MOST_WORDS = 6 };

typedef struct {
    Command command;
    const char *words[MOST_WORDS];
} Step;

typedef struct {
    int count;
    Step steps[];
} Batch;

static Batch *batch_new(const Store *store)
{
    size_t shelves = MIN(shelf_count(store->scenario), SHELVES_IN_BATCH);
    Batch *batch = g_malloc(sizeof(Batch) + shelves * MOST_STEPS_FOR_SHELF * sizeof(Step));
    batch->count = 0;
    return batch;
}

static void batch_add(Batch *batch, const Command *command)
{
    Step *step = &batch->steps[batch->count++];
    for (int i = 0; i < command->word_count; i++)
        step->words[i] = command->words[i];
    step->command = (Command){.words = step->words, .word_count = command->word_count};
}

static const Reply *batch_send(Batch *batch, Task *task)
{
    const Command *commands[SHELVES_IN_BATCH * MOST_STEPS_FOR_SHELF];
    for (int i = 0; i < batch->count; i++)
        commands[i] = &batch->steps[i].command;
    Command transaction = {.steps = commands, .step_count = batch->count};
    batch->count = 0;
    return call(task, &transaction);
}

static const char *built_in_key(const Store *store, int product)
{
    StoreKeys *all = store->state;
    g_autoptr(GString) name = g_string_new(store->scenario->own_update->stock_key);
    g_string_replace(name, "{product}", integer_text(product + 1).text, 0);
    return g_string_chunk_insert(all->built_in, name->str);
}

static ShelfKeys name_keys(const Store *store, Task *supervisor, int shelf)
{
    Label name = {"stock"};
    g_strlcat(name.text, shelf_suffix(store->scenario, shelf).text, sizeof name.text);
    ShelfKeys keys = {.stock = world_key(supervisor, name.text)};
    g_strlcat(name.text, ":guards", sizeof name.text);
    keys.guards = world_key(supervisor, name.text);
    if (((const StoreKeys *)store->state)->built_in)
        keys.stock = built_in_key(store, shelf);
    return keys;
}

static void set_up(Store *store, Task *supervisor)
{
    const Scenario *scenario = store->scenario;
    int shelves = shelf_count(scenario);
    StoreKeys *all = store->state = g_malloc(sizeof(StoreKeys) + shelves * sizeof(ShelfKeys));
    bool is_built_in = scenario->update == UPDATE_OWN && scenario->own_update->stock_key;
    all->built_in = is_built_in ? g_string_chunk_new(256) : NULL;
    all->marks = scenario->dedupe != DEDUPE_NONE ? world_key(supervisor, "requests") : NULL;
    const char *life = world_key_life(supervisor);
    g_autofree Label *stocks = g_new(Label, scenario->segments);
    for (int segment = 0; segment < scenario->segments; segment++)
        stocks[segment] = integer_text(shelf_first_stock(scenario, segment));

    g_autofree Batch *batch = batch_new(store);
    for (int shelf = 0; shelf < shelves; shelf++) {
        ShelfKeys keys = all->of_shelf[shelf] = name_keys(store, supervisor, shelf);
        const char *stock = stocks[shelf % scenario->segments].text;
        batch_add(batch, COMMAND("SET", keys.stock, stock, "PX", life));
        batch_add(batch, COMMAND("HSET", keys.guards, "fence", "0", "version", "0"));
        batch_add(batch, COMMAND("PEXPIRE", keys.guards, life));
        if (shelf + 1 == shelves || (shelf + 1) % SHELVES_IN_BATCH == 0)
            batch_send(batch, supervisor);
    }
}

/* DECR makes a vanished key anew, with no expiry, and its figure would be taken for corruption. */
static StoreAnswer count(Store *store, Task *supervisor, int64_t *stocks)
{
    g_autofree Batch *batch = batch_new(store);
    for (int first = 0, shelves = shelf_count(store->scenario); first < shelves;
         first += SHELVES_IN_BATCH) {
        int end = MIN(first + SHELVES_IN_BATCH, shelves);
        for (int shelf = first; shelf < end; shelf++) {
            batch_add(batch, COMMAND("GET", keys_of(store, shelf)->stock));
            batch_add(batch, COMMAND("PTTL", keys_of(store, shelf)->stock));
        }
        const Reply *reply = batch_send(batch, supervisor), *pair = reply->items;
        if (reply->type != REPLY_ARRAY)
            return STORE_STOPPED;
        for (int shelf = first; shelf < end; shelf++, pair += 2) {
            /* The user's script may set the key anew. */
            if (pair[1].integer < 0 && store->scenario->update != UPDATE_OWN)
                return vanished(supervisor);
            stocks[shelf] = reply_number(&pair[0]);
        }
    }
    return STORE_DONE;
}

static void tear_down(Store *store, G_GNUC_UNUSED Task *supervisor)
{
    g_autofree StoreKeys *all = store->state;
    g_clear_pointer(&all->built_in, g_string_chunk_free);
}

#define ON_REDIS                                                                                   \
    .on_redis = true, .set_up = set_up, .tear_down = tear_down, .read = read_stock,                \
    .overwrite = overwrite, .write_if_guarded = write_if_guarded, .decrement = decrement,          \
    .decrement_if_enough = decrement_if_enough, .put_back = put_back,                              \
    .look_for_mark = look_for_mark, .mark = mark, .count = count

const StoreType store_redis = {
    .name = "redis", .summary = "a key on Redis", .key_of = key_of, ON_REDIS};

static bool spend_round_trip(Task *task, G_GNUC_UNUSED int32_t hold, G_GNUC_UNUSED int64_t item)
{
    return reply_arrived(call(task, COMMAND("PING")));
}

/* PostgreSQL in virtual time: the same counters, and a round trip for the order's row. */
const StoreType store_postgres_model = {
    .name = "postgres", .add_order = spend_round_trip, ON_REDIS};
