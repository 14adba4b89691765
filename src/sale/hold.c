/* A hold, from its grant to its end. */
#include "sale/record.h"

#include "world/network.h"

/* The supervisor looks for a stuck sale whenever a lock may have been left behind. */
static void alert_supervisor(Buyer *buyer, bool is_left_behind)
{
    Sale *sale = buyer->sale;
    if (is_left_behind)
        sale->is_suspect = true;
    if (sale->is_suspect)
        world_wake(sale->supervisor);
}

/* This may let the next buyer in, so the hold's end must be on record first. */
static void drop_connection(Buyer *buyer)
{
    if (buyer->sale->plan->lock->drop_connection)
        buyer->sale->plan->lock->drop_connection(&buyer->lock);
}

static void stop_acting_as_holder(Buyer *buyer)
{
    renewal_stop(g_steal_pointer(&buyer->renewer));
    world_act_for(buyer->task, buyer->lock.buyer, 0);
}

void hold_abandon(Buyer *buyer, Ending ending)
{
    stop_acting_as_holder(buyer);
    RECORD(buyer, EVENT_ABANDONED, .ending = ending);
    buyer->hold = 0;
    if (buyer->is_dead)
        drop_connection(buyer);
    alert_supervisor(buyer, true);
}

static void inject_faults(Buyer *buyer, Failpoint at)
{
    if (!buyer->sale->scenario->fault_count)
        return;
    faults_inject(buyer, at);
    if (buyer->is_dead)
        hold_abandon(buyer, ENDING_CRASHED);
}

static void hold_begin(Buyer *buyer, Failpoint at)
{
    Sale *sale = buyer->sale;
    buyer->hold = ++sale->holds;
    world_act_for(buyer->task, buyer->lock.buyer, buyer->hold);
    world_mark_grant(buyer->task, sale->lock.key);
    buyer->release_blocked = buyer->reply_lost = buyer->forgets_release = false;
    buyer->release = RELEASE_NONE;
    record_grant(buyer, at);
    inject_faults(buyer, AT_GRANT);
}

bool hold_failpoint(Lock *lock, Failpoint at)
{
    Buyer *buyer = (Buyer *)lock;
    if (!buyer->hold) /* A hold begins at its first failpoint: mid-acquire, or the grant. */
        hold_begin(buyer, at);
    else if (at == AT_GRANT && lock_is(lock->shared->type, LOCK_TWO_STEP_ACQUIRE))
        record_expiry_set(buyer);
    if (buyer->reply_lost)
        return false;
    if (at != AT_GRANT)
        inject_faults(buyer, at);
    if (buyer->is_dead || world_stopped(buyer->task))
        return false;
    if (at != AT_MID_RELEASE)
        return true;
    RECORD(buyer, EVENT_RELEASING);
    return !buyer->release_blocked && !buyer->forgets_release;
}

void hold_start_renewing(Buyer *buyer)
{
    Sale *sale = buyer->sale;
    buyer->next_heartbeat = FOREVER;
    if (!sale->lock.renew)
        return;
    if (lock_is(sale->plan->lock, LOCK_ALWAYS_RENEWS))
        buyer->next_heartbeat = world_now(buyer->task) + sale->lock.renew;
    else
        buyer->renewer = renewal_start(sale, &buyer->lock, buyer->hold);
}

/* A session has one connection, so its holder sends the heartbeats itself, while it waits. */
static bool send_heartbeats_until(Buyer *buyer, Micros until)
{
    Sale *sale = buyer->sale;
    while (buyer->next_heartbeat <= until) {
        if (world_sleep_until(buyer->task, buyer->next_heartbeat) == IO_STOPPED)
            return false;
        /* A heartbeat that is held up must not hold up the work. */
        buyer->next_heartbeat = network_outage_end(buyer->task, OUTAGE_PARTITION);
        if (buyer->next_heartbeat)
            continue;
        Owned owned = sale->plan->lock->renew(&buyer->lock);
        if (!world_stopped(buyer->task))
            record_renewal(sale, &buyer->lock, buyer->hold, owned);
        buyer->next_heartbeat =
            owned == OWNED_NO ? FOREVER : world_now(buyer->task) + sale->lock.renew;
    }
    return true;
}

bool hold_work(Buyer *buyer)
{
    Micros began = world_now(buyer->task);
    buyer->work =
        MIN(faults_slow_down(buyer->sale, began, buyer->work), buyer->sale->scenario->timeout);
    bool is_steered = world_chooser(buyer->task);
    bool is_done = send_heartbeats_until(buyer, began + buyer->work) &&
                   world_work_until(buyer->task, began + buyer->work) != IO_STOPPED;
    if (is_steered) /* The chooser may have ended it early or late. */
        buyer->work = world_now(buyer->task) - began;
    return is_done;
}

void hold_drop_local_lock(Buyer *buyer)
{
    if (buyer->has_local_lock)
        host_mutex_unlock(buyer->sale->local_locks, &buyer->lock);
    buyer->has_local_lock = false;
}

/* The buyer goes on as if all were well, and so does the hold's renewal. */
static void forget_release(Buyer *buyer)
{
    Sale *sale = buyer->sale;
    const LockType *type = sale->plan->lock;
    if (buyer->renewer || buyer->next_heartbeat < FOREVER || lock_is(type, LOCK_HELD_BY_CONNECTION))
        sale->hold_kept_for_ever = buyer->hold;
    buyer->must_stay = lock_is(type, LOCK_IN_ADAPTER) || type->drop_connection;
    if (buyer->has_local_lock)
        host_mutex_leave_behind(sale->local_locks, &buyer->lock);
    buyer->has_local_lock = false;
    buyer->renewer = NULL;
    buyer->release = RELEASE_OK;
    stop_acting_as_holder(buyer);
    RECORD(buyer, EVENT_ABANDONED, .ending = ENDING_UNFINISHED);
    alert_supervisor(buyer, true);
}

void hold_stay_until_closing(Buyer *buyer)
{
    enum { LOOK_EVERY = 20 * MILLISECOND };
    for (bool goes_on = true; goes_on && !buyer->sale->is_closing;) {
        Micros next_look = world_now(buyer->task) + LOOK_EVERY;
        goes_on = send_heartbeats_until(buyer, next_look) &&
                  world_sleep_until(buyer->task, next_look) != IO_STOPPED;
    }
}

static Release send_release(Buyer *buyer)
{
    RECORD(buyer, EVENT_RELEASING);
    return buyer->release_blocked ? RELEASE_ERROR : buyer->sale->plan->lock->release(&buyer->lock);
}

bool hold_release(Buyer *buyer)
{
    if (!hold_failpoint(&buyer->lock, AT_BEFORE_RELEASE))
        return false;
    Release release = buyer->forgets_release ? RELEASE_NONE : send_release(buyer);
    if (buyer->is_dead || (release == RELEASE_ERROR && world_stopped(buyer->task)))
        return false;
    if (buyer->forgets_release) {
        forget_release(buyer);
        return true;
    }
    /* As in Redisson, renewal ends only once the release has been answered. */
    stop_acting_as_holder(buyer);
    buyer->release = release;
    record_release(buyer, release);
    if (release == RELEASE_ERROR)
        drop_connection(buyer);
    hold_drop_local_lock(buyer);
    alert_supervisor(buyer, release == RELEASE_ERROR);
    return true;
}
