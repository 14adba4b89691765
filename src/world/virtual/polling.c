#include "world/virtual/polling.h"

#include "world/virtual/fibers.h"
#include "world/virtual/servers.h"

/* Polls that meet each other on several nodes cannot be skipped, so a sale may run only so many. */
enum { SPLITS_IN_A_SALE = 1000000, SPLITS_FOR_A_GRANT = 20000 };

void polling_clear(Simulator *sim)
{
    Pollings *pollings = &sim->pollings;
    for (int lock = 0; lock < pollings->count; lock++)
        parking_clear(&pollings->of_lock[lock].parking);
    g_free(pollings->of_lock);
    g_free(pollings->due.heap);
    g_clear_pointer(&pollings->of_key, g_hash_table_unref);
    *pollings = (Pollings){.mode = pollings->mode};
}

static void wake_all_parked(Simulator *sim, Polling *polling)
{
    Parking *parking = &polling->parking;
    polling->wake_alls++;
    /* Buyers in the ring can stay parked: each of them polls once in the next period. */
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

void polling_wake_all(Task *task)
{
    Polling *polling = polling_of(task);
    wake_all_parked(simulator_of(task), polling);
    for (GList *link = polling->parking.unreachable.head; link; link = link->next) {
        Fiber *fiber = link->data;
        if (fiber->state == FIBER_SLEEPING)
            fiber_wake(fiber, IO_OK);
    }
}

static void lock_may_be_free(Simulator *sim, Polling *polling)
{
    polling->is_won = false;
    if (polling->is_opaque)
        wake_all_parked(sim, polling);
    else
        polling->may_be_free = true;
}

static void lock_changed(Simulator *sim, Polling *polling)
{
    polling->changes++;
    polling->last_upset = sim->now;
    lock_may_be_free(sim, polling);
}

/* The user's script for one lock may be about to change the key of another. */
static void notice_key(const char *key, void *context)
{
    Simulator *sim = context;
    Polling *polling = g_hash_table_lookup(sim->pollings.of_key, key);
    if (polling && polling != sim->pollings.in_use)
        lock_changed(sim, polling_touch(&sim->pollings, polling));
}

static void watch_key(Pollings *pollings, const Task *task)
{
    Polling *polling = pollings->in_use = polling_of(task);
    if (!polling->is_watched)
        g_hash_table_insert(pollings->of_key, g_strdup(task->lock_key), polling);
    polling->is_watched = true;
}

void polling_reset(Simulator *sim)
{
    Pollings *pollings = &sim->pollings;
    int count = MAX(sim->world.needs.locks, 1);
    if (pollings->count != count) {
        polling_clear(sim);
        pollings->count = count;
        pollings->of_lock = g_new0(Polling, count);
        for (int lock = 0; lock < count; lock++)
            parking_init(&pollings->of_lock[lock].parking, count == 1);
        if (count > 1 && sim->world.needs.locks_may_meet) {
            pollings->of_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
            model_watch_keys(sim->nodes[0].model, notice_key, sim);
        }
    }
    pollings->splits_left = SPLITS_IN_A_SALE;
    for (Polling *polling = pollings->of_lock; polling < pollings->of_lock + count; polling++) {
        polling->is_opaque = polling->is_shut = polling->may_be_free = polling->is_won = false;
        polling->last_upset = -1;
        polling->next_expiry = FOREVER;
        polling->make_polls_until = -1;
        polling->changes++;
    }
}

/* Of many locks, each of ours depends on its own key alone. */
static const char *only_key_of(const Task *task)
{
    const WorldNeeds *needs = &task->world->needs;
    return needs->locks > 1 && !needs->locks_may_meet ? task->lock_key : NULL;
}

void polling_key_vanished(Task *holder, const char *key)
{
    if (g_strcmp0(key, only_key_of(holder)) == 0) /* not so for the earlier locks of a cart */
        lock_changed(simulator_of(holder), polling_of(holder));
    else
        polling_locks_changed(simulator_of(holder));
}

void polling_locks_changed(Simulator *sim)
{
    Pollings *pollings = &sim->pollings;
    for (int lock = 0; lock < pollings->count; lock++)
        lock_changed(sim, polling_touch(pollings, &pollings->of_lock[lock]));
}

static void lock_is_taken(Simulator *sim, Polling *polling, const char *only_key)
{
    polling->may_be_free = false;
    if (polling->changes_at_expiry != polling->changes || polling->next_expiry <= sim->now) {
        polling->changes_at_expiry = polling->changes;
        polling->next_expiry = servers_next_expiry(sim, only_key, sim->now);
    }
}

/* FOREVER if no parked buyer's poll needs making. */
static Micros next_poll(const Simulator *sim, Polling *polling)
{
    Micros until = polling->may_be_free ? FOREVER : polling->make_polls_until;
    if (until < sim->now || parking_is_empty(&polling->parking))
        return FOREVER;
    Micros arrival = parking_first(&polling->parking, sim->now)->next.arrival;
    return arrival <= until ? arrival : FOREVER;
}

static Micros next_due(const Simulator *sim, Polling *polling)
{
    Micros poll = next_poll(sim, polling);
    if (polling->may_be_free)
        return poll;
    /* A poll of several nodes may reach the first before a key expires, and the last after. */
    Micros warning = polling->make_polls_until < polling->next_expiry
                         ? sim->world.needs.rtt - sim->messages.shortest_poll
                         : 0;
    return MIN(poll, polling->next_expiry - warning);
}

Micros polling_next_due(Simulator *sim)
{
    Pollings *pollings = &sim->pollings;
    if (pollings->count == 1)
        return next_due(sim, pollings->of_lock);
    for (Polling *polling; (polling = pollings->touched);
         pollings->touched = polling->next_touched) {
        polling->is_touched = false;
        Micros due = parking_is_empty(&polling->parking) ? FOREVER : next_due(sim, polling);
        if (due < FOREVER)
            timers_set(&pollings->due, &polling->timer, due);
        else
            timers_cancel(&pollings->due, &polling->timer);
    }
    return timers_next_due(&pollings->due);
}

void polling_fire(Simulator *sim)
{
    Pollings *pollings = &sim->pollings;
    Polling *polling = pollings->of_lock;
    if (pollings->count > 1)
        polling =
            polling_touch(pollings, CONTAINER_OF(timers_first(&pollings->due), Polling, timer));
    if (next_poll(sim, polling) == sim->now) {
        fiber_wake(CONTAINER_OF(polling->parking.first, Fiber, parked), IO_OK);
    } else if (sim->now < polling->next_expiry) {
        polling->make_polls_until = polling->next_expiry;
    } else {
        polling->next_expiry = FOREVER;
        lock_changed(sim, polling);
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
        .next_expiry = FOREVER,
        .round_trips_before = task->lock_round_trips,
        .only_key = only_key_of(task),
    };
}

void polling_expect_command(const Connection *message)
{
    Polling *polling = polling_of(&message->fiber->task);
    if (!message->fiber->attempt.is_going_on)
        polling->make_polls_until = MAX(polling->make_polls_until, message->lands_at);
}

/* A key that has expired is removed only by the next command, so the count of changes is no guide.
 */
static bool key_expired_during(const Simulator *sim, const AttemptRecord *attempt)
{
    return attempt->first_arrival < sim->now &&
           MIN(attempt->next_expiry,
               servers_next_expiry(sim, attempt->only_key, attempt->first_arrival)) <= sim->now;
}

const Reply *polling_known_refusal(const Simulator *sim, const Fiber *fiber)
{
    const Polling *polling = polling_of(&fiber->task);
    bool is_known =
        polling->changes_at_refusal == polling->changes && sim->now < polling->next_expiry;
    return is_known && fiber->attempt.is_going_on && !fiber->attempt.has_reached_server
               ? &polling->refusal
               : NULL;
}

void polling_before_command(Simulator *sim, Fiber *fiber)
{
    AttemptRecord *attempt = &fiber->attempt;
    if (sim->pollings.of_key)
        watch_key(&sim->pollings, &fiber->task);
    if (!attempt->is_going_on)
        return;
    if (!attempt->has_reached_server) {
        const Polling *polling = polling_of(&fiber->task);
        if (sim->pollings.count > 1) /* Another lock's command may remove our expired key. */
            attempt->next_expiry = servers_next_expiry(sim, attempt->only_key, sim->now);
        attempt->has_reached_server = true;
        attempt->first_arrival = sim->now;
        attempt->changes_before = polling->changes;
        attempt->wake_alls_before = polling->wake_alls;
    } else if (!attempt->was_disturbed) {
        attempt->was_disturbed = key_expired_during(sim, attempt);
    }
}

void polling_after_command(Simulator *sim, Fiber *fiber, ModelActivity caused)
{
    AttemptRecord *attempt = &fiber->attempt;
    Polling *polling = polling_of(&fiber->task);
    polling->changes += caused.changes;
    if (attempt->is_going_on) {
        attempt->own_changes += caused.changes;
        attempt->clock_reads += caused.clock_reads;
    }
    /* An attempt can only take the lock, or give back what it took; its end settles which. */
    if (caused.changes && (!attempt->is_going_on || polling->is_opaque || polling->is_shut))
        lock_may_be_free(sim, polling);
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

/* After an outage, the winner's own late release may have taken some of its votes away. */
static bool winner_keeps_votes(const Simulator *sim, const Polling *polling,
                               const AttemptRecord *attempt)
{
    const WorldNeeds *needs = &sim->world.needs;
    return needs->lock_nodes > 1 && !needs->outages && !polling->is_opaque &&
           polling->last_upset < attempt->first_arrival && !key_expired_during(sim, attempt);
}

/* A buyer's first and last polls cannot be skipped, but they need not be run on the model. */
static void remember_refusal(const Simulator *sim, Polling *polling, Fiber *fiber)
{
    const AttemptRecord *attempt = &fiber->attempt;
    bool was_one_command = fiber->task.lock_round_trips == attempt->round_trips_before + 1;
    if (sim->pollings.mode == POLLS_LITERAL || !was_one_command || attempt->own_changes)
        return;
    const Reply *reply = connection_for(fiber, ROLE_LOCK)->reply;
    if (reply->type == REPLY_NIL || reply->type == REPLY_INTEGER) {
        polling->refusal = *reply;
        polling->changes_at_refusal = polling->changes;
    }
}

/* The proof says that all get one answer. A refusal that changed nothing shows which. */
static void learn_whether_shut(Simulator *sim, Polling *polling, const Poll *poll,
                               const AttemptRecord *attempt)
{
    bool was_shut = polling->is_shut;
    polling->is_shut =
        poll->likeness != ALIKE_UNKNOWN && (was_shut || !(poll->granted || attempt->own_changes));
    polling->is_opaque = !polling->is_shut;
    if (was_shut && !polling->is_shut)
        wake_all_parked(sim, polling);
}

/* Whether this buyer's next attempts must end as this one did, until its lock's keys change. */
static bool would_be_repeated(const Simulator *sim, const Polling *polling,
                              const AttemptRecord *attempt)
{
    bool may_depend_on_more = attempt->clock_reads || sim->pollings.of_key;
    return !attempt->own_changes && !attempt->was_disturbed &&
           (polling->is_shut || !may_depend_on_more);
}

static void count_split_votes(Task *task, const Poll *poll)
{
    Pollings *pollings = &simulator_of(task)->pollings;
    if (poll->granted)
        pollings->splits_left += SPLITS_FOR_A_GRANT;
    else if (fiber_of(task)->attempt.was_disturbed && --pollings->splits_left == 0)
        world_fail(task,
                   "so many buyers ask for the lock at once that they keep splitting the "
                   "nodes' votes, and few get a majority; use a longer retry or fewer buyers");
}

void polling_attempt_ends(Task *task, const Poll *poll)
{
    Simulator *sim = simulator_of(task);
    AttemptRecord *attempt = &fiber_of(task)->attempt;
    Polling *polling = polling_of(task);
    attempt->is_going_on = false;
    polling->is_opaque = poll->opaque && !polling->is_shut;
    if (!attempt->has_reached_server)
        return;
    attempt->was_disturbed = attempt->was_disturbed ||
                             polling->changes - attempt->changes_before != attempt->own_changes ||
                             key_expired_during(sim, attempt);
    if (poll->likeness == ALIKE_IF_IDLE) /* Any other attempt tells as little as a disturbed one. */
        attempt->was_disturbed |= poll->granted || attempt->own_changes || attempt->clock_reads;
    bool was_answered = !poll->failed && !attempt->met_fault;
    if (sim->world.needs.lock_nodes > 1 && was_answered && sim->pollings.mode != POLLS_LITERAL)
        count_split_votes(task, poll);
    if (poll->opaque && was_answered && !attempt->was_disturbed)
        learn_whether_shut(sim, polling, poll, attempt);
    polling->is_won &= sim->now < polling->next_expiry;
    polling->is_won |= poll->granted && winner_keeps_votes(sim, polling, attempt);
    if (polling->is_won || (was_answered && (!attempt->was_disturbed ||
                                             (!poll->opaque && majority_is_taken(sim, attempt)))))
        lock_is_taken(sim, polling, attempt->only_key);
    else if (attempt->own_changes)
        lock_may_be_free(sim, polling);
    if (was_answered && !attempt->was_disturbed && !poll->granted && !poll->opaque)
        remember_refusal(sim, polling, fiber_of(task));
    attempt->was_futile =
        was_answered && (!poll->opaque || would_be_repeated(sim, polling, attempt));
}
