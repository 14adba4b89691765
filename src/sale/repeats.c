#include "sale/repeats.h"

FollowUpTicket repeats_plan_resend(Buyer *buyer, int resends)
{
    Micros timeout = buyer->sale->scenario->client_timeout;
    if (timeout == FOREVER || resends == 0)
        return (FollowUpTicket){0};
    return follow_up_plan(buyer->sale, buyer->task,
                          (FollowUp){.buyer = buyer->number,
                                     .request = buyer->request,
                                     .resends = resends - 1,
                                     .hazard = HAZARD_RESEND,
                                     .due = world_now(buyer->task) + timeout});
}

/* A repeat was put to the test if one of the two sendings was turned away before the stock. */
void repeats_finish(Buyer *buyer, FollowUpTicket resend)
{
    if (resend.runner && (buyer->is_dead || !follow_up_call_off(buyer->sale, resend)))
        fault_set_add(&buyer->repeated_by, HAZARD_RESEND);
    FaultSet hazards = buyer->repeated_by;
    buyer->repeated_by = (FaultSet){0};
    for (size_t i = 0; !fault_set_is_empty(&hazards) && i < MOST_HAZARDS; i++) {
        if (!fault_set_has(&hazards, i))
            continue;
        buyer->sale->faults[i].was_injected = true;
        if (!buyer->met_stock && !buyer->is_dead && !world_stopped(buyer->task))
            buyer->sale->faults[i].was_tested = true;
    }
}
