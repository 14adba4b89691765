/* What stuck.c shares with stuck_own.c, which judges the user's own lock. */
#pragma once

#include "sale/stuck/stuck.h"

enum {
    LOOK_EVERY = 100 * MILLISECOND,
    /*
     * A buyer whom a busy machine stalls between its grant and its record is not dead. This counts
     * looks and not time, since a stall of the whole process passes time and gives it no turn.
     */
    LOOKS_OF_GRACE = 5,
};

/* One look at a lock that no live buyer holds. */
typedef struct {
    Sale *sale;
    int64_t suspects; /* how many holds may have left it behind */
    bool refused, is_still_refused, buyers_are_gone;
    Micros now;
    Micros patience, overdue_at; /* how long a lock that expires may refuse, and so until when */
    Micros later;                /* when another look would be worth while */
} Look;

Inspection stuck_inspect(StuckWatch *watch);
Stuckness stuck_look_again(StuckWatch *watch, const Look *look, Micros at);

/* A lock that is taken, but not yet hopeless, is looked at again then, or NEVER. */
Stuckness stuck_weigh(StuckWatch *watch, const Look *look, Inspection found, Micros again_at);

/* stuck_own.c */
void own_lock_suspect(Look *look);
Stuckness own_lock_judge(StuckWatch *watch, const Look *look);
