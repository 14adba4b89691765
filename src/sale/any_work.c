/* Which plans keep their books right for work of any length. */
#include "sale/plan.h"

bool plan_survives_any_work(const Plan *plan)
{
    enum { MOST_ROUND_TRIPS = 6 };
    const CheckerConfig *checker = &plan->checker;
    const Scenario *scenario = &plan->scenario;
    /* Longer work makes room for a repeat, or for a return to be overwritten. */
    if ((scenario_has_repeats(scenario) && scenario->dedupe != DEDUPE_ATOMIC) ||
        scenario->cart.most > 1 ||
        (scenario->unpaid > 0 && scenario->restock == RESTOCK_INCREMENT &&
         !checker->update_is_guarded))
        return false;
    if (checker->update_is_guarded)
        return true;
    if (!checker->is_exclusive || checker->leak || checker->lock_is_opaque ||
        scenario->fault_count || scenario->owner == OWNER_SHARED)
        return false;
    Micros unrenewed = plan->renew ? MIN(plan->renew, scenario->timeout) : scenario->timeout;
    return !checker->lease || unrenewed + MOST_ROUND_TRIPS * scenario->rtt < checker->lease;
}
