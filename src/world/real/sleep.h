/* A sale's clock, and sleeps that a wake or a stop can end. */
#pragma once

#include "world/world.h"

/* The monotonic clock's reading at a moment of the sale. */
Micros real_monotonic(const Task *task, Micros moment);

/* Lets time pass, before the barrier as well as after it. A stop cuts it short. */
void real_delay(Task *task, Micros length);

/* Spends half of the scenario's rtt: on the way to a server, or on the way back. */
void real_travel(Task *task, bool outward);

/* These implement Driver. */
Micros real_now(const Task *task);
Io real_sleep_until(Task *task, Micros moment);
Io real_wait(Task *task, Micros deadline);
void real_wake(Task *sleeper);
