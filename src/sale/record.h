/* Turns a lock's replies, and what it saw its calls do at the server, into the history's events. */
#pragma once

#include "sale/state.h"

/* The hold begins at this failpoint, which is mid-acquire or the grant. */
void record_grant(CartLine *line, Failpoint at);

/* The buyer is about to wait for this line's lock, while it holds those before it. */
void record_wait(CartLine *line);

/* The update of the whole cart has ended so. */
void record_finish(Buyer *buyer, Ending ending);

/* The second command of a two-step acquire has been answered. */
void record_expiry_set(CartLine *line);

/* Each takes the reply to the call that `lock` has just made for that hold. */
void record_renewal(Sale *sale, Lock *lock, int32_t hold, Owned owned);
void record_check(CartLine *line, Owned owned);
void record_release(CartLine *line, Release told);

/* Only the steps show this, so a batch of sales does not record it. */
static inline void record_refusal(Sale *sale, Task *task, int shelf, int buyer)
{
    if (sale->plan->checker.wants_story)
        RECORD_BY(sale, task, .kind = EVENT_REFUSED, .key = shelf, .buyer = buyer);
}
