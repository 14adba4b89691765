/* One look at a lock that may be stuck, and what the supervisor remembers between looks. */
#pragma once

#include "sale/state.h"

enum {
    LOOK_EVERY = 100 * MILLISECOND,
    /*
     * A buyer whom a busy machine stalls between its grant and its record is not dead. This counts
     * looks and not time, since a stall of the whole process passes time and does not let it run.
     */
    LOOKS_OF_GRACE = 5,
};

typedef struct {
    Shelf *shelf;
    Lock probe;
    bool probe_is_open;
    int64_t cleared;    /* how many suspects have been seen to leave the lock free */
    int hopeless_looks; /* in a row */
    int32_t holds_then; /* the last hold, at the first of them */
    Micros next_look;
    int64_t holds_at_look;
    /* The user's own lock, when the probe last had it: which suspect, and the refusals so far. */
    int64_t had_at;
    unsigned refusals_then;
    bool was_refused, was_alone; /* at the last look: a buyer was being refused; all were gone */
} StuckWatch;

typedef enum { NOT_STUCK, MAYBE_STUCK, STUCK } Stuckness;

/* One look at a lock that no live buyer holds. */
typedef struct {
    Sale *sale;
    const LockStatus *status;
    int64_t suspects; /* how many holds may have left it behind */
    bool refused, is_still_refused, buyers_are_gone;
    Micros now;
    Micros stuck_after, overdue_at; /* how long a lock that expires may refuse, and so until when */
    Micros later;                   /* when another look would be worth while */
} Look;

Inspection stuck_inspect(StuckWatch *watch);
Stuckness stuck_look_again(StuckWatch *watch, const Look *look, Micros at);

/* A lock that is taken, but not yet hopeless, is looked at again then, or NEVER. */
Stuckness stuck_weigh(StuckWatch *watch, const Look *look, Inspection found, Micros again_at);
