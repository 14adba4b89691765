/* The user's own lock, which is one of these, as its option and its files decide. */
#pragma once

#include "lock/lock.h"
#include "scenario/own_lock.h"

#define OWN_LOCK(more_flags)                                                                       \
    .name = OWN_LOCK_NAME, .backend = BACKEND_REDIS, .redis = {.derives_keys = true},              \
    .flags = LOCK_EXPIRES | LOCK_FENCES | LOCK_OPAQUE | (more_flags)

extern const LockType lock_own_scripts, lock_own_renewing_scripts, lock_own_adapter;

/* Whether a proof says when the scenario's own lock refuses every buyer. */
bool own_lock_is_proven(const Scenario *scenario);

/* All that can be known of such a lock is whether it can be had: so take it, and give it back. */
Inspection inspect_by_taking(Lock *lock);

/* Keeps a grant's fencing token, if the sale needs one. False if it does, and `text` is none. */
bool own_take_token(Lock *lock, const char *text);
