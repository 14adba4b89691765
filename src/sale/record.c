#include "sale/record.h"

static Effect take_effect(Lock *lock)
{
    Effect effect = lock->effect;
    lock->effect = EFFECT_AS_TOLD;
    return effect;
}

static Answer answer_of(Owned owned)
{
    return owned == OWNED_YES ? ANSWER_YES : owned == OWNED_NO ? ANSWER_NO : ANSWER_NONE;
}

void record_grant(Buyer *buyer, Failpoint at)
{
    const SharedLock *shared = buyer->lock.shared;
    RECORD(buyer, take_effect(&buyer->lock) == EFFECT_NONE ? EVENT_ADMITTED : EVENT_GRANTED,
           .buyer = buyer->lock.buyer, .requested = buyer->requested,
           .lease = at == AT_MID_ACQUIRE ? 0 : shared->lease,
           .token = shared->fenced ? buyer->lock.token : 0);
}

void record_expiry_set(Buyer *buyer)
{
    if (take_effect(&buyer->lock) != EFFECT_NONE)
        RECORD(buyer, EVENT_EXTENDED, .lease = buyer->lock.shared->lease);
}

/* Returns whether the call made a lost lock the hold's own again. */
static bool record_regain(Sale *sale, Lock *lock, int32_t hold, Effect effect)
{
    if (effect != EFFECT_REVIVED && effect != EFFECT_TOOK_OVER)
        return false;
    RECORD_BY(sale, lock->task, .kind = EVENT_REGAINED, .hold = hold, .lease = sale->lock.lease,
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
                  .lease = sale->lock.lease);
    RECORD_BY(sale, lock->task, .kind = EVENT_RENEWAL, .hold = hold, .answer = answer_of(owned));
}

void record_check(Buyer *buyer, Owned owned)
{
    Sale *sale = buyer->sale;
    Effect effect = take_effect(&buyer->lock);
    /* Some locks can only be asked by a renewal. */
    bool renews = sale->plan->lock->owned == sale->plan->lock->renew;
    if (!record_regain(sale, &buyer->lock, buyer->hold, effect) && renews && owned == OWNED_YES &&
        effect != EFFECT_NONE)
        RECORD(buyer, EVENT_EXTENDED, .lease = sale->lock.lease);
    if (sale->plan->checker.wants_story)
        RECORD(buyer, EVENT_CHECKED, .answer = answer_of(owned));
}

static Effect effect_of_release(Buyer *buyer, Release told)
{
    Effect seen = take_effect(&buyer->lock);
    /* With one owner for all, a lock cannot tell whose entry it takes back. */
    if (buyer->shares_owner && (seen == EFFECT_AS_TOLD || seen == EFFECT_UNNESTED) &&
        told == RELEASE_OK)
        return EFFECT_FREED;
    if (seen != EFFECT_AS_TOLD || told == RELEASE_OK)
        return seen;
    return told == RELEASE_FOREIGN ? EFFECT_FREED_ANOTHERS : EFFECT_NONE;
}

void record_release(Buyer *buyer, Release told)
{
    if (told != RELEASE_ERROR) {
        Effect effect = effect_of_release(buyer, told);
        if (effect == EFFECT_UNNESTED) /* The entry that remains gets a whole lease again. */
            RECORD(buyer, EVENT_EXTENDED, .lease = buyer->lock.shared->lease);
        RECORD(buyer, EVENT_REMOVAL, .effect = effect);
    }
    RECORD(buyer, EVENT_RELEASED,
           .answer = told == RELEASE_ERROR  ? ANSWER_NONE
                     : told == RELEASE_LOST ? ANSWER_NO
                                            : ANSWER_YES);
}
