#include "sale/stuck/livelock.h"

#include "scenario/tail.h"

enum { ATTEMPTS_IN_A_ROUND = 128, CHANCES = 100 };

/* A busy machine can stall a buyer between its grant and its record. */
#define LONGEST_STALL (2 * SECOND)

void livelock_count_failed_attempt(Sale *sale)
{
    if (++sale->failed_attempts % ATTEMPTS_IN_A_ROUND == 0)
        world_wake(sale->supervisor);
}

/* One chance to get in takes at most a lease left behind, a sleep, a round trip and every fault. */
static Micros longest_wait_for_grant(const Sale *sale)
{
    const Scenario *scenario = sale->scenario;
    Micros chance = sale->lock->lease + scenario->rtt;
    if (!lock_is(sale->plan->lock, LOCK_BLOCKS))
        chance += MIN(distribution_time_at_tail(&scenario->retry, 0.5), LONGEST_DURATION);
    for (size_t i = 0; i < scenario->fault_count; i++)
        chance += scenario->faults[i].length;
    return LONGEST_STALL + CHANCES * chance;
}

bool livelock_look(LivelockWatch *watch, const Sale *sale)
{
    unsigned rounds = sale->failed_attempts / ATTEMPTS_IN_A_ROUND;
    if (rounds == watch->rounds || !sale->lock->lease)
        return false;
    watch->rounds = rounds;

    Micros now = world_now(sale->supervisor);
    unsigned entries = sale->entries;
    if (entries != sale->exits)
        watch->since = NEVER;
    else if (watch->since == NEVER || entries != watch->entries)
        watch->since = now;
    watch->entries = entries;
    return watch->since != NEVER && now - watch->since > longest_wait_for_grant(sale);
}
