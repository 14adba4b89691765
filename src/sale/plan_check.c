/* Refuses the plans that cannot work, and names what would. */
#include "sale/plan.h"

#include "scenario/cart.h"
#include "scenario/value.h"

#include <string.h>

enum { MOST_REAL_BUYERS = 10000, MOST_SHELVES = 100000, MOST_HOST_MUTEXES = 2000000 };

typedef struct {
    LockFlags flags;
    bool server, redis, owner_check, optional_ttl;
} Abilities;

static bool has_abilities(const LockType *type, Abilities wanted)
{
    return lock_is(type, wanted.flags) && (!wanted.server || lock_has_server(type)) &&
           (!wanted.redis || type->backend == BACKEND_REDIS) &&
           (!wanted.owner_check || type->owned) && (!wanted.optional_ttl || type->without_ttl);
}

static bool suggest_locks_with(Abilities wanted, const Plan *plan, const char *what,
                               const char *lack, GError **error)
{
    if (plan->scenario.no_ttl && has_abilities(lock_type_named(plan->lock->name), wanted))
        return bad_input(error, "%s: with no TTL, the %s lock %s; give one with --ttl", what,
                         plan->lock->name, lack);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (const LockType *const *type = lock_types; *type; type++)
        if (has_abilities(*type, wanted))
            g_strv_builder_add(builder, (*type)->name);
    g_auto(GStrv) names = g_strv_builder_end(builder);
    g_autofree char *others = value_list_text((const char *const *)names, "or");
    return bad_input(error, "%s: the %s lock %s; use %s", what, plan->lock->name, lack, others);
}

static bool lock_lacks(const Plan *plan, const char *what, const char *lack, LockFlags flags,
                       GError **error)
{
    return suggest_locks_with((Abilities){.flags = flags}, plan, what, lack, error);
}

static bool check_place(const Plan *plan, const Fault *fault, const char *what, GError **error)
{
    if (fault->at == AT_RETURN && fault->kind != FAULT_REPEAT)
        return bad_input(error, "%s: only a repeat can happen at return; name another place", what);
    if (fault->at == AT_RETURN && plan->scenario.unpaid == 0)
        return bad_input(error, "%s: no order is ever returned; add --unpaid 100%%", what);
    if (fault->at == AT_MID_ACQUIRE && !lock_is(plan->lock, LOCK_TWO_STEP_ACQUIRE))
        return lock_lacks(plan, what, "has no mid-acquire", LOCK_TWO_STEP_ACQUIRE, error);
    if (fault->at == AT_MID_RELEASE && !lock_is(plan->lock, LOCK_TWO_STEP_RELEASE))
        return lock_lacks(plan, what, "has no mid-release", LOCK_TWO_STEP_RELEASE, error);
    return true;
}

/* A reply that comes too late is as good as lost. */
static bool loses_reply(const Plan *plan, const Fault *fault)
{
    const Scenario *scenario = &plan->scenario;
    if (fault->kind != FAULT_LATE_REPLY)
        return fault->kind == FAULT_LOST_REPLY;
    return fault->length > scenario->command_timeout ||
           (plan->lock->validity &&
            fault->length + scenario->rtt >= plan->lock->validity(scenario));
}

bool plan_check_fault(const Plan *plan, const Fault *fault, GError **error)
{
    const LockType *lock = plan->lock;
    const Scenario *scenario = &plan->scenario;
    Label what = label_printf("fault %s", fault_kind_names[fault->kind]);
    bool needs_server = fault->kind == FAULT_RELEASE_ERROR || fault_hits_network(fault->kind);
    bool is_outage = fault->kind == FAULT_PARTITION || fault->kind == FAULT_DISCONNECT;
    if (needs_server && !lock_has_server(lock))
        return suggest_locks_with((Abilities){.server = true}, plan, what.text, "has no server",
                                  error);
    if (fault->kind == FAULT_FORGOTTEN_RELEASE && !lock_has_server(lock) && !lock->inspect)
        return suggest_locks_with((Abilities){.server = true}, plan, what.text,
                                  "has nothing to release", error);
    if (is_outage && lock_is(lock, LOCK_HELD_BY_CONNECTION))
        return lock_lacks(plan, what.text, "has no lease, so only TCP's time-outs would end it",
                          LOCK_EXPIRES, error);
    if (fault_hits_server(fault->kind) && lock->backend != BACKEND_REDIS)
        return suggest_locks_with((Abilities){.redis = true}, plan, what.text,
                                  "has no Redis server", error);
    if (fault->kind == FAULT_CLOCK_JUMP && !lock_is(lock, LOCK_EXPIRES))
        return suggest_locks_with((Abilities){.redis = true, .flags = LOCK_EXPIRES}, plan,
                                  what.text, "has no expiry", error);
    if (fault->kind == FAULT_RENEW_ERROR && !plan->renew && !lock_is(lock, LOCK_IN_ADAPTER)) {
        if (scenario->no_ttl && lock_type_named(lock->name)->renew)
            return bad_input(error, "%s: with no TTL, nothing is renewed; add --ttl and --renew",
                             what.text);
        if (lock->renew)
            return bad_input(error, "%s: nothing is renewed; add --renew auto", what.text);
        return lock_lacks(plan, what.text, "cannot renew", LOCK_RENEWS_BY_DEFAULT, error);
    }
    if (fault_hits_server(fault->kind) && fault->nodes > plan->needs.lock_nodes)
        return bad_input(error,
                         "%s: it hits %d nodes, but the %s lock has only %d; lower its nodes",
                         what.text, fault->nodes, lock->name, plan->needs.lock_nodes);
    bool patient =
        (scenario->tries == UNLIMITED || (scenario->tries > 1 && lock_is(lock, LOCK_BLOCKS))) &&
        scenario->wait == FOREVER && scenario->limit == FOREVER;
    if (loses_reply(plan, fault) && !fault->hold && fault->chance >= 1 && patient)
        return bad_input(error,
                         "%s: with every reply lost the sale could never end; lower its chance, "
                         "or set wait or limit",
                         what.text);
    return check_place(plan, fault, what.text, error);
}

static bool check_shelves(const Plan *plan, GError **error)
{
    const Scenario *scenario = &plan->scenario;
    const LockType *lock = plan->lock;
    int64_t shelves = shelf_count(scenario);
    if (scenario->cart.most > scenario->products)
        return bad_input(error,
                         "cart: its products are all different, so it needs --products %d or more",
                         (int)scenario->cart.most);
    if (shelves > MOST_SHELVES)
        return bad_input(error, "segments: with the products, they make %s locks; the limit is %s",
                         count_text(shelves).text, count_text(MOST_SHELVES).text);
    if (shelves * MIN(scenario->hosts, scenario->buyers) > MOST_HOST_MUTEXES)
        return bad_input(
            error,
            "hosts: each has a mutex for each lock, and the limit is %s in all; give fewer hosts",
            count_text(MOST_HOST_MUTEXES).text);
    int64_t largest_stock = shelf_first_stock(scenario, 0);
    if (scenario->stock > 0 && scenario->quantity.least > largest_stock)
        return bad_input(
            error,
            "quantity: no %s has more than %s units, so nothing could be sold; give more stock",
            scenario->segments > 1 ? "segment" : "product", count_text(largest_stock).text);
    if (scenario->cart.most > 1 && scenario->local_lock && lock_is(lock, LOCK_HELD_BY_CONNECTION))
        return bad_input(error,
                         "local_lock: a cart on the %s lock would keep its connection while it "
                         "waits for a mutex; leave local_lock out, or use postgres-lease",
                         lock->name);
    return true;
}

static bool check_own_update(const Plan *plan, GError **error)
{
    const Scenario *scenario = &plan->scenario;
    const OwnUpdate *own = scenario->own_update;
    if (scenario->update != UPDATE_OWN)
        return true;
    if (!own)
        return bad_input(error, "update own: name the folder of your buy.lua with --update-script");
    if (!plan->store->key_of)
        return bad_input(error,
                         "--update-script: a script needs the stock in Redis, and here it is in "
                         "%s; use --store redis, and no postgres-row lock",
                         plan->store->name);
    if (scenario->cart.most > 1 && !(own->call.uses >> BUY_CART & 1))
        return bad_input(error,
                         "cart: buy.lua is called for one product. If it takes several, add {cart} "
                         "to the args in %s; each {key}, {product} and {quantity} then comes once "
                         "for each product",
                         own->calls_path);
    if (own->stock_key && scenario->segments > 1)
        return bad_input(error, "segments: the script has one stock_key; give it {key} instead");
    if (own->stock_key && scenario->products > 1 && !strstr(own->stock_key, "{product}"))
        return bad_input(
            error, "products: each needs a key of its own; put {product} in the stock_key of %s",
            own->calls_path);
    if (scenario->quantity.most > 1 && !(own->call.uses >> BUY_QUANTITY & 1))
        return bad_input(error,
                         "quantity: the script does not get it; add {quantity} to the args in %s",
                         own->calls_path);
    return true;
}

static bool check_crowd(const Plan *plan, GError **error)
{
    const Scenario *scenario = &plan->scenario;
    if (plan->engine == ENGINE_REAL && scenario->buyers > MOST_REAL_BUYERS)
        return bad_input(error, "buyers: the real engine takes at most %s; use --engine virtual",
                         count_text(MOST_REAL_BUYERS).text);
    if (scenario->buyers > MOST_BUYERS_PRESENT && scenario->arrivals_per_second == 0)
        return bad_input(error,
                         "buyers: at most %s can be present at a time; let them come over time, "
                         "as with --arrival 1000/s",
                         count_text(MOST_BUYERS_PRESENT).text);
    return true;
}

bool plan_check_combination(const Plan *plan, GError **error)
{
    const Scenario *scenario = &plan->scenario;
    if (plan->engine == ENGINE_VIRTUAL && lock_needs_real_server(plan->lock))
        return bad_input(error,
                         "lock: the %s lock runs only on a real server, and not in virtual time; "
                         "use run or compare with --engine real, or a Redis lock",
                         plan->lock->name);
    if (scenario->update == UPDATE_RELEASE_FIRST && lock_is(plan->lock, LOCK_IS_TRANSACTION))
        return bad_input(error,
                         "update release-first: the %s lock is released by the commit itself; use "
                         "any other lock, or another update",
                         plan->lock->name);
    if (plan->engine == ENGINE_VIRTUAL && lock_is(plan->lock, LOCK_IN_ADAPTER))
        return bad_input(error, "--lock-command: a process cannot run in virtual time; use run or "
                                "compare with --engine real, or --lock-script, or --like");
    if (scenario->no_ttl && lock_is(plan->lock, LOCK_EXPIRES))
        return suggest_locks_with((Abilities){.optional_ttl = true}, plan, "ttl none",
                                  "needs a TTL", error);
    if (plan->lock->check && !plan->lock->check(scenario, error))
        return false;
    if (scenario->update == UPDATE_FENCED && !lock_is(plan->lock, LOCK_FENCES))
        return lock_lacks(plan, "update fenced", "issues no fencing token", LOCK_FENCES, error);
    if (scenario->on_lost_lock == ON_LOST_ABORT && lock_has_server(plan->lock) &&
        !plan->lock->owned)
        return suggest_locks_with((Abilities){.owner_check = true}, plan, "on_lost_lock abort",
                                  "has no owner to check", error);
    for (size_t i = 0; i < scenario->fault_count; i++)
        if (!plan_check_fault(plan, &scenario->faults[i], error))
            return false;
    return check_shelves(plan, error) && check_own_update(plan, error) && check_crowd(plan, error);
}
