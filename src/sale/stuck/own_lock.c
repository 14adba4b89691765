#include "sale/stuck/own_lock.h"

/* The lock may be broken from the start, and any release may have freed nothing. */
void own_lock_suspect(Look *look)
{
    const LockStatus *status = look->status;
    bool was_abandoned = status->stalled_since != NEVER;
    look->suspects = status->ended_holds + 1;
    look->refused = status->refused_since_end || (was_abandoned && status->gave_up_on_holder);
}

/*
 * The probe had the lock long ago, and no buyer has had it since. Either they are asleep between
 * attempts, or it refuses them and not the probe.
 */
static Stuckness judge_after_probe(StuckWatch *watch, const Look *look)
{
    if (watch->shelf->contenders > 0 && watch->shelf->refusals != watch->refusals_then &&
        ++watch->hopeless_looks > LOOKS_OF_GRACE)
        return STUCK;
    watch->refusals_then = watch->shelf->refusals;
    world_use_lock(look->sale->supervisor, watch->shelf->lock.number, watch->shelf->lock.key);
    world_wake_all_pollers(look->sale->supervisor);
    return stuck_look_again(watch, look, look->now + LOOK_EVERY);
}

static Stuckness weigh_probe(StuckWatch *watch, const Look *look, Inspection found)
{
    /* A probe may extend a wrong lock's lease, which must then have the time to run out. */
    Micros lease_end = look->now + look->sale->lock->lease;
    return stuck_weigh(watch, look, found, lease_end + LOOK_EVERY);
}

Stuckness own_lock_judge(StuckWatch *watch, const Look *look)
{
    if (look->buyers_are_gone)
        return weigh_probe(watch, look, stuck_inspect(watch));
    /* The probe must not get in a buyer's way. */
    if (look->now < look->overdue_at || !look->is_still_refused)
        return stuck_look_again(watch, look, MAX(look->overdue_at, look->later));
    if (watch->had_at == look->suspects)
        return judge_after_probe(watch, look);

    Inspection found = stuck_inspect(watch);
    if (found != FOUND_FREE)
        return weigh_probe(watch, look, found);
    watch->had_at = look->suspects;
    watch->refusals_then = watch->shelf->refusals;
    watch->hopeless_looks = 0;
    return stuck_look_again(watch, look, look->now + look->stuck_after);
}
