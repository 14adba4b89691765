#include "sale/late.h"

#include "sale/state.h"

/* The lock now belongs to a buyer who was told that its attempt had failed. */
static void record_unheard_grant(Sale *sale, Task *task, const LateCommand *late)
{
    int32_t hold = ++sale->holds;
    sale->shelves[late->lock].last_hold = hold;
    RECORD_BY(sale, task, .kind = EVENT_GRANTED, .key = late->lock, .hold = hold,
              .buyer = late->buyer, .requested = late->sent,
              .lease = lock_is(sale->plan->lock, LOCK_TWO_STEP_ACQUIRE) ? 0 : sale->lock->lease);
    RECORD_BY(sale, task, .kind = EVENT_ABANDONED, .hold = hold, .ending = ENDING_UNHEARD);
    sale->is_suspect = true;
}

void late_command_landed(Task *task, void *context, const LateCommand *late)
{
    Sale *sale = context;
    /* On one of several servers, a key is only a vote. */
    if (late->effect == LATE_CREATED_KEY && !late->hold && sale->lock->nodes == 1)
        record_unheard_grant(sale, task, late);
    if (late->effect == LATE_REMOVED_KEY && late->hold && sale->lock->nodes == 1)
        RECORD_BY(sale, task, .kind = EVENT_REMOVAL, .hold = late->hold, .effect = EFFECT_FREED);
    world_wake(sale->supervisor);
}
