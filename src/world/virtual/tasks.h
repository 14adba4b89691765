/* The beginning and the end of a task, on a fiber. */
#pragma once

#include "world/virtual/simulator.h"

/* `main` is NULL for a buyer. */
Fiber *fiber_begin(Simulator *sim, TaskMain *main, void *context, int buyer);

/* The same, and the fiber is ready to run. */
Fiber *fiber_spawn(Simulator *sim, TaskMain *main, void *context, int buyer);

void fiber_end(Simulator *sim, Fiber *fiber);
