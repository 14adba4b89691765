/* Finds cycles of buyers who each hold a lock, and wait for one that the next holds. */
#pragma once

#include "history/event.h"

typedef struct Checker Checker;

/* One hold of a buyer who waits for its cart's next lock. */
typedef struct {
    int32_t hold;
    int32_t last_hold; /* of its cart, which names the wait */
    int32_t wanted_key, host;
} StalledHold;

typedef struct {
    Micros at;
    guint first,
        count; /* its members: each waits for the next one's lock, the last for the first's */
} Deadlock;

/* All zero until a buyer waits so. */
typedef struct {
    GHashTable *stalled; /* from a key to a GArray of the StalledHolds on it */
    GArray *found, *members;
    guint first_standing; /* all before it have been broken */
} Deadlocks;

void deadlocks_clear(Deadlocks *deadlocks);

/* They take in EVENT_WAITING and EVENT_WAITED. */
void deadlocks_begin_wait(Checker *checker, const Event *event);
void deadlocks_end_wait(Checker *checker, const Event *event);

static inline int32_t deadlock_count(const Deadlocks *deadlocks)
{
    return deadlocks->found ? (int32_t)deadlocks->found->len : 0;
}

/* They are numbered from 1. */
static inline const Deadlock *deadlock_at(const Deadlocks *deadlocks, int32_t number)
{
    return &g_array_index(deadlocks->found, Deadlock, number - 1);
}

static inline const StalledHold *deadlock_members(const Deadlocks *deadlocks, int32_t number)
{
    return &g_array_index(deadlocks->members, StalledHold, deadlock_at(deadlocks, number)->first);
}
