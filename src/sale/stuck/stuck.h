/* Decides whether buyers are being refused a lock that no live buyer holds and nothing will free.
 */
#pragma once

#include "sale/state.h"

typedef struct {
    Lock probe;
    bool probe_is_open;
    int64_t cleared;    /* how many suspects have been seen to leave the lock free */
    int hopeless_looks; /* in a row */
    int32_t holds_then; /* at the first of them */
    Micros next_look;
    int32_t holds_at_look;
    /* The user's own lock, when the probe last had it: which suspect, and the refusals so far. */
    int64_t had_at;
    unsigned refusals_then;
    bool was_refused, was_alone; /* at the last look: a buyer was being refused; all were gone */
} StuckWatch;

typedef enum { NOT_STUCK, MAYBE_STUCK, STUCK } Stuckness;

StuckWatch stuck_watch_start(Sale *sale);
void stuck_watch_end(StuckWatch *watch);

/* With MAYBE_STUCK, ask again by watch->next_look. The checker must be up to date. */
Stuckness stuck_watch_look(StuckWatch *watch, Sale *sale, bool buyers_are_gone);
