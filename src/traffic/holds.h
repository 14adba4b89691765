/* The life of a hold: it begins, may lose its lock, and is settled or taken back. */
#pragma once

#include "traffic/state.h"

/* It becomes the key's holder. The attempt's lease is 0 for none. */
OpenHold *hold_begin(Traffic *traffic, LockKey *key, const Attempted *attempt, bool is_sure);

/* One that began before the traffic, or in a gap. It becomes the holder. */
OpenHold *hold_begin_unseen(Traffic *traffic, LockKey *key, const Caller *caller);

/* `lease` is FOREVER for none. */
void hold_set_lease(OpenHold *hold, Micros at, Micros lease);

/* The holder loses the lock, and joins the key's lapsed holds. */
void hold_expire(Traffic *traffic, OpenHold *hold);
void hold_lose(Traffic *traffic, OpenHold *hold, Spot spot);

/* A hold that seemed to have expired still has the lock. The key must have no holder. */
void hold_restore(OpenHold *hold);

/* Tells the listener how it ended, and frees it. */
void hold_settle(Traffic *traffic, OpenHold *hold);

/* Frees one whose attempt was refused after all. */
void hold_revoke(Traffic *traffic, OpenHold *hold);

/* The first moment at which Redis no longer has a key that expires then. */
static inline Micros dead_at(Micros expires)
{
    return expires - expires % MILLISECOND + MILLISECOND;
}

static inline bool is_tie(const OpenHold *hold, Micros at)
{
    return ABS(at - dead_at(hold->seen.expires)) <= TIE;
}

/* Whether a hold that lost its lock may well be at work still. */
static inline bool is_recent(const OpenHold *hold, Micros at)
{
    return at - hold->seen.lost.at <= 10 * MAX(hold->seen.lease, SECOND);
}
