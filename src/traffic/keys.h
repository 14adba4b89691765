/* The keys that are followed: locks, and what may be locks. */
#pragma once

#include "traffic/state.h"

/* NULL if it is not followed. Time has been let pass for it, up to `now`. */
LockKey *keys_find(Traffic *traffic, uint64_t id, Spot now);

/* Starts to follow one. NULL if the user named other keys as the locks. */
LockKey *keys_add(Traffic *traffic, int db, Bytes name, Spot now);

/* Settles every hold, and forgets every key. */
void keys_finish(Traffic *traffic);
