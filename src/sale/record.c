#include "sale/record.h"

static Effect take_effect(Lock *lock)
{
    Effect effect = lock->effect;
    lock->effect = EFFECT_AS_TOLD;
    return effect;
}

/* The lease that the lock's last call gave, or 0 for none. */
static Micros lease_given(const Lock *lock)
{
    return lock->lease_seen == FOREVER ? 0
           : lock->lease_seen          ? lock->lease_seen
                                       : lock->shared->lease;
}

static Answer answer_of(Owned owned)
{
    return owned == OWNED_YES ? ANSWER_YES : owned == OWNED_NO ? ANSWER_NO : ANSWER_NONE;
}

void record_grant(CartLine *line, Failpoint at)
{
    const SharedLock *shared = line->lock.shared;
    RECORD(line, take_effect(&line->lock) == EFFECT_NONE ? EVENT_ADMITTED : EVENT_GRANTED,
           .buyer = line->lock.buyer, .requested = line->requested,
           .lease = at == AT_MID_ACQUIRE ? 0 : lease_given(&line->lock),
           .token = shared->fenced ? line->lock.token : 0);
    Buyer *buyer = line->buyer;
    if (!buyer->sale->is_plain)
        RECORD(line, EVENT_WANTS, .units = line->item->units,
               .earlier = line > buyer->lines ? line[-1].hold : 0,
               .is_repeat = buyer->follow_up && !is_cancellation(buyer));
}

void record_wait(CartLine *line)
{
    Sale *sale = line->buyer->sale;
    RECORD_BY(sale, line->lock.task, .kind = EVENT_WAITING, .key = line->item->shelf,
              .hold = line[-1].hold, .host = lock_host(&line->lock));
    world_wake(sale->supervisor);
}

void record_finish(Buyer *buyer, Ending ending)
{
    FOR_EACH_LINE(line, buyer)
        RECORD(line, EVENT_FINISHED, .ending = ending,
               .item = (int32_t)(line->item->left + line->item->units), .work = buyer->work,
               .request = buyer->sale->is_plain ? 0 : buyer->request);
}

void record_expiry_set(CartLine *line)
{
    if (take_effect(&line->lock) != EFFECT_NONE)
        RECORD(line, EVENT_EXTENDED, .lease = line->lock.shared->lease);
}

/* Returns whether the call made a lost lock the hold's own again. */
static bool record_regain(Sale *sale, Lock *lock, int32_t hold, Effect effect)
{
    if (effect != EFFECT_REVIVED && effect != EFFECT_TOOK_OVER)
        return false;
    RECORD_BY(sale, lock->task, .kind = EVENT_REGAINED, .hold = hold, .lease = lease_given(lock),
              .effect = effect);
    return true;
}

void record_renewal(Sale *sale, Lock *lock, int32_t hold, Owned owned)
{
    Effect effect = take_effect(lock);
    if (record_regain(sale, lock, hold, effect))
        return;
    if (owned == OWNED_YES && effect != EFFECT_NONE)
        RECORD_BY(sale, lock->task, .kind = EVENT_EXTENDED, .hold = hold,
                  .lease = lease_given(lock));
    RECORD_BY(sale, lock->task, .kind = EVENT_RENEWAL, .hold = hold, .answer = answer_of(owned));
}

void record_check(CartLine *line, Owned owned)
{
    Sale *sale = line->buyer->sale;
    Effect effect = take_effect(&line->lock);
    /* Some locks can only be asked by a renewal. */
    bool renews = sale->plan->lock->owned == sale->plan->lock->renew;
    if (!record_regain(sale, &line->lock, line->hold, effect) && renews && owned == OWNED_YES &&
        effect != EFFECT_NONE)
        RECORD(line, EVENT_EXTENDED, .lease = lease_given(&line->lock));
    if (sale->plan->checker.wants_story)
        RECORD(line, EVENT_CHECKED, .answer = answer_of(owned));
}

static Effect effect_of_release(CartLine *line, Release told)
{
    Effect seen = take_effect(&line->lock);
    /* With one owner for all, a lock cannot tell whose entry it takes back. */
    if (line->buyer->sale->shares_owner && (seen == EFFECT_AS_TOLD || seen == EFFECT_UNNESTED) &&
        told == RELEASE_OK)
        return EFFECT_FREED;
    if (seen != EFFECT_AS_TOLD || told == RELEASE_OK)
        return seen;
    return told == RELEASE_FOREIGN ? EFFECT_FREED_ANOTHERS : EFFECT_NONE;
}

void record_release(CartLine *line, Release told)
{
    if (told != RELEASE_ERROR) {
        Effect effect = effect_of_release(line, told);
        if (effect == EFFECT_UNNESTED) /* The entry that remains gets a whole lease again. */
            RECORD(line, EVENT_EXTENDED, .lease = line->lock.shared->lease);
        RECORD(line, EVENT_REMOVAL, .effect = effect);
    }
    RECORD(line, EVENT_RELEASED,
           .answer = told == RELEASE_ERROR  ? ANSWER_NONE
                     : told == RELEASE_LOST ? ANSWER_NO
                                            : ANSWER_YES);
}
