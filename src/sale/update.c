/* The ways to turn a reading of the stock into an order. Each is one line of somebody's shop. */
#include "sale/record.h"

enum { COMMIT_DELAY = 5 * MILLISECOND };

/* ENDING_UNFINISHED if the buyer died, or the sale was stopped. */
typedef struct {
    Ending ending;
    int64_t item;
} Result;

static const Result unfinished = {ENDING_UNFINISHED, 0};

static Result wrote(Buyer *buyer, StoreAnswer answer, int64_t left, Ending if_refused)
{
    if (answer != STORE_DONE)
        return (Result){answer == STORE_REFUSED ? if_refused : ENDING_UNFINISHED, 0};
    if (buyer->sale->plan->checker.wants_story)
        RECORD(buyer, EVENT_WROTE, .stock = (int32_t)left,
               .is_blind = if_refused == ENDING_REJECTED);
    if (left <= 0)
        world_wake_all_pollers(buyer->task);
    return (Result){ENDING_ORDERED, left + 1};
}

static Result write_one_less(Buyer *buyer)
{
    Store *store = &buyer->sale->store;
    int64_t left = buyer->stock_read - 1;
    StoreAnswer answer = store->type->write(store, buyer->task, &buyer->guard, left);
    return wrote(buyer, answer, left, ENDING_REJECTED);
}

static Result decrement(Buyer *buyer)
{
    Store *store = &buyer->sale->store;
    int64_t left = 0;
    StoreAnswer answer = store->type->decrement(store, buyer->task, &left);
    return wrote(buyer, answer, left, ENDING_SOLD_OUT);
}

static Result decrement_if_any(Buyer *buyer)
{
    Store *store = &buyer->sale->store;
    int64_t left = 0;
    StoreAnswer answer = store->type->decrement_if_any(store, buyer->task, &left);
    return wrote(buyer, answer, left, ENDING_SOLD_OUT);
}

/* on_lost_lock abort. The answer is stale as soon as it is given, which is the lesson. */
static bool should_withhold(Buyer *buyer)
{
    const Plan *plan = buyer->sale->plan;
    if (plan->scenario.on_lost_lock != ON_LOST_ABORT || !plan->lock->owned)
        return false;
    Owned owned = plan->lock->owned(&buyer->lock);
    if (world_stopped(buyer->task))
        return false;
    record_check(buyer, owned);
    return owned != OWNED_YES;
}

static Result check_then(Buyer *buyer, Result (*write)(Buyer *))
{
    if (should_withhold(buyer))
        return (Result){ENDING_WITHHELD, 0};
    if (!hold_failpoint(&buyer->lock, AT_BEFORE_WRITE))
        return unfinished;
    /* A buyer who polls while the last item's write is on its way will find the stock gone. */
    if (buyer->stock_read <= 1)
        world_wake_all_pollers(buyer->task);
    return write(buyer);
}

static Result decrement_first(Buyer *buyer)
{
    if (should_withhold(buyer))
        return (Result){ENDING_WITHHELD, 0};
    Result result = decrement(buyer);
    return hold_work(buyer) && hold_failpoint(&buyer->lock, AT_BEFORE_WRITE) ? result : unfinished;
}

/* Also `fenced` and `versioned`, whose guard the read has set. */
static Result read_write(Buyer *buyer)
{
    return hold_work(buyer) ? check_then(buyer, write_one_less) : unfinished;
}

static Result check_decrement(Buyer *buyer)
{
    return hold_work(buyer) ? check_then(buyer, decrement) : unfinished;
}

static Result work_first(Buyer *buyer)
{
    int64_t stock = 0;
    if (!hold_work(buyer) || store_look(&buyer->sale->store, buyer->task, &stock) != STORE_DONE)
        return unfinished;
    return stock > 0 ? check_then(buyer, decrement) : (Result){ENDING_SOLD_OUT, 0};
}

/* A transaction that commits only after the method that held the lock has returned. */
static Result release_then_write(Buyer *buyer)
{
    if (!hold_release(buyer) ||
        world_sleep_until(buyer->task, world_now(buyer->task) + COMMIT_DELAY) == IO_STOPPED)
        return unfinished;
    return write_one_less(buyer);
}

static Result release_first(Buyer *buyer)
{
    return hold_work(buyer) ? check_then(buyer, release_then_write) : unfinished;
}

static Result atomic(Buyer *buyer)
{
    return hold_work(buyer) ? check_then(buyer, decrement_if_any) : unfinished;
}

static Result (*const updates[UPDATE_COUNT])(Buyer *buyer) = {
    [UPDATE_DECREMENT_FIRST] = decrement_first,
    [UPDATE_READ_WRITE] = read_write,
    [UPDATE_CHECK_DECREMENT] = check_decrement,
    [UPDATE_WORK_FIRST] = work_first,
    [UPDATE_RELEASE_FIRST] = release_first,
    [UPDATE_ATOMIC] = atomic,
    [UPDATE_FENCED] = read_write,
    [UPDATE_VERSIONED] = read_write,
};

void update_and_release(Buyer *buyer)
{
    Result result = updates[buyer->sale->scenario->update](buyer);
    if (result.ending == ENDING_UNFINISHED)
        return;
    const StoreType *store = buyer->sale->store.type;
    if (result.ending == ENDING_ORDERED && store->add_order &&
        !store->add_order(buyer->task, buyer->hold, result.item))
        return;
    RECORD(buyer, EVENT_FINISHED, .ending = result.ending, .item = (int32_t)result.item,
           .work = buyer->work);
    buyer->saw_no_stock = result.ending == ENDING_SOLD_OUT;

    if (buyer->release == RELEASE_NONE && !hold_release(buyer))
        return;
    /* A release that freed another's lock looked like a success to the buyer. */
    bool seen_to_fail = buyer->release == RELEASE_LOST || buyer->release == RELEASE_ERROR;
    if (seen_to_fail && result.ending == ENDING_ORDERED && buyer->sale->plan->checker.compensates)
        compensation_request(buyer);
}
