#include "sale/shelves.h"

#include <string.h>

static const char *lock_key(Task *supervisor, Label suffix, const char *ending)
{
    char name[2 * sizeof(Label)];
    stpcpy(stpcpy(stpcpy(name, "lock"), suffix.text), ending);
    return world_key(supervisor, name);
}

static void open_shelf(Sale *sale, int number)
{
    const Plan *plan = sale->plan;
    const Scenario *scenario = sale->scenario;
    Task *task = sale->supervisor;
    Label suffix = shelf_suffix(scenario, number);
    Shelf *shelf = &sale->shelves[number];
    *shelf = (Shelf){
        .lock =
            {
                .type = plan->lock,
                .scenario = scenario,
                .number = number,
                .suffix = suffix,
                .key = lock_key(task, suffix, ""),
                .token_key =
                    lock_is(plan->lock, LOCK_FENCES) ? lock_key(task, suffix, ":token") : NULL,
                .ttl_ms = integer_text((scenario->ttl + MILLISECOND - 1) / MILLISECOND),
                .lease = plan->checker.lease,
                .renew = plan->renew,
                .nodes = MAX(plan->needs.lock_nodes, 1),
                .fenced = scenario->update == UPDATE_FENCED,
                .has_one_thread = plan->engine == ENGINE_VIRTUAL,
            },
        .local_locks = scenario->local_lock ? host_mutexes_new(scenario) : NULL,
    };
    if (plan->lock->set_up)
        plan->lock->set_up(&shelf->lock, task);
}

/* The lock's set-up may have learned its real lease from the server. */
static void open_checker(Sale *sale)
{
    CheckerConfig config = sale->plan->checker;
    config.lease = sale->lock->lease;
    config.renew = sale->lock->renew;
    config.losers_free_it = sale->lock->losers_free_it;
    config.is_reentered =
        lock_is(sale->plan->lock, LOCK_REENTRANT) && sale->scenario->owner == OWNER_SHARED;
    checker_open(sale->checker, &config);
    bool has_names = sale->shelf_count > 1 && config.wants_story;
    for (int shelf = 0; shelf < sale->shelf_count; shelf++) {
        checker_add_key(sale->checker, has_names ? shelf_name(sale->scenario, shelf).text : NULL);
        checker_set_first_stock(sale->checker, shelf, shelf_first_stock(sale->scenario, shelf));
    }
}

void shelves_open(Sale *sale)
{
    if (sale->shelf_count != shelf_count(sale->scenario)) {
        sale->shelf_count = shelf_count(sale->scenario);
        sale->shelves = g_renew(Shelf, sale->shelves, sale->shelf_count);
    }
    sale->lock = &sale->shelves->lock;
    sale->popularity = popularity_table(sale->scenario);
    sale->store = (Store){.type = sale->plan->store,
                          .scenario = sale->scenario,
                          .has_one_thread = sale->plan->engine == ENGINE_VIRTUAL,
                          .lock_has_connection = lock_is(sale->plan->lock, LOCK_HELD_BY_CONNECTION),
                          .lock_has_transaction = lock_is(sale->plan->lock, LOCK_IS_TRANSACTION)};
    sale->store.type->set_up(&sale->store, sale->supervisor);
    for (int shelf = 0; shelf < sale->shelf_count; shelf++)
        open_shelf(sale, shelf);
    open_checker(sale);
}

/* Where the store keeps the orders too, a verdict is given only if it agrees with the checker. */
static bool orders_agree(Sale *sale)
{
    int64_t kept = 0, recorded = checker_standing_orders(sale->checker);
    if (!sale->store.type->count_orders || sale->closing.cut_short || sale->closing.stuck)
        return true;
    if (sale->store.type->count_orders(sale->supervisor, &kept) != STORE_DONE)
        return false;
    if (kept != recorded)
        world_fail(sale->supervisor,
                   "the buyers placed %s orders, but the orders table has %s rows. Did something "
                   "else write to it?",
                   count_text(recorded).text, count_text(kept).text);
    return kept == recorded;
}

/* Units that buyers were refused only because no one segment had enough were missed too. */
static void count_split_units(Sale *sale, int product, const int64_t *stocks)
{
    int first = shelf_of(sale->scenario, product, 0);
    int end = shelf_of(sale->scenario, product + 1, 0);
    int64_t wanted = 0;
    for (int shelf = first; shelf < end; shelf++)
        wanted += sale->shelves[shelf].units_split;
    for (int shelf = first; shelf < end && wanted > 0; shelf++) {
        int64_t units = CLAMP(stocks[shelf], 0, wanted);
        sale->shelves[shelf].units_missed += units;
        sale->closing.has_split_stock |= units > 0;
        wanted -= units;
    }
}

void shelves_count_stock(Sale *sale)
{
    g_autofree int64_t *stocks = g_new(int64_t, sale->shelf_count);
    bool is_known = sale->store.type->count(&sale->store, sale->supervisor, stocks) == STORE_DONE &&
                    orders_agree(sale);
    sale->closing.stock_unknown = !is_known;
    sale->closing.cut_short |= !is_known;
    for (int i = 0; is_known && sale->scenario->segments > 1 && i < sale->scenario->products; i++)
        count_split_units(sale, i, stocks);
    for (int shelf = 0; shelf < sale->shelf_count; shelf++) {
        if (is_known)
            checker_set_final_stock(sale->checker, shelf, stocks[shelf]);
        if (!sale->is_plain)
            checker_set_units_missed(sale->checker, shelf, sale->shelves[shelf].units_missed);
    }
}

void shelves_close(Sale *sale)
{
    for (Shelf *shelf = sale->shelves; shelf < sale->shelves + sale->shelf_count; shelf++) {
        g_free(shelf->local_locks);
        if (sale->plan->lock->tear_down)
            sale->plan->lock->tear_down(&shelf->lock, sale->supervisor);
    }
    if (sale->store.type->tear_down)
        sale->store.type->tear_down(&sale->store, sale->supervisor);
    g_free(sale->popularity);
}
