/* Tasks as threads: starting them, the start barrier, and stopping them. */
#pragma once

#include "world/real/state.h"

/* Makes the calling thread the supervisor of a new sale. */
RealTask *tasks_begin(RealWorld *world);

/* Frees every task. All must have been joined. */
void tasks_end(RealWorld *world);

/* These implement Driver. */
void real_spawn(Task *supervisor, TaskMain *main, void *context);
void real_admit(Task *supervisor, const Crowd *crowd);
void real_join(Task *supervisor);
Io real_await_start(Task *buyer);
void real_stop(World *world);
