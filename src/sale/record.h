/* Turns a lock's replies, and what it saw its calls do at the server, into the history's events. */
#pragma once

#include "sale/state.h"

/* The hold begins at this failpoint, which is mid-acquire or the grant. */
void record_grant(Buyer *buyer, Failpoint at);

/* The second command of a two-step acquire has been answered. */
void record_expiry_set(Buyer *buyer);

/* Each takes the reply to the call that `lock` has just made for that hold. */
void record_renewal(Sale *sale, Lock *lock, int32_t hold, Owned owned);
void record_check(Buyer *buyer, Owned owned);
void record_release(Buyer *buyer, Release told);

/* Only the steps show this, so a batch of sales does not record it. */
static inline void record_refusal(Buyer *buyer)
{
    if (buyer->sale->plan->checker.wants_story)
        RECORD(buyer, EVENT_REFUSED, .buyer = buyer->lock.buyer);
}
