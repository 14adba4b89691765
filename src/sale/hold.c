#include "sale/hold.h"

#include "sale/fault.h"
#include "sale/record.h"
#include "world/network.h"

/* The supervisor looks for a stuck sale whenever a lock may have been left behind. */
static void alert_supervisor(Sale *sale, bool is_left_behind)
{
    if (is_left_behind)
        sale->is_suspect = true;
    if (sale->is_suspect)
        world_wake(sale->supervisor);
}

/* This may let the next buyer in, so the hold's end must be on record first. */
static void drop_connection(CartLine *line)
{
    if (line->lock.shared->type->drop_connection)
        line->lock.shared->type->drop_connection(&line->lock);
}

static void stop_acting_as_holder(CartLine *line)
{
    const LockType *type = line->lock.shared->type;
    if (type->watch_renewals)
        type->watch_renewals(&line->lock, NULL);
    line->is_held = false;
    renewal_stop(g_steal_pointer(&line->renewer));
    world_act_for(line->lock.task, line->lock.buyer, 0);
}

void hold_abandon(CartLine *line, Ending ending)
{
    stop_acting_as_holder(line);
    line->next_heartbeat = FOREVER;
    RECORD(line, EVENT_ABANDONED, .ending = ending);
    alert_supervisor(line->buyer->sale, true);
    if (ending == ENDING_UNHEARD)
        line->hold = 0;
}

void holds_lose_connection(Buyer *buyer, Ending ending)
{
    FOR_EACH_LINE(line, buyer)
        if (line->is_held)
            hold_abandon(line, ending);
    drop_connection(buyer->lines);
}

static void inject_faults(CartLine *line, Failpoint at)
{
    if (!line->buyer->sale->scenario->fault_count)
        return;
    faults_inject(line, at);
    if (line->buyer->is_dead)
        holds_lose_connection(line->buyer, ENDING_CRASHED);
}

static void hold_begin(CartLine *line, Failpoint at)
{
    Buyer *buyer = line->buyer;
    line->hold = ++buyer->sale->holds;
    line->is_held = true;
    atomic_store_explicit(&line->shelf->last_hold, line->hold, memory_order_relaxed);
    world_act_for(buyer->task, buyer->number, line->hold);
    if (line == buyer->lines) /* A failover goes back to before the whole cart. */
        world_mark_grant(buyer->task, line->lock.shared->key);
    line->has_read = line->release_blocked = line->reply_lost = line->forgets_release = false;
    line->release = RELEASE_NONE;
    record_grant(line, at);
    inject_faults(line, AT_GRANT);
}

bool hold_failpoint(Lock *lock, Failpoint at)
{
    CartLine *line = (CartLine *)lock;
    if (!line->hold) /* A hold begins at its first failpoint: mid-acquire, or the grant. */
        hold_begin(line, at);
    else if (at == AT_GRANT && lock_is(lock->shared->type, LOCK_TWO_STEP_ACQUIRE))
        record_expiry_set(line);
    line->reached = at;
    if (line->reply_lost)
        return false;
    if (at != AT_GRANT)
        inject_faults(line, at);
    if (!can_go_on(line->buyer))
        return false;
    if (at != AT_MID_RELEASE)
        return true;
    RECORD(line, EVENT_RELEASING);
    return !line->release_blocked && !line->forgets_release;
}

bool holds_reach(Buyer *buyer, Failpoint at)
{
    FOR_EACH_LINE(line, buyer)
        if (!hold_failpoint(&line->lock, at))
            return false;
    return true;
}

static void record_seen_renewal(void *lock)
{
    const CartLine *line = lock;
    if (!world_stopped(line->lock.task))
        RECORD(line, EVENT_RENEWAL, .answer = ANSWER_YES);
}

void hold_start_renewing(CartLine *line)
{
    const SharedLock *shared = line->lock.shared;
    if (shared->type->watch_renewals)
        shared->type->watch_renewals(&line->lock, record_seen_renewal);
    if (!shared->renew)
        return;
    if (lock_is(shared->type, LOCK_ALWAYS_RENEWS))
        line->next_heartbeat = world_now(line->lock.task) + shared->renew;
    else
        line->renewer = renewal_start(line->buyer->sale, &line->lock, line->hold);
}

static void send_heartbeat(CartLine *line)
{
    Task *task = line->lock.task;
    /* A heartbeat that is held up must not hold up the work. */
    line->next_heartbeat = network_outage_end(task, OUTAGE_PARTITION);
    if (line->next_heartbeat)
        return;
    line_select(line);
    Owned owned = line->lock.shared->type->renew(&line->lock);
    if (!world_stopped(task))
        record_renewal(line->buyer->sale, &line->lock, line->hold, owned);
    line->next_heartbeat = owned == OWNED_NO ? FOREVER : world_now(task) + line->lock.shared->renew;
}

/* A session has one connection, so its holder sends the heartbeats itself, while it waits. */
static bool send_heartbeats_until(Buyer *buyer, Micros until)
{
    for (;;) {
        CartLine *next = buyer->lines;
        FOR_EACH_LINE(line, buyer)
            next = line->next_heartbeat < next->next_heartbeat ? line : next;
        if (next->next_heartbeat > until)
            return true;
        if (world_sleep_until(buyer->task, next->next_heartbeat) == IO_STOPPED)
            return false;
        send_heartbeat(next);
    }
}

bool holds_work(Buyer *buyer)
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

static void drop_local_lock(CartLine *line)
{
    if (line->has_local_lock)
        host_mutex_unlock(line->shelf->local_locks, &line->lock);
    line->has_local_lock = false;
}

/* The buyer goes on as if all were well, and so does the hold's renewal. */
static void forget_release(CartLine *line)
{
    const LockType *type = line->lock.shared->type;
    if (line->renewer || line->next_heartbeat < FOREVER || lock_is(type, LOCK_HELD_BY_CONNECTION))
        line->shelf->hold_kept_for_ever = line->hold;
    line->buyer->must_stay = lock_is(type, LOCK_IN_ADAPTER) || type->drop_connection;
    if (line->has_local_lock)
        host_mutex_leave_behind(line->shelf->local_locks, &line->lock);
    line->has_local_lock = false;
    line->renewer = NULL;
    line->release = RELEASE_OK;
    stop_acting_as_holder(line);
    RECORD(line, EVENT_ABANDONED, .ending = ENDING_UNFINISHED);
}

void holds_stay_until_closing(Buyer *buyer)
{
    enum { LOOK_EVERY = 20 * MILLISECOND };
    for (bool goes_on = true; goes_on && !buyer->sale->is_closing;) {
        Micros next_look = world_now(buyer->task) + LOOK_EVERY;
        goes_on = send_heartbeats_until(buyer, next_look) &&
                  world_sleep_until(buyer->task, next_look) != IO_STOPPED;
    }
}

static Release send_release(CartLine *first, const CartLine *last)
{
    for (const CartLine *line = first; line <= last; line++)
        RECORD(line, EVENT_RELEASING);
    return first->release_blocked ? RELEASE_ERROR : first->lock.shared->type->release(&first->lock);
}

static void end_by_release(CartLine *line, Release release)
{
    /* As in Redisson, renewal ends only once the release has been answered. */
    stop_acting_as_holder(line);
    line->next_heartbeat = FOREVER;
    line->release = release;
    record_release(line, release);
}

/* One release for all these lines, so a fault that strikes it for one strikes it for all. */
static bool release_lines(CartLine *first, CartLine *last)
{
    Buyer *buyer = first->buyer;
    for (CartLine *line = first; line <= last; line++) {
        line_select(line);
        if (!hold_failpoint(&line->lock, AT_BEFORE_RELEASE))
            return false;
        first->forgets_release |= line->forgets_release;
        first->release_blocked |= line->release_blocked;
    }
    Release release = first->forgets_release ? RELEASE_NONE : send_release(first, last);
    if (buyer->is_dead || (release == RELEASE_ERROR && world_stopped(buyer->task)))
        return false;
    for (CartLine *line = first; line <= last; line++) {
        if (first->forgets_release)
            forget_release(line);
        else
            end_by_release(line, release);
    }
    if (release == RELEASE_ERROR)
        drop_connection(first);
    drop_local_lock(first);
    alert_supervisor(buyer->sale, release == RELEASE_ERROR || first->forgets_release);
    return true;
}

/* The last that was taken goes first, as nested finally blocks have it. */
bool holds_release(Buyer *buyer)
{
    bool go_together = lock_is(buyer->sale->plan->lock, LOCK_HELD_BY_CONNECTION);
    for (int i = buyer->line_count; i-- > 0;) {
        CartLine *line = &buyer->lines[i];
        if (line->is_held && !release_lines(go_together ? buyer->lines : line, line))
            return false;
    }
    return true;
}

void holds_give_back(Buyer *buyer, Ending ending)
{
    if (buyer->lines->is_held && can_go_on(buyer)) {
        FOR_EACH_LINE(line, buyer)
            if (line->is_held && !line->is_short) /* A short line's read has ended its update. */
                RECORD(line, EVENT_FINISHED, .ending = ending);
        holds_release(buyer);
    }
    /* A mutex does not outlive a crashed process, so the host's other buyers go on. */
    FOR_EACH_LINE(line, buyer)
        drop_local_lock(line);
}
