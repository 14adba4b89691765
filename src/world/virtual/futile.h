/* The polls that a parked buyer skips: when they would come, and how many they were. */
#pragma once

#include "world/virtual/simulator.h"

/* Plans them, each as long as the attempt that the buyer has just made. */
Parked *futile_plan(Fiber *fiber, const Poll *poll, Micros way_to_server);

/* When the buyer must be woken at the latest, so that it makes its last poll itself. */
Micros futile_last_poll(const Parked *parked, const Poll *poll, Micros first_from);

/* Plans them, and parks the buyer. Returns when it must be woken at the latest. */
Micros futile_park(Fiber *fiber, const Poll *poll);

/* The buyer is awake. Adds the polls that it skipped to its attempts and its round trips. */
void futile_count(Fiber *fiber, Poll *poll);
