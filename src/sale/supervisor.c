#include "sale/supervisor.h"

#include "sale/buyer.h"
#include "sale/compensation.h"
#include "sale/late.h"
#include "sale/shelves.h"
#include "sale/stand_in.h"
#include "sale/steering.h"
#include "sale/stuck/livelock.h"
#include "sale/stuck/stuck.h"

static Micros next_arrival(void *context)
{
    Sale *sale = context;
    return arrivals_next(&sale->arrivals);
}

static void tell_observer(const Sale *sale, const Event *event)
{
    const Observer *observer = sale->observer;
    trace_read(sale->supervisor, event->at);
    if (event->kind == EVENT_FINISHED && observer->updated) {
        Hold hold = *checker_hold(sale->checker, event->hold);
        Label shelf = shelf_name(sale->scenario, event->key);
        hold.key = sale->shelf_count > 1 ? shelf.text : NULL;
        observer->updated(observer->context, &hold);
    } else if (event->kind == EVENT_RELEASED && observer->released) {
        observer->released(observer->context, checker_hold(sale->checker, event->hold));
    } else if (event->kind == EVENT_INJECTED && observer->injected) {
        observer->injected(observer->context, &(Injection){event->at, event->hold, event->fault,
                                                           event->failpoint, event->length});
    }
}

void supervisor_feed_checker(Sale *sale)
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
                             MIN(sale->plan->checker.stock * sale->scenario->products,
                                 sale->plan->checker.purchases * sale->scenario->cart.most));
}

/* Returns when the buyers are done, or the sale is stuck, cut short or stopped. */
static void watch_over(Sale *sale, SaleWatch *watch)
{
    Task *task = sale->supervisor;
    Micros every = sale->observer && sale->observer->every ? sale->observer->every : FOREVER;
    LivelockWatch livelock = LIVELOCK_WATCH_START;
    for (;;) {
        bool buyers_are_gone = sale->buyers_to_come == 0;
        if (world_stopped(task))
            return;
        supervisor_feed_checker(sale);
        /* A chooser may hold a waiter back for any time, so a jam shows only once it lets go. */
        if (world_chooser(task) && !buyers_are_gone) {
            world_wait(task, FOREVER);
            continue;
        }
        world_steer(task, NULL);
        Stuckness stuckness = sale_watch_look(watch, sale, buyers_are_gone);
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

static void open_doors(Sale *sale)
{
    const Plan *plan = sale->plan;
    Task *task = sale->supervisor;
    shelves_open(sale);
    follow_ups_init(sale, buyer_run_follow_up);
    renewers_init(sale);
    network_open(task, late_command_landed, sale);
    if (plan->checker.compensates)
        compensation_start(sale);
    steering_begin(sale);
    /* On one thread, the history only serves those who watch: an observer, or the look for a jam.
     */
    sale->checks_at_once = plan->engine == ENGINE_VIRTUAL && sale->is_plain && !sale->can_jam &&
                           !sale->observer && !world_chooser(task);
    if (!world_stopped(task))
        world_admit(task, &(Crowd){(int)sale->scenario->buyers, sale, next_arrival, buyer_main,
                                   stand_ins_for(sale)});
    sale->began = !world_stopped(task);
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
    pool_close(&sale->renewers);
    pool_close(&sale->follow_ups.pool);
    network_close(task);
    follow_ups_clear(&sale->follow_ups);
    pool_clear(&sale->renewers);
    supervisor_feed_checker(sale);
    checker_close(sale->checker);

    if (buyers_finished)
        closing->duration = sale->last_buyer_left;
    closing->lock_round_trips = world_lock_round_trips(task);
    /* It may yet have been stopped while the worker drained the stream. */
    closing->cut_short |= buyers_finished && world_stopped(task);
    shelves_count_stock(sale);
    shelves_close(sale);
}

void supervisor_main(Task *task, void *context)
{
    Sale *sale = context;
    sale->supervisor = task;
    if (sale->observer && sale->observer->traced)
        trace_start(task, sale->observer->traced, sale->observer->context);
    open_doors(sale);
    SaleWatch watch = sale_watch_start(sale);
    watch_over(sale, &watch);
    sale_watch_end(&watch, sale);
    close_doors(sale);
    trace_end(task);
}
