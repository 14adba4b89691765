/*
 * Makes futile polls cost nothing, without changing who wins.
 *
 * Once one attempt has ended with nobody else touching the lock's servers, the next would be
 * refused, and so would all the rest until a key changes or expires. So refused buyers are parked.
 * After a change they are woken one by one, each at the very moment when its own next poll would
 * have arrived, until an attempt again ends undisturbed.
 *
 * The user's own lock may answer each buyer differently. There, a buyer is parked only if its own
 * attempt changed nothing and read no clock, and any change wakes them all.
 */
#include "world/virtual/scheduler.h"

/* How many random sleeps to play forward in search of the poll at which a buyer gives up. */
enum { FORESIGHT = 1024 };

void polling_reset(Simulator *sim)
{
    Polling *polling = &sim->polling;
    polling->is_opaque = polling->may_be_free = false;
    polling->next_expiry = FOREVER;
    polling->make_polls_until = -1;
    polling->changes++;
}

void polling_unpark(Simulator *sim, Fiber *fiber)
{
    parking_remove(&sim->polling.parking, &fiber->parked);
    sim->polling.first = NULL;
}

static void wake_all_parked(Simulator *sim)
{
    Polling *polling = &sim->polling;
    Parking *parking = &polling->parking;
    polling->wake_alls++;
    /* Those in the ring can stay there: in one period, each of them polls once. */
    polling->make_polls_until = parking->in_ring ? sim->now + parking->period : -1;
    while (parking->others->len) {
        Fiber *fiber = CONTAINER_OF(parking->others->pdata[0], Fiber, parked);
        parked_skip(&fiber->parked, &fiber->parked.next, sim->now, UNLIMITED);
        polling_unpark(sim, fiber);
        fiber->state = FIBER_SLEEPING;
        timers_set(&sim->timers, &fiber->timer, fiber->parked.next.arrival);
    }
    polling->first = NULL;
}

void polling_wake_all(World *world)
{
    Simulator *sim = (Simulator *)world;
    wake_all_parked(sim);
    for (GList *link = sim->polling.parking.cut_off.head; link; link = link->next) {
        Fiber *fiber = link->data;
        if (fiber->state == FIBER_SLEEPING)
            fiber_wake(fiber, IO_OK);
    }
}

static void lock_may_be_free(Simulator *sim)
{
    Polling *polling = &sim->polling;
    if (polling->is_opaque) {
        wake_all_parked(sim);
    } else if (!polling->may_be_free) {
        polling->may_be_free = true;
        polling->first = NULL;
    }
}

void polling_lock_changed(Simulator *sim)
{
    sim->polling.changes++;
    lock_may_be_free(sim);
}

static void lock_is_taken(Simulator *sim)
{
    Polling *polling = &sim->polling;
    polling->may_be_free = false;
    if (polling->changes_at_expiry != polling->changes || polling->next_expiry <= sim->now) {
        polling->changes_at_expiry = polling->changes;
        polling->next_expiry = servers_next_expiry(sim, sim->now);
    }
}

/* FOREVER if no parked buyer's poll needs making. */
static Micros next_poll(Simulator *sim)
{
    Polling *polling = &sim->polling;
    Micros until = polling->may_be_free ? FOREVER : polling->make_polls_until;
    if (until < sim->now || parking_is_empty(&polling->parking))
        return FOREVER;
    if (!polling->first)
        polling->first = parking_first(&polling->parking, sim->now);
    return polling->first->next.arrival <= until ? polling->first->next.arrival : FOREVER;
}

Micros polling_next_due(Simulator *sim)
{
    Micros poll = next_poll(sim);
    return sim->polling.may_be_free ? poll : MIN(poll, sim->polling.next_expiry);
}

void polling_fire(Simulator *sim)
{
    Polling *polling = &sim->polling;
    if (next_poll(sim) == sim->now) {
        fiber_wake(CONTAINER_OF(polling->first, Fiber, parked), IO_OK);
    } else {
        polling->next_expiry = FOREVER;
        polling_lock_changed(sim);
    }
}

void polling_attempt_begins(Task *task)
{
    Fiber *fiber = fiber_of(task);
    Simulator *sim = simulator_of(task);
    fiber->attempt = (AttemptRecord){
        .is_going_on = true,
        .was_held = task_is_out(task, OUTAGE_PARTITION),
        .began = sim->now - (fiber->is_backdated ? sim->world.needs.rtt : 0),
        .round_trips_before = task->lock_round_trips,
    };
}

void polling_before_command(Simulator *sim, Fiber *fiber)
{
    AttemptRecord *attempt = &fiber->attempt;
    if (!attempt->is_going_on)
        return;
    if (!attempt->has_reached_server) {
        attempt->has_reached_server = true;
        attempt->first_arrival = sim->now;
        attempt->changes_before = sim->polling.changes;
        attempt->wake_alls_before = sim->polling.wake_alls;
    } else if (attempt->first_arrival < sim->now) {
        attempt->was_disturbed |= servers_next_expiry(sim, attempt->first_arrival) <= sim->now;
    }
}

void polling_after_command(Simulator *sim, Fiber *fiber, ModelActivity caused)
{
    AttemptRecord *attempt = &fiber->attempt;
    sim->polling.changes += caused.changes;
    if (attempt->is_going_on) {
        attempt->own_changes += caused.changes;
        attempt->clock_reads += caused.clock_reads;
    }
    /* An attempt can only take the lock, or give back what it took; its end settles which. */
    if (caused.changes && (!attempt->is_going_on || sim->polling.is_opaque))
        lock_may_be_free(sim);
}

void polling_attempt_ends(Task *task, const Poll *poll)
{
    Simulator *sim = simulator_of(task);
    AttemptRecord *attempt = &fiber_of(task)->attempt;
    attempt->is_going_on = false;
    sim->polling.is_opaque = poll->opaque;
    if (!attempt->has_reached_server)
        return;
    attempt->was_disturbed |=
        sim->polling.changes - attempt->changes_before != attempt->own_changes;
    if (!attempt->was_disturbed && !poll->failed)
        lock_is_taken(sim);
    else if (attempt->own_changes)
        lock_may_be_free(sim);
    attempt->was_futile = !poll->failed && !attempt->was_held &&
                          (!poll->opaque || !(attempt->own_changes || attempt->clock_reads ||
                                              attempt->was_disturbed));
}

/* When the buyer must be woken at the latest, so that it makes its last poll itself. */
static Micros last_poll(const Parked *parked, const Poll *poll, Micros first_from)
{
    int64_t most = poll->most_attempts - 1;
    if (!distribution_is_steady(parked->retry, poll->attempts + FORESIGHT))
        most = MIN(most, poll->attempts + FORESIGHT);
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

/* Whatever becomes of the lock, every poll fails until the partition heals. */
static Io sleep_out_partition(Fiber *fiber, Poll *poll)
{
    Task *task = &fiber->task;
    GQueue *cut_off = &simulator_of(task)->polling.parking.cut_off;
    Parked *parked = plan_polls(fiber, poll, 0);
    Micros until =
        MIN(network_outage_end(task, OUTAGE_DISCONNECT), poll->give_up_at - parked->busy);
    GList link = {.data = fiber};
    g_queue_push_tail_link(cut_off, &link);
    fiber_suspend(fiber, FIBER_SLEEPING, last_poll(parked, poll, until));
    g_queue_unlink(cut_off, &link);
    count_skipped_polls(fiber, poll);
    return world_sleep_until(task, parked->next.arrival);
}

Io polling_retry(Task *task, Poll *poll)
{
    Simulator *sim = simulator_of(task);
    Fiber *fiber = fiber_of(task);
    Polling *polling = &sim->polling;
    const AttemptRecord *attempt = &fiber->attempt;
    Micros rtt = sim->world.needs.rtt;
    /* With no round trip and no sleep, a spin would keep the clock from ever moving. */
    if (sim->now == attempt->began && world_sleep_until(task, sim->now + 1) == IO_STOPPED)
        return IO_STOPPED;
    if (polling->mode == POLLS_PARKED && !attempt->has_reached_server &&
        task_is_out(task, OUTAGE_DISCONNECT))
        return sleep_out_partition(fiber, poll);
    if (polling->mode == POLLS_LITERAL || !attempt->was_futile ||
        attempt->wake_alls_before != polling->wake_alls)
        return world_retry_literally(task, poll);

    Parked *parked = plan_polls(fiber, poll, rtt);
    parking_add(&polling->parking, parked);
    if (polling->first && parked->next.arrival < polling->first->next.arrival)
        polling->first = NULL;
    bool is_patient = poll->most_attempts == UNLIMITED && poll->give_up_at >= FOREVER;
    Micros until =
        is_patient ? FOREVER : last_poll(parked, poll, poll->give_up_at + rtt - parked->busy);
    fiber->is_backdated = fiber_suspend(fiber, FIBER_PARKED, until) != IO_STOPPED;
    count_skipped_polls(fiber, poll);
    return fiber->is_backdated ? IO_OK : IO_STOPPED;
}
