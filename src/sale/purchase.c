#include "sale/purchase.h"

#include "sale/acquire.h"
#include "sale/cart.h"
#include "sale/compensation.h"
#include "sale/dedupe.h"
#include "sale/hold.h"
#include "sale/record.h"
#include "sale/repeats.h"
#include "sale/returns.h"
#include "sale/update.h"

/* The nth hold to find stock gets the nth time, whichever buyer, lock or engine it is. */
static Micros draw_work(Sale *sale)
{
    int index = sale->works_drawn++;
    Random random = random_stream((uint64_t)sale->seed, RANDOM_WORK, (uint64_t)index);
    const Measured *measured = sale->scenario->work.measured;
    if (measured && measured_draw_is_open(measured, random, sale->scenario->timeout))
        sale->has_open_work = true;
    return distribution_draw(&sale->scenario->work, &random, index);
}

/* precheck, and stale-read, whose only read this is. */
static bool look_before_lock(Buyer *buyer)
{
    const Scenario *scenario = buyer->sale->scenario;
    if (!scenario->precheck && scenario->update != UPDATE_STALE_READ)
        return true;
    FOR_EACH_LINE(line, buyer)
        if (cart_sees_too_little(line))
            return false;
    return can_go_on(buyer);
}

static bool read_stock(CartLine *line)
{
    Buyer *buyer = line->buyer;
    Sale *sale = buyer->sale;
    StockItem *item = line->item;
    Update update = sale->scenario->update;
    item->guard = (Guard){
        .kind = update == UPDATE_FENCED      ? GUARD_FENCE
                : update == UPDATE_VERSIONED ? GUARD_VERSION
                                             : GUARD_NONE,
        .token = line->lock.token,
    };
    if (update == UPDATE_OWN) /* The script reads the stock itself, after the work. */
        item->read = NO_FIGURE;
    else if (update != UPDATE_STALE_READ &&
             sale->store.type->read(&sale->store, buyer->task, item) != STORE_DONE)
        return false;
    line->has_read = true;
    line->is_short = update != UPDATE_OWN && item->read < item->units;
    bool is_last = line == buyer->lines + buyer->line_count - 1;
    buyer->work = is_last && !line->is_short ? draw_work(sale) : 0;
    RECORD(line, EVENT_READ, .stock = (int32_t)item->read,
           .work = MIN(buyer->work, sale->scenario->timeout));
    return hold_failpoint(&line->lock, AT_AFTER_READ) && !line->is_short;
}

static bool read_all(Buyer *buyer)
{
    FOR_EACH_LINE(line, buyer)
        if (!read_stock(line))
            return false;
    return true;
}

static bool keep_order(Buyer *buyer)
{
    const StoreType *store = buyer->sale->store.type;
    for (int i = 0; store->add_order && i < buyer->line_count; i++)
        if (!store->add_order(buyer->task, buyer->lines[i].hold,
                              buyer->items[i].left + buyer->items[i].units))
            return false;
    return dedupe_mark_done(buyer);
}

static void place_order(Buyer *buyer)
{
    Ending ending = update_stock(buyer);
    if (ending == ENDING_UNFINISHED || (ending == ENDING_ORDERED && !keep_order(buyer)))
        return;
    FaultState *returns = &buyer->sale->faults[HAZARD_RETURN];
    if (returns->was_injected)
        returns->was_tested = true;
    record_finish(buyer, ending);
    holds_release(buyer);
    buyer->met_stock =
        ending == ENDING_ORDERED || ending == ENDING_REJECTED || ending == ENDING_WITHHELD;
    if (ending == ENDING_ORDERED && !compensation_request(buyer)) {
        buyer->is_settled = true;
        if (is_committed(buyer))
            return_if_unpaid(buyer);
    }
}

static void move_locks(Buyer *buyer)
{
    const LockType *type = buyer->sale->plan->lock;
    for (int i = 0; type->move && i < buyer->line_count; i++)
        type->move(&buyer->lines[i].lock);
}

/* One try at the shelves that the cart's lines point to. */
static void check_out(Buyer *buyer)
{
    Ending otherwise = ENDING_BACKED_OUT;
    move_locks(buyer);
    if (look_before_lock(buyer) && acquire_all(buyer)) {
        buyer->sale->entries++;
        if (!dedupe_in_lock(buyer))
            otherwise = ENDING_REPEAT;
        else if (read_all(buyer))
            place_order(buyer);
        buyer->sale->exits++;
    }
    holds_give_back(buyer, otherwise);
}

void purchase(Buyer *buyer, int resends)
{
    FollowUpTicket resend = repeats_plan_resend(buyer, resends);
    buyer->is_settled = buyer->met_stock = false;
    if (dedupe_before_lock(buyer)) {
        do
            check_out(buyer);
        while (cart_try_other_segments(buyer));
    }
    if (buyer->sale->is_plain)
        return;
    repeats_finish(buyer, resend);
    if (buyer->is_settled || buyer->follow_up)
        return;
    FOR_EACH_LINE(line, buyer)
        line->shelf->units_missed += line->item->units;
}
