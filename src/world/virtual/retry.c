#include "world/virtual/retry.h"

#include "world/virtual/scheduler.h"

/* How many random sleeps to play forward in search of the poll at which a buyer gives up. */
enum { LOOK_AHEAD = 1024 };

/* When the buyer must be woken at the latest, so that it makes its last poll itself. */
static Micros last_poll(const Parked *parked, const Poll *poll, Micros first_from)
{
    int64_t most = poll->most_attempts - 1;
    if (!distribution_is_steady(parked->retry, poll->attempts + LOOK_AHEAD))
        most = MIN(most, poll->attempts + LOOK_AHEAD);
    NextPoll last = parked->next;
    parked_skip(parked, &last, first_from, most);
    return last.arrival;
}

/* The polls that the buyer will skip, each as long as the attempt that it has just made. */
static Parked *plan_polls(Fiber *fiber, const Poll *poll, Micros way_to_server)
{
    Micros now = simulator_of(&fiber->task)->now;
    Micros sleep = distribution_draw(poll->retry, poll->random, poll->attempts - 1);
    Parked *parked = &fiber->parked;
    parked->retry = poll->retry;
    parked->busy = now - fiber->attempt.began;
    parked->shortest_sleep = poll->failed ? SHORTEST_SLEEP_AFTER_FAILURE : 0;
    parked->next = (NextPoll){now + MAX(sleep, parked->shortest_sleep) + way_to_server,
                              poll->attempts, *poll->random};
    return parked;
}

static void count_skipped_polls(Fiber *fiber, Poll *poll)
{
    Task *task = &fiber->task;
    Parked *parked = &fiber->parked;
    if (parked->next.arrival < simulator_of(task)->now)
        parked_skip(parked, &parked->next, simulator_of(task)->now, UNLIMITED);
    task->lock_round_trips += (parked->next.attempts - poll->attempts) *
                              (task->lock_round_trips - fiber->attempt.round_trips_before);
    poll->attempts = parked->next.attempts;
    *poll->random = parked->next.random;
}

/* Whatever becomes of the lock, every poll fails until the outage ends. */
static Io sleep_out_outage(Fiber *fiber, Poll *poll)
{
    Task *task = &fiber->task;
    GQueue *unreachable = &polling_of(task)->parking.unreachable;
    Parked *parked = plan_polls(fiber, poll, 0);
    Micros until = MIN(network_unreachable_until(task), poll->give_up_at - parked->busy);
    GList link = {.data = fiber};
    g_queue_push_tail_link(unreachable, &link);
    fiber_suspend(fiber, FIBER_SLEEPING, last_poll(parked, poll, until));
    g_queue_unlink(unreachable, &link);
    count_skipped_polls(fiber, poll);
    return world_sleep_until(task, parked->next.arrival);
}

Io retry_skipping_futile_polls(Task *task, Poll *poll)
{
    Simulator *sim = simulator_of(task);
    Fiber *fiber = fiber_of(task);
    Polling *polling = polling_of(task);
    const AttemptRecord *attempt = &fiber->attempt;
    Micros way_to_server = sim->messages.shortest_poll;
    /* With no round trip and no sleep, a spin would keep the clock from ever moving. */
    if (sim->now == attempt->began && world_sleep_until(task, sim->now + 1) == IO_STOPPED)
        return IO_STOPPED;
    if (sim->pollings.mode == POLLS_PARKED && !attempt->has_reached_server &&
        sim->now < network_unreachable_until(task))
        return sleep_out_outage(fiber, poll);
    if (sim->pollings.mode == POLLS_LITERAL || !attempt->was_futile ||
        attempt->wake_alls_before != polling->wake_alls)
        return world_retry_literally(task, poll);

    Parked *parked = plan_polls(fiber, poll, way_to_server);
    parking_add(&polling->parking, parked);
    bool never_gives_up = poll->most_attempts == UNLIMITED && poll->give_up_at >= FOREVER;
    Micros until = never_gives_up
                       ? FOREVER
                       : last_poll(parked, poll, poll->give_up_at + way_to_server - parked->busy);
    fiber->is_backdated = fiber_suspend(fiber, FIBER_PARKED, until) != IO_STOPPED;
    count_skipped_polls(fiber, poll);
    return fiber->is_backdated ? IO_OK : IO_STOPPED;
}
