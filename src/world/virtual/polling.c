#include "world/virtual/polling.h"

#include "world/virtual/fibers.h"
#include "world/virtual/servers.h"

void polling_reset(Simulator *sim)
{
    Polling *polling = &sim->polling;
    polling->is_opaque = polling->may_be_free = false;
    polling->next_expiry = FOREVER;
    polling->make_polls_until = -1;
    polling->changes++;
}

static void wake_all_parked(Simulator *sim)
{
    Polling *polling = &sim->polling;
    Parking *parking = &polling->parking;
    polling->wake_alls++;
    /* Those in the ring can stay there: in one period, each of them polls once. */
    if (parking->in_ring)
        polling->make_polls_until = MAX(polling->make_polls_until, sim->now + parking->period);
    while (parking->others->len) {
        Fiber *fiber = CONTAINER_OF(parking->others->pdata[0], Fiber, parked);
        parked_skip(&fiber->parked, &fiber->parked.next, sim->now, UNLIMITED);
        parking_remove(parking, &fiber->parked);
        fiber->state = FIBER_SLEEPING;
        timers_set(&sim->timers, &fiber->timer, fiber->parked.next.arrival);
    }
}

void polling_wake_all(World *world)
{
    Simulator *sim = (Simulator *)world;
    wake_all_parked(sim);
    for (GList *link = sim->polling.parking.unreachable.head; link; link = link->next) {
        Fiber *fiber = link->data;
        if (fiber->state == FIBER_SLEEPING)
            fiber_wake(fiber, IO_OK);
    }
}

static void lock_may_be_free(Simulator *sim)
{
    if (sim->polling.is_opaque)
        wake_all_parked(sim);
    else
        sim->polling.may_be_free = true;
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
    Micros arrival = parking_first(&polling->parking, sim->now)->next.arrival;
    return arrival <= until ? arrival : FOREVER;
}

Micros polling_next_due(Simulator *sim)
{
    const Polling *polling = &sim->polling;
    Micros poll = next_poll(sim);
    if (polling->may_be_free)
        return poll;
    /* A poll of several nodes may reach the first before a key expires, and the last after. */
    Micros warning = polling->make_polls_until < polling->next_expiry
                         ? sim->world.needs.rtt - sim->messages.shortest_poll
                         : 0;
    return MIN(poll, polling->next_expiry - warning);
}

void polling_fire(Simulator *sim)
{
    Polling *polling = &sim->polling;
    if (next_poll(sim) == sim->now) {
        fiber_wake(CONTAINER_OF(polling->parking.first, Fiber, parked), IO_OK);
    } else if (sim->now < polling->next_expiry) {
        polling->make_polls_until = polling->next_expiry;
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
        .met_fault = task_is_out(task, OUTAGE_PARTITION),
        .began = sim->now - (fiber->is_backdated ? sim->messages.shortest_poll : 0),
        .round_trips_before = task->lock_round_trips,
    };
}

void polling_expect_command(Simulator *sim, const Connection *message)
{
    if (!message->fiber->attempt.is_going_on)
        sim->polling.make_polls_until = MAX(sim->polling.make_polls_until, message->lands_at);
}

/* A key that has expired is removed only by the next command, so the count of changes is no guide.
 */
static bool key_expired_during(const Simulator *sim, const AttemptRecord *attempt)
{
    return attempt->first_arrival < sim->now &&
           servers_next_expiry(sim, attempt->first_arrival) <= sim->now;
}

const Reply *polling_known_refusal(const Simulator *sim, const Fiber *fiber)
{
    const Polling *polling = &sim->polling;
    bool is_known =
        polling->changes_at_refusal == polling->changes && sim->now < polling->next_expiry;
    return is_known && fiber->attempt.is_going_on && !fiber->attempt.has_reached_server
               ? &polling->refusal
               : NULL;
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
    } else {
        attempt->was_disturbed |= key_expired_during(sim, attempt);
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

/*
 * Whether a refusal came from servers so long unchanged, and so many, that nobody can win a
 * majority. The other servers may be busy with votes that losers take and give back.
 */
static bool majority_is_taken(const Simulator *sim, const AttemptRecord *attempt)
{
    const WorldNeeds *needs = &sim->world.needs;
    Micros longest_vote = needs->rtt + sim->messages.jitter;
    int unchanged = 0;
    for (int node = 0; node < needs->lock_nodes; node++)
        unchanged += sim->nodes[node].last_change < attempt->first_arrival - longest_vote;
    return 2 * unchanged >= needs->lock_nodes && !key_expired_during(sim, attempt);
}

/* A buyer's first and last polls cannot be skipped, but they need not be run on the model. */
static void remember_refusal(Simulator *sim, Fiber *fiber)
{
    const AttemptRecord *attempt = &fiber->attempt;
    bool was_one_command = fiber->task.lock_round_trips == attempt->round_trips_before + 1;
    if (sim->polling.mode == POLLS_LITERAL || !was_one_command || attempt->own_changes)
        return;
    const Reply *reply = connection_for(fiber, ROLE_LOCK)->reply;
    if (reply->type == REPLY_NIL || reply->type == REPLY_INTEGER) {
        sim->polling.refusal = *reply;
        sim->polling.changes_at_refusal = sim->polling.changes;
    }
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
        sim->polling.changes - attempt->changes_before != attempt->own_changes ||
        key_expired_during(sim, attempt);
    bool was_answered = !poll->failed && !attempt->met_fault;
    if (was_answered &&
        (!attempt->was_disturbed || (!poll->opaque && majority_is_taken(sim, attempt))))
        lock_is_taken(sim);
    else if (attempt->own_changes)
        lock_may_be_free(sim);
    if (was_answered && !attempt->was_disturbed && !poll->granted && !poll->opaque)
        remember_refusal(sim, fiber_of(task));
    attempt->was_futile =
        was_answered && (!poll->opaque ||
                         !(attempt->own_changes || attempt->clock_reads || attempt->was_disturbed));
}
