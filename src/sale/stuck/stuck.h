/*
 * Decides whether buyers are refused a lock that nothing will free: no live buyer holds it, or its
 * holder is in a deadlock.
 */
#pragma once

#include "sale/stuck/look.h"

typedef struct {
    StuckWatch *of_shelf;
    Micros next_look;
    Micros next_round;            /* of looks at all the shelves, where there are several */
    int deadlock, hopeless_looks; /* the one that is being watched, and the looks at it so far */
    Micros next_deadlock_look;
} SaleWatch;

SaleWatch sale_watch_start(Sale *sale);
void sale_watch_end(SaleWatch *watch, const Sale *sale);

/*
 * With MAYBE_STUCK, ask again by watch->next_look. With STUCK, the sale's closing says what is. The
 * checker must be up to date.
 */
Stuckness sale_watch_look(SaleWatch *watch, Sale *sale, bool buyers_are_gone);

/* Whether a sale ends without learning if a user's own lock, once left behind, expires. */
bool lease_is_too_long_to_wait_for(const Plan *plan);
