#include "sale/returns.h"

#include "sale/acquire.h"
#include "sale/dedupe.h"
#include "sale/fault.h"
#include "sale/hold.h"
#include "sale/record.h"

/* Between the look for a repeat and the increment, the job updates its order. */
enum { CANCELLING_TAKES = MILLISECOND };

void return_if_unpaid(Buyer *buyer)
{
    Sale *sale = buyer->sale;
    if (sale->scenario->unpaid == 0 ||
        !request_is_unpaid(sale->scenario, sale->seed, buyer->request))
        return;
    FOR_EACH_LINE(line, buyer)
        follow_up_line_up(sale, buyer->task,
                          (FollowUp){.buyer = buyer->number,
                                     .request = -line->hold,
                                     .shelf = line->item->shelf,
                                     .units = line->item->units,
                                     .due = world_now(buyer->task) + sale->scenario->return_after});
}

static bool put_back(Buyer *buyer, int32_t order)
{
    Store *store = &buyer->sale->store;
    if (world_sleep_until(buyer->task, world_now(buyer->task) + CANCELLING_TAKES) == IO_STOPPED)
        return false;
    RECORD_BY(buyer->sale, buyer->task, .kind = EVENT_COMPENSATING, .hold = order);
    return (!store->type->remove_order || store->type->remove_order(buyer->task, order)) &&
           store->type->put_back(store, buyer->task, buyer->items) == STORE_DONE;
}

static void record_return(Buyer *buyer, int32_t order)
{
    buyer->sale->faults[HAZARD_RETURN].was_injected = true;
    RECORD_BY(buyer->sale, buyer->task, .kind = EVENT_RETURNED, .hold = order,
              .stock = (int32_t)buyer->items->left);
}

void return_order(Buyer *buyer, const FollowUp *follow_up)
{
    const Plan *plan = buyer->sale->plan;
    int32_t order = (int32_t)-follow_up->request;
    bool locks = plan->scenario.restock == RESTOCK_LOCKED;
    bool awaits_commit = locks && plan->checker.release_commits;
    faults_repeat_return(buyer, follow_up);
    if (!dedupe_before_lock(buyer))
        return;
    bool is_put_back =
        (!locks || acquire_all(buyer)) && dedupe_in_lock(buyer) && put_back(buyer, order);
    if (is_put_back && !awaits_commit)
        record_return(buyer, order);
    if (is_put_back)
        dedupe_mark_done(buyer);
    holds_give_back(buyer, is_put_back ? ENDING_RESTOCKED : ENDING_REPEAT);
    if (is_put_back && awaits_commit && is_committed(buyer))
        record_return(buyer, order);
}
