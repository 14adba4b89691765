#include "world/virtual/retry.h"

#include "world/virtual/futile.h"
#include "world/virtual/scheduler.h"

/* Whatever becomes of the lock, every poll fails until the outage ends. */
static Io sleep_out_outage(Fiber *fiber, Poll *poll)
{
    Task *task = &fiber->task;
    GQueue *unreachable = &polling_of(task)->parking.unreachable;
    Parked *parked = futile_plan(fiber, poll, 0);
    Micros until = MIN(network_unreachable_until(task), poll->give_up_at - parked->busy);
    GList link = {.data = fiber};
    g_queue_push_tail_link(unreachable, &link);
    fiber_suspend(fiber, FIBER_SLEEPING, futile_last_poll(parked, poll, until));
    g_queue_unlink(unreachable, &link);
    futile_count(fiber, poll);
    return world_sleep_until(task, parked->next.arrival);
}

Io retry_skipping_futile_polls(Task *task, Poll *poll)
{
    Simulator *sim = simulator_of(task);
    Fiber *fiber = fiber_of(task);
    Polling *polling = polling_of(task);
    const AttemptRecord *attempt = &fiber->attempt;
    /* With no round trip and no sleep, a spin would keep the clock from ever moving. */
    if (sim->now == attempt->began && world_sleep_until(task, sim->now + 1) == IO_STOPPED)
        return IO_STOPPED;
    if (sim->pollings.mode != POLLS_LITERAL && !attempt->has_reached_server &&
        sim->now < network_unreachable_until(task))
        return sleep_out_outage(fiber, poll);
    if (sim->pollings.mode == POLLS_LITERAL || !attempt->was_futile ||
        attempt->wake_alls_before != polling->wake_alls)
        return world_retry_literally(task, poll);

    Micros until = futile_park(fiber, poll);
    fiber->is_backdated = fiber_suspend(fiber, FIBER_PARKED, until) != IO_STOPPED;
    futile_count(fiber, poll);
    return fiber->is_backdated ? IO_OK : IO_STOPPED;
}
