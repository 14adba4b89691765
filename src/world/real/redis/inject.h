/* The faults that hit a server, done to a real one. It is always a private one. */
#pragma once

#include "world/world.h"

/* These implement Driver. */
void real_mark_grant(Task *holder, const char *lock_key);
void real_inject(Task *task, int index, const Fault *fault, const char *lock_key);
