#include "world/virtual/tasks.h"

#include "world/virtual/fibers.h"
#include "world/virtual/servers.h"

Fiber *fiber_begin(Simulator *sim, TaskMain *main, void *context, int buyer)
{
    Fiber *fiber = fiber_take(&sim->fibers);
    task_init(&fiber->task, &sim->world, !sim->supervisor, buyer);
    fiber->main = main;
    fiber->context = context;
    fiber->has_wake_up = fiber->is_backdated = fiber->attempt.is_going_on = false;
    sim->others_alive += sim->supervisor != NULL;
    sim->buyers_alive += !main;
    return fiber;
}

Fiber *fiber_spawn(Simulator *sim, TaskMain *main, void *context, int buyer)
{
    Fiber *fiber = fiber_begin(sim, main, context, buyer);
    fibers_append_ready(&sim->fibers, fiber);
    return fiber;
}

void fiber_end(Simulator *sim, Fiber *fiber)
{
    Task *task = &fiber->task;
    task_finish(task);
    servers_disconnect_all(fiber);
    fiber->stand_in.step = STAND_IN_NONE;
    sim->buyers_alive -= !fiber->main;
    if (task->is_supervisor)
        sim->supervisor = NULL;
    else if (--sim->others_alive == 0 && sim->supervisor->state == FIBER_JOINING)
        fiber_wake(sim->supervisor, IO_OK);
    fiber_recycle(&sim->fibers, fiber);
}
