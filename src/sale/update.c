#include "sale/update.h"

#include "sale/cart.h"
#include "sale/hold.h"
#include "sale/own_update.h"
#include "sale/record.h"

enum { COMMIT_DELAY = 5 * MILLISECOND };

/* Those who poll for this line's lock may now find too little stock, and leave. */
static void wake_pollers_if_low(const CartLine *line, int64_t left)
{
    if (left >= line->buyer->sale->scenario->quantity.most)
        return;
    line_select(line);
    world_wake_all_pollers(line->lock.task);
}

static void note_write(CartLine *line, bool is_blind)
{
    if (line->buyer->sale->plan->checker.wants_story)
        RECORD(line, EVENT_WROTE, .stock = (int32_t)line->item->left, .is_blind = is_blind);
    wake_pollers_if_low(line, line->item->left);
}

/* A command for each line, none of which can be refused. */
static Ending write_each(Buyer *buyer, StoreAnswer (*write)(Store *, Task *, StockItem *),
                         bool is_blind)
{
    FOR_EACH_LINE(line, buyer) {
        if (write(&buyer->sale->store, buyer->task, line->item) != STORE_DONE)
            return ENDING_UNFINISHED;
        note_write(line, is_blind);
    }
    return ENDING_ORDERED;
}

/* One step of the store for the whole cart. */
static Ending write_all(Buyer *buyer, StoreAnswer (*write)(Store *, Task *, StockItem *, int),
                        Ending if_refused)
{
    StoreAnswer answer = write(&buyer->sale->store, buyer->task, buyer->items, buyer->line_count);
    if (answer != STORE_DONE)
        return answer == STORE_REFUSED ? if_refused : ENDING_UNFINISHED;
    FOR_EACH_LINE(line, buyer)
        note_write(line, if_refused == ENDING_REJECTED);
    return ENDING_ORDERED;
}

static Ending overwrite(Buyer *buyer)
{
    return write_each(buyer, buyer->sale->store.type->overwrite, true);
}

static Ending write_if_guarded(Buyer *buyer)
{
    return write_all(buyer, buyer->sale->store.type->write_if_guarded, ENDING_REJECTED);
}

static Ending decrement(Buyer *buyer)
{
    return write_each(buyer, buyer->sale->store.type->decrement, false);
}

static bool sees_too_little(Buyer *buyer)
{
    FOR_EACH_LINE(line, buyer)
        if (cart_sees_too_little(line))
            return true;
    return false;
}

static Ending decrement_if_enough(Buyer *buyer)
{
    Ending ending = write_all(buyer, buyer->sale->store.type->decrement_if_enough, ENDING_SOLD_OUT);
    if (ending == ENDING_SOLD_OUT && buyer->line_count == 1)
        buyer->lines->is_short = true;
    else if (ending == ENDING_SOLD_OUT) /* The store does not say which product it lacked. */
        sees_too_little(buyer);
    return ending;
}

static Ending run_own_script(Buyer *buyer)
{
    Ending ending = own_update_run(buyer);
    FOR_EACH_LINE(line, buyer)
        if (ending == ENDING_ORDERED)
            note_write(line, false);
    return ending;
}

/* on_lost_lock abort. The answer is stale as soon as it is given, which is the lesson. */
static bool should_withhold(Buyer *buyer)
{
    const Plan *plan = buyer->sale->plan;
    if (plan->scenario.on_lost_lock != ON_LOST_ABORT || !plan->lock->owned)
        return false;
    FOR_EACH_LINE(line, buyer) {
        line_select(line);
        Owned owned = plan->lock->owned(&line->lock);
        if (world_stopped(buyer->task))
            return false;
        record_check(line, owned);
        if (owned != OWNED_YES)
            return true;
    }
    return false;
}

static Ending check_then(Buyer *buyer, Ending (*write)(Buyer *))
{
    if (should_withhold(buyer))
        return ENDING_WITHHELD;
    if (!holds_reach(buyer, AT_BEFORE_WRITE))
        return ENDING_UNFINISHED;
    /* A buyer who polls while the last item's write is on its way will find the stock gone. */
    FOR_EACH_LINE(line, buyer)
        if (line->item->read != NO_FIGURE)
            wake_pollers_if_low(line, line->item->read - line->item->units);
    return write(buyer);
}

static Ending decrement_first(Buyer *buyer)
{
    if (should_withhold(buyer))
        return ENDING_WITHHELD;
    Ending ending = decrement(buyer);
    return holds_work(buyer) && holds_reach(buyer, AT_BEFORE_WRITE) ? ending : ENDING_UNFINISHED;
}

static Ending look_then_decrement(Buyer *buyer)
{
    if (!holds_work(buyer))
        return ENDING_UNFINISHED;
    if (sees_too_little(buyer))
        return ENDING_SOLD_OUT;
    return can_go_on(buyer) ? check_then(buyer, decrement) : ENDING_UNFINISHED;
}

/* A transaction that commits only after the method that held the lock has returned. */
static Ending release_then_overwrite(Buyer *buyer)
{
    if (!holds_release(buyer)) {
        FOR_EACH_LINE(line, buyer)
            if (buyer->is_dead && line->release != RELEASE_NONE)
                RECORD(line, EVENT_FINISHED, .ending = ENDING_BACKED_OUT, .work = buyer->work);
        return ENDING_UNFINISHED;
    }
    if (world_sleep_until(buyer->task, world_now(buyer->task) + COMMIT_DELAY) == IO_STOPPED)
        return ENDING_UNFINISHED;
    return overwrite(buyer);
}

Ending update_stock(Buyer *buyer)
{
    /* These do their work, and then this write. */
    static Ending (*const writes[UPDATE_COUNT])(Buyer *) = {
        [UPDATE_READ_WRITE] = overwrite,      [UPDATE_STALE_READ] = overwrite,
        [UPDATE_CHECK_DECREMENT] = decrement, [UPDATE_RELEASE_FIRST] = release_then_overwrite,
        [UPDATE_OWN] = run_own_script,        [UPDATE_ATOMIC] = decrement_if_enough,
        [UPDATE_FENCED] = write_if_guarded,   [UPDATE_VERSIONED] = write_if_guarded,
    };
    Update update = buyer->sale->scenario->update;
    if (update == UPDATE_DECREMENT_FIRST)
        return decrement_first(buyer);
    if (update == UPDATE_WORK_FIRST)
        return look_then_decrement(buyer);
    return holds_work(buyer) ? check_then(buyer, writes[update]) : ENDING_UNFINISHED;
}
