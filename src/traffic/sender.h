/* Which hold sent a command: by the owner that it names, or else by its connection. */
#pragma once

#include "traffic/state.h"

/* NULL if it names the owner of none. */
OpenHold *sender_by_name(const LockKey *key, const Caller *caller);

/* Of a DEL that names no owner. It may turn an attempt into a hold. NULL if no hold fits. */
OpenHold *sender_by_connection(Traffic *traffic, LockKey *key, const Caller *caller);

/* A hold that has lost the lock and not yet found out, and that the caller may well be; or NULL. */
OpenHold *sender_among_lapsed(const LockKey *key, const Caller *caller);
