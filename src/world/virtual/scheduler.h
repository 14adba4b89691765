/* Runs one fiber at a time. When none is ready, it jumps the clock to the next event. */
#pragma once

#include "world/virtual/simulator.h"

/* Runs `main` as the supervisor, and returns when it has. */
void scheduler_run(Simulator *sim, TaskMain *main, void *context);

/* Lets the others run until this fiber is woken, or until that moment. */
Io fiber_suspend(Fiber *fiber, FiberState state, Micros until);
