/* What a hold does after its grant: it renews, checks and releases. */
#pragma once

#include "traffic/state.h"

typedef enum {
    GUARD_NONE,   /* it acts on the key, whoever has it */
    GUARD_PASSED, /* a script looked at the key, and then acted */
    GUARD_UNSEEN, /* it acts only if the key is the named owner's, which is not shown */
} Guard;

/* `lease` is from now, and FOREVER for none. */
void holding_extend(Traffic *traffic, LockKey *key, const Caller *caller, Guard guard,
                    Micros lease);

/* Of the whole key or, with `is_member`, of the named owner alone. */
void holding_remove(Traffic *traffic, LockKey *key, const Caller *caller, Guard guard,
                    bool is_member);

/* A script looked at the key, and changed nothing. */
void holding_idle_call(Traffic *traffic, LockKey *key, const Caller *caller);

/* A GET outside a script. */
void holding_check(LockKey *key, const Caller *caller);

/* The key is changed in a way that no lock is, so its holder is unknown from here. */
void holding_overwrite(Traffic *traffic, LockKey *key, Micros at);
