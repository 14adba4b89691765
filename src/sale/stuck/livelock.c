#include "sale/stuck/livelock.h"

enum { ATTEMPTS_IN_A_ROUND = 128, LEASES_TO_WAIT = 100 };

/* A busy machine can stall a buyer between its grant and its record. */
#define LONGEST_STALL (2 * SECOND)

void livelock_count_failed_attempt(Sale *sale)
{
    if (++sale->failed_attempts % ATTEMPTS_IN_A_ROUND == 0)
        world_wake(sale->supervisor);
}

/* Faults strike only holds, so each can delay the next grant by no more than its own length. */
static Micros longest_wait_for_grant(const Sale *sale)
{
    const Scenario *scenario = sale->scenario;
    Micros longest = LONGEST_STALL + LEASES_TO_WAIT * (sale->lock.lease + scenario->rtt);
    for (size_t i = 0; i < scenario->fault_count; i++)
        longest += scenario->faults[i].length;
    return longest;
}

bool livelock_look(LivelockWatch *watch, const Sale *sale)
{
    unsigned rounds = sale->failed_attempts / ATTEMPTS_IN_A_ROUND;
    if (rounds == watch->rounds || !sale->lock.lease)
        return false;
    watch->rounds = rounds;

    Micros now = world_now(sale->supervisor);
    int holds = sale->holds;
    if (checker_lock_status(sale->checker, 0)->live_holds > 0)
        watch->since = NEVER;
    else if (watch->since == NEVER || holds != watch->holds)
        watch->since = now;
    watch->holds = holds;
    return watch->since != NEVER && now - watch->since > longest_wait_for_grant(sale);
}
