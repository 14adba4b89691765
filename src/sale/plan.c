#include "sale/plan.h"

#include "lock/own.h"
#include "scenario/preset.h"
#include "scenario/value.h"

enum { VIRTUAL_RTT = MILLISECOND / 5 };

static const LockType *lock_of(const Scenario *scenario, GError **error)
{
    const LockType *lock = lock_type_named(scenario->lock);
    if (lock)
        return lock->choose ? lock->choose(scenario, error) : lock;
    const Preset *preset = preset_find(scenario->lock, NULL);
    if (preset) {
        bad_input(error, "lock: \"%s\" is a library's preset; write --like %s instead",
                  preset->name, preset->name);
        return NULL;
    }
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (const LockType *const *type = lock_types; *type; type++)
        g_strv_builder_add(builder, (*type)->name);
    g_auto(GStrv) names = g_strv_builder_end(builder);
    value_unknown(scenario->lock, (const char *const *)names, "a lock", error);
    g_prefix_error(error, "lock: ");
    return NULL;
}

static const StoreType *store_of(const Scenario *scenario, GError **error)
{
    const StoreType *store = store_type_named(scenario->store);
    if (store)
        return store;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (const StoreType *const *type = store_types; *type; type++)
        g_strv_builder_add(builder, (*type)->name);
    g_auto(GStrv) names = g_strv_builder_end(builder);
    value_unknown(scenario->store, (const char *const *)names, "a store", error);
    g_prefix_error(error, "store: ");
    return NULL;
}

bool plan_check_names(const Scenario *scenario, GError **error)
{
    return lock_of(scenario, error) && store_of(scenario, error);
}

static int64_t last_failover(const Scenario *scenario)
{
    int64_t last = 0;
    for (size_t i = 0; i < scenario->fault_count; i++) {
        const Fault *fault = &scenario->faults[i];
        if (fault->kind == FAULT_FAILOVER && !fault->hold)
            return 0;
        if (fault->kind == FAULT_FAILOVER)
            last = MAX(last, fault->hold);
    }
    return last;
}

static WorldNeeds needs_of(const Plan *plan)
{
    const Scenario *scenario = &plan->scenario;
    const OwnUpdate *script = scenario->update == UPDATE_OWN ? scenario->own_update : NULL;
    bool is_opaque = lock_is(plan->lock, LOCK_OPAQUE);
    WorldNeeds needs = {
        .buyers = (int)scenario->buyers,
        .locks = is_opaque && !own_lock_is_proven(scenario) ? 1 : shelf_count(scenario),
        .locks_may_meet = is_opaque && shelf_count(scenario) > 1,
        .lock_nodes = plan->lock->redis.many_nodes ? (int)scenario->nodes
                                                   : plan->lock->backend == BACKEND_REDIS,
        .subscribes = plan->lock->redis.subscribes,
        .stock_redis = plan->store->on_redis || plan->checker.compensates,
        .derives_keys = plan->lock->redis.derives_keys || script,
        .stock_script = script != NULL,
        .names_stock_key = script && script->stock_key,
        .zookeeper_session = plan->lock->backend == BACKEND_ZOOKEEPER ? scenario->ttl : 0,
        .rtt = scenario->rtt,
        .command_timeout = scenario->command_timeout,
        .outages = scenario_has_fault(scenario, FAULT_PARTITION) ||
                   scenario_has_fault(scenario, FAULT_DISCONNECT),
        .failovers = scenario_has_fault(scenario, FAULT_FAILOVER),
        .last_failover = last_failover(scenario),
    };
    /* A repeat or a return needs a connection beside its buyer's. */
    int64_t processes =
        scenario->buyers * (1 + (scenario_has_repeats(scenario) || scenario->unpaid > 0));
    if (plan->store->on_postgres || plan->lock->backend == BACKEND_POSTGRES)
        needs.postgres_pool = (int)MIN(scenario->pool ? scenario->pool : UNLIMITED, processes);
    for (size_t i = 0; i < scenario->fault_count; i++) {
        needs.server_faults |= fault_hits_server(scenario->faults[i].kind);
        needs.adapter_faults |= plan->lock->inject && fault_hits_traffic(scenario->faults[i].kind);
    }
    return needs;
}

/* A transaction that loses its lock loses its write too, which leaves nothing to repair. */
static bool can_lose_lock_alone(const LockType *lock)
{
    return lock_has_server(lock) && !lock_is(lock, LOCK_IS_TRANSACTION);
}

static CheckerConfig checker_config(const Plan *plan)
{
    const Scenario *scenario = &plan->scenario;
    Update update = scenario->update;
    bool has_one_mutex = lock_is(plan->lock, LOCK_PER_HOST) && scenario->hosts == 1;
    const char *leak = has_one_mutex ? NULL : plan->lock->leak;
    if (!leak && update == UPDATE_RELEASE_FIRST)
        leak = "each write reaches the store only after its release, so no TTL can help";
    if (!leak && update == UPDATE_STALE_READ)
        leak = "each buyer reads the stock before it asks for the lock, so no TTL can help";
    bool lock_stops_repeats = scenario->dedupe == DEDUPE_IN_LOCK && scenario_has_repeats(scenario);
    return (CheckerConfig){
        .stock = scenario->stock,
        .purchases = scenario->buyers * MIN(scenario->purchases, scenario->stock),
        .lease = lock_is(plan->lock, LOCK_EXPIRES) ? scenario->ttl : 0,
        .renew = plan->renew,
        .rtt = scenario->rtt,
        .is_exclusive = lock_has_server(plan->lock),
        .has_local_lock = scenario->local_lock,
        .is_per_host = lock_is(plan->lock, LOCK_PER_HOST),
        .update_is_guarded = update_guards_itself(update) && !lock_stops_repeats,
        .has_own_update = update == UPDATE_OWN,
        .reads_before_lock = update == UPDATE_STALE_READ,
        .lock_stops_repeats = lock_stops_repeats,
        .looks_for_repeats = scenario->dedupe != DEDUPE_NONE,
        .compensates =
            scenario->on_lost_lock == ON_LOST_COMPENSATE && can_lose_lock_alone(plan->lock),
        .release_commits = lock_is(plan->lock, LOCK_IS_TRANSACTION),
        .machine_can_stall = plan->engine == ENGINE_REAL,
        .lock_is_opaque = lock_is(plan->lock, LOCK_OPAQUE),
        .renewals_are_unseen = lock_is(plan->lock, LOCK_IN_ADAPTER),
        .leak = leak,
    };
}

bool plan_make(Plan *plan, const Scenario *scenario, Engine engine, GError **error)
{
    const LockType *lock = lock_of(scenario, error);
    const StoreType *store = lock ? store_of(scenario, error) : NULL;
    if (!store)
        return false;
    if (scenario->no_ttl && lock->without_ttl)
        lock = lock->without_ttl;
    *plan = (Plan){.scenario = *scenario, .engine = engine, .lock = lock, .store = store};
    plan->store_is_overruled =
        lock_is(plan->lock, LOCK_IS_TRANSACTION) && !plan->store->on_postgres;
    if (plan->store_is_overruled)
        plan->store = store_type_named("postgres");
    if (engine == ENGINE_VIRTUAL && plan->store->model)
        plan->store = plan->store->model;
    Scenario *settled = &plan->scenario;
    settled->lock = (char *)plan->lock->name;
    settled->store = (char *)plan->store->name;
    settled->local_lock &= lock_has_server(lock);
    if (settled->rtt == RTT_AS_ENGINE_DOES)
        settled->rtt = engine == ENGINE_VIRTUAL ? VIRTUAL_RTT : 0;
    if (settled->renew == RENEW_AS_LOCK_DOES || lock_is(plan->lock, LOCK_ALWAYS_RENEWS))
        settled->renew = lock_is(plan->lock, LOCK_RENEWS_BY_DEFAULT) ? RENEW_AUTO : RENEW_OFF;
    if (plan->lock->renew)
        plan->renew = settled->renew == RENEW_AUTO ? settled->ttl / 3 : settled->renew;
    plan->checker = checker_config(plan);
    plan->needs = needs_of(plan);
    return plan_check_combination(plan, error);
}

static void note_idle_order_keys(const Scenario *scenario, GPtrArray *notes)
{
    const struct {
        const char *key, *needs;
        bool is_idle;
    } keys[] = {
        {"popularity", "more products", scenario->popularity > 0 && scenario->products == 1},
        {"lock_order", "a cart",
         scenario->lock_order != LOCK_ORDER_CART && scenario->cart.most == 1},
        {"resends", "a client_timeout",
         scenario->resends > 1 && scenario->client_timeout == FOREVER},
        {"restock", "unpaid orders",
         scenario->restock != RESTOCK_INCREMENT && scenario->unpaid == 0},
        {"return_after", "unpaid orders",
         scenario->return_after != SECOND && scenario->unpaid == 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (keys[i].is_idle)
            note_add(notes, "%s changes nothing without %s.", keys[i].key, keys[i].needs);
}

void plan_note_unused_keys(const Plan *plan, GPtrArray *notes)
{
    const LockType *lock = plan->lock;
    const Scenario *scenario = &plan->scenario;
    bool can_refuse = lock_has_server(lock) || lock_is(lock, LOCK_BLOCKS);
    bool polls = can_refuse && !lock_is(lock, LOCK_BLOCKS);
    const struct {
        const char *key;
        bool is_used;
    } keys[] = {
        {"ttl", lock_is(lock, LOCK_EXPIRES) || scenario->no_ttl},
        {"retry", polls},
        {"tries", polls || (can_refuse && scenario->tries == 1)},
        {"wait", can_refuse},
        {"renew", lock->renew && !lock_is(lock, LOCK_ALWAYS_RENEWS)},
        {"owner", lock_is(lock, LOCK_CHECKS_OWNER)},
        {"on_lost_lock", can_lose_lock_alone(lock)},
        {"store", !plan->store_is_overruled},
        {"pool", plan->needs.postgres_pool > 0},
        {"hosts", lock_is(lock, LOCK_PER_HOST) || lock->redis.subscribes || scenario->local_lock},
        {"local_lock", lock_has_server(lock)},
        {"redlock_style", lock->redis.many_nodes},
        {"schedule", plan->engine == ENGINE_VIRTUAL},
        {"nodes", lock->redis.many_nodes},
    };
    note_idle_order_keys(scenario, notes);
    g_autoptr(GString) unused = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (!keys[i].is_used && scenario_gives(scenario, keys[i].key))
            g_string_append_printf(unused, "%s%s", unused->len ? ", " : "", keys[i].key);
    if (unused->len)
        note_add(notes, "Unused with the %s lock%s: %s.", lock->name,
                 scenario->no_ttl ? " and no TTL" : "", unused->str);
}
