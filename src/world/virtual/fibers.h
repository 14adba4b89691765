/* Fibers, and the queue of those that are ready to run. */
#pragma once

#include "world/virtual/simulator.h"

/* A fiber that is used again goes on where it last yielded. */
Fiber *fiber_take(Fibers *fibers);
void fiber_recycle(Fibers *fibers, Fiber *fiber);

/* Says what the fiber waits for, and until when at the latest. It does not yield. */
void fiber_wait(Fiber *fiber, FiberState state, Micros until);

/* Ends whatever the fiber waits for, and makes it ready. */
void fiber_wake(Fiber *fiber, Io why);

void fibers_append_ready(Fibers *fibers, Fiber *fiber);
void fibers_prepend_ready(Fibers *fibers, Fiber *fiber);
Fiber *fibers_take_ready(Fibers *fibers);

/* Thousands of stacks outgrow the processor's caches. A few do not. */
static inline bool fibers_are_many(const Fibers *fibers)
{
    return fibers->all->len >= 1024;
}

/* Starts to fetch the fiber's stack from memory, since its turn is near. */
void fiber_prefetch(const Fibers *fibers, const Fiber *fiber);

void fibers_init(Fibers *fibers);
void fibers_reset(Fibers *fibers);
void fibers_clear(Fibers *fibers);
