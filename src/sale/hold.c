/* A hold, from its grant to its end, and the renewal of its lease in between. */
#include "sale/record.h"

static void hold_begin(Buyer *buyer, Failpoint at)
{
    Sale *sale = buyer->sale;
    buyer->hold = ++sale->holds;
    world_act_for(buyer->task, buyer->lock.buyer, buyer->hold);
    world_mark_grant(buyer->task, sale->lock.key);
    buyer->release_blocked = buyer->reply_lost = false;
    buyer->release = RELEASE_NONE;
    record_grant(buyer, at);
    buyer->next_renewal = sale->lock.renew ? world_now(buyer->task) + sale->lock.renew : FOREVER;
}

bool hold_failpoint(Lock *lock, Failpoint at)
{
    Buyer *buyer = (Buyer *)lock;
    if (!buyer->hold) /* A hold begins at its first failpoint: mid-acquire, or the grant. */
        hold_begin(buyer, at);
    else if (at == AT_GRANT && lock_is(lock->shared->type, LOCK_TWO_STEP_ACQUIRE))
        record_expiry_set(buyer);
    if (buyer->sale->scenario->fault_count)
        faults_inject(buyer, at);
    if (buyer->is_dead || world_stopped(buyer->task))
        return false;
    if (at != AT_MID_RELEASE)
        return true;
    RECORD(buyer, EVENT_RELEASING);
    return !buyer->release_blocked;
}

/* As in Redisson, an error is tried again next time, and a lost lock is dropped without a word. */
static void renew(Buyer *buyer)
{
    const SharedLock *shared = buyer->lock.shared;
    Owned owned = shared->type->renew(&buyer->lock);
    if (!world_stopped(buyer->task))
        record_renewal(buyer->sale, &buyer->lock, buyer->hold, owned);
    buyer->next_renewal = owned == OWNED_NO ? FOREVER : world_now(buyer->task) + shared->renew;
}

/* The holder renews from inside its work, so a pause is simply a sleep that does not renew. */
bool hold_work(Buyer *buyer)
{
    Micros now = world_now(buyer->task);
    buyer->work =
        MIN(faults_slow_down(buyer->sale, now, buyer->work), buyer->sale->scenario->timeout);
    Micros done = now + buyer->work;
    while (buyer->next_renewal <= done) {
        if (world_sleep_until(buyer->task, buyer->next_renewal) == IO_STOPPED)
            return false;
        renew(buyer);
    }
    bool is_steered = world_chooser(buyer->task);
    Io io = world_work_until(buyer->task, done);
    if (is_steered)
        buyer->work = world_now(buyer->task) - now;
    return io != IO_STOPPED;
}

/* The supervisor looks for a stuck sale whenever a lock may have been left behind. */
static void alert_supervisor(Buyer *buyer, bool abandoned)
{
    Sale *sale = buyer->sale;
    if (abandoned)
        sale->is_suspect = true;
    if (sale->is_suspect)
        world_wake(sale->supervisor);
}

/* Only once the hold's end is on record, since this may let the next buyer in. */
static void drop_connection(Buyer *buyer)
{
    if (buyer->sale->plan->lock->drop_connection)
        buyer->sale->plan->lock->drop_connection(&buyer->lock);
}

void hold_abandon(Buyer *buyer, Ending ending)
{
    RECORD(buyer, EVENT_ABANDONED, .ending = ending);
    buyer->hold = 0;
    world_act_for(buyer->task, buyer->lock.buyer, 0);
    if (buyer->is_dead)
        drop_connection(buyer);
    alert_supervisor(buyer, true);
}

void hold_drop_local_lock(Buyer *buyer)
{
    if (buyer->has_local_lock)
        host_mutex_unlock(buyer->sale->local_locks, &buyer->lock);
    buyer->has_local_lock = false;
}

bool hold_release(Buyer *buyer)
{
    if (!hold_failpoint(&buyer->lock, AT_BEFORE_RELEASE))
        return false;
    RECORD(buyer, EVENT_RELEASING);
    Release release =
        buyer->release_blocked ? RELEASE_ERROR : buyer->sale->plan->lock->release(&buyer->lock);
    if (buyer->is_dead || (release == RELEASE_ERROR && world_stopped(buyer->task)))
        return false;
    buyer->release = release;
    record_release(buyer, release);
    world_act_for(buyer->task, buyer->lock.buyer, 0);
    if (release == RELEASE_ERROR)
        drop_connection(buyer);
    hold_drop_local_lock(buyer);
    alert_supervisor(buyer, release == RELEASE_ERROR);
    return true;
}
