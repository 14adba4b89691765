#include "sale/dedupe.h"

static bool is_new(Buyer *buyer, StoreAnswer (*ask)(Store *, Task *, int64_t))
{
    StoreAnswer answer = ask(&buyer->sale->store, buyer->task, buyer->request);
    buyer->is_settled |= answer == STORE_REFUSED;
    return answer == STORE_DONE;
}

bool dedupe_before_lock(Buyer *buyer)
{
    const StoreType *store = buyer->sale->store.type;
    Dedupe dedupe = buyer->sale->scenario->dedupe;
    if (dedupe == DEDUPE_ATOMIC)
        return is_new(buyer, store->mark);
    return dedupe != DEDUPE_BEFORE_LOCK || is_new(buyer, store->look_for_mark);
}

bool dedupe_in_lock(Buyer *buyer)
{
    const Sale *sale = buyer->sale;
    return sale->scenario->dedupe != DEDUPE_IN_LOCK ||
           is_new(buyer, sale->store.type->look_for_mark);
}

bool dedupe_mark_done(Buyer *buyer)
{
    Store *store = &buyer->sale->store;
    Dedupe dedupe = buyer->sale->scenario->dedupe;
    return dedupe == DEDUPE_NONE || dedupe == DEDUPE_ATOMIC ||
           store->type->mark(store, buyer->task, buyer->request) != STORE_STOPPED;
}
