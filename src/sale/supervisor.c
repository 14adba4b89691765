/* The task that opens a sale, feeds its checker while it runs, and decides when it is over. */
#include "sale/late.h"
#include "sale/stuck/livelock.h"
#include "sale/stuck/stuck.h"

static Micros next_arrival(void *context)
{
    Sale *sale = context;
    const Distribution *list = &sale->scenario->arrivals;
    if (sale->arrivals_listed < list->count)
        sale->last_arrival = (double)list->times[sale->arrivals_listed++];
    double rate = sale->scenario->arrivals_per_second;
    if (rate > 0)
        sale->last_arrival += random_exponential(&sale->arrivals) / rate * SECOND;
    return (Micros)MIN(sale->last_arrival, (double)FOREVER / 2);
}

static void tell_observer(const Sale *sale, const Event *event)
{
    const Observer *observer = sale->observer;
    trace_read(sale->supervisor, event->at);
    if (event->kind == EVENT_FINISHED && observer->updated) {
        observer->updated(observer->context, checker_hold(sale->checker, event->hold));
    } else if (event->kind == EVENT_RELEASED && observer->released) {
        observer->released(observer->context, checker_hold(sale->checker, event->hold));
    } else if (event->kind == EVENT_INJECTED && observer->struck) {
        observer->struck(observer->context, &(Injection){event->at, event->hold, event->fault,
                                                         event->place, event->length});
    }
}

static void feed_checker(Sale *sale)
{
    const Observer *observer = sale->observer;
    Micros began = observer ? world_now(sale->supervisor) : 0;
    for (Event event; history_next(sale->history, &event);) {
        checker_add(sale->checker, &event);
        if (observer)
            tell_observer(sale, &event);
    }
    if (observer)
        trace_read(sale->supervisor, began);
    if (observer && observer->progressed)
        observer->progressed(observer->context, checker_standing_orders(sale->checker),
                             MIN(sale->plan->checker.stock, sale->plan->checker.purchases));
}

/* Returns when the buyers are done, or the sale is stuck, cut short or stopped. */
static void watch_over(Sale *sale, StuckWatch *watch)
{
    Task *task = sale->supervisor;
    Micros every = sale->observer && sale->observer->every ? sale->observer->every : FOREVER;
    LivelockWatch livelock = LIVELOCK_WATCH_START;
    for (;;) {
        bool buyers_are_gone = sale->buyers_to_come == 0;
        if (world_stopped(task))
            return;
        feed_checker(sale);
        /* A chooser may hold a waiter back for any time, so a jam shows only once it lets go. */
        if (world_chooser(task) && !buyers_are_gone) {
            world_wait(task, FOREVER);
            continue;
        }
        world_steer(task, NULL);
        Stuckness stuckness = stuck_watch_look(watch, sale, buyers_are_gone);
        if (world_stopped(task))
            return;
        Micros now = world_now(task);
        sale->is_stuck = sale->closing.stuck = stuckness == STUCK;
        if (stuckness == STUCK || (buyers_are_gone && stuckness == NOT_STUCK)) {
            sale->closing.cut_short = false;
            return;
        }
        if (now >= sale->scenario->limit || livelock_look(&livelock, sale))
            return;
        Micros deadline = MIN(now + every, sale->scenario->limit);
        world_wait(task, stuckness == MAYBE_STUCK ? MIN(watch->next_look, deadline) : deadline);
    }
}

/* The lock's set-up may have learned its real lease from the server. */
static void open_checker(Sale *sale)
{
    CheckerConfig config = sale->plan->checker;
    config.lease = sale->lock.lease;
    config.renew = sale->lock.renew;
    config.losers_free_it = sale->lock.losers_free_it;
    config.is_reentered =
        lock_is(sale->plan->lock, LOCK_REENTRANT) && sale->scenario->owner == OWNER_SHARED;
    checker_open(sale->checker, &config);
    checker_add_key(sale->checker, NULL);
}

static void open_doors(Sale *sale)
{
    const Plan *plan = sale->plan;
    Task *task = sale->supervisor;
    sale->lock = (SharedLock){
        .type = plan->lock,
        .scenario = sale->scenario,
        .key = world_key(task, "lock"),
        .token_key = lock_is(plan->lock, LOCK_FENCES) ? world_key(task, "lock:token") : NULL,
        .ttl_ms = integer_text((sale->scenario->ttl + MILLISECOND - 1) / MILLISECOND),
        .lease = plan->checker.lease,
        .renew = plan->renew,
        .nodes = MAX(plan->needs.lock_nodes, 1),
        .fenced = sale->scenario->update == UPDATE_FENCED,
    };
    sale->local_locks = sale->scenario->local_lock ? host_mutexes_new(sale->scenario) : NULL;
    sale->store = (Store){.type = plan->store};
    plan->store->set_up(&sale->store, task, sale->scenario->stock);
    if (plan->lock->set_up)
        plan->lock->set_up(&sale->lock, task);
    open_checker(sale);
    renewers_init(&sale->renewers);
    network_open(task, sale->lock.key, late_command_landed, sale);
    if (plan->checker.compensates)
        compensation_start(sale);
    steering_begin(sale);
    if (!world_stopped(task))
        world_admit(task, &(Crowd){(int)sale->scenario->buyers, sale, next_arrival, buyer_main});
    sale->began = !world_stopped(task);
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

static void close_doors(Sale *sale)
{
    Task *task = sale->supervisor;
    Closing *closing = &sale->closing;
    world_steer(task, NULL);
    closing->duration = sale->began ? world_now(task) : 0;
    bool buyers_finished = !closing->cut_short && sale->buyers_to_come == 0;
    if (!buyers_finished)
        world_stop(task);
    else if (sale->plan->checker.compensates)
        compensation_finish(sale);
    sale->is_closing = true;
    renewers_close(&sale->renewers);
    network_close(task);
    renewers_clear(&sale->renewers);
    feed_checker(sale);
    checker_close(sale->checker);

    if (buyers_finished)
        closing->duration = sale->last_buyer_left;
    closing->lock_round_trips = world_lock_round_trips(task);
    /* It may yet have been stopped while the worker drained the stream. */
    closing->cut_short |= buyers_finished && world_stopped(task);
    int64_t final_stock = 0;
    closing->stock_unknown =
        sale->store.type->count(&sale->store, task, &final_stock) != STORE_DONE ||
        !orders_agree(sale);
    closing->cut_short |= closing->stock_unknown;
    if (!closing->stock_unknown)
        checker_set_final_stock(sale->checker, 0, final_stock);

    g_free(sale->local_locks);
    if (sale->plan->lock->tear_down)
        sale->plan->lock->tear_down(&sale->lock, task);
    if (sale->store.type->tear_down)
        sale->store.type->tear_down(&sale->store, task);
}

void supervisor_main(Task *task, void *context)
{
    Sale *sale = context;
    sale->supervisor = task;
    if (sale->observer && sale->observer->traced)
        trace_start(task, sale->observer->traced, sale->observer->context);
    open_doors(sale);
    StuckWatch watch = stuck_watch_start(sale);
    watch_over(sale, &watch);
    stuck_watch_end(&watch);
    close_doors(sale);
    trace_end(task);
}
